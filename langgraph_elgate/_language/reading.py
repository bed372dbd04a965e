"""Reads the answer out of one reply."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from .dates import as_moment
from .figures import Figure, plain, without_latex
from .latex import LONGEST, WORD, formula_key
from .negation import NOT
from .numbers import only_figure
from .options import picked
from .question import Question
from .reply import MAX_REPLY, is_cut_off, is_refusal, json_object, stated, visible
from .spans import find_span, items, run_together, span_key, tidy
from .text import contains, operators, sentences, words
from .votes import Answer

Extractor = Callable[[str], str | None]

_YES_NO = re.compile(
    r"\W*(?:(?:(?:the|this|that) (?:statement|claim)|that|this|it)(?: is|['’]s) \W*(?=true|false))?"
    r"(yes|no|true|false|是|否)"
    r"(?:\W*$|\s*[,.;:!*\n，。—]|\s+[-–(]| (?:it|they|he|she|both|because|since|as)\b)",
    re.I,
)
_YES = ("yes", "true", "是")
_MATH = re.compile(
    r"\\[a-z]|[\^√π]|\d[a-z]\b.*[-+]|[-+] ?\d*[a-z]\b|\b[a-z] ?[-+*/] ?[\d(]|sqrt"
    r"|^[-+(\[{\d\s.,/*\])}]+$|^\d+(?:_\d+|[a-z])$"
)
_CLOSING_MATH = re.compile(r"(?<=\s)(?:\$([^$\n]{1,200})\$|\\\((.{1,200})\\\))\.?\Z")


@dataclass(frozen=True)
class Unwrapped:
    """A reply less its thinking. `part` is its marked answer if it `stated` one, and `span` its short answer."""

    body: str
    part: str
    stated: bool
    span: str | None
    extracted: bool = False


def read_figure(figure: Figure) -> Answer:
    return Answer(plain(figure.value), figure.full, figure)


def unwrap(text: str | None, question: Question, extractor: Extractor | None) -> Unwrapped | str:
    if text and len(text) > MAX_REPLY:
        return f"longer than {MAX_REPLY:,} characters"
    body = visible(text or "")
    if not body:
        return "cut off" if body is None else "blank"
    if extractor:
        found = extractor(body)
        part = "" if found is None else str(found).strip()
        return Unwrapped(body, part, True, part, extracted=True) if part else "the extractor found no answer"
    marked = stated(body)
    if marked is None and json_object(body):
        return Unwrapped(body, body, False, None)
    part = body if marked is None else marked
    if not part or (marked is None and is_cut_off(body)):
        return "blank" if body.endswith(("}", "```")) else "cut off"
    if is_refusal(part) and not picked(part, question):
        return "refusal"
    if not part.strip(" \t\r\n.…`*_-"):
        return "blank"
    span = find_span(part, question, stated=marked is not None)
    return Unwrapped(body, part, marked is not None, span)


def read_yes_no(reply: Unwrapped, question: Question) -> Answer | None:
    match = _YES_NO.match(without_latex(reply.part[:80]))
    if not match or (len(words(reply.part[:80])) > 1 and not question.is_polar):
        return None
    answer = "yes" if match[1].lower() in _YES else "no"
    return Answer(answer, answer)


def read_option(reply: Unwrapped, question: Question) -> Answer | None:
    for text in (tidy(reply.part), reply.span) if question.options else ():
        if text and (letters := picked(text, question)):
            by_words = text.casefold() == question.options.get(letters, "").casefold()
            return Answer(text if by_words else letters, ("option", letters))
        # A letter cut out of its sentence may be one that the sentence rejects.
        if len(reply.span or "") < 2:
            break
    return None


def read_formula(reply: Unwrapped) -> Answer | None:
    """Read a reply as a formula. One that cannot be evaluated still groups with those written the same."""
    written = reply.part.strip("$ .\n")
    written = written[2:-2].strip() if written[:2] + written[-2:] in ("\\(\\)", "\\[\\]") else written
    if not reply.stated and (closing := _CLOSING_MATH.search(reply.part[-210:])):
        written = (closing[1] or closing[2]).strip()
    text = without_latex(written)
    if len(text) > LONGEST or not _MATH.search(text) or WORD.search(text):
        return None
    key = formula_key(written)
    if isinstance(key, tuple) and key[0] == "=" and not re.search(r"(?<![\\a-z])[a-z]\b", written):
        key = formula_key(written := written.rpartition("=")[2].strip())
    if isinstance(key, Fraction):
        return read_figure(Figure(key))
    return None if key is None and "=" in text else Answer(written, key or "".join(text.split()))


def read_span(text: str, question: Question) -> Answer:
    if iso := as_moment(text):
        return Answer(text, iso)
    figure = only_figure(text) if text[-1:].isdigit() and not question.wants_label else None
    if signs := operators(text):
        return Answer(text, (run_together(text), *signs), figure)
    return Answer(text, run_together(text), figure, None if question.wants_order else items(text))


def named_by(reply: Unwrapped, answers: list[Answer], question: Question) -> Answer | None:
    """Return the other sample's answer that a long reply's conclusion names, if it names that one alone."""
    closing = sentences(reply.part[-600:])[-1]
    said = words(closing)
    if is_refusal(closing) or NOT.search(closing):
        return None
    named = {
        answer.key: answer
        for answer in reversed(answers)
        if answer.text and contains(said, key := span_key(answer.text)) and not contains(question.words, key)
    }
    return next(iter(named.values())) if len(named) == 1 else None
