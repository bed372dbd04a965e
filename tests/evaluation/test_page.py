"""The page's list, in Chromium: its address, filters, rows and marks."""

import pytest
from langchain_core.messages import AIMessage

from langgraph_elgate import get_decision, select
from langgraph_elgate._core.proof import Failure, Sample
from langgraph_elgate._core.record import Decision
from langgraph_elgate._evaluation.marks import key_of
from langgraph_elgate._evaluation.pool import as_row
from langgraph_elgate._evaluation.report import render
from tests.evaluation.commands import run
from tests.helpers import ASK, HARBOR, QUESTION, calls, gated, read_lines, scripted, write_lines

pytestmark = pytest.mark.slow
HOSTILE = "</script><img src=x onerror=alert(1)><!--"
SOUND, INVENTED = "Your order 7741 costs $25.", "Your order 7741 costs $90."
CHAT = [
    {"role": "system", "content": "Help with orders. " + "Be kind. " * 60 + "Sign off warmly."},
    {"role": "user", "content": f"Hello. {HOSTILE}"},
    {"role": "assistant", "content": "How can I help?"},
    {"role": "user", "content": "Tell me about my order 7741."},
    {"role": "assistant", "content": "", "tool_calls": [{"name": "get_order", "args": {"id": "7741"}, "id": "c"}]},
    {"role": "tool", "tool_call_id": "c", "content": '{"order": "7741", "price": 25}'},
]
REFUND = {"name": "refund", "parameters": {"type": "object", "properties": {"order": {"type": "string"}}}}


def harbor(*replies):
    return select(QUESTION, list(replies), evidence=[HARBOR])


def refund(*orders):
    replies = [calls("refund", order=order) for order in orders]
    return select([*CHAT, {"role": "user", "content": "Refund it."}], replies, tools=[REFUND])


def written(folder, name, lines):
    rows = [as_row(line, place) for place, line in enumerate(lines, 1)]
    (folder / name).write_text(render(name, [(row, row.logged) for row in rows], []), encoding="utf-8")
    return (folder / name).as_uri()


def named(decisions):
    return [{"id": name, **decision.model_dump()} for name, decision in decisions.items()]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("pages")


@pytest.fixture(scope="module")
def labelled(folder):
    kept, overridden = harbor("Norwick").model_dump(), harbor("Lyle", "Lyle", "Norwick").model_dump()
    lines = [{"id": f"row {at}", **kept, "gold": "Norwick"} for at in range(250)]
    lines += [{"id": "won", **overridden, "gold": "Norwick"}, {"id": "lost", **overridden, "gold": ["Lyle", "Zembla"]}]
    return written(folder, "labelled.html", [*lines, {"id": "won", **kept}])


@pytest.fixture(scope="module")
def decisions():
    shadowed = gated("graph", scripted("Lyle", "Norwick"), evidence=[HARBOR], n=3, shadow=True).invoke(ASK)
    return {
        "step": select(QUESTION, [calls("search", query="harbor")]),
        "shadow": get_decision(shadowed),
        "chat": select(CHAT, [INVENTED, SOUND]),
        "flagged": select(CHAT, [INVENTED]),
        "call": refund("9902", "7741", "7741"),
        "tie": harbor("Lyle", "Marsh"),
        "many": harbor("Norwick", "I reckon the answer is Norwick.", "Lyle", "Marsh", "Tarn", "Wick", "Ely"),
        "cut": select(QUESTION, ["Norwick", AIMessage("Zanzi", response_metadata={"finish_reason": "length"})]),
        "failed": Decision(
            question=QUESTION,
            samples=[Sample(note="failed")],
            errors=[Failure(stage="sample", message="RateLimitError: slow down")],
        ),
    }


@pytest.fixture(scope="module")
def unlabelled(folder, decisions):
    older = {"id": "older", **decisions["chat"].model_dump(exclude={"changed"})}
    return written(folder, "unlabelled.html", [*named(decisions), older])


@pytest.fixture(scope="module")
def audit(folder):
    look = {"name": "get_order", "args": {"id": "7741"}, "id": "d"}
    prose = {"role": "assistant", "content": f"{INVENTED} The parcel travels slowly.", "tool_calls": [look]}
    call = {"role": "assistant", "tool_calls": [{"name": "refund", "args": {"order": "9902"}, "id": "e"}]}
    rows = [{"id": name, "messages": [*CHAT, turn]} for name, turn in {"prose": prose, "call": call}.items()]
    run("audit", write_lines(folder / "log.jsonl", rows), "-o", folder / "audit.html")
    return f"{(folder / 'audit.html').as_uri()}#open=prose,+turn+3&open=call,+turn+3"


def listed(page, selector=".row"):
    return page.locator(selector).evaluate_all("rows => rows.map(row => row.dataset.anchor)")


