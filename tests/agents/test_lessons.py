import json

import pytest

from langgraph_elgate import ELGateMiddleware, select
from tests.helpers import DATA, gated, scripted, write_lines
from tests.proofs import ASKED, RIGHT, WRONG

NOTE = "The three things come to $197.35 with our usual fee."


@pytest.fixture
def marks(tmp_path):
    others = [{"id": n, "key": "k", "flag": "right", "said": f"Gate {n} is shut.", "why": "No."} for n in range(30)]
    own = {"id": "a", "key": "k", "flag": "wrong", "said": WRONG, "why": "No source.", "note": NOTE}
    return write_lines(tmp_path / "marks.jsonl", [*others, own])


def test_the_prover_is_shown_the_lessons_that_are_most_alike(marks):
    prover = scripted("{}")
    gated("middleware", scripted(RIGHT), prover=prover, lessons=marks, repair=False).invoke({"messages": ASKED})
    lessons = [line for line in prover.prompts[0][-1].text.splitlines() if line.startswith("Lesson")]
    assert len(lessons) == 10
    assert f"That was a false alarm. {NOTE}" in lessons[0]


def test_a_lesson_never_gets_past_the_verifier(marks):
    prover = scripted(json.dumps({"1": {"quotes": [NOTE]}, "2": {"quotes": [NOTE]}}))
    assert select(ASKED, [WRONG], prover=prover, lessons=marks).support == "unsupported"
    assert NOTE in prover.prompts[0][-1].text


def test_marks_that_can_teach_nothing_are_refused():
    with pytest.raises(ValueError, match="has no mark with its flagged words"):
        ELGateMiddleware(lessons=DATA / "marks_v1.jsonl")
