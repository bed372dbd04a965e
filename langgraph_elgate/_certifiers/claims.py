"""The screen as a certifier for prose, with any proof laid over it."""

from collections.abc import Iterator
from functools import cache, partial
from typing import cast

from .._core.proof import RULES, Certificate, unchecked
from .._evidence.ledger import Ledger
from .._evidence.origins import origins
from .._language.details import link_key
from .._language.reply import visible
from .._language.statements import Statement, statements
from .._language.text import is_english, sentences, words
from .._models.messages import annotations
from .._screen.citations import Citations
from .._screen.finding import Scene
from .._screen.screen import Ruling, Screen, strength_of
from .protocol import Inquiry
from .proved import evidence_of, of_claims, proof_of, proved_reply

_PASTED = 20
"""A user who says this many words besides asking has given a document."""


def ledger_of(turn: Inquiry) -> Ledger:
    """Return what the rules may trace a detail to. Of the calls, that is only the values that an action was given."""
    if "ledger" not in turn.memo:
        pages = [
            page for page in evidence_of(turn).pages if not (page.passage.speaker == "call" and page.passage.title)
        ]
        turn.memo["ledger"] = Ledger(pages, turn.uses)
    return cast(Ledger, turn.memo["ledger"])


def _annotations(turn: Inquiry, text: str | None = None) -> Iterator[tuple[str, str]]:
    """Yield the words that a provider cited a link for, with that link's key, in the replies that have this text."""
    replies = (reply for reply in turn.replies if reply and text in (None, reply["text"]))
    contents = (message["data"]["content"] for reply in replies for message in reply["messages"][:1])
    return ((words, link_key(link)) for content in contents for words, link in annotations(content))


def citations_of(turn: Inquiry, reply: str) -> Citations:
    """Read a reply's citations. The evidence is split into sources once in a turn, and only if something is cited."""
    sources = turn.memo.setdefault("origins", cache(partial(origins, ledger_of(turn).pages, turn.uses)))
    if (key := ("citations", reply)) not in turn.memo:
        cited = _annotations(turn, reply)
        annotated = [(reply.find(words) + len(words), link) for words, link in cited if words in reply]
        turn.memo[key] = Citations(reply, annotated, sources)
    return cast(Citations, turn.memo[key])


def screen_of(turn: Inquiry) -> Screen:
    if "screen" not in turn.memo:
        tools = [tool["name"] for tool in turn.tools]
        is_an_agent = turn.in_conversation or bool(tools)
        scene = Scene(ledger_of(turn), turn.question.terms, tools, bool(turn.pages), is_an_agent)
        turn.memo["screen"] = Screen(scene, evidence_of(turn))
    screen = cast(Screen, turn.memo["screen"])
    screen.scene.annotated = {link for _, link in _annotations(turn)}
    return screen


def can_check_claims(turn: Inquiry) -> bool:
    """Say whether there is anything to hold a reply to: evidence, a conversation, or a text that the user pasted."""
    told = (sentence for sentence in sentences(turn.question.text) if not sentence.endswith("?"))
    return bool(turn.heard or turn.tools or turn.in_conversation) or sum(len(words(each)) for each in told) >= _PASTED


def statements_of(turn: Inquiry, reply: str) -> list[Statement]:
    return statements(reply, foreign=not is_english(visible(reply) or "", turn.question.text))


def rulings_on(turn: Inquiry, reply: str) -> list[Ruling]:
    """Screen each of a reply's claims, once in a turn."""
    if (key := ("rulings", reply)) not in turn.memo:
        turn.memo[key] = screen_of(turn).rulings(statements_of(turn, reply)) if can_check_claims(turn) else []
    return cast(list[Ruling], turn.memo[key])


def claims_of(turn: Inquiry, reply: str) -> Certificate:
    """Give a reply's certificate, claim by claim."""
    if not can_check_claims(turn):
        return unchecked()
    proof = proof_of(turn, reply)
    if (key := ("claims", reply, bool(proof and proof.claims))) not in turn.memo:
        rulings = rulings_on(turn, reply)
        citations = citations_of(turn, reply)
        claims = [citations.against(*ruling) for ruling in rulings]
        found = of_claims(claims, "claims", strength_of(rulings), RULES)
        if proof and proof.claims:
            found = proved_reply(turn, reply, statements_of(turn, reply), found, proof)
        claims = list(map(citations.against_proof, found.claims))
        turn.memo[key] = of_claims(claims, found.method, found.strength, found.prover)
    return cast(Certificate, turn.memo[key])
