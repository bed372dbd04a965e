"""An audit's page, in Chromium: its groups and filters, and marks on their way back to the commands."""

import json

import pytest

from tests.evaluation.commands import run
from tests.helpers import read_lines, write_lines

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
    rows += [conversation("refund", "refund_order", "Error: too late.", "I have refunded your order.")]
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
    assert page.is_hidden("#times")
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
    assert page.inner_text("#marked") == "0 of 1 marked."
    with pytest.raises(ValueError, match="match no turn"):
        run("eval", tmp_path / "b.jsonl", "--marks", tmp_path / "marks.jsonl")
