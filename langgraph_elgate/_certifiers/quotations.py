"""A chat model checks claims, in one call for all the replies. Its word counts only with a real quotation."""

import json
import re
from collections.abc import Sequence
from typing import cast

from .._core.jobs import Stage
from .._core.proof import Candidate, Certificate, Claim
from .._language.claims import Statement, content, statements
from .._language.reply import visible
from .._language.text import stem, terms
from .._models.prompts import SHOWN, passage_texts
from .._models.types import ChatModel
from .claims import check_claim, of_claims
from .protocol import ByModel, Inquiry

# Invisible characters are passed over between the parts, but kept in a quotation, whose passage may have them too.
_GAP = r"[\s\u00ad\u200b-\u200f\u2060\ufeff]*"
_ENTRY = re.compile(rf'"{_GAP}(?:claim{_GAP})?(\d{{1,4}}){_GAP}"{_GAP}:{_GAP}(null|"(?:[^"\\]|\\.)*")', re.IGNORECASE)


def read_quotations(text: str) -> dict[int, str | None]:
    try:
        found = {
            int(n): json.loads(value, strict=False) for n, value in _ENTRY.findall((visible(text) or "")[-100_000:])
        }
    except json.JSONDecodeError:
        found = {}
    if not found:
        raise ValueError("it holds no quotations")
    return found


def _claim(turn: Inquiry, statement: Statement, quotation: str | None) -> Claim:
    """Check a claim by its quotation, which must be in the evidence, share a word with it and hold its figures."""
    claim, faults = check_claim(statement, turn.question, turn.pages)
    related = quotation and not set(map(stem, content(statement.body))).isdisjoint(terms(quotation))
    places = (page.cite(*span) for page in turn.pages for span in page.find(quotation or ""))
    place = next(places, None) if related and not faults else None
    kept = claim.model_dump(include={"text", "reply_start", "reply_end", "missing"})
    return Claim(**kept, supported=place is not None, **(place or {}))


def check_by_quotation(turn: Inquiry, model: ChatModel, replies: Sequence[str]) -> Stage[list[Certificate] | None]:
    """Ask the model for a quotation behind each claim, and verify each. A failure is recorded, and gives `None`."""
    made = [statements(reply) for reply in replies]
    claims = list(dict.fromkeys(statement.text for reply in made for statement in reply))
    material = {"Passage": passage_texts(turn.record.passages[: 2 * SHOWN]), "Claim": claims}
    if not claims or not (reply := (yield from turn.ask("certify", model, "claims", material))):
        return None
    try:
        found = read_quotations(reply["text"])
    except ValueError as error:
        turn.fail("certify", f"unreadable verdict: {error}")
        return None
    quotations = {claim: found.get(number) for number, claim in enumerate(claims, 1)}
    return [of_claims([_claim(turn, s, quotations[s.text]) for s in reply], "quotation") for reply in made]


class Quotations(ByModel):
    """Asks a chat model for the sentence of the evidence behind each claim."""

    remembers = True

    def applies(self, turn: Inquiry) -> bool:
        return bool(turn.pages) and turn.kind.has_claims and super().applies(turn)

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate] | None]:
        return check_by_quotation(turn, cast(ChatModel, self.model), [candidate.text or "" for candidate in candidates])
