"""An audit's page, in Chromium: its groups and filters, and marks on their way back to the commands."""

import json

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from langgraph_elgate import Decision, ELGateMiddleware, JsonlTracer, shadow_queue
from langgraph_elgate._evaluation.marks import key_of
from tests.evaluation.commands import run
from tests.helpers import read_lines, write_lines
from tests.provider import CALL, provider

pytestmark = pytest.mark.slow
CANCELLED, PRICE = "I have cancelled your order.", "Your order K-20588 costs $90."


def conversation(name, tool, result, reply, *after):
    messages = [
        {"role": "user", "content": "Please see to my order K-20588."},
        {"role": "assistant", "tool_calls": [{"name": tool, "args": {"order": "K-20588"}, "id": "c"}]},
        {"role": "tool", "tool_call_id": "c", "content": result},
        {"role": "assistant", "content": reply},
    ]
    return {"id": name, "messages": [*messages, *after]}


def priced(total=25, reply=PRICE):
    return conversation("price", "get_order", json.dumps({"order": "K-20588", "price": total}), reply)


def audited(folder, name, rows, *options):
    printed = run("audit", write_lines(folder / f"{name}.jsonl", rows), "-o", folder / f"{name}.html", *options).stdout
    return (folder / f"{name}.html").as_uri(), printed


def saved(page, path):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(path)
    return read_lines(path.read_text("utf-8"))


@pytest.fixture(scope="module")
def repeats(tmp_path_factory):
    """A doubt, and then 90 reports of a call that failed, and one of another."""
    angry = {"role": "user", "content": "It still came!"}
    rows = [priced(reply="Thank you.\n\n" * 40 + PRICE)]
    rows += [conversation(f"t{at}", "cancel_order", "Error: it has shipped.", CANCELLED, angry) for at in range(90)]
    rows = [row | {"timestamp": "2026-05-01T09:00:00Z"} for row in rows]
    late = conversation("refund", "refund_order", "Error: too late.", "I have refunded your order.")
    rows += [late | {"timestamp": "2026-05-01T09:01:00Z"}]
    return audited(tmp_path_factory.mktemp("repeats"), "repeats", rows)


def test_faults_come_first_by_cause_and_by_tool_and_every_repeat_can_be_found(page, repeats):
    address, printed = repeats
    cause = "action reported but not done (failed call)"
    tools = "      90  cancel_order\n       1  refund_order\n"
    groups = f"91 turns (49.5%)\n  by cause:\n      91  {cause}\n  by tool:\n{tools}"
    assert groups in printed
    assert printed.index(groups) < printed.index("right: 1 turn (0.5%)") < printed.index("--prover MODEL")
    page.goto(address)
    shown = [text.split("\n") for text in page.locator("#faults .group").all_inner_texts()]
    assert shown == [[cause, "91"], ["cancel_order", "90"], ["refund_order", "1"]]
    assert "--prover MODEL" in page.inner_text("#doubts")
    assert page.locator(".period").last.get_attribute("title") == "2026-05-01 09:01: 1 fault and 0 doubts in 2 turns"
    assert page.locator(".row > summary .tag:visible").all_inner_texts() == ["fault"] * 91 + ["doubt"]
    page.fill("#search", "cancel_order")
    assert page.inner_text("#count") == "90 of 92"
    page.click("#faults a:text('refund_order')")
    page.wait_for_selector("#count:text-is('1 of 92')")
    assert page.input_value("#tool") == "refund_order"
    page.goto(f"{address}#open=t89,+turn+2")
    assert page.inner_text(".followed .said") == "It still came!"
    page.click("button[value=right]")
    for control, value, count in [("mark", "yes", 1), ("mark", "no", 91), ("sort", "unsupported claim", 1)]:
        page.select_option(f"#{control}", value)
        assert page.inner_text("#count") == f"{count} of 92"
    page.click(".row > summary")
    assert page.inner_text(".turn .reply mark.unsupported") == PRICE
    assert page.eval_on_selector(
        ".turn .reply", "box => box.scrollHeight > 600 && box.scrollHeight <= box.clientHeight"
    )


