"""Picks, from the numbers in a reply, the one that answers the question."""

import re
from dataclasses import replace

from .dates import MONTHS
from .figures import Figure, figures, spelled, without_latex
from .negation import NOT
from .question import Question
from .spans import BOLD
from .text import has_digit, sentences

_BEFORE = re.compile(r"(?:[\s*_`\"'$~≈+]|[a-zA-Z] ?=|US|USD|EUR|GBP|(?i:about|approximately|around|roughly))*")
_UNIT = re.compile(
    r"(?:\s?(?:°[CF]?|[a-z]{2,}\b|(?<=\s)[a-zL]\b|USD|EUR|GBP|[GMKT]B|[^\x00-\xff\W]{1,3})(?:/\w+|\^?[23²³])?){0,3}[\s*_`\"'$€£.!)。]*"
)
_NOT_UNITS = re.compile(rf"\b(?:or|and|to|pi|[ap]m|st|nd|rd|th|{'|'.join(MONTHS)})\b")
_ASIDE = re.compile(r"(?<=[\w.%]) \((?=[^()]*(?:[a-zA-Z=]| [-−+×*/] ))[^()]*\)(?! ?[-+*/×÷=])")
_CLAUSE = re.compile(r",? (?:which|because|since|compared|up from|down from|not)\b|, (?:or|as)\b")
_PURPOSE = re.compile(r"^(?:To|Since|After|With|If|Given|Because|At) [^,]*, ")
_FORMULA = re.compile(r"\d\s*(?:[+*×÷^]|\s[-−/]\s)\s*[$(]?\d|\\[a-z]+|√|^\[")
_STEP = re.compile(r"^\W*(?:Step \d+\W|\d+[.)]\s)", re.IGNORECASE)
_LINK = re.compile(r"\b(?:is|was|are|were|be|of|by|has|have|equals|gives|leaves|makes|get|equal to)\W+$")
_DENIED = re.compile(rf"{NOT.pattern} (?:be )?\Z", re.IGNORECASE)
_FALL = re.compile(
    r"\b(?:decreased|declined|fell|dropped|shrank|(?:decrease|decline|drop) of|down)(?: by)?(?: about)?\W+$"
)


def only_figure(text: str) -> Figure | None:
    """Return the figure that `text` is, give or take a currency sign and a unit."""
    if len(text) > 80:
        return None
    text = without_latex(text)
    found = list(figures(text, brackets=True)) or list(spelled(text))
    if not found or not _BEFORE.fullmatch(text, 0, found[0].start):
        return None
    rest = text[found[0].end :]
    return found[0] if _UNIT.fullmatch(rest) and not _NOT_UNITS.search(rest) else None


def _in_sentence(sentence: str, question: Question) -> Figure | None:
    sentence = _ASIDE.sub("", _STEP.sub("", without_latex(sentence)))
    bold = [figure for part in BOLD.findall(sentence) if (figure := only_figure(part))]
    if len(bold) == 1 and "=" not in sentence.rpartition("**")[2]:
        return bold[0]
    result = re.split(r"[=≈]|\\approx", sentence)
    if len(result) > 1:
        return None if _FORMULA.search(result[-1]) else next(figures(result[-1]), None)
    main = _CLAUSE.split(sentence)[0]
    main = _PURPOSE.sub("", main)
    if not any(char.isdigit() for char in main):
        main = sentence
    found = list(figures(main)) or [figure for figure in spelled(main) if figure.value != 1 and len(main) < 100]
    found = [figure for figure in found if not _DENIED.search(main, max(0, figure.start - 10), figure.start)]
    given = {figure.value for figure in question.figures}
    new = [figure for figure in found if figure.value not in given]
    if not found or (_FORMULA.search(main) and len(new) != 1):
        return None
    if len(new or found) > 1 and re.search(r"\d\S* (?:or|to) \$?\d", main) and "from" not in main:
        return None
    linked = [figure for figure in new or found if _LINK.search(main, max(0, figure.start - 12), figure.start)]
    figure = linked[-1] if linked else (new or found)[0]
    fell = "change" in question.words and _FALL.search(main, 0, figure.start + 1)
    return replace(figure, value=-abs(figure.value)) if fell else figure


def find_figure(text: str, question: Question, *, stated: bool) -> Figure | None:
    """Find the figure that answers: in a stated answer's first sentence, and in any other reply's last."""
    if figure := only_figure(text):
        return figure
    parts = [part for part in sentences(text[:1000] if stated else text[-1000:]) if any(map(str.isalnum, part))]
    if len(parts) > 1 and not stated and (figure := only_figure(parts[0])) and not _STEP.match(text):
        return figure
    numeric = [part for part in parts if has_digit(_STEP.sub("", part))] or parts
    if len(numeric) > 1 and not stated and numeric[-1].startswith("("):
        numeric.pop()
    return _in_sentence(numeric[0 if stated else -1], question) if numeric else None
