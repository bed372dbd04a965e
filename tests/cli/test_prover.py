"""The commands verify recorded and logged proofs, and take a prover."""

import json

import pytest
from langchain_core.messages import AIMessage, convert_to_openai_messages

from langgraph_elgate import select
from tests.evaluation.commands import run
from tests.helpers import read_lines, write_lines
from tests.proofs import (
    ASKED,
    BACKED,
    FORBIDDEN,
    NOT_YET,
    REFUTED,
    RIGHT,
    WANTED,
    WHY,
    WRONG,
    honest,
    proof,
    refund,
    written,
)
from tests.provider import provider

HONEST = "prover.py:honest"


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_prover(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "prover.py").write_text("from tests.proofs import honest\n")


@pytest.fixture
def requests(monkeypatch):
    """The requests to `openai:mock`, which proves honestly, and otherwise gives the right reply."""

    def answer(request):
        asked = request["messages"][-1]["content"]
        if "Item 1" not in asked:
            return RIGHT
        if 'Item 1: "refund(' in asked:
            return json.dumps({"1": FORBIDDEN})
        return written(RIGHT, BACKED) if "184.80" in asked else written(WRONG, REFUTED)

    with provider(answer) as (url, seen):
        monkeypatch.setenv("OPENAI_BASE_URL", url)
        monkeypatch.setenv("OPENAI_API_KEY", "test")
        yield seen


def pool(path, *candidates):
    return write_lines(path / "pool.jsonl", [{"messages": convert_to_openai_messages(ASKED), "candidates": candidates}])


def selected(*arguments):
    [decision] = read_lines(run("select", *arguments).stdout)
    return decision


RECORDED = [
    {"text": WRONG, "correct": False, "proof": proof(WRONG, REFUTED)},
    {"text": RIGHT, "correct": True, "proof": proof(RIGHT, BACKED)},
]
BARE = [{key: candidate[key] for key in ("text", "correct")} for candidate in RECORDED]


def test_select_verifies_a_recorded_proof_for_no_call_except_under_the_papers_policy(tmp_path):
    decision = selected(pool(tmp_path, *RECORDED))
    assert (decision["text"], decision["proof"]["prover"], sum(decision["calls"].values())) == (RIGHT, "recorded", 0)
    assert selected(pool(tmp_path, *RECORDED), "--policy", "paper")["proofs"] == []


@pytest.mark.parametrize(("given", "errors"), [(proof(WRONG, BACKED), 0), ({"claims": [1]}, 1), ("yes", 1)])
def test_a_false_or_malformed_recorded_proof_certifies_nothing(tmp_path, given, errors):
    decision = selected(pool(tmp_path, {"text": WRONG, "proof": given}))
    assert (decision["doubted"], len(decision["errors"])) == (True, errors)


def test_select_takes_a_function_as_its_prover(tmp_path):
    assert selected(pool(tmp_path, RIGHT), "--prover", HONEST, "--prove", "all")["proof"]["prover"] == "honest"


def test_eval_scores_recorded_proofs_and_pays_a_prover_once(tmp_path, requests):
    def gate(*arguments):
        found = json.loads(run("eval", *arguments, "--json").stdout)["selectors"]["elgate"]
        return found["accuracy"], found["calls"]

    assert gate(pool(tmp_path, RECORDED[0], *RECORDED)) == (100, 3)
    bare = pool(tmp_path, BARE[0], *BARE)
    assert gate(bare) == (0, 3)
    assert [gate(bare, "--prover", "openai:mock", "--prove", "all") for _ in range(2)] == [(100, 5)] * 2
    assert len(requests) == 2


def test_replay_keeps_the_logged_proofs_unless_it_is_given_a_prover(tmp_path):
    def replayed(decision, *arguments):
        log = write_lines(tmp_path / "log.jsonl", [decision.model_dump()])
        return [line["after"]["support"] for line in read_lines(run("replay", log, "--json", *arguments).stdout)]

    proved = select(ASKED, [RIGHT], prover=honest)
    assert replayed(proved) == []
    assert replayed(select(WANTED, [refund()], tools=[{"name": "refund"}], prover=honest)) == []
    assert replayed(select(ASKED, [RIGHT]), "--prover", HONEST) == ["supported"]
    proved.proofs[0].claims[1]["quotes"] = ["It comes to $184.80"]
    assert replayed(proved) == ["unsupported"]
    assert replayed(proved, "--prover", HONEST) == []


def test_ask_takes_a_prover(tmp_path, requests):
    (tmp_path / "order.txt").write_text(ASKED[-1].text)
    arguments = ["--evidence", "order.txt", "--kind", "prose", "--prover", HONEST, "--prove", "all"]
    assert "Proof by honest." in run("ask", "Describe order T-310.", "--model", "openai:mock", *arguments).stdout
    assert len(requests) == 1


@pytest.fixture
def log(tmp_path):
    turns = [[*ASKED, AIMessage(RIGHT)], [*ASKED, AIMessage(WRONG)], [*WANTED, refund()]]
    return write_lines(tmp_path / "log.jsonl", [{"messages": convert_to_openai_messages(each)} for each in turns])


def test_an_audit_with_a_prover_clears_a_doubt_shows_faults_and_is_free_again(log, requests):
    def faults(*arguments):
        lines = read_lines(run("audit", log, "--json", *arguments).stdout)
        return [[(fault["sort"], fault["reason"]) for fault in line["faults"]] for line in lines[1::2]]

    assert list(map(len, faults())) == [1, 1, 0]
    found = [[], [("unsupported claim", WHY)], [("call against a rule or the user's wish", NOT_YET)]]
    assert faults("--prover", "openai:mock") == found
    made = len(requests)
    assert (faults("--prover", "openai:mock"), len(requests)) == (found, made)


def test_an_audit_says_that_prove_needs_a_prover_and_never_overwrites_one(log):
    with pytest.warns(UserWarning, match="--prove has no effect without --prover"):
        run("audit", log, "--prove", "all")
    with pytest.raises(ValueError, match="would overwrite"):
        run("audit", log, "--prover", HONEST, "-o", "prover.py")
