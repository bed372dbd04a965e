"""A chat model checks claims, in one call for all the replies. Its word counts only with a real quotation."""

import json
import re
from collections.abc import Mapping, Sequence
from typing import cast

from .._core.jobs import Stage
from .._core.proof import Candidate, Certificate, Claim
from .._evidence.conversation import system_prompt
from .._language.reply import visible
from .._language.text import terms
from .._models.calls import model_name
from .._models.prompts import SHOWN, passage_texts
from .._models.types import ChatModel
from .._screen.screen import Ruling
from .appeal import asserted, cleared, refused
from .claims import rulings_on
from .protocol import ByModel, Inquiry
from .proved import evidence_of, of_claims

# Invisible characters are passed over between the parts, but kept in a quotation, whose passage may have them too.
_GAP = r"[\s\u00ad\u200b-\u200f\u2060\ufeff]*"
_ENTRY = re.compile(rf'"{_GAP}(?:claim{_GAP})?(\d{{1,4}}){_GAP}"{_GAP}:{_GAP}(null|"(?:[^"\\]|\\.)*")', re.IGNORECASE)


def read_quotations(text: str) -> dict[int, str | None]:
    entries = _ENTRY.findall((visible(text) or "")[-100_000:])
    try:
        found = {int(number): json.loads(value, strict=False) for number, value in entries}
    except json.JSONDecodeError:
        found = {}
    if not found:
        raise ValueError("it holds no quotations")
    return found


def _claim(turn: Inquiry, ruling: Ruling, quoted: Mapping[str, str | None]) -> Claim:
    """Take a model's quotation as support, if the verifier accepts it as the claim's proof."""
    if ruling.is_settled:
        return ruling.claim
    quote = quoted[ruling.claim.text] or ""
    # A quotation with none of the claim's words is about something else, whatever the model says.
    proved = cleared(ruling, [quote], evidence_of(turn)) if ruling.finding.terms.intersection(terms(quote)) else None
    return proved or refused(ruling, "A model found no sentence of the evidence that states it.")


class Quotations(ByModel):
    """Asks a chat model for the sentence of the evidence behind each claim."""

    remembers = True

    def applies(self, turn: Inquiry) -> bool:
        return bool(turn.heard) and turn.kind.has_claims and super().applies(turn)

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate] | None]:
        """Ask once about the claims that no rule settled. `None` if there are none, or the call failed."""
        model, made = cast(ChatModel, self.model), [rulings_on(turn, candidate.text or "") for candidate in candidates]
        claims = list(dict.fromkeys(ruling.claim.text for reply in made for ruling in reply if not ruling.is_settled))
        pages = [page for page in asserted(turn.heard) if page.passage.speaker != "user" or not turn.pages]
        shown = [page.passage for at, page in enumerate(pages) if at < 2 * SHOWN and page.passage.speaker != "system"]
        material = {"System prompt": system_prompt(turn.messages), "Passage": passage_texts(shown), "Claim": claims}
        if not claims or not (reply := (yield from turn.ask("certify", model, "claims", material))):
            return None
        try:
            found = read_quotations(reply["text"])
        except ValueError as error:
            turn.fail("certify", f"unreadable verdict: {error}")
            return None
        quoted = {claim: found.get(number) for number, claim in enumerate(claims, 1)}
        return [
            of_claims([_claim(turn, r, quoted) for r in reply], "quotation", prover=model_name(model)) for reply in made
        ]
