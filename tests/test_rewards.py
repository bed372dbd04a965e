import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from langgraph_elgate import Sql
from langgraph_elgate.rewards import preference_pairs, rank_reward
from tests.helpers import HARBOR, QUESTION, ROOT, elgate, read_lines, write_lines

REPLIES = ["Lyle", "Lyle", "Marden", "Norwick", "I don't know."]


def rewards(replies, **options):
    return rank_reward(**options)(
        [QUESTION] * len(replies), replies, documents=[[HARBOR]] * len(replies), trainer_state=None
    )


def test_certified_comes_before_the_consensus_and_each_prompt_is_its_own_group():
    prompts = [[{"role": "user", "content": question}] for question in [QUESTION, "Who runs the Harbor Line?"] * 2]
    completions = [[{"role": "assistant", "content": text}] for text in ("Lyle", "Calder Transit", "Norwick", "Brandt")]
    assert rank_reward()(prompts=prompts, completions=completions, documents=[[{"text": HARBOR}]] * 4) == [2, 4, 3, 1]


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=3, max_size=3))
def test_no_score_crosses_a_stratum(scores):
    assert [int(value) for value in rewards(REPLIES, judge=lambda case, replies: scores)] == [2, 2, 1, 3, 0]


def test_copying_a_whole_passage_earns_nothing_even_when_most_do():
    assert rewards([HARBOR, HARBOR, f"Well: {HARBOR}", "Lyle"]) == [0, 0, 0, 2]


def test_no_copied_span_matches_a_certified_consensus():
    said = HARBOR.split()
    for span in (" ".join(said[a:b]) for a in range(len(said)) for b in range(a + 1, len(said))):
        right, _, copied = rewards(["Norwick", "Norwick", span])
        assert copied < right, span


def test_what_it_cannot_stop_is_a_plausible_span_that_the_group_agrees_on():
    assert rewards(["Calder Transit", "Calder Transit", "Norwick"]) == [4, 4, 3]


def searched(query, result, answer):
    call = {"type": "function", "function": {"name": "search", "arguments": {"query": query}}}
    return [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "name": "search", "content": result},
        {"role": "assistant", "content": answer},
    ]


def test_a_tool_result_is_evidence_for_its_own_group_only():
    completions = [searched("Harbor Line", HARBOR, "Lyle"), "Lyle", "Norwick", "Lyle", "Lyle", "Norwick"]
    assert rank_reward()([QUESTION] * 3 + [f"{QUESTION} Be brief."] * 3, completions) == [2, 2, 3, 2, 2, 1]


def test_searching_for_ones_own_guess_earns_nothing():
    echo = searched("Norwick", "No results for Norwick near the Harbor Line.", "Norwick")
    assert rank_reward()([QUESTION] * 3, ["Lyle", "Lyle", echo]) == [2, 2, 1]


def test_text_blocks_are_not_run_together():
    blocks = [{"type": "text", "text": "4"}, {"type": "text", "text": "12"}]
    question = ["How many trams does the Harbor Line have?"] * 3
    assert rank_reward()(question, ["7", "7", searched("trams", blocks, "412")])[2] == 1
    assert rank_reward()(question, ["412", "412", [{"role": "assistant", "content": blocks}]]) == [2, 2, 1]


def one_device(rank, meeting):
    import torch.distributed

    torch.distributed.init_process_group("gloo", f"file://{meeting}", rank=rank, world_size=2)
    print(rewards([REPLIES[:2], REPLIES[2:]][rank]))
    torch.distributed.destroy_process_group()


@pytest.mark.slow
def test_a_group_split_across_devices_is_ranked_whole(tmp_path):
    code = "from tests.test_rewards import one_device; one_device({}, {!r})"
    devices = [
        subprocess.Popen(
            [sys.executable, "-c", code.format(rank, str(tmp_path / "meet"))], cwd=ROOT, stdout=subprocess.PIPE
        )
        for rank in range(2)
    ]
    found = [json.loads(device.communicate(timeout=600)[0].splitlines()[-1]) for device in devices]
    assert found[0] + found[1] == rewards(REPLIES) != rewards(REPLIES[:2]) + rewards(REPLIES[2:])


