"""A new kind of reply and a new certifier fit in one file, and every way in runs them."""

import re

import pytest

from langgraph_elgate import Answer, Certificate, Certifier, Claim, Kind, Passage, all_of, get_decision, select
from tests.helpers import gated, scripted

QUESTION = "Which colour is the logo?"
GUIDE = "The logo is rgb(0, 0, 255)."
REPLIES = ["Make it #f00.", "#FF0000 is the one.", "I would use #00f here.", "Something warm."]


class InTheGuide(Certifier):
    """Supports a colour that the evidence gives as rgb(...)."""

    def certify(self, turn, candidates):
        evidence = " ".join(passage.text for passage in turn.case.passages)
        spelt = ["rgb({}, {}, {})".format(*bytes.fromhex(candidate.answer[1:])) for candidate in candidates]
        return [Certificate(support="supported" if rgb in evidence else "unsupported", method="guide") for rgb in spelt]


class Colour(Kind):
    """A colour in hex. #f00 and #FF0000 are one answer."""

    name = "colour"
    certifier = InTheGuide()

    def read(self, turn, replies):
        return [colour_in(reply["text"]) if reply else "failed" for reply in replies]


def colour_in(text):
    if not (found := re.search(r"#([0-9a-f]{6}|[0-9a-f]{3})\b", text.lower())):
        return "no colour"
    code = "#" + (found[1] if len(found[1]) == 6 else "".join(digit * 2 for digit in found[1]))
    return Answer(code, key=code)


@pytest.fixture(params=["select", "graph", "node", "middleware"])
def decide(request, run):
    def decide(replies, **options):
        if request.param == "select":
            return select(QUESTION, replies, **options)
        gate = gated(request.param, scripted(*replies), n=len(replies), early_stop=False, **options)
        state = run(gate, {"messages": [("user", QUESTION)]})
        assert state["messages"][-1].text == get_decision(state).text
        return get_decision(state)

    return decide


def test_a_kind_brings_its_own_repair_prompt_and_is_repaired_once():
    class Mended(Colour):
        repair_prompt = "Give the logo's colour in hex."

    for rewrite, outcome in (("#00f", "repair"), ("#0f0", "kept")):
        repair = scripted(rewrite)
        decision = select(QUESTION, REPLIES[:2], kind=Mended(), evidence=[GUIDE], repair=repair)
        assert (decision.outcome, [prompt[0].text for prompt in repair.prompts]) == (outcome, [Mended.repair_prompt])


def standing(decision):
    return [(c.answer, c.votes, c.support, c.proof.method) for c in decision.candidates]


def test_a_new_kind_groups_the_replies_and_its_certifier_overrides_the_consensus(decide):
    decision = decide(REPLIES, kind=Colour(), evidence=[GUIDE])
    assert (decision.kind, decision.outcome, decision.text, decision.errors) == ("colour", "override", REPLIES[2], [])
    assert standing(decision) == [("#ff0000", 2, "unsupported", "guide"), ("#0000ff", 1, "supported", "guide")]
    assert [sample.note for sample in decision.samples if sample.note] == ["no colour"]


@pytest.mark.parametrize("guide", ["The logo is rgb(255, 0, 0) on rgb(0, 0, 255).", "The logo is round."])
def test_the_rule_keeps_a_new_kinds_consensus_unless_only_another_is_certified(decide, guide):
    decision = decide(REPLIES, kind=Colour(), evidence=[guide])
    assert (decision.outcome, decision.answer, decision.errors) == ("kept", "#ff0000", [])


@pytest.mark.parametrize("certifier", [InTheGuide(), all_of(InTheGuide(), lambda case, candidate: True)])
def test_a_new_certifier_serves_a_built_in_kind_alone_or_combined(decide, certifier):
    replies = ["#ff0000", "#ff0000", "#0000ff"]
    decision = decide(replies, kind="span", extractor=str.strip, certifier=certifier, evidence=[GUIDE])
    assert (decision.kind, decision.outcome, decision.text, decision.errors) == ("span", "override", "#0000ff", [])


def test_a_new_kind_says_when_to_stop_sampling(way):
    class NeverSettled(Colour):
        def still_wanted(self, turn, left):
            return 1

    def drawn(kind):
        gate = gated(way, scripted("#00f"), n=5, kind=kind, evidence=[GUIDE])
        return len(get_decision(gate.invoke({"messages": [("user", QUESTION)]})).samples)

    assert drawn(Colour()) < drawn(NeverSettled()) == 5


def test_a_user_writes_a_certifier_with_public_names_alone(decide):
    def verbatim(case, candidate):
        text = candidate.text
        source = next((passage.source for passage in case.passages if text in passage.text), None)
        claim = Claim(text=text, reply_start=0, reply_end=len(text), supported=source is not None, source=source)
        return Certificate(support="supported" if claim.supported else "unsupported", claims=[claim])

    evidence = [Passage(text="The logo is navy.", source="guide.md")]
    decision = decide(["red", "red", "navy"], certifier=verbatim, evidence=evidence)
    assert (decision.outcome, decision.text, decision.errors) == ("override", "navy", [])
    assert [candidate.support for candidate in decision.candidates] == ["unsupported", "supported"]
    assert decision.proof.claims == [Claim(text="navy", reply_start=0, reply_end=4, supported=True, source="guide.md")]
