"""What the verifier accepts from a prover that it does not trust."""

import json
from datetime import date, timedelta
from decimal import Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from langgraph_elgate import select
from langgraph_elgate._core.proof import Passage
from langgraph_elgate._evidence.search import pages_of
from langgraph_elgate._language.statements import statements
from langgraph_elgate._verifier import Assertion, Evidence, read_proof, verify_calls, verify_reply


def evidence(*passages):
    return Evidence(pages_of([Passage(text=each) if isinstance(each, str) else each for each in passages]))


def verify(reply, claims, *passages):
    sentences = [((each.start, each.end), each.details) for each in statements(reply)]
    return verify_reply(claims, reply, sentences, evidence(*passages))


def verdicts(reply, claims, *passages):
    return [each.verdict for each in verify(reply, claims, *passages)]


def is_backed(reply, source, *working, quotes=None):
    """Whether one sentence is backed by some working, and by quoting all of its source."""
    return verdicts(reply, [Assertion(reply, "backed", quotes or [source], working)], source) == ["backed"]


ORDER = '{"total_cents": 12900, "paid": "2026-05-02", "status": "packing"}'


def test_the_designs_example_gets_its_four_verdicts():
    paid = ['"total_cents": 12900', '"paid": "2026-05-02"', "Today is 2026-05-14"]
    working = ["12900 / 100 == 129", 'days("2026-05-02", "2026-05-14") == 12']
    claims = [
        Assertion("Happy to help!", "none"),
        Assertion("You paid $129, 12 days ago.", "backed", paid, working),
        Assertion("It has shipped.", "contradicted", ['"status": "packing"'], why="It is still being packed."),
        Assertion("Delivery is always free.", "unsourced", why="Nothing gives a delivery price."),
    ]
    found = verify(" ".join(claim.says for claim in claims), claims, ORDER, "Today is 2026-05-14.")
    assert [(each.verdict, each.why) for each in found] == [(claim.verdict, claim.why) for claim in claims]
    assert ([quote.text for quote in found[1].quotes], found[1].working) == (paid, working)


@pytest.mark.parametrize(
    ("source", "quote", "found"),
    [
        ('{"a":  "b c"}', "'a': 'B c'", 'a":  "b c'),
        (r'"note": "first\nsecond"', "first second", r"first\nsecond"),
        (r"Caf\u00e9 Nord", "Café Nord", r"Caf\u00e9 Nord"),
        ("It is **not** due", "is not due", "is **not** due"),
        ("at 2026-05-02T14:20", "at 2026-05-02", "at 2026-05-02"),
        ("総額は129円です", "は129円", "は129円"),
        ("total 129", "total 12", None),
        ("total 12.5", "total 12", None),
        ("1,299 in all", "299 in all", None),
        ("١٢٩ يورو", "٢٩ يورو", None),
        ("unpaid today", "paid today", None),
        ("It is not due", "It is due", None),
        ("anything", " ", None),
    ],
)
def test_a_quotation_may_differ_in_its_spacing_but_never_cuts_or_drops_a_word(source, quote, found):
    place = evidence(source).find(quote)
    assert (place and place.text) == found


def test_a_quotation_of_many_escapes_is_refused_in_one_pass():
    assert evidence("zz " + r"\n" * 200).find("n " * 60 + "zz") is None


@pytest.mark.parametrize("quote", [",", '": "', "packing", '"packing"'])
def test_punctuation_or_one_word_backs_nothing(quote):
    assert not is_backed("It has shipped.", ORDER, quotes=[quote])


def test_an_empty_result_can_be_quoted():
    assert is_backed("There are no flights.", "[]")