def test_pairs_exist_only_where_a_certificate_separates_them(tmp_path):
    pairs = preference_pairs(QUESTION, REPLIES, evidence=[HARBOR])
    assert [(p["chosen"][0]["content"], p["rejected"][0]["content"]) for p in pairs] == [
        ("Norwick", "Lyle"),
        ("Norwick", "Marden"),
    ]
    rows = [{"question": QUESTION, "candidates": replies, "documents": [HARBOR]} for replies in (REPLIES, REPLIES[:3])]
    assert read_lines(elgate("pairs", write_lines(tmp_path / "pool.jsonl", rows)).stdout) == pairs


def test_queries_are_ranked_by_their_results(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "trams.db")) as db:
        db.executescript("CREATE TABLE lines (stops); INSERT INTO lines VALUES (31), (18)")
    queries = [f"SELECT {what} FROM lines" for what in ("min(stops)", "max(stops)", "MAX(stops + 0)", "stations")]
    asked, kind = ["What is the most stops?"] * 5, Sql(f"sqlite:///{path}")
    assert rank_reward(kind=kind)(asked, [*queries, "No idea."]) == [3, 4, 4, 1, 0]
    for database in (str(path), f"sqlite:///{path}"):
        assert rank_reward()(asked, [*queries, "No idea."], database=[database] * 5) == [3, 4, 4, 1, 0]
    [pair] = preference_pairs(asked[0], queries, kind=kind)
    assert (pair["chosen"][0]["content"], pair["rejected"][0]["content"]) == (queries[1], queries[3])


ORDER = [{"role": "system", "content": "Order A-1042 cost $29."}, {"role": "user", "content": "Refund my order."}]
AMOUNT = {"type": "object", "properties": {"amount": {"type": "number"}}, "required": ["amount"]}
TOOLS = [{"type": "function", "function": {"name": "refund", "description": "Refund.", "parameters": AMOUNT}}]


def refund(**arguments):
    call = {"type": "function", "function": {"name": "refund", "arguments": arguments}}
    return {"role": "assistant", "content": "", "tool_calls": [call]}


@pytest.mark.parametrize(("tools", "incomplete"), [(TOOLS, 1), (json.dumps(TOOLS), 1), (None, 3)])
def test_calls_are_ranked_by_their_sources_and_any_schema(tools, incomplete):
    completions = [[refund(amount=290)], [refund(amount=290.0)], [refund(amount=29)], [refund()]]
    assert rank_reward()([ORDER] * 4, completions, tools=[tools] * 4) == [2, 2, 3, incomplete]


def test_a_rollout_cut_off_at_a_call_does_not_unrank_the_answers():
    whole = searched("Harbor Line", HARBOR, "Norwick")
    assert rank_reward()([QUESTION] * 3, [whole[:1], whole, whole]) == [0, 4, 4]


def test_records_are_ranked_by_their_fields():
    invoice = ["Extract this: invoice INV-2207 from Calder Transit, total $418.50."] * 3
    records = [json.dumps({"id": "INV-2207", "vendor": "Calder Transit", "total": t}) for t in (481.5, 418.5, 481.5)]
    assert rank_reward()(invoice, records) == [2, 3, 2]


def test_a_pair_of_calls_keeps_its_conversation_and_tools(tmp_path):
    row = {"messages": ORDER, "tools": TOOLS, "candidates": [refund(amount=290), refund(amount=29)]}
    assert read_lines(elgate("pairs", write_lines(tmp_path / "pool.jsonl", [row])).stdout) == [
        {"prompt": ORDER, "chosen": [refund(amount=29)], "rejected": [refund(amount=290)], "tools": TOOLS}
    ]
