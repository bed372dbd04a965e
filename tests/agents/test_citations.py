import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from langgraph_elgate import select
from tests.helpers import calls, gated, scripted, verdict
from tests.langgraph.test_sentences import Speaking

PAGES = {
    "https://a.example/mill": "The Orne mill pressed 4,150 tonnes of olives last season.",
    "https://b.example/port": "The port shipped 17,300 crates of lemons last season.",
}
MILL, PORT = PAGES
LAYOUTS = {
    "records": json.dumps({"results": [{"url": url, "content": text} for url, text in PAGES.items()]}),
    "nested": json.dumps([{"metadata": {"source": url}, "page_content": text} for url, text in PAGES.items()]),
    "paragraphs": "\n\n".join(f"URL: {url}\nContent: {text}" for url, text in PAGES.items()),
    "lines": "\n".join(f"{text} {url}" for url, text in PAGES.items()),
    "numbered": "\n".join(f"[{n}] {url}\n{text}" for n, (url, text) in enumerate(PAGES.items(), 1)),
}
SAID = "The mill pressed 4,150 tonnes"


def searched(result):
    found = ToolMessage(result, tool_call_id="call-search", name="search")
    return [HumanMessage("Write a report on the harvest."), calls("search", query="harvest"), found]


def causes(messages, reply, **options):
    decision = select(messages, [reply], **options)
    assert decision.errors == []
    return [claim.cause for claim in decision.candidates[0].proof.claims if claim.cause]


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    "form",
    [
        SAID + " [7].\n\n## Sources\n\n[7] {}",
        SAID + ". [7] It was a good year.\n\n[7]: {}",
        SAID + "[^7].\n\n[^7]: {}",
        SAID + " [1].\n\nSources:\n1. [Harvest news]({})",
        SAID + " ([source]({})).",
        SAID + ". [Source]({}) It was a good year.",
        SAID + " ([study][m]).\n\n[m]: {}",
        SAID + " ({}).",
        "According to [the news]({}), the mill pressed 4,150 tonnes.",
    ],
)
def test_a_citation_must_point_to_the_source_of_its_figure(layout, form):
    messages = searched(LAYOUTS[layout])
    assert causes(messages, form.format(MILL)) == []
    assert causes(messages, form.format(PORT)) == ["wrong citation"]
    assert verdict(messages, form.format(PORT)) == "fault"


def test_a_number_with_no_list_is_the_evidences_own():
    messages, reply = searched(LAYOUTS["numbered"]), SAID + " [{}], and the port shipped 17,300 crates [{}]."
    assert causes(messages, reply.format(1, 2)) == []
    assert causes(messages, reply.format(1, 1)) == causes(messages, reply.format(2, 2)) == ["wrong citation"]
    assert causes(messages, f"{SAID} [2][1].") == []


def test_a_citation_that_cannot_be_followed_is_no_fault():
    assert causes(searched(LAYOUTS["records"]), f"{SAID} [2].") == []


def test_a_list_may_name_a_document_by_its_title():
    documents = [
        {"title": title, "text": text} for title, text in zip(("Mill notes", "Port log"), PAGES.values(), strict=True)
    ]
    asked, reply = "Write a report on the harvest.", SAID + " [1].\n\n[1] {}"
    assert "wrong citation" not in causes(asked, reply.format("Mill notes"), evidence=documents)
    assert "wrong citation" in causes(asked, reply.format("Port log"), evidence=documents)


def test_a_fetched_page_is_one_source_whatever_it_links_to():
    page = ToolMessage(f"See also {PORT}\n\n{PAGES[MILL]}", tool_call_id="call-fetch", name="fetch")
    messages = [*searched(json.dumps([{"url": PORT, "content": PAGES[PORT]}])), calls("fetch", url=MILL), page]
    assert causes(messages, f"{SAID} ([source]({MILL})).") == []
    assert causes(messages, f"{SAID} ([source]({PORT})).") == ["wrong citation"]


@pytest.mark.parametrize("form", ["Please see {} for more.", "It was a good year [1].\n\n## Sources\n\n[1] {}"])
def test_a_link_that_no_source_gave_is_a_fault_wherever_it_stands(form):
    messages = searched(LAYOUTS["records"])
    assert causes(messages, form.format(MILL)) == []
    assert causes(messages, form.format(f"{MILL}/report")) == ["invented link"]


def annotated(text, url):
    note = {"type": "url_citation", "url": url, "start_index": 0, "end_index": len(text)}
    return AIMessage([{"type": "text", "text": f"{text} It was a good year.", "annotations": [note]}])


def test_a_providers_annotation_is_a_citation():
    messages = searched(LAYOUTS["records"])
    assert causes(messages, annotated(f"{SAID}.", MILL)) == []
    assert causes(messages, annotated(f"{SAID}.", PORT)) == ["wrong citation"]


def test_a_link_from_the_providers_own_search_is_not_invented():
    link = "https://c.example/weather"
    assert causes(searched("Nothing."), annotated(f"It stayed dry ([news]({link})).", link)) == []


@pytest.mark.parametrize(("number", "expected"), [(1, "supported"), (2, "fault")])
def test_a_proof_must_quote_the_source_that_is_cited(number, expected):
    reply = f"The harvest went to a mill on the Orne [{number}]."
    proof = {"claims": [{"says": reply, "verdict": "backed", "quotes": ["The Orne mill pressed"]}]}
    assert verdict(searched(LAYOUTS["numbered"]), reply, prover=lambda *_: proof, prove="all") == expected


def test_a_streamed_sentence_with_a_wrong_citation_is_held():
    opening, reply = "The port shipped 17,300 crates [2].", SAID + " [{}]. It was a good year. So it goes."
    model = Speaking(replies=[f"{opening} {reply.format(2)}", reply.format(1)], spoken=[])
    agent = gated("middleware", model, stream="sentences", prover=False)
    chunks = agent.stream({"messages": searched(LAYOUTS["numbered"])}, stream_mode="messages")
    assert "".join(chunk.text for chunk, _ in chunks) == f"{opening} {reply.format(1)}"


def test_a_link_after_a_full_stop_cites_the_sentence_before():
    reply = f"{SAID}. [Source]({MILL}) The port shipped 17,300 crates. [Source]({PORT})"
    proof = {"1": {"quotes": [PAGES[MILL]]}, "2": {"quotes": [PAGES[PORT], MILL]}, "3": {"quotes": [PORT]}}
    assert verdict(searched(LAYOUTS["records"]), reply, prover=scripted(json.dumps(proof)), prove="all") == "supported"


def test_quoting_a_link_does_not_excuse_citing_it():
    prover = scripted(json.dumps({"1": {"quotes": ["The Orne mill pressed", PORT]}}))
    reply = f"The harvest went to a mill on the Orne ([news]({PORT}))."
    assert causes(searched(LAYOUTS["records"]), reply, prover=prover, prove="all") == ["wrong citation"]
