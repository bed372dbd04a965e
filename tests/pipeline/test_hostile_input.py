"""What fuzzing found, and a seeded sweep of the same parsers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgraph_elgate import select
from langgraph_elgate._language.text import words
from tests.helpers import HARBOR

PIECES = (
    r"\boxed{ } { ( ) [ ] \frac \sqrt ^ ! = , . ; : $ % - + * / 0 1 9 1e99"
    r" x i answer is <think> </think> ** é 海 no pm".split()
)
TEXTS = st.lists(
    st.sampled_from([*PIECES, " ", "\n", '"', "\ud800", "\u0301", "Calder", "3 March 1987"]), max_size=25
).map("".join)


@given(TEXTS, st.sampled_from(["Who runs it?", "How many are 6 and 3?", "Describe it.", "When?"]), st.booleans())
def test_any_text_gives_a_decision(text, question, has_evidence):
    decision = select(question, [text, "9"], evidence=[text, HARBOR] if has_evidence else None, derivations=[text])
    assert not decision.errors
    assert str(decision).startswith("Answer:")


def test_no_character_makes_an_empty_word():
    assert all(words(" ".join(map(chr, range(0x20000)))))


def test_a_stray_accent_raises_no_doubt():
    assert select("Describe it.", [HARBOR.replace(" ", " \u0301 ", 1)], evidence=[HARBOR]).support == "unchecked"


@pytest.mark.parametrize("mark", ".!")
def test_a_long_run_of_full_stops_is_read_in_one_pass(mark):
    assert select("Describe it.", [f"Kelp {mark * 190_000}z", HARBOR], evidence=[HARBOR]).winner == 1


def test_thousands_of_sentences_that_deny_a_claim_are_each_read_once():
    evidence = [" ".join(f"The ferry does not run on Sunday {week}." for week in range(5000))]
    claim = "The ferry runs on Sunday. The ferry does not run on Sunday 12. "
    claims = select("Describe it.", [claim * 20], evidence=evidence, kind="prose").proof.claims
    assert [claim.supported for claim in claims[::2]] == [False] * 20
