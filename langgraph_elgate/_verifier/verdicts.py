"""Checks a whole proof, and says what it settles about each sentence of a reply, or about each call."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from string import punctuation, whitespace
from typing import NamedTuple

from .._language.details import Detail
from .._solver import Refused
from .facts import Established
from .form import Assertion, Quotation
from .quotations import Evidence, locate
from .working import check_line

Span = tuple[int, int]
_OBJECTIONS = ("contradicted", "unsourced")
_MAY_ASK = ("user", "system", "document")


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
    results = (other.page.passage for other in beside if other.page.passage.speaker in ("tool", "error"))
    is_as_written = _is_a_call(quote) and bool(passage.title)
    return not is_as_written or any(result.source.partition("/")[0] == passage.source for result in results)


def _says_enough(quote: Quotation, verdict: str) -> bool:
    """Say whether a quotation is more than punctuation. To back a claim, it is more than a word, or a call's name."""
    if _is_a_call(quote) and verdict == "backed":
        return quote.start == 0 and bool(quote.page.passage.title)
    text = quote.text.strip(punctuation + whitespace)
    is_a_word = text.isalpha() and text.isascii() and verdict == "backed"
    return (any(map(str.isalnum, text)) and not is_a_word) or quote.text.strip() == quote.page.text.strip()


def _check(
    assertion: Assertion, evidence: Evidence, before: Sequence[str], nudged: dict[Fraction, Fraction]
) -> tuple[Verdict, list[str]]:
    """Check one claim's quotations and working. Return its verdict, and the texts that it establishes."""
    quotes = []
    for quote in assertion.quotes if assertion.verdict != "none" else ():
        if (found := evidence.find(quote)) is None:
            return Verdict(None, why="Its proof has a quotation that is not in the evidence."), []
        if found.page.passage.speaker == "agent":
            return Verdict(None, why="It rests on what another agent said, which no gate has proved."), []
        quotes.append(found)
    if assertion.verdict in ("backed", "contradicted") and not any(_says_enough(q, assertion.verdict) for q in quotes):
        return Verdict(None, why="Its proof quotes too little of the evidence."), []
    texts = [quote.text for quote in quotes if _shows_values(quote, quotes)]
    for line in assertion.working if assertion.verdict != "none" else ():
        try:
            texts += check_line(line, Established([*before, *texts]), nudged)
        except Refused as refusal:
            return Verdict(None, why=f"The working {line[:80]!r} fails: {refusal}.", quotes=quotes), []
    return Verdict(assertion.verdict, quotes, assertion.working if quotes else (), assertion.why), texts


def _checked(assertions: Iterable[Assertion], evidence: Evidence, subject: str) -> tuple[list[Verdict], Established]:
    """Check each claim in order. Only one that is backed establishes anything for the others.

    An objection may also compute with the figures of the `subject`, which is the reply or the calls that it is about.
    A prover that quotes a private passage may repeat it anywhere, so then none of its own words are passed on.
    """
    verdicts, texts, nudged = [], list[str](), dict[Fraction, Fraction]()
    for assertion in assertions:
        before = [*texts, subject] if assertion.verdict in _OBJECTIONS else texts
        verdict, new = _check(assertion, evidence, before, nudged)
        verdicts.append(verdict)
        texts += new if verdict.verdict == "backed" else []
    if any(quote.page.passage.private for verdict in verdicts for quote in verdict.quotes):
        verdicts = [verdict._replace(working=(), why="") for verdict in verdicts]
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
        after, says = placed[-1][0][1] if placed else 0, assertion.says
        whole = (span for span, _ in sentences if span[0] >= after and reply[slice(*span)] == says)
        if span := next(whole, None) or locate(says, reply, after) or locate(says, reply):
            placed.append((span, assertion))
    verdicts, established = _checked((assertion for _, assertion in placed), evidence, reply)
    found = []
    for (start, end), details in sentences:
        own, left = [], reply[start:end]
        for ((first, last), _), verdict in zip(placed, verdicts, strict=True):
            if first < end and start < last and any(map(str.isalnum, reply[max(first, start) : min(last, end)])):
                first, last = max(first, start), min(last, end)
                own.append(verdict)
                left = left[: first - start] + " " * (last - first) + left[last - start :]
        is_partial = any(map(str.isalnum, left)) and not any(verdict.verdict in _OBJECTIONS for verdict in own)
        found.append(_together([] if is_partial else own, details, established))
    return found


def verify_calls(
    assertions: Sequence[Assertion], written: str, calls: Sequence[tuple[str, Sequence[Detail]]], evidence: Evidence
) -> list[Verdict]:
    """Give a verdict on each of the `written` calls, from its tool's name and the details in it that need a source.

    Several calls to one tool need a claim each.
    A call that is backed only by what tools returned is `unasked`: an instruction there is nobody's wish.
    """
    names = [name for name, _ in calls]
    named = [assertion for assertion in assertions if assertion.says.strip() in names and assertion.verdict != "none"]
    askers_first = Evidence(sorted(evidence.pages, key=lambda page: page.passage.speaker not in _MAY_ASK))
    verdicts, established = _checked(named, askers_first, written)
    found = []
    for name, details in calls:
        own = [verdict for assertion, verdict in zip(named, verdicts, strict=True) if assertion.says.strip() == name]
        is_partial = len(own) < names.count(name) and not any(verdict.verdict in _OBJECTIONS for verdict in own)
        verdict = _together([] if is_partial else own, details, established)
        is_asked = any(quote.page.passage.speaker in _MAY_ASK for quote in verdict.quotes)
        found.append(verdict._replace(verdict="unasked") if verdict.verdict == "backed" and not is_asked else verdict)
    return found
