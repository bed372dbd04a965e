import json
import subprocess
import sys

import pytest

from langgraph_elgate import Decision, select
from tests.helpers import DATA, HARBOR, JARS, QUESTION


def test_a_printed_decision_shows_the_winner_the_loser_and_the_proof():
    text = str(select(QUESTION, ["Lyle", "Lyle", "Norwick", ""], evidence=[HARBOR]))
    assert "Answer: Norwick  [override, supported]" in text
    assert "Lyle     2 votes, unsupported, consensus" in text
    assert '"Norwick" in passage 1, characters 60-67' in text
    assert "sample 3 had no vote: blank" in text
    assert "not proven true" in text


def test_a_reply_cannot_drive_the_terminal():
    assert "\x1b" not in str(select(QUESTION, ["\x1b[2JLyle"]))


def test_a_repair_states_its_answer_and_its_proof():
    decision = select(JARS, ["10", "12"], derivations=["answer = 6 * 3", "jars = 6\nanswer = jars * 3"])
    assert decision.text.startswith("The answer is 18.")
    assert "answer = 6 * 3" in decision.text


def test_a_format_1_decision_opens_whole():
    stored = json.loads((DATA / "decision_v1.json").read_text(encoding="utf-8"))
    assert Decision.model_validate(stored).model_dump(exclude_unset=True) == stored


def test_a_later_format_asks_for_an_upgrade():
    with pytest.raises(ValueError, match="upgrade"):
        Decision.model_validate({"format": 99})


def test_select_and_the_command_load_nothing_heavy():
    code = (
        "import sys, langgraph_elgate._cli; from langgraph_elgate import select;"
        "select('What is 2 times 3?', ['6'], derivations=['answer = 2 * 3']);"
        "print([name for name in ('sympy', 'torch', 'langgraph') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
