"""What a model may do with a claim that no rule settled: clear a paraphrase, but never a contradicted figure."""

from collections.abc import Mapping, Sequence

from ..._core.proof import Citation, Claim
from ..._evidence.search import Page
from .checker import Ruling


def is_open(ruling: Ruling) -> bool:
    """Say whether a claim goes to the model."""
    return not ruling.settled and bool(ruling.statement.body)


def asserted(pages: Sequence[Page]) -> list[Page]:
    """Leave out the calls' arguments, which are the model's own words."""
    return [page for page in pages if page.passage.speaker != "call"]


def cleared(ruling: Ruling, citation: Mapping[str, object]) -> Claim:
    """Give the claim as supported by a place in the evidence."""
    return ruling.claim.model_copy(
        update={"supported": True, "checked": True, "doubted": False, "reason": None, **citation}
    )


def refused(ruling: Ruling, reason: str) -> Claim:
    """Give the claim as unsupported, or as unchecked if it is general knowledge."""
    nowhere = dict.fromkeys(Citation.model_fields.keys() - {"in_title"})
    return ruling.claim.model_copy(
        update={"supported": False, "checked": ruling.closed, "doubted": False, "reason": reason, **nowhere}
    )
