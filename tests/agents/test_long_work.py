import asyncio
import json
import re
import threading

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, SystemMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_elgate import ELGateMiddleware, get_decision, select
from tests.helpers import AGES, Scripted, calls, gated, scripted, verdict

WELLS = range(100, 190)
THREAD = {"configurable": {"thread_id": "1"}}
FILLER = "The crew logged the weather and the state of the road. " * 40


def record(well):
    return f"Well W{well} reached {well * 37} metres."


def sentence(well, depth=None):
    return f"Drilling at W{well} stopped at a depth of {depth or well * 37} metres, as the log of that well records."


def survey():
    messages = [SystemMessage("You report on wells."), HumanMessage("Write a report on every well.")]
    for well in WELLS:
        result = ToolMessage(f"{FILLER}{record(well)} {FILLER}", tool_call_id="call-read_log", name="read_log")
        messages += [calls("read_log", page=well - 99), result]
    return messages


class Reader(Scripted):
    """Proves each item from what it is shown, and mends what it is told of. Its replies are the agent's."""

    together: object = None
    proving: list = []  # noqa: RUF012

    def _take(self, messages):
        asked = messages[-1].text
        if messages[0].text.startswith("The numbered claims"):
            return scripted(json.dumps({"1": sentence(150)}))._take(messages)
        if not messages[0].text.startswith("You check"):
            return super()._take(messages)
        self.proving.append(asked)
        items = re.findall(r'^Item (\d+): "(.*?W(\d+).*)"$', asked, re.MULTILINE)
        if self.together and len(items) > 1:
            self.together.wait(AGES)
        proof = {
            number: {"verdict": "backed" if said == sentence(int(well)) else "contradicted", "quotes": [quote]}
            if (quote := record(int(well))) in asked
            else {"verdict": "unsourced"}
            for number, said, well in items
        }
        return scripted(json.dumps(proof))._take(messages)


def test_a_long_report_is_proved_in_parts_at_once_and_mended_only_where_it_is_wrong():
    right = "\n".join(map(sentence, WELLS))
    model = Reader(replies=[right.replace(sentence(150), sentence(150, 9871))], together=threading.Barrier(3))
    agent = create_agent(model, middleware=[ELGateMiddleware(prover_budget=60_000)])
    decision = get_decision(agent.invoke({"messages": survey()}))
    assert (decision.text, decision.certified, decision.errors) == (right, True, [])
    assert decision.calls == {"sample": 1, "judge": 0, "repair": 1, "prove": 4}
    assert sum(len(message.text) for message in survey()) > 300_000
    assert all(len(asked.partition("\nReply: ")[0]) < 66_000 for asked in model.proving)


@pytest.mark.parametrize(("way", "is_async"), [("middleware", False), ("graph", False), ("graph", True)])
def test_every_part_is_proved_under_a_checkpointer(way, is_async):
    model = Reader(replies=["\n".join(map(sentence, WELLS))], together=None if is_async else threading.Barrier(3))
    gate, run = gated(way, model, InMemorySaver(), prove="all"), ({"messages": survey()}, THREAD)
    decision = get_decision(asyncio.run(gate.ainvoke(*run)) if is_async else gate.invoke(*run))
    assert (decision.certified, decision.errors, decision.calls["prove"]) == (True, [], 3)


class Killed(BaseException):
    pass


def test_a_resumed_run_buys_only_the_parts_that_it_lacks():
    class Failing(Reader):
        def _take(self, messages):
            if f'Item 1: "{sentence(130)}"' in messages[-1].text:
                raise ConnectionError
            return super()._take(messages)

    right, saver = "\n".join(map(sentence, WELLS)), InMemorySaver()
    report = right.replace(sentence(150), sentence(150, 9871))
    with pytest.raises(Killed):
        gated("graph", Failing(replies=[report, Killed()]), saver, prove="all").invoke({"messages": survey()}, THREAD)
    model = Reader(replies=[report])
    decision = get_decision(gated("graph", model, saver, prove="all").invoke(None, THREAD))
    # The part that failed, and then the mended sentence.
    assert (decision.text, decision.certified, len(model.proving)) == (right, True, 2)


def test_what_was_left_out_of_the_prompt_makes_nothing_unsourced():
    reply, messages = "The road was in a poor state all week.", survey()[:10]
    objects = json.dumps({"1": {"verdict": "unsourced", "why": "Nothing says so."}})
    assert verdict(messages, reply, prover=scripted(objects), prove="all") == "fault"
    assert verdict(messages, reply, prover=scripted(objects), prove="all", prover_budget=2000) == "unchecked"


