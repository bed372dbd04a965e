import json

import pytest

from langgraph_elgate._evaluation.pool import as_row
from langgraph_elgate._evaluation.scoring import Choice, f1, is_right
from langgraph_elgate._evaluation.stats import paired
from tests.helpers import HARBOR, JARS, QUESTION, ROOT, elgate, read_lines, write_lines
from tests.provider import pointed_at, provider


def row(*replies, answer="Norwick"):
    return {"question": QUESTION, "answer": answer, "candidates": list(replies), "documents": [HARBOR]}


@pytest.fixture
def pool(tmp_path):
    rows = [
        row("Lyle", "Lyle", "Norwick"),
        row("Lyle", "Norwick", "Norwick"),
        row("Lyle", "Lyle", "Norwick", answer="Lyle"),
        row("Marden", "Marden", "Norwick"),
        row("Lyle", "Marden", "Easton"),
    ]
    return write_lines(tmp_path / "pool.jsonl", rows)


def test_selectors_audit_certificates_and_blast_radius(pool):
    summary = json.loads(elgate("eval", pool, "--json").stdout)
    accuracy = {name: s["accuracy"] for name, s in summary["selectors"].items()}
    assert accuracy.items() >= {"first": 20, "majority": 40, "paper": 60, "elgate": 60, "oracle": 80}.items()
    assert [summary["selectors"]["elgate"][key] for key in ("won", "lost", "calls")] == [2, 1, 3]
    assert summary["audit"]["elgate"]["override"] == {
        "count": 3,
        "wrong_to_right": 2,
        "right_to_wrong": 1,
        "no_change": 0,
    }
    assert [summary["certificates"]["elgate/quote"][key] for key in ("precision", "recall", "false_accept")] == [
        75,
        75,
        14.29,
    ]
    assert summary["blast_radius"]["hostile"] == {"alone": 0, "gated": 20}
    assert summary["blast_radius"]["perfect"] == {"alone": 80, "gated": 80}


@pytest.mark.slow
def test_a_second_run_with_a_judge_is_free_and_charged_the_same(pool):
    def judge(request):
        return str([5] * request["messages"][-1]["content"].count("\nReply "))

    with provider(judge) as (url, requests):
        command = ("eval", pool, "--judge", "openai:mock", "--json")
        first = elgate(*command, env=pointed_at(url), cwd=pool.parent).stdout
        paid = len(requests)
        assert elgate(*command, env=pointed_at(url), cwd=pool.parent).stdout == first
    assert len(requests) == paid > 0
    assert [json.loads(first)["selectors"][name]["calls"] for name in ("judge", "elgate")] == [4, 3.6]


@pytest.mark.slow
def test_a_majority_gets_the_budget_that_derivations_took(tmp_path):
    line = {"question": JARS, "answer": 18, "candidates": ["9", "18", "18", "18"], "derivations": ["answer = 6 * 3"]}
    ours = json.loads(elgate("eval", write_lines(tmp_path / "p.jsonl", [line]), "-n", 2, "--json").stdout)["selectors"]
    assert (ours["majority"]["accuracy"], ours["elgate"]["calls"], ours["elgate"]["majority_at_budget"]) == (0, 3, 100)


@pytest.mark.parametrize(
    ("answer", "gold", "right"),
    [
        ("the Norwick.", "Norwick", True),
        ("15", "1.5", False),
        ("-12", "12", False),
        ("1/3", "0.33", True),
        ("1200", "1,200", True),
    ],
)
def test_scoring(answer, gold, right):
    assert is_right(Choice(answer, 0), as_row(row("x", answer=gold), 1)) == right


def test_f1_and_mcnemar_have_their_known_values():
    assert (f1("Paris, France", "Paris"), f1("yes it is", "yes")) == (pytest.approx(2 / 3), 0)
    test = paired([True] * 5 + [False] * 295, [False] * 300)
    assert (test["p"], test["gain"], test["gain_interval"]) == (0.0625, 1.67, [-0.05, 3.36])


@pytest.mark.slow
def test_logged_decisions_replay_under_another_judge(pool, tmp_path):
    log = tmp_path / "log.jsonl"
    log.write_text(elgate("select", pool).stdout)
    assert "0 of 5 decisions changed" in elgate("replay", log).stderr
    assert "no gold answers" in elgate("eval", log).stderr
    (tmp_path / "judge.py").write_text("def loyal(case, replies):\n    return [r == 'Lyle' for r in replies]\n")
    result = elgate("replay", log, "--judge", f"{tmp_path}/judge.py:loyal", "--gold", pool, "--json", cwd=tmp_path)
    assert [(c["id"], c["after"]["answer"], c["effect"]) for c in read_lines(result.stdout)] == [
        (1, "Lyle", "right to wrong"),
        (3, "Lyle", "wrong to right"),
    ]


def test_only_certified_writes_whole_sampled_replies(tmp_path):
    repaired = {"question": JARS, "candidates": ["9", "10"], "derivations": ["answer = 6 * 3"] * 2}
    result = elgate(
        "select",
        write_lines(tmp_path / "p.jsonl", [row("Lyle", "It is in Norwick."), row("Lyle"), repaired]),
        "--only",
        "certified",
    )
    chat = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": "It is in Norwick."}]
    assert read_lines(result.stdout) == [{"messages": chat}]
    assert "dropped 2.\n  1: no certificate\n  1: only a repair is certified" in result.stderr


@pytest.mark.slow
def test_the_example_pool_can_be_evaluated():
    assert "18 questions" in elgate("eval", ROOT / "examples" / "pool.jsonl").stdout
