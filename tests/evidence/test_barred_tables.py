from langgraph_elgate import select
from langgraph_elgate._evidence.facts import csv_table


def test_thousands_commas_do_not_make_a_barred_table_csv():
    barred = "Sales | 1,200\nCosts | 3,400\nProfit | 5,600"
    assert csv_table(barred, 0, len(barred)) is None
    plain = "item,tags\nkettle,home|sale\nteapot,home|new"
    assert csv_table(plain, 0, len(plain)).names == ["item", "tags"]


def test_an_empty_corner_does_not_shift_the_columns():
    table = " | Basic | Plus\nFee | $44 | $56\nDeposit | $125 | $194"
    replies = ["The Basic fee is $44.", "The Plus fee is $44."]
    found = [select("Describe the plans.", [reply], evidence=[table]).support for reply in replies]
    assert found == ["supported", "unsupported"]