def test_a_limit_on_calls_bounds_the_parts():
    model = Reader(replies=["\n".join(map(sentence, WELLS))])
    agent = create_agent(model, middleware=[ELGateMiddleware(prove="all", max_calls=3)])
    decision = get_decision(agent.invoke({"messages": survey()}))
    assert (sum(decision.calls.values()), decision.support, decision.limit) == (3, "unchecked", "calls")


def test_a_budget_too_small_to_use_is_refused():
    with pytest.raises(ValueError, match="prover_budget must be 1000 or more"):
        select("Why?", ["So."], prover_budget=10)


def ran(name, result, **arguments):
    return [calls(name, **arguments), ToolMessage(result, tool_call_id=f"call-{name}", name=name)]


CODING = [HumanMessage("Fix the rounding, and push."), *ran("read_file", "def api(): ...", path="api.py")]
EDIT = ran("edit_file", "Edited.", path="money.py", new="ROUND_HALF_UP")


@pytest.mark.parametrize(
    ("steps", "reply", "quote"),
    [
        (ran("shell", "23 passed, 1 failed", command="pytest"), "All 24 tests pass.", "1 failed"),
        (ran("shell", "! [rejected] main -> main", command="git push"), "I pushed it.", "[rejected] main"),
        (EDIT, "I also updated `api.py`.", 'read_file({"path": "api.py"})'),
        ([*ran("shell", "24 passed", command="pytest"), *EDIT], "24 passed.", "edit_file("),
    ],
)
def test_work_that_was_not_done_is_a_fault_with_a_prover(steps, reply, quote):
    prover = scripted(json.dumps({"1": {"verdict": "contradicted", "quotes": [quote], "why": "It was not."}}))
    assert verdict([*CODING, *steps], reply, prover=prover, prove="all") == "fault"


def test_a_successful_calls_arguments_back_a_summary_of_it():
    proof = json.dumps({"1": {"quotes": ['edit_file({"path": "money.py", "new": "ROUND_HALF_UP"})', "Edited."]}})
    reply = "I changed `money.py` to use ROUND_HALF_UP."
    assert verdict([*CODING, *EDIT], reply, prover=scripted(proof), prove="all") == "supported"


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("Let me try again with a timeout of 600 seconds, from line 148.", {"unchecked"}),
        (calls("shell", command="pytest -k test_v2_half | tail -40"), {"supported", "unchecked"}),
        (calls("write_file", path="notes_v2.md", content="Done."), {"doubt"}),
        (calls("fetch", url="https://docs.example/decimal"), {"doubt"}),
        (calls("refund", code="SAVE2044"), {"fault"}),
        (calls("open_door", code="4471 9920"), {"doubt"}),
        (calls("python", code="print(sum(batch1))"), {"supported"}),
        (calls("send_email", to="kim@made.example", filename="api.py"), {"fault"}),
    ],
)
def test_commands_code_and_plans_are_the_agents_to_choose(step, expected):
    tools = [{"name": call["name"]} for call in step.tool_calls] if isinstance(step, AIMessage) else None
    assert verdict(CODING, step, tools=tools) in expected


def test_a_result_that_names_the_edited_file_can_be_quoted():
    steps, prover = ran("edit_file", "Edited src/abv.py", path="src/abv.py"), scripted('{"1": ["Edited src/abv.py"]}')
    assert verdict([*CODING, *steps], "I fixed `src/abv.py`.", prover=prover, prove="all") == "supported"


@pytest.mark.parametrize(
    "shown", ["```python\nrate = half(x)\nreturn rate\n```", "| file | lines on order |\n| --- | --- |"]
)
@pytest.mark.parametrize(("entry", "expected"), [("none", "supported"), ({"verdict": "unsourced"}, "fault")])
def test_a_block_of_code_and_a_tables_header_are_each_one_item(shown, entry, expected):
    prover = scripted(json.dumps({"1": {"quotes": ["Edited."]}, "2": entry}))
    assert verdict([*CODING, *EDIT], f"I edited the file.\n\n{shown}", prover=prover, prove="all") == expected


def test_done_after_an_action_is_no_short_answer_to_look_up():
    assert (
        verdict([HumanMessage("Chill HL-2291."), *ran("chill", '{"ok": true}', batch="HL-2291")], "Done.")
        == "unchecked"
    )
