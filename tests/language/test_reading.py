import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgraph_elgate import select
from langgraph_elgate._language.text import word_spans, words
from tests.helpers import JARS, QUESTION


@pytest.mark.parametrize(
    ("question", "reply", "answer"),
    [
        (JARS, "3 crates hold 6 * 3 = 18 jars.", "18"),
        (JARS, "There are 18 jars in 3 crates.", "18"),
        (JARS, "Each holds 6.\n\nSo we have 18 jars (6 × 3).", "18"),
        (JARS, "6 * 3\n#### 18", "18"),
        (JARS, "<answer>eighteen</answer>", "18"),
        (JARS, "{'answer': 18}", "18"),
        (JARS, "one hundred and twenty-five", "125"),
        (JARS, r"$\boxed{\frac{1}{3}}$", "1/3"),
        (JARS, r"\boxed{\dfrac{5}{8}}", "0.625"),
        (JARS, "2 1/2", "2.5"),
        (JARS, "1.2e3", "1200"),
        (JARS, "25%", "25"),
        (JARS, "-$1,200.50", "-1200.5"),
        (JARS, "$350 000", "350000"),
        (QUESTION, "The answer is Norwick.", "Norwick"),
        (QUESTION, "Based on the passage, it is located in **Norwick**.", "Norwick"),
        (QUESTION, "Calder Transit is based in St. Louis, Missouri.", "St. Louis, Missouri"),
        (QUESTION, "Norwick, not Lyle.", "Norwick"),
        (QUESTION, '{"city": "Norwick"}', "Norwick"),
        (QUESTION, "Malm\\u00f6", "Malmö"),
        ("Who founded Calder Transit?", "Ines Calder founded Calder Transit in 1950.", "Ines Calder"),
        (QUESTION, "Calder Transit, which runs the Harbor Line, is based in Norwick.", "Norwick"),
        (QUESTION, "The Harbor Line is run by Calder Transit, which is based in Norwick.", "Norwick"),
        (QUESTION, "Norwick, which is where the operator is based.", "Norwick"),
        (QUESTION, "The operator is based in Norwick, which is a port on the Lume.", "Norwick"),
        ("Who runs the Red Line?", "The Red Line is run by Calder, which is based in Norwick.", "Calder"),
        ("Who runs the Red Line?", "The Red Line, which opened in 1987, is run by Calder.", "Calder"),
        ("When was its founder born?", "Ines Varga, who founded it, was born in 1950.", "1950"),
        ("Who founded the operator?", "Calder Transit, the operator, was founded by Ines Varga.", "Ines Varga"),
        ("What was built in 1987?", "The Lume Bridge was built in 1987 by Calder Transit.", "Lume Bridge"),
        ("Which case was it?", "Hale v. Norwick", "Hale v. Norwick"),
        ("Which opened first, Red Line or Blue Line?", "Blue Line opened first.", "Blue Line"),
        ("Is Calder based in Lyle?", "No, it is based in Norwick.", "no"),
        ("Which band played?", "No Doubt", "No Doubt"),
    ],
)
def test_the_short_answer_is_found(question, reply, answer):
    assert select(question, [reply]).answer == answer


@pytest.mark.parametrize(
    ("a", "b"),
    [("1.5", "15"), ("C++", "C#"), ("C", "C++"), ("5", "-5"), ("1.5", "1.54"), ("33", "33.3"), ("A+", "A-"),
     ("$1.2M", "$1.2B"), ("25%", "0.25%"), ("Henry V", "Henry VI"), ("3 March 1987", "4 March 1987")],
)  # fmt: skip
def test_different_answers_never_merge(a, b):
    assert len(select("Which is it?", [a, b]).candidates) == 2


@pytest.mark.parametrize(
    ("reply", "note"),
    [
        ("  ", "blank"),
        ("<think>so", "cut off"),
        ('{"reasoning": "6 times 3 is 1', "cut off"),
        ("We multiply 6 by 3 and", "cut off"),
        ("I'm sorry, but I can’t help with that.", "refusal"),
        ("The passages do not mention it.", "refusal"),
        ("x" * 200_001, "longer than 200,000 characters"),
    ],
    ids=range(7),
)
def test_some_replies_have_no_vote(reply, note):
    decision = select(JARS, [reply, reply, "18"])
    assert (decision.answer, decision.winner, decision.samples[0].note) == ("18", 2, note)


def test_prose_is_not_forced_into_a_short_answer():
    reply = "Trams use electric motors. They draw power from a wire overhead, and return it through 2 rails."
    decision = select("How do trams work?", [reply])
    assert (decision.kind, decision.answer, decision.text) == ("prose", None, reply)


def test_the_user_may_name_the_kind_or_supply_an_extractor():
    assert select("Which model?", ["007", "7"], kind="span").answer == "007"
    decision = select("Pick.", ["[a] x", "[b] y", "[b] z", "?"], extractor=lambda r: r[1] if "[" in r else None)
    assert (decision.answer, decision.winner) == ("b", 1)


@given(st.text())
def test_words_pair_with_their_places(text):
    assert len(words(text)) == len(word_spans(text))


@given(st.lists(st.text(), min_size=1, max_size=3), st.text())
def test_any_text_gets_a_decision(replies, passage):
    assert select(QUESTION, replies, evidence=[passage]).text in replies


def test_a_pools_reply_keeps_its_providers_note():
    cut = {"text": "Lyle", "note": "cut off"}
    assert select(QUESTION, [cut, cut, {"text": "Norwick"}]).answer == "Norwick"


@pytest.mark.parametrize(
    ("question", "replies", "answer"),
    [
        ("Which Python version does it need?", ["3.1", "3.10", "The version is 3.10."], "3.10"),
        ("What is the depot's ZIP code?", ["2134", "02134", "02134"], "02134"),
        ("What is the mass in grams?", ["3.2", "3.10", "3.1"], "3.1"),
    ],
)
def test_digits_that_name_something_are_compared_as_written(question, replies, answer):
    assert select(question, replies).answer == answer
