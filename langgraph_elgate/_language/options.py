"""Which of a question's lettered options a reply picks."""

import re

from .negation import NOT
from .question import Question
from .text import words

# "A" before a word is the article and "I" the pronoun. C++, °C, D-Day and D.C. name no option either.
_LETTER = (
    r"(?<![\w°'’.-])\(?(?:[B-HJ]|(?<=[a-z,] )A|I(?!['’]| [a-z])|[b-h]"
    r"|[Aa](?! (?!(?:is|and|or|because|since|seems)\b)[a-z]{2}))(?![\w+#'’]|[-.]\w)\)?"
)
# In "B, A is wrong" the second letter opens a new clause.
_RUN = re.compile(rf"{_LETTER}(?:(?![,;\n]\s*\(?\w\)? is )(?:[ ,;/&+\n]|\band\b|\bor\b){{1,6}}{_LETTER}){{0,9}}")
_OPENING = re.compile(r"\W*(?:(?:both|options?|choices?|letter) )?\W*", re.I)
_ENDED = re.compile(r"(?<=\))|\s*(?:$|[^\w\s]|(?:because|since|as|only)\b)| *\n")
_CLAUSE = re.compile(r"[.,;!?\n—]|\b(?:but|because|since|as|so|while)\b", re.I)
_REJECTED = re.compile(
    rf"{NOT.pattern}|\b(?:wrong|incorrect|trap|tempting|out|eliminat\w+|than|over|neither|nor|if|whether)\b", re.I
)
_DISMISSED = re.compile(r" (?:is|are|was|seems?|can|does)(?:n['’]t|not|(?: \w+){0,2} (?:not|wrong|incorrect|out)\b)")
_AFFIRMED = re.compile(r" (?:is|are|seems?|looks?|would|must|fits)(?: \w+){0,3} (?:correct|right|best|answer|likely)\b")
_ANSWER, _CHOSEN, _HINTED = [
    re.compile(rf"\b(?:{cue})\W*(?:(?:both|options?|choices?|letter) )?$", re.I)
    for cue in (
        r"answers?\W*(?: (?:\w+ ){0,3}(?:is|are|be))?(?: probably| likely| most likely)?",
        r"go(?:ing)? (?:with|for)|choo?se|pick|select|say|guess|think|believe|towards?|(?:choice|option)s? (?:is|are)",
        r"is|are|be|it['’]s|probably|likely|maybe|perhaps|definitely|leaves|like|options?|choices?",
    )
]


def _standing(text: str, run: re.Match[str]) -> int | None:
    """Rate how plainly the letters are given as the answer, from 0 down. `None` if they are only mentioned."""
    lead = text[max(0, run.start() - 60) : run.start()]
    before = _CLAUSE.split(lead)[-1]
    if "or" in run[0] or _REJECTED.search(before) or _DISMISSED.match(text, run.end()):
        return None
    ended = _ENDED.match(text, run.end())
    affirmed = _AFFIRMED.match(text, run.end())
    if run[0].islower() and not (ended or affirmed):
        return None
    opens = ended and _OPENING.fullmatch(text, 0, run.start())
    closes = not before.strip() and not words(text[run.end() : run.end() + 20])
    signs = [
        _ANSWER.search(before),
        opens or closes or _CHOSEN.search(before),
        affirmed,
        run[0].startswith("(") or _HINTED.search(before),
    ]
    return next((rank for rank, sign in enumerate(signs) if sign), None)


def picked(reply: str, question: Question) -> str | None:
    """Return the letters that a reply picks, as "B" or "A, C". It may give an option's words, letter or both."""
    options = question.options
    by_words = {text.casefold(): letter for letter, text in options.items()}
    if not options or reply.casefold() in by_words:
        return by_words.get(reply.casefold())
    if (both := re.fullmatch(r"\(?([A-J])[).:] (.+)", reply)) and by_words.get(both[2].casefold(), both[1]) != both[1]:
        return None
    text = re.sub(r"[*`$]|\\text(?:bf)?|[{}\[\]]", "", reply[-4000:])
    if set(text) <= options.keys():
        text = " ".join(text)
    for letter, said in options.items():
        text = re.sub(rf"\b{letter}(?:[).:]| [-–])? \(?{re.escape(said)}(?!\w)\)?", f"{letter})", text)
    for said in options.values():
        # The C of the option "Vitamin C" is no pick.
        text = re.sub(re.escape(said), "it", text, flags=re.I) if " " in said else text
    # A reply that goes through the options a line at a time picks none by opening with one.
    text = re.sub(r"(?m)^\W?[A-J][).:] (?=\w)", "", text) if re.search(r"\n\W?[A-J][).:] \w", text) else text
    found: dict[int, list[list[str]]] = {}
    for run in _RUN.finditer(text):
        letters = list(dict.fromkeys(word.upper() for word in words(run[0]) if len(word) == 1))
        if set(letters) <= options.keys() and (rank := _standing(text, run)) is not None:
            found.setdefault(rank, []).append(letters if question.wants_order else sorted(letters))
    best = found[min(found)] if found else []
    # A later pick corrects an earlier one, but two faint ones settle nothing.
    return ", ".join(best[-1]) if best and (min(found) < 3 or best.count(best[0]) == len(best)) else None
