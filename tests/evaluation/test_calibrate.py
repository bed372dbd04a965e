import json
import random

import pytest

from langgraph_elgate import get_decision, select
from langgraph_elgate._evaluation.calibrate import Setup, recommend
from tests.helpers import ASK, DATA, HARBOR, QUESTION, elgate, gated, read_lines, scripted, write_lines


def pool(path, size):
    sure = {"question": QUESTION, "answer": "Norwick", "candidates": ["Norwick"] * 3, "documents": [HARBOR]}
    saved, lost = ({**sure, "candidates": ["Lyle", "Lyle", last]} for last in ("Norwick", "Marden"))
    return write_lines(path / "pool.jsonl", [sure, sure, saved, lost] * (size // 4))


@pytest.mark.slow
def test_it_finds_the_gain_and_writes_a_config_that_select_loads(tmp_path):
    found = json.loads(elgate("calibrate", pool(tmp_path, 200), "--max-error", 0.1, "--json", cwd=tmp_path).stdout)
    assert (found["helps"], found["versus_majority"]["gain"], found["abstain"]["answered"]) == ("yes", 25, 75)
    assert (found["options"]["n"], found["options"]["min_confidence"]) == (3, 0.3)
    lines = read_lines(elgate("select", pool(tmp_path, 4), "--config", "elgate.json", cwd=tmp_path).stdout)
    assert [line["outcome"] for line in lines] == ["kept", "kept", "override", "abstain"]


@pytest.mark.slow
@pytest.mark.parametrize(("size", "error"), [(8, 0.5), (40, 0.01)])
def test_too_few_rows_write_no_config(tmp_path, size, error):
    result = elgate("calibrate", pool(tmp_path, size), "--max-error", error, cwd=tmp_path)
    assert (result.returncode != 0, "too few" in result.stderr, (tmp_path / "elgate.json").exists()) == (
        True,
        True,
        False,
    )


def test_a_format_1_config_loads_by_every_way_in(way):
    graph = gated(way, scripted("Norwick", "Lyle", "Marden"), evidence=[HARBOR], config=DATA / "config_v1.json")
    decision = get_decision(graph.invoke(ASK))
    assert (decision.outcome, decision.calls["sample"], decision.confidence) == ("abstain", 3, 0.3333)
    assert select(QUESTION, ["Norwick"], evidence=[HARBOR], config=DATA / "config_v1.json").outcome == "kept"


def test_the_promise_holds_for_the_true_error_rate():
    seeded, thresholds = random.Random(1), []
    for _ in range(200):
        confidence = [seeded.random() for _ in range(300)]
        right = [seeded.random() < value for value in confidence]
        thresholds.append(
            recommend(
                [
                    Setup(
                        {"n": 1},
                        None,
                        [dict.fromkeys(("elgate", "majority", "consensus"), each) for each in right],
                        confidence,
                    )
                ],
                0.2,
                0.05,
            )["abstain"]["min_confidence"]
        )
    found = [threshold for threshold in thresholds if threshold is not None]
    # Above a threshold t, the true error rate is (1 - t) / 2.
    assert len(found) > 30
    assert sum((1 - threshold) / 2 > 0.2 for threshold in found) <= 0.05 * len(thresholds)