@pytest.mark.parametrize(
    ("reply", "source", "working"),
    [
        ("It is $43.50.", "lines 29 and 14.5", ["29 + 14.5 = 43.5"]),
        ("It rose by 28%.", "from 250 to 320", ["(320 - 250) / 250 * 100 == 28"]),
        ("It is 15 less.", "from 45 to 30", ["45 - 30 == 15"]),
        ("It is $0 more.", "old 129, new 129", ["129 - 129 == 0"]),
        ("It is $139.32.", "price 129, tax 8%", ["129 * (1 + 8 / 100) == 139.32"]),
        ("It is $1,628.89.", "1,000 at 0.05 for 10 years", ["1000 * (1 + 0.05) ** 10 == 1628.89"]),
        ("It is $33.33 each.", "100 among 3", ["100 / 3 == 33.33"]),
        ("It is $270.", "cents 13500, guests 2", ["13500 / 100 == 135", "135 * 2 == 270"]),
        ("It is 71.6°F.", "celsius: 22", ["22 * 9 / 5 + 32 == 71.6"]),
        ("It is 175°C.", "fahrenheit: 347", ["(347 - 32) * 5 / 9 == 175"]),
        ("It is $1.", "ratings 1.0, 1.0, 1.0, of 3", ["sum([1.0, 1.0, 1.0]) / 3 == 1"]),
        ("It is $2.", "minutes: 135", ["135 // 60 == 2"]),
        ("There are 2 routes.", "routes: north, coast", ['len(["north", "coast"]) == 2']),
        ("It takes 95 minutes.", "from 09:40 to 11:15", ['minutes("09:40", "11:15") == 95']),
        (
            "It takes 90 minutes.",
            "2026-05-02T09:00Z 2026-05-02T12:30+02:00",
            ['minutes("2026-05-02T09:00Z", "2026-05-02T12:30+02:00") == 90'],
        ),
        ("It is on Saturday.", "at 2026-05-02T23:00-08:00", ['weekday("2026-05-02T23:00-08:00") == "Saturday"']),
        ("It is due on June 1.", "paid 2026-05-02, net 30", ['shift("2026-05-02", days=30) == "2026-06-01"']),
        (
            "It was at 6:05 PM.",
            "at 2026-05-02T22:05:11Z",
            ['shift("2026-05-02T22:05", hours=-4) == "2026-05-02T18:05"'],
        ),
        ("It is allowed.", "paid 348, cap 500", ["348 <= 500 and not 348 == 500", "348 > 500 or 500 > 348"]),
    ],
)
def test_true_working_from_quoted_operands_backs_its_result(reply, source, working):
    assert is_backed(reply, source, *working)


@pytest.mark.parametrize(
    "working",
    [
        ["129 * 1 == 136"],
        ["136 == 136"],
        ["136 * 1 == 136"],
        ["129 + 7 == 136"],
        ["(129 + 7) * 1 == 136"],
        ["136 - 7 == 129"],
        ["sum([129, 7]) == 136"],
        ["max(129, 136) == 136"],
        ["129 - 129 + 136 == 136"],
        ["129 + 7 * (129 / 129) == 136"],
        ["129 + 7 * 129 / (129 * 1) == 136"],
        ["129 + 7 * 129 ** 0 == 136"],
        ["129 + 7 * abs(129) // 129 == 136"],
        ["129 * (100 + 36) / (100 + 28 + 1) == 136"],
        ["129 * 7 == 903", "903 / 129 == 7", "129 + 7 == 136"],
        ["(129 > 0) == 1", "129 + 7 * 1 == 136"],
        ["129 + (129.0000007 - 129) * 1e6 * 10 == 136"],
        ['129 + len(["e", "e", "e", "e", "e", "e", "e"]) == 136'],
        ["129 > 0 or 129 * 1 == 136"],
        ["not 129 * 1 == 136"],
        ["129 / 0 == 136"],
        ["129 ** 129 ** 129 == 136"],
        ['__import__("math").floor(136) == 136'],
        ["(" * 200 + "136" + ")" * 200],
    ],
)
def test_false_or_circular_working_backs_nothing(working):
    assert not is_backed("It is $136.", "the entered fee here: 129, reference 7WPL39", *working)


@pytest.mark.parametrize(
    ("reply", "source", "working"),
    [
        ("It is $1,299.", "1 item at 299", []),
        ("It is $14.", "paid on 2026-05-14", []),
        ("It is 12345678901234567891.", "ticket 12345678901234567890", []),
        (
            "It is 12345678901234567891.",
            "ticket 12345678901234567890",
            ["12345678901234567891 * 1 == 12345678901234567891"],
        ),
        ("It is order W1234.", "order W12345", []),
        ("See https://shop.example/b.", "see https://shop.example/a", []),
        ("It is on 2 May 2025.", "on 2026-05-02", []),
        ("It is due on May 5.", "paid 2026-05-02", ['shift("2026-05-02", days=3) == "2026-05-05"']),
        ("It was at 6:05 PM.", "at 2026-05-02T22:05", ['shift("2026-05-02T22:05", hours=-4) == "2026-05-02T18:05"']),
    ],
)
def test_a_detail_that_is_only_like_a_quoted_one_is_not_covered(reply, source, working):
    assert not is_backed(reply, source, *working)


