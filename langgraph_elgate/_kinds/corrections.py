"""Tells a correction from another reply. A correction keeps all that was not objected to, and replaces the rest."""

from collections import Counter
from collections.abc import Hashable, Sequence

from .._core.proof import Claim, ToolCalls
from .._language.claims import content, names_in
from .._language.details import details
from .._language.negation import NEGATION
from .._language.statements import statements
from .._language.text import fold, stem
from .._models.types import Json

_KEPT = 0.5
"""The share of each claim's words that a correction repeats. Two samples seldom word a fact alike."""

_Particular = tuple[Hashable, Hashable]
"""The sort of a detail or a name, and its value."""


def _particulars(text: str) -> dict[_Particular, str]:
    """Give a text's details and names, each with the words that it is written in."""
    found: dict[_Particular, str] = {(("name",), name): name for name in names_in(text)}
    for detail in details(text):
        found[(detail.sort, detail.unit and detail.unit.dimension), detail.keys[0]] = fold(detail.text)
    return found


def corrects_reply(claims: Sequence[Claim], rival: str) -> bool:
    """Say whether `rival` makes the same claims, with another value for each detail or name that was objected to.

    Leaving such a detail out is no correction, and wording that was objected to cannot be corrected.
    """
    said = " ; ".join(statement.plain for statement in statements(rival))
    theirs, their_words = _particulars(said), set(map(stem, content(rival)))
    kept: set[_Particular] = set()
    replaced: set[_Particular] = set()
    for claim in claims:
        objected = set(map(fold, claim.missing)) if claim.support == "unsupported" else set()
        own = _particulars(" ; ".join(statement.plain for statement in statements(claim.text)))
        wrong = {particular for particular, written in own.items() if written in objected}
        if claim.support == "unsupported" and not wrong:
            return False
        replaced |= wrong
        kept |= own.keys() - wrong
        wording = {stem(word) for word in content(claim.text) if word.isalpha() and word not in objected}
        if len(wording & their_words) < _KEPT * len(wording):
            return False
    lost = (value for sort, value in kept - theirs.keys() if sort != ("name",) or stem(str(value)) not in their_words)
    denies = any(NEGATION.search(claim.text) for claim in claims)
    offered = Counter(sort for sort, _ in theirs.keys() - kept)
    wanted = Counter(sort for sort, _ in replaced - kept)
    return next(lost, None) is None and wanted <= offered and denies <= bool(NEGATION.search(rival))


def _differences(call: Json, rival: Json) -> set[str]:
    return {name for name in {*call["args"], *rival["args"]} if call["args"].get(name) != rival["args"].get(name)}


def same_but_for(calls: ToolCalls, rivals: ToolCalls, faulty: Sequence[set[str] | None]) -> bool:
    """Say whether `rivals` are the same calls, but for each call's `faulty` arguments. `None` is its tool's name."""
    left = list(rivals)
    # The calls with the least room to differ choose first.
    for call, names in sorted(zip(calls, faulty, strict=True), key=lambda pair: len(pair[1] or ())):
        same_tool = (rival for rival in left if names is None or rival["name"] == call["name"])
        fitting = (rival for rival in same_tool if _differences(call, rival) <= (names or set()))
        if (found := next(fitting, None)) is None:
            return False
        left.remove(found)
    return not left
