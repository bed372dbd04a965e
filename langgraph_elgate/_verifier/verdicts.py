"""Checks a whole proof, and says what it settles about each sentence of a reply, or about each call."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._language.details import Detail
from .._solver import Refused
from .facts import Established
from .form import Assertion, Quotation
from .quotations import Evidence, locate
from .working import check_line

Span = tuple[int, int]
_OBJECTIONS = ("contradicted", "unsourced")


class Verdict(NamedTuple):
    """What the proof shows. With no `verdict` it shows nothing, and `why` says what failed."""

    verdict: str | None
    quotes: Sequence[Quotation] = ()
    working: Sequence[str] = ()
    why: str = ""
    lacking: Sequence[Detail] = ()
    """The details that were not accounted for, where nothing else failed."""


def _is_a_call(quote: Quotation) -> bool:
    return quote.page.passage.speaker == "call"


def _shows_values(quote: Quotation, beside: Sequence[Quotation]) -> bool:
    """Say whether a quotation's values count.

    Those of a call as the model wrote it, which has the tool's name as its title, count only beside its result.
    """
    passage = quote.page.passage
    results = (other.page.passage for other in beside if other.page.passage.speaker == "tool")
    is_as_written = _is_a_call(quote) and bool(passage.title)
    return not is_as_written or any(result.source.partition("/")[0] == passage.source for result in results)


def _can_back(quote: Quotation) -> bool:
    """Say whether a quotation says enough to back a claim: more than one word, and of a call, its name."""
    if _is_a_call(quote):
        return quote.start == 0 and bool(quote.page.passage.title)
    text = quote.text.strip()
    return not (text.isalpha() and text.isascii()) or text == quote.page.text.strip()


def _check(assertion: Assertion, evidence: Evidence, before: Sequence[str]) -> tuple[Verdict, list[str]]:
    """Check one claim's quotations and working. Return its verdict, and the texts that it establishes."""
    quotes = []
    for quote in assertion.quotes if assertion.verdict != "none" else ():
        if (found := evidence.find(quote)) is None:
            return Verdict(None, why=f"The evidence does not have the quotation {str(quote)[:80]!r}."), []
        quotes.append(found)
    if (assertion.verdict == "backed" and not any(map(_can_back, quotes))) or (
        assertion.verdict == "contradicted" and not quotes
    ):
        return Verdict(None, why="It quotes too little of the evidence."), []
    texts = [quote.text for quote in quotes if _shows_values(quote, quotes)]
    for line in assertion.working if assertion.verdict != "none" else ():
        try:
            texts += check_line(line, Established([*before, *texts]))
        except Refused as refusal:
            return Verdict(None, why=f"The working {line[:80]!r} fails: {refusal}."), []
    return Verdict(assertion.verdict, quotes, assertion.working if quotes else (), assertion.why), texts


def _checked(assertions: Iterable[Assertion], evidence: Evidence, subject: str) -> tuple[list[Verdict], Established]:
    """Check each claim in order. Only one that is backed establishes anything for the others.

    An objection may also compute with the figures of the `subject`, which is the reply or the calls that it is about.
    """
    verdicts, texts = [], list[str]()
    for assertion in assertions:
        verdict, new = _check(assertion, evidence, [*texts, subject] if assertion.verdict in _OBJECTIONS else texts)
        verdicts.append(verdict)
        texts += new if verdict.verdict == "backed" else []
    return verdicts, Established(texts)


def _together(verdicts: Sequence[Verdict], details: Iterable[Detail], established: Established) -> Verdict:
    """Sum up the claims about one sentence or call. One objection decides it, and otherwise all must hold."""
    for wanted in (*_OBJECTIONS, None):
        if found := next((verdict for verdict in verdicts if verdict.verdict == wanted), None):
            return found
    if not verdicts:
        return Verdict(None, why="The proof leaves it out.")
    if lacking := [detail for detail in details if not established.covers(detail)]:
        return Verdict(None, why=f"No quotation or result gives {lacking[0].text}.", lacking=lacking)
    quotes = list(dict.fromkeys(quote for verdict in verdicts for quote in verdict.quotes))
    return Verdict("backed" if quotes else "none", quotes, [line for verdict in verdicts for line in verdict.working])


def verify_reply(
    assertions: Sequence[Assertion], reply: str, sentences: Sequence[tuple[Span, Sequence[Detail]]], evidence: Evidence
) -> list[Verdict]:
    """Give a verdict on each sentence, from its place in the reply and its details.

    A claim about words that the reply does not have is passed over. One about a part of a sentence can condemn it,
    but the sentence is backed only if the claims take in all its letters.
    """
    placed: list[tuple[Span, Assertion]] = []
    for assertion in assertions:
        after = placed[-1][0][1] if placed else 0
        if span := locate(assertion.says, reply, after) or locate(assertion.says, reply):
            placed.append((span, assertion))
    verdicts, established = _checked((assertion for _, assertion in placed), evidence, reply)
    about: list[list[Verdict]] = [[] for _ in reply]
    for ((start, end), _), verdict in zip(placed, verdicts, strict=True):
        for at in range(start, end):
            about[at].append(verdict)
    found = []
    for (start, end), details in sentences:
        letters = [about[at] for at in range(start, end) if reply[at].isalnum()]
        own = list({id(verdict): verdict for each in letters for verdict in each}.values())
        is_partial = not all(letters) and not any(verdict.verdict in _OBJECTIONS for verdict in own)
        found.append(_together([] if is_partial else own, details, established))
    return found


def verify_calls(
    assertions: Sequence[Assertion], written: str, calls: Sequence[tuple[str, Sequence[Detail]]], evidence: Evidence
) -> list[Verdict]:
    """Give a verdict on each of the `written` calls, from its tool's name and the details in it that need a source.

    A call that is backed only by what tools returned is `unasked`: an instruction there is nobody's wish.
    """
    names = [name for name, _ in calls]
    named = [assertion for assertion in assertions if assertion.says.strip() in names and assertion.verdict != "none"]
    verdicts, established = _checked(named, evidence, written)
    found = []
    for name, details in calls:
        own = [verdict for assertion, verdict in zip(named, verdicts, strict=True) if assertion.says.strip() == name]
        verdict = _together(own, details, established)
        is_asked = any(quote.page.passage.speaker in ("user", "system", "document") for quote in verdict.quotes)
        found.append(verdict._replace(verdict="unasked") if verdict.verdict == "backed" and not is_asked else verdict)
    return found