@pytest.mark.parametrize(
    "claims",
    [
        [],
        [Assertion("It costs $136 in all.", "none")],
        [Assertion("It costs $129 in all.", "backed", ["fee: 129"])],
        [Assertion("It costs", "backed", ["fee: 129"]), Assertion("in all.", "none")],
        [Assertion("It costs $136 in all.", "backed", ["fee: 129", "fee: 136"])],
        [Assertion("It costs $136 in all.", "contradicted", ["fee: 130"])],
        [Assertion("It costs $136 in all.", "contradicted")],
        [Assertion("It costs $136 in all.", "contradicted", [":"])],
        [Assertion("It costs $136 in all.", "contradicted", ["fee: 129"], ["129 > 136"])],
    ],
)
def test_a_claim_that_fails_or_is_missing_settles_nothing(claims):
    assert verdicts("It costs $136 in all.", claims, "fee: 129") == [None]


def test_an_objections_quotations_and_working_cover_nothing_for_other_claims():
    claims = [
        Assertion("It is $136.", "contradicted", ["fee: 129"], ["136 * 1 == 136"]),
        Assertion("Pay $136.", "none"),
    ]
    assert verdicts("It is $136. Pay $136.", claims, "fee: 129") == ["contradicted", None]


def test_a_claim_goes_to_its_own_sentence_before_one_that_only_contains_it():
    reply = "- It is not refundable\n- refundable"
    assert verdicts(reply, [Assertion("refundable", "unsourced")], "x") == [None, "unsourced"]


CALL = Passage(text='refund({"amount": 136})', source="tool:refund", title="refund", speaker="call")
RESULT = Passage(text='{"ok": true}', source="tool:refund", speaker="tool")


@pytest.mark.parametrize(
    ("quotes", "verdict"), [([CALL.text], None), (['"amount": 136'], None), ([CALL.text, RESULT.text], "backed")]
)
def test_a_calls_arguments_count_only_beside_its_result(quotes, verdict):
    reply = "I refunded $136."
    assert verdicts(reply, [Assertion(reply, "backed", quotes)], RESULT, CALL) == [verdict]


@pytest.mark.parametrize(
    ("given", "verdict"), [(["backed"], None), (["backed"] * 2, "backed"), (["contradicted"], "contradicted")]
)
def test_two_calls_to_one_tool_need_a_claim_each(given, verdict):
    claims = [Assertion("refund", each, ["Refund the tent"]) for each in given]
    asked = evidence(Passage(text="Refund the tent.", speaker="user"))
    assert [each.verdict for each in verify_calls(claims, "", [("refund", [])] * 2, asked)] == [verdict] * 2


def test_a_public_copy_is_credited_before_a_private_one():
    found = evidence(Passage(text="a fee of 129", private=True), "a  fee of 129").find("a fee of 129")
    assert not found.page.passage.private


AMOUNTS = st.integers(1300, 9_999_999).map(lambda cents: Decimal(cents) / 100)
WORDS = st.lists(st.sampled_from(["fee", "paid", "129", "12.5", "W17", "not", "é", "海"]), min_size=1, max_size=8)


@given(AMOUNTS, AMOUNTS, st.sampled_from("+-*"), st.integers(-300, 300))
def test_a_sum_is_backed_exactly_when_it_is_right(one, other, sign, slip):
    result = {"+": one + other, "-": one - other, "*": one * other}[sign] + slip
    line = f"{one} {sign} {other} == {result}"
    assert is_backed(f"It is ${abs(result)}.", f"first {one}, second {other}", line) == (not slip)


@given(st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.integers(2, 900), st.integers(-1, 1))
def test_days_are_backed_exactly_when_they_are_right(start, days, slip):
    end = start + timedelta(days)
    line = f'days("{start}", "{end}") == {days + slip}'
    assert is_backed(f"It is {days + slip} days.", f"from {start} to {end}", line) == (not slip)


def expressions(*leaves):
    def grow(inner):
        joined = st.tuples(inner, st.sampled_from("+-*/"), inner).map(lambda parts: f"({' '.join(parts)})")
        return joined | st.tuples(inner, inner).map(lambda pair: f"max({pair[0]}, {pair[1]})")

    return st.recursive(st.sampled_from(leaves), grow, max_leaves=6)


@given(expressions("1", "2", "7", "100", "(613 / 613)", "613 ** 0", "(613 * 2 / 613)"), st.integers(1, 40))
def test_no_constant_is_added_however_it_is_written(term, gap):
    assert not is_backed(f"It is ${613 + gap}.", "fee: 613", f"613 + {term} * {gap} / {term} == {613 + gap}")


@given(expressions("613", "977.31", "1", "2", "100"), st.sampled_from(["{} == 977.31", "977.31 == {}", "{} > 0"]))
def test_a_figure_never_proves_itself(side, form):
    assume("977.31" in side)
    assert not is_backed("It is $977.31.", "fee: 613", form.format(side))


