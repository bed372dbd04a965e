from datetime import date

import numpy as np
import pytest
from langchain_core.documents import Document
from langchain_core.messages import ToolMessage
from langchain_core.retrievers import BaseRetriever

from langgraph_elgate import Corpus, create_elgate, get_decision, select
from tests.helpers import HARBOR, QUESTION, calls, scripted, write_lines

REPLIES = ["Lyle", "Lyle", "Norwick"]


class Retriever(BaseRetriever):
    def _get_relevant_documents(self, query, *, run_manager):
        return [Document(HARBOR, metadata={"source": "lines.md"})] if "Harbor" in query else []


async def fetch(case):
    return [HARBOR]


@pytest.mark.parametrize(
    "evidence",
    [
        [HARBOR],
        [Document(HARBOR)],
        [{"text": HARBOR}, ""],
        Retriever(),
        lambda case: [HARBOR],
        fetch,
        Corpus([HARBOR]),
        lambda case: np.array([HARBOR, "Owls hoot."]),
        lambda case: (text for text in [HARBOR]),
    ],
    ids=["strings", "documents", "dicts", "retriever", "function", "async", "corpus", "array", "generator"],
)
def test_every_kind_of_evidence_certifies(evidence):
    assert select(QUESTION, REPLIES, evidence=evidence).answer == "Norwick"


def test_a_certificate_points_into_the_original_file(tmp_path):
    text = "Trams are quiet, and Ærø has none.\r\n\r\n" * 200 + HARBOR
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "lines.md").write_bytes(text.encode("utf-8-sig"))
    write_lines(tmp_path / "more.jsonl", [{"title": "Ridge", "text": "The Ridge Line is red."}])
    corpus = Corpus(tmp_path)
    proof = select(QUESTION, REPLIES, evidence=corpus).proof
    assert len(corpus) > 3
    assert (proof.source, text[proof.start : proof.end]) == ("notes/lines.md", "Norwick")


def test_a_span_survives_accents_that_change_the_length():
    text = "Die Straße nach Sa\u0303o Paulo."
    proof = select("Where does the road go?", ["São Paulo"], evidence=[text]).proof
    assert text[proof.start : proof.end] == "Sa\u0303o Paulo"


def test_passages_are_ranked():
    decision = select(QUESTION, REPLIES, evidence=["Bread rises.", "Fish swim.", "Owls hoot.", HARBOR])
    assert decision.passages[0].text == HARBOR


def test_a_bare_string_is_refused():
    with pytest.raises(TypeError, match=r"pass \[text\].*Corpus\(path\)"):
        select(QUESTION, REPLIES, evidence=HARBOR)


def test_an_empty_or_missing_corpus_is_named(tmp_path):
    with pytest.raises(ValueError, match="holds no text"):
        Corpus(tmp_path)
    with pytest.raises(ValueError, match=r"Cannot read .*absent"):
        Corpus(tmp_path / "absent")


def after_a_tool(content, artifact=None, **arguments):
    result = ToolMessage(content, tool_call_id="call-search", artifact=artifact)
    messages = [("user", QUESTION), calls("search", **arguments), result]
    return get_decision(create_elgate(scripted(*REPLIES), n=3, early_stop=False).invoke({"messages": messages}))


@pytest.mark.parametrize(
    "block",
    [
        {"type": "json", "json": {"note": HARBOR}},
        {"json": {"note": HARBOR}},
        {"type": "text-plain", "text": HARBOR, "mime_type": "text/plain"},
        {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": HARBOR}},
        {"type": "document", "source": {"type": "content", "content": [{"type": "text", "text": HARBOR}]}},
    ],
)
def test_every_block_of_text_from_a_tool_certifies(block):
    assert after_a_tool([block]).answer == "Norwick"


def test_a_search_result_keeps_its_source_and_title():
    content = [{"type": "text", "text": HARBOR}]
    decision = after_a_tool([{"type": "search_result", "source": "lines.md", "title": "Lines", "content": content}])
    assert [(p.source, p.title, p.private) for p in decision.passages] == [("tool:search/lines.md", "Lines", False)]
    assert decision.answer == "Norwick"


@pytest.mark.parametrize("key", [date(2024, 5, 1), (1, 2)], ids=str)
def test_an_artifact_with_any_keys_certifies(key):
    decision = after_a_tool("Done.", {"rows": [{key: HARBOR}]})
    assert (decision.answer, decision.errors) == ("Norwick", [])


def test_an_artifact_that_holds_itself_certifies():
    artifact = {"note": HARBOR}
    artifact["self"] = artifact
    assert select(QUESTION, REPLIES, evidence=[artifact]).answer == "Norwick"


@pytest.mark.parametrize(
    ("content", "arguments"),
    [
        ("Results for NORWICK: none of them runs the Harbor Line.", {"city": "Norwick"}),
        ("Lyle-2 is open. Norwick is open.", {"cities": [f"Lyle-{i}" for i in range(800)] + ["Norwick"]}),
        ("Query: Harbor Line headquarters; Norwick", {"city": "Norwick", "q": "Harbor Line headquarters"}),
    ],
)
def test_an_echo_of_the_models_guess_certifies_nothing(content, arguments):
    decision = after_a_tool(content, **arguments)
    assert (decision.answer, len(decision.passages[0].text)) == ("Lyle", len(content))
    assert "norwick" not in decision.passages[0].text.lower()


def test_a_guess_that_the_result_bears_out_certifies():
    assert after_a_tool(HARBOR, city="Norwick").answer == "Norwick"
