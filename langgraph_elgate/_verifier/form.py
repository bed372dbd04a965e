"""The form of a proof, and its limits."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .._evidence.search import Page
from .._models.types import Json

VERDICTS = ("none", "backed", "contradicted", "unsourced")
MAX_CLAIMS = 1000
MAX_ITEMS = 100
"""The most quotations, and the most lines of working, in one claim."""
MAX_TEXT = 4096


class Quotation(NamedTuple):
    """The words at `start:end` of a passage."""

    page: Page
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.page.text[self.start : self.end]


class Assertion(NamedTuple):
    """What a prover says about some words of a reply, or about a call to the tool of that name."""

    says: str
    verdict: str
    quotes: Sequence[str | Quotation] = ()
    working: Sequence[str] = ()
    why: str = ""


def _texts(claim: Mapping[str, Any], key: str) -> list[str]:
    given = claim.get(key) or []
    texts = [given] if isinstance(given, str) else given
    if not (isinstance(texts, list | tuple) and all(isinstance(text, str) for text in texts)):
        raise ValueError(f"`{key}` must be a list of strings")
    if len(texts) > MAX_ITEMS or any(len(text) > MAX_TEXT for text in texts):
        raise ValueError(f"`{key}` has more than {MAX_ITEMS} items, or one of more than {MAX_TEXT} characters")
    return list(texts)


def read_proof(proof: object) -> list[Json]:
    """Return a proof's claims as plain JSON, with the fields of an `Assertion`, or raise `ValueError`."""
    claims = proof.get("claims") if isinstance(proof, Mapping) else None
    if not (isinstance(claims, list | tuple) and 0 < len(claims) <= MAX_CLAIMS):
        raise ValueError(f'a proof is {{"claims": [...]}}, with 1 to {MAX_CLAIMS} claims')
    for claim in claims:
        if not (isinstance(claim, Mapping) and isinstance(claim.get("says"), str) and claim.get("verdict") in VERDICTS):
            raise ValueError(f"each claim needs `says`, and a `verdict` that is one of {', '.join(VERDICTS)}")
    read = [
        {
            "says": claim["says"],
            "verdict": claim["verdict"],
            "quotes": _texts(claim, "quotes"),
            "working": _texts(claim, "working"),
            "why": str(claim.get("why") or "")[:MAX_TEXT],
        }
        for claim in claims
    ]
    # A model's JSON can spell half a character, which no file or checkpoint could hold.
    return list(json.loads(json.dumps(read, ensure_ascii=False).encode(errors="replace")))
