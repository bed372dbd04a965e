import json
import re

import pytest
from langchain_core.runnables import RunnableLambda

from langgraph_elgate import select
from langgraph_elgate._channels.certifier import Channels
from langgraph_elgate._channels.sums import sums
from langgraph_elgate.rewards import gated_sum_reward
from tests.helpers import JARS, elgate, read_lines, write_lines
from tests.provider import pointed_at, provider

QUESTION = "What is the capital of the country that hosted the Vell Games?"
EVIDENCE = ["The Vell Games were hosted by Oruna.", "The capital of Oruna is Tessaly. Its largest city is Brakka."]
RIGHT, WRONG = (f"Oruna hosted the Vell Games. The capital of Oruna is {city}." for city in ("Tessaly", "Brakka"))
ROW = {
    "id": "a",
    "question": QUESTION,
    "documents": EVIDENCE,
    "candidates": [{"text": WRONG, "correct": False}, {"text": RIGHT, "correct": True}],
}


def entailment_scores(prompt):
    statements = re.findall(r"^Statement \d+: (.*)", prompt, re.MULTILINE)
    return str([-10 if re.search("Brakka|not|false", text) else 10 for text in statements] or [9, 9])


CHAT = RunnableLambda(lambda messages: entailment_scores(messages[-1].text))


@pytest.mark.parametrize(
    ("step", "verdicts"),
    [
        ("6 jars * 3 crates = 18 jars.", [True]),
        (r"$1,200 \times 15\% = \$180$", [True]),
        ("10 / 3 = 3.33, and (2 + 3) x 4 = 24.", [True, False]),
        ("x + 2 + 3 = 9", []),
        ("2 * 3 + 4 = 6 + 4 = 10", [True]),
    ],
)
def test_the_solver_checks_a_steps_sums(step, verdicts):
    assert [right for right, _, _ in sums(step)] == verdicts


def test_the_gated_sum_gives_an_infeasible_reply_nothing_whatever_its_weights():
    reward = gated_sum_reward(model=CHAT, weights={"fact": 0, "info": 100})
    wrong, right, blank = reward([QUESTION] * 3, [WRONG, RIGHT, ""], documents=[EVIDENCE] * 3)
    assert wrong == blank == 0 < right <= 1


@pytest.mark.slow
def test_explain_prints_null_for_what_cannot_be_scored_and_eval_finds_conflation(tmp_path):
    sums_row = {"question": JARS, "candidates": ["6 * 3 = 19"]}
    with provider(lambda request: entailment_scores(request["messages"][-1]["content"])) as (url, _):
        options = {"env": pointed_at(url), "cwd": tmp_path}
        lines = read_lines(
            elgate(
                "explain",
                write_lines(tmp_path / "p.jsonl", [ROW, sums_row]),
                "--model",
                "openai:m",
                "--json",
                **options,
            ).stdout
        )
        command = [
            "eval",
            write_lines(tmp_path / "p.jsonl", [ROW]),
            "--channels",
            "--step-model",
            "openai:m",
            "--judge",
            "openai:m",
            "--json",
        ]
        usual, strict = (json.loads(elgate(*command, *more, **options).stdout) for more in ([], ["--high-score", 10]))
    assert [reply["feasible"] for reply in lines[0]["candidates"]] == [False, True]
    assert [lines[1]["candidates"][0]["steps"][0][name] for name in ("logic", "fact", "triang")] == [0, None, None]
    assert (usual["conflation"]["rate"], strict["conflation"]["rate"]) == (50, 0)
    assert usual["selectors"]["channels_partition"]["accuracy"] == 100


@pytest.mark.slow
def test_a_false_fact_inside_sound_logic_loses_its_certificate():
    decision = select(QUESTION, [WRONG, WRONG, RIGHT], evidence=EVIDENCE, certifier="channels")
    assert (decision.winner, decision.outcome) == (2, "override")
    assert [step.fact > 0.5 for step in decision.candidates[0].proof.steps] == [True, False]


@pytest.mark.parametrize("closing", ["So the answer is {}.", "Answer: {}", "So it is {}.", "**{}**"])
def test_a_step_that_only_states_the_answer_is_judged_by_logic(closing):
    def last_step(city):
        reply = f"{RIGHT} {closing.format(city)}"
        return select(QUESTION, [reply], evidence=EVIDENCE, certifier=Channels(CHAT)).candidates[0].proof.steps[-1]

    right, unheard_of = last_step("Tessaly"), last_step("Brakka")
    assert (right.logic, right.fact, unheard_of.fact) == (1, None, 0)


@pytest.mark.slow
@pytest.mark.parametrize(("city", "support"), [("Canberra", "supported"), ("Sydney", "unsupported")])
def test_a_closing_answer_is_feasible_if_the_steps_lead_to_it(city, support):
    question = "What is the capital of the country that hosted the 2000 Summer Olympics?"
    facts = ["The 2000 Summer Olympics were held in Sydney, Australia.", "The capital of Australia is Canberra."]
    reply = " ".join([*facts, f"So the answer is {city}."])
    assert select(question, [reply], evidence=facts, certifier="channels").support == support
