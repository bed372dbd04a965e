"""Checks the sums that a claim writes out, such as "2 × $174 = $348"."""

import re
from contextlib import suppress

from ..._language.details import Detail
from ..._solver import Refused, solve
from .finding import Fault, Finding, shown

_TERM = r"\(*[$€£]?\d[\d,.]*(?:[ /][a-z]+| \([a-z ]+\))?\)*"
_EQUATION = re.compile(rf"(?:{_TERM} ?[-+−×x*] ?)+{_TERM} ?=[ *]*$")


def _left_side(finding: Finding, result: Detail) -> tuple[str, float] | None:
    """Give the whole sum that stands before a figure and its equals sign, and what it comes to."""
    before = finding.statement.checked[: result.start][-200:].replace("**", "  ")
    if result.sort != "number" or "=" not in before or not (match := _EQUATION.search(before)):
        return None
    if before[: match.start()].rstrip().endswith(tuple("+-−×x*/(")):
        return None
    left = match[0].strip("=* ")
    # The whole equation may stand in brackets.
    left = left.removeprefix("(") if left.count("(") > left.count(")") else left
    written = re.sub(r"[ /][a-z]{2,}| \([a-z ]+\)|[$€£,]", "", left).translate(str.maketrans("×x−", "**-"))
    with suppress(Refused):
        return left, float(solve(f"answer = {written}").value)
    return None


def _is_right(value: float, result: Detail) -> bool:
    return abs(abs(value) - abs(result.value)) <= result.step / 2


def written_sum(finding: Finding, result: Detail) -> str | None:
    """Return the sum that a claim writes out for a figure, if it is right. Each operand needs its own source."""
    found = _left_side(finding, result)
    return f"{found[0]} = {shown(result.value)}" if found and _is_right(found[1], result) else None


def wrong_equation(finding: Finding) -> Fault | None:
    """Object to the first written sum that does not come to what the claim says."""
    for result in finding.details:
        if (found := _left_side(finding, result)) and not _is_right(found[1], result):
            return Fault(result.text, f"{found[0]} is {shown(found[1])}, not {result.text}.")
    return None