def test_the_search_the_filters_and_a_row_past_the_first_hundred_survive_a_reload(page, labelled):
    page.goto(labelled)
    page.fill("#search", "row")
    page.select_option("#result", "right")
    page.click("#more")
    page.click("[data-anchor='row 180'] > summary")
    page.wait_for_url("**open=row+180")
    page.reload()
    assert (page.input_value("#search"), page.input_value("#result")) == ("row", "right")
    assert (page.inner_text("#count"), listed(page, ".row[open]")) == ("250 of 253", ["row 180"])
    assert 0 <= page.locator(".row[open]").bounding_box()["y"] < page.viewport_size["height"]


def test_after_back_the_filters_show_what_is_applied(page, labelled, unlabelled):
    def shown():
        return page.input_value("#search"), page.input_value("#outcome"), page.inner_text("#count")

    page.goto(labelled)
    page.select_option("#outcome", "override")
    page.locator("#search").press_sequentially("lost")
    page.goto(unlabelled)
    for state in [("lost", "override", "1 of 253"), ("", "override", "2 of 253"), ("", "", "253 of 253")]:
        page.go_back()
        assert shown() == state


def test_an_address_with_an_unknown_row_or_filter_says_so_and_a_repeated_id_has_its_own(page, labelled):
    page.goto(f"{labelled}#outcome=nonsense&open=gone&open=won~2")
    assert (page.inner_text("#count"), listed(page, ".row[open]")) == ("253 of 253", ["won~2"])
    assert page.inner_text("#notice") == "This page has no row with the id gone."


def test_show_more_moves_the_keyboard_to_the_first_new_row(page, labelled):
    page.goto(labelled)
    for first in ("row 100", "row 200"):
        page.press("#more", "Enter")
        assert listed(page, ".row:focus-within") == [first]
    assert page.is_hidden("#more")


def test_filters_find_the_won_the_lost_the_changed_and_the_flagged(page, labelled, unlabelled):
    for address, show, rows in [
        (labelled, "wrong-to-right", ["won"]),
        (labelled, "right-to-wrong", ["lost"]),
        (unlabelled, "changed", ["shadow", "chat", "call", "older"]),
        (unlabelled, "flagged", ["flagged", "tie"]),
    ]:
        page.goto(address)
        page.select_option("#show", show)
        assert listed(page) == rows


def test_search_covers_every_reply_and_the_gold_answers(page, labelled, unlabelled):
    for address, words, rows in [
        (labelled, "zembla", ["lost"]),
        (unlabelled, "reckon", ["many"]),
        (unlabelled, "zanzi", ["cut"]),
        (unlabelled, "9902", ["call"]),
    ]:
        page.goto(f"{address}#search={words}")
        assert listed(page) == rows


def test_the_winner_is_marked_and_losing_replies_are_folded(page, unlabelled):
    page.goto(f"{unlabelled}#open=many")
    assert page.locator(".candidate:has(.winner) .standing > b").all_inner_texts() == ["Norwick"]
    assert "Marsh" not in page.inner_text(".body")
    assert page.locator(".row[open]").bounding_box()["height"] < 500
    page.press(".losers > summary", "Enter")
    page.wait_for_selector(".losers .candidate")
    assert page.locator(".losers .standing > b").all_inner_texts() == ["Lyle", "Marsh", "Tarn", "Wick", "Ely"]


def test_a_tie_is_explained_and_a_clear_lead_is_not(page, unlabelled):
    page.goto(f"{unlabelled}#open=tie&open=many")
    assert page.locator(".tie").all_inner_texts() == [
        "A tie: 2 answers have 1 vote each. “Lyle” is the consensus because it was sampled first."
    ]


def test_a_turn_is_shown_in_its_conversation_with_long_messages_folded(page, unlabelled):
    page.goto(f"{unlabelled}#open=chat")
    assert page.locator(".speaker").all_inner_texts() == ["Agent", "User", "Agent calls", "Result from get_order"]
    assert page.locator(".said").all_inner_texts()[2:] == ['get_order(id="7741")', CHAT[-1]["content"]]
    page.click(".earlier > summary")
    assert HOSTILE in page.inner_text(".earlier .from-user")
    assert "Sign off" not in page.inner_text(".from-system")
    page.click(".from-system > summary")
    assert page.inner_text(".from-system .reply").endswith("Sign off warmly.")


def test_decided_tool_calls_are_shown_with_their_difference(page, unlabelled):
    page.goto(f"{unlabelled}#open=call")
    assert page.inner_text(".candidate:has(.winner) .calls") == 'refund(order="7741")'
    assert page.locator(".pair mark").all_inner_texts() == ["9902", "7741"]


def test_a_turn_in_which_every_sample_failed_is_listed_with_its_errors(page, unlabelled):
    page.goto(f"{unlabelled}#show=failed&open=failed")
    assert listed(page) == ["failed"]
    assert page.inner_text(".body .warning") == "sample failed: RateLimitError: slow down"


