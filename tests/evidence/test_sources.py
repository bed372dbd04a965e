import pytest
from langchain_core.documents import Document
from langchain_core.retrievers import BaseRetriever

from langgraph_elgate import Corpus, select
from tests.helpers import HARBOR, QUESTION, write_lines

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
    ],
    ids=["strings", "documents", "dicts", "retriever", "function", "async", "corpus"],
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
