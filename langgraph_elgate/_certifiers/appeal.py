"""What a model that reads wording may do with a claim that no rule settled."""

from collections.abc import Sequence

from .._core.proof import Claim
from .._evidence.search import Page
from .._screen.screen import Ruling
from .._verifier import Assertion, Evidence, Quotation, verify_reply
from .proved import as_claim


def asserted(pages: Sequence[Page]) -> list[Page]:
    """Leave out the calls' arguments, which are the model's own words."""
    return [page for page in pages if page.passage.speaker != "call"]


def cleared(ruling: Ruling, quotes: Sequence[str | Quotation], evidence: Evidence) -> Claim | None:
    """Give the claim as supported by these quotations, if the verifier accepts them."""
    text, details = ruling.claim.text, ruling.finding.statement.details
    [verdict] = verify_reply([Assertion(text, "backed", quotes)], text, [((0, len(text)), details)], evidence)
    return as_claim(text, ruling.claim.reply_start, verdict) if verdict.verdict else None


def refused(ruling: Ruling, reason: str) -> Claim:
    """Give the claim as unsupported, or as unchecked if it is general knowledge."""
    return ruling.claim.model_copy(update={"checked": ruling.finding.is_closed, "doubted": False, "reason": reason})