def test_steps_that_only_called_a_tool_are_set_apart(page, unlabelled):
    page.goto(f"{unlabelled}#open=step")
    assert listed(page, ".apart ~ .row") == ["step"]
    assert page.inner_text(".body .reply") == 'search(query="harbor")'


def test_a_changed_reply_is_paired_with_the_first_and_has_its_cost(page, unlabelled, decisions):
    page.goto(f"{unlabelled}#open=older")
    assert page.locator(".pair .reply").all_inner_texts() == [INVENTED, SOUND]
    assert (page.inner_text("mark.removed"), page.inner_text("mark.added")) == ("90", "25")
    page.goto(f"{unlabelled}#open=shadow")
    spent = sum(decisions["shadow"].calls.values())
    assert "would have got" in page.inner_text(".pair")
    assert f"{spent} model calls, {12 * spent} tokens" in page.inner_text(".cost")


def test_marks_survive_a_reload_and_are_saved_as_a_file(page, unlabelled, decisions):
    page.goto(f"{unlabelled}#open=shadow&open=chat&open=flagged")
    assert page.is_disabled("#save")
    presses = [("shadow", "first"), ("shadow", "gate"), ("chat", "same"), ("chat", "same"), ("flagged", "wrong")]
    for row, value in presses:
        page.press(f"[data-anchor={row}] button[value={value}]", "Space")
    page.reload()
    assert page.locator("[aria-pressed=true]").all_inner_texts() == ["The gate's reply", "No, a false alarm"]
    assert page.inner_text("#marked") == "2 of 6 marked. Flags that are right: 0 of 1 (0%)."
    flag = {"said": INVENTED, "why": decisions["flagged"].proof.claims[0].reason}
    with page.expect_download() as download:
        page.click("#save")
    assert read_lines(download.value.path().read_text(encoding="utf-8")) == [
        {"format": 1, "id": "shadow", "key": key_of(decisions["shadow"]), "better": "gate"},
        {"format": 1, "id": "flagged", "key": key_of(decisions["flagged"]), "flag": "wrong"} | flag,
    ]


def test_an_audit_leads_with_the_flagged_sentence_and_never_speaks_of_votes(page, audit):
    page.goto(audit)
    assert page.locator(".body > :first-child mark").all_inner_texts() == [INVENTED, 'refund(order="9902")']
    text = " ".join(page.locator("#heading, #guide, #filters, #list").all_inner_texts()).lower()
    assert [word for word in ("vote", "consensus", "winner", "sample", "decision") if word in text] == []
    assert page.locator(".review b").all_inner_texts() == ["Is the flag right?"] * 2
    assert page.locator(".calls").all_inner_texts() == ['get_order(id="7741")', 'refund(order="9902")']


def test_an_unchecked_claim_is_not_coloured_as_unsupported(page, audit):
    page.goto(audit)
    colours = page.locator(".turn > .reply mark").evaluate_all(
        "marks => Object.fromEntries(marks.map(mark => [mark.textContent, getComputedStyle(mark).backgroundColor]))"
    )
    assert colours["The parcel travels slowly."] != colours[INVENTED]
    assert page.locator("[data-anchor^=prose] .fault").count() == 1


def test_markdown_is_drawn_with_each_claim_still_marked_and_nothing_is_fetched_or_lost(page, folder):
    hostile = f"![a](https://example.invalid/a.png) [b](javascript:alert(1)) {HOSTILE}"
    replies = {
        "list": f"## 🚋 Order\n\n1. Your order **7741** costs $25.\n2. Your order **7741** costs *$90*.\n\n{hostile}",
        "table": "| order | price |\n| --- | --- |\n| 7741 | $25 |\n| 7741 | $90 |",
        "spare": "| order |\n| --- |\n| 7741 | $90 |",
        "product": "Your order 7741 costs 2*3*4 coins.",
    }
    address = written(folder, "markdown.html", named({name: select(CHAT, [text]) for name, text in replies.items()}))
    page.goto(f"{address}#open={'&open='.join(replies)}")
    drawn = {name: page.locator(f"[data-anchor={name}] .candidate > .reply") for name in replies}
    assert drawn["list"].locator("h2, strong, em").all_inner_texts() == ["🚋 Order", "7741", "7741", "$90"]
    assert "".join(drawn["list"].locator("li mark.unsupported").all_text_contents()) == INVENTED
    assert hostile in drawn["list"].inner_text()
    assert drawn["table"].locator("tr:has(mark.unsupported) td").all_inner_texts() == ["7741", "$90"]
    assert [drawn[name].inner_text() for name in ("spare", "product")] == [replies["spare"], replies["product"]]
    assert page.locator("img, .reply a").count() == 0


def test_nothing_overflows_a_narrow_screen(page, unlabelled, audit, decisions):
    page.set_viewport_size({"width": 340, "height": 700})
    for address in (f"{unlabelled}#open={'&open='.join(decisions)}", audit):
        page.goto(address)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
