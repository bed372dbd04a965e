import sys
import unicodedata

import pytest

from langgraph_elgate import select
from langgraph_elgate._language.details import details

SPACES = [*(c for c in map(chr, range(sys.maxunicode)) if unicodedata.category(c) == "Zs"), "\u200b", "\ufeff"]
spaces = pytest.mark.parametrize("space", SPACES, ids=lambda space: f"U+{ord(space):04X}")
ASKED = {
    "short": ("When does the ferry leave?", "{}"),
    "prose": ("Tell me about the ferry.", "The ferry leaves from the north pier at {}. It stops at Norwick."),
}


def support(form, said, known):
    question, reply = ASKED[form]
    return select(question, [reply.format(said)], evidence=[ASKED["prose"][1].format(known)]).support


@spaces
@pytest.mark.parametrize("form", ASKED)
def test_the_half_of_the_day_counts_after_any_space_in_reply_or_evidence(form, space):
    assert support(form, f"3:30{space}AM", "15:30") == "unsupported"
    assert support(form, "15:30", f"3:30{space}AM") == "unsupported"
    assert support(form, f"3:30{space}PM", "15:30") == "supported"
    assert support(form, "15:30", f"3:30{space}PM") == "supported"


@spaces
@pytest.mark.parametrize(
    "text", ["5 May 2024", "May 5, 2024", "5 de mayo de 2024", "5 pm", "15 Uhr", "2 h 30 min", "$1.2 million", "12 %"]
)
def test_a_detail_reads_the_same_with_any_space_and_keeps_its_spelling(text, space):
    [plain], [other] = details(text), details(written := text.replace(" ", space))
    assert (other.sort, other.keys, other.unit, other.text) == (plain.sort, plain.keys, plain.unit, written)


@pytest.mark.parametrize("text", ["3:30\u202fa.\u00a0m.", "3:30 \u202fAM", "3:30\tAM"])
def test_a_morning_may_be_spaced_in_other_ways(text):
    assert [detail.keys for detail in details(text)] == [("T03:30",)]


def test_a_narrow_space_still_groups_thousands():
    assert [detail.value for detail in details("1\u202f234\u202f567 riders")] == [1_234_567]
