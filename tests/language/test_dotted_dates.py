import pytest

from langgraph_elgate._language.dates import dates


@pytest.mark.parametrize(
    ("text", "found"), [("on 2023.10.1.", ["2023-10-01"]), ("build 2023.14.1", []), ("version 2023.10.1.4", [])]
)
def test_a_date_may_have_dots_if_it_could_be_one(text, found):
    assert [date for date, _, _ in dates(text)] == found