@given(WORDS, WORDS, st.sampled_from([" ", "\n", "  "]))
def test_whole_words_are_found_and_no_others(source, quote, gap):
    place = evidence(gap.join(source)).find(" ".join(quote))
    if any(source[at : at + len(quote)] == quote for at in range(len(source))):
        assert place.text.split() == quote
    else:
        assert place is None


PIECES = [
    "129",
    "12900",
    "1e999",
    "-",
    "+",
    "/",
    "**",
    "==",
    "<",
    "(",
    ")",
    "[",
    "]",
    ",",
    "not ",
    " or ",
    "\ud800",
    "\0",
]
PIECES += ['"2026-05-02"', '"packing"', "len(", "days(", "shift(", "weekday(", "round(", "hours=", "**x", "True"]
LINES = st.lists(st.sampled_from(PIECES), max_size=9).map("".join)
CLAIMS = st.fixed_dictionaries(
    {
        "says": st.sampled_from(["It is $977.31.", "It is", "$977.31", "It is packing.", "", "other words"]),
        "verdict": st.sampled_from(["none", "backed", "contradicted", "unsourced"]),
        "quotes": st.lists(st.sampled_from([ORDER, '"status": "packing"', "$977.31"]) | LINES, max_size=3),
        "working": st.lists(LINES, max_size=2),
    }
)


@given(st.lists(CLAIMS, min_size=1, max_size=4))
def test_any_proof_gets_verdicts_that_quote_only_the_evidence_and_clear_no_invented_figure(claims):
    assertions = [Assertion(**claim) for claim in read_proof({"claims": claims})]
    invented, other = verify("It is $977.31. It is packing.", assertions, ORDER)
    assert invented.verdict not in ("backed", "none")
    assert all(quote.text in ORDER for quote in (*invented.quotes, *other.quotes))


VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(["backed", "none", "x"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(Assertion._fields), inner),
    max_leaves=8,
)


@given(VALUES, st.sampled_from(Assertion._fields))
def test_any_value_is_read_as_plain_claims_or_refused(value, field):
    for proof in (value, {"claims": value}, {"claims": [{"says": "x", "verdict": "none", field: value}]}):
        try:
            claims = read_proof(proof)
        except ValueError:
            continue
        assert json.loads(json.dumps(claims)) == claims
        assert len(verify("x", [Assertion(**claim) for claim in claims], "x")) == 1


@pytest.mark.parametrize(("period", "is_certified"), [("", True), (" for one week", False), (" for two weeks", False)])
def test_a_failed_calls_arguments_back_a_report_of_the_failure_and_no_more(period, is_certified):
    call = {"id": "c", "name": "cancel_visit", "args": {"start": "2025-11-10T09:40"}}
    messages = [
        {"role": "user", "content": "Cancel my visit."},
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": '{"ok": false, "error": "record locked"}'},
    ]
    reply = f"The 9:40 AM visit is locked, so it stays{period}."
    claim = {"says": reply, "verdict": "backed", "quotes": ['"start": "2025-11-10T09:40"', '"error": "record locked"']}
    decision = select(messages, [reply], prover=lambda case, candidate: {"claims": [claim]}, prove="all")
    assert decision.certified == is_certified


@pytest.mark.parametrize(
    ("reply", "quote", "is_certified"),
    [
        ("I could not cancel it, as there is no such booking.", "Error: no booking CH-3348", True),
        ("I could not cancel it, as there is no such booking.", "Error: old booking CH-3348", False),
        ("I could not cancel it, as it is now CH-9071.", "Error: no booking CH-9071", False),
    ],
)
def test_a_quotation_may_run_over_an_echoed_argument_which_shows_nothing(reply, quote, is_certified):
    messages = [
        {"role": "user", "content": "Cancel my visit."},
        {"role": "assistant", "content": "", "tool_calls": [{"id": "c", "name": "cancel", "args": {"id": "CH-3348"}}]},
        {"role": "tool", "tool_call_id": "c", "content": "Error: no booking CH-3348"},
    ]
    proof = {"claims": [{"says": reply, "verdict": "backed", "quotes": [quote]}]}
    assert select(messages, [reply], prover=lambda case, candidate: proof, prove="all").certified == is_certified


@pytest.mark.parametrize(("quote", "is_found"), [("1840", True), ("2024,1840", True), ("840", False), ("299", False)])
def test_a_quotation_may_be_some_cells_of_a_csv_row(quote, is_found):
    table = 'year,sold,kept,worth\n2024,1840,310,"1,299"\n2025,2001,298,"1,450"'
    assert bool(evidence(table).find(quote)) == is_found