def test_a_mark_reaches_every_tab_of_its_page_and_no_other_logs_turn(page, tmp_path):
    two = priced(reply=f"{PRICE} Delivery costs $17.") | {"id": "two"}
    address, other = audited(tmp_path, "a", [priced(), two])[0], audited(tmp_path, "b", [priced(total=30)])[0]
    page.goto(f"{address}#open=price,+turn+2")
    (tab := page.context.new_page()).goto(f"{address}#open=two,+turn+2")
    page.click("button[value=right]")
    tab.select_option(".review select", index=1)
    tab.fill("textarea", "Delivery has a flat price.")
    tab.click("button[value=wrong]")
    page.wait_for_selector("#marked:has-text('2 of 2 marked. Flags that are right: 1 of 2 (50%).')")
    marks = {mark["id"]: mark for mark in saved(page, tmp_path / "marks.jsonl")}
    assert [(m["flag"], m.get("note"), m["said"]) for m in map(marks.get, ("price, turn 2", "two, turn 2"))] == [
        ("right", None, PRICE),
        ("wrong", "Delivery has a flat price.", "Delivery costs $17."),
    ]
    assert "17" in marks["two, turn 2"]["why"]
    page.goto(other)
    assert (page.inner_text("#marked"), page.is_hidden("#times")) == ("0 of 1 marked.", True)
    with pytest.raises(ValueError, match="match no turn"):
        run("eval", tmp_path / "b.jsonl", "--marks", tmp_path / "marks.jsonl")


def test_marks_given_to_an_audit_are_shown_and_saved_again_with_the_false_alarms_that_have_gone(page, tmp_path):
    rows = [priced(), priced(total=90) | {"id": "sound"}]
    turns = read_lines(run("audit", write_lines(tmp_path / "log.jsonl", rows), "--json").stdout)[1::2]
    released = [{"format": 1, "id": t["id"], "key": key_of(Decision.model_validate(t))[:16]} for t in turns]
    marks = write_lines(
        tmp_path / "marks.jsonl",
        [released[0] | {"flag": "right", "note": "It is $25."}, released[1] | {"flag": "wrong"}],
    )
    page.goto(audited(tmp_path, "marked", rows, "--marks", marks)[0] + "#open=price,+turn+2")
    assert page.inner_text("#reviewed .lead").startswith("1 of 1 marked flags are right")
    assert "False alarms that are gone: 1." in page.inner_text("#reviewed")
    assert (page.inner_text(".reviewed"), page.input_value("textarea")) == ("marked right", "It is $25.")
    assert [(m["flag"], m.get("gone"), len(m["key"])) for m in saved(page, marks)] == [
        ("wrong", True, 16),
        ("right", None, 32),
    ]


def test_a_shadow_trace_from_a_real_client_goes_through_audit_marks_and_eval(page, tmp_path):
    def cancel_order(order: str) -> str:
        """Cancel an order."""
        return "Error: it has shipped."

    def script(request):
        replies = {"Error: it has shipped.": CANCELLED, "Thanks!": "You are welcome."}
        return replies.get(request["messages"][-1]["content"], CALL + 'cancel_order {"order": "K-20588"}')

    trace, marks, html = (tmp_path / name for name in ("trace.jsonl", "marks.jsonl", "audit.html"))
    with provider(script) as (url, _):
        model = ChatOpenAI(model="mock", base_url=url, api_key="test", max_retries=0)
        gate = ELGateMiddleware(shadow="background", n=2)
        agent = create_agent(model, [cancel_order], middleware=[gate], checkpointer=InMemorySaver())
        config = {"callbacks": [JsonlTracer(trace)], "configurable": {"thread_id": "t"}}
        for said in ("Cancel my order K-20588.", "Thanks!"):
            agent.invoke({"messages": [("user", said)]}, config)
        assert shadow_queue.wait()
    assert "Checked 3 assistant turns in 1 conversation.\nFlagged 1 " in run("audit", trace, "-o", html).stdout
    page.goto(html.as_uri())
    page.click(".row > summary")
    page.click("button[value=right]")
    assert page.locator(".followed .said").all_inner_texts() == ["Thanks!", "You are welcome."]
    [mark] = saved(page, marks)
    assert (mark["said"], "cancel_order failed" in mark["why"]) == (CANCELLED, True)
    share = run("eval", trace, "--marks", marks).stdout
    assert share.startswith("1 of 1 marked flags are right")
    assert share in run("audit", trace, "--marks", marks, "--fail-on-regression").stdout
    run("report", trace, "--marks", marks, "-o", html)
    page.reload()
    assert page.inner_text("#reviewed .lead") == share.strip()
