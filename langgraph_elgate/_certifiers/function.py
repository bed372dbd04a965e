"""A user's function as a certifier."""

import inspect
import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from .._core.case import Case
from .._core.jobs import Stage, function_job
from .._core.proof import Candidate, Certificate, unchecked
from .protocol import Certifier, Inquiry


def _as_certificate(turn: Inquiry, result: Any) -> Certificate:
    """Read what a user's certifier returned. Anything that is not plainly a verdict certifies nothing."""
    if isinstance(result, Certificate):
        return result
    if result is None or isinstance(result, BaseException):
        return unchecked()
    value = result.item() if getattr(result, "shape", None) == () else result
    if isinstance(value, re.Match) or (isinstance(value, int | float) and value in (0, 1)):
        return Certificate(support="supported" if value else "unsupported")
    advice = 'Return True, False, None for "cannot tell", or a Certificate, whose `note` can say why.'
    if inspect.iscoroutine(result):
        result.close()
        advice = f"Await it, in a function declared with `async def`. {advice}"
    turn.fail("certify", f"The certifier returned a {type(result).__name__}. {advice}")
    return unchecked()


def as_shown_to_a_function(turn: Inquiry, candidate: Candidate) -> Candidate:
    """Copy a candidate for a user's function, with only its gated calls."""
    gated = [call for call in candidate.tool_calls if turn.is_gated([call])]
    return candidate.model_copy(update={"tool_calls": deepcopy(gated)})


class Function(Certifier):
    """Calls `function(case, candidate)` once for each candidate, all at the same time. It sees only gated calls."""

    remembers = True

    def __init__(self, function: Callable[[Case, Candidate], object]) -> None:
        self.function = function

    def certify(self, turn: Inquiry, candidates: Sequence[Candidate]) -> Stage[list[Certificate]]:
        shown = (as_shown_to_a_function(turn, candidate) for candidate in candidates)
        jobs = [function_job("certify", self.function, turn.case, candidate) for candidate in shown]
        return [_as_certificate(turn, result) for result in (yield from turn.run(jobs))]
