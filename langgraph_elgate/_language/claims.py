"""Splits a reply into claims, each with the headings and list items that it stands under.

Courtesy, questions, offers, instructions about the conversation, headings, table headers, footnotes and code are not
claims. An amount, a date or an identifier in a question, an offer or a heading is still checked.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from .outline import Line, outline
from .reply import json_object, refuses, visible
from .reports import reports
from .text import STOPWORDS, sentence_spans, sentences, stem, words

_STEP = re.compile(r"(?:\*\*)?Step \d+[:.]?(?:\*\*)?\s*")
_REFERENCE = re.compile(
    r"\b(?:passage|source|document|step|method|option|reference)s? ?#?\d{1,2}(?:(?:,? (?:and|or) |, ?| ?& ?"
    r"|-)\d\b)*(?!\d)"
    r"|\[\^?\d+\]|(?<=\d)(?:[- ]stars?)? out of (?:5|10|100)\b(?:\.0)?|\(\d\)|\b24/7\b",
    re.IGNORECASE,
)
_EXAMPLE = re.compile(r"(?:\be\.g\.|\bfor example|\bsuch as|\blike\b(?! to| me)|\bformat)[^;)]*", re.IGNORECASE)
_TURN = re.compile(r",? (?:but|however|although|though)\b,?|;|[—–] ?(?=[a-z])|, (?=so I\b|and (?:I|we|feel|please)\b)")
_COURTESY = re.compile(
    r"\W*(?:(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?: [\w.]+){0,2}\W*$|thank|enjoy\b|have an? \w+ "
    r"|(?:i['’]m |i am |we['’]re |we are )?(?:so |very |really |truly )?(?:sorry (?:to hear|for|about|that)|glad"
    r"|happy to)"
    r"|i (?:\w+ )?(?:understand|apologi[sz]e|appreciate|hope|wish|know)\b|you['’]re (?:\w+ )?(?:welcome"
    r"|right)\b)[^,;]*",
    re.IGNORECASE,
)
_OFFER = re.compile(
    r"(?:^\W*(?:to|if|once|before|after|for|when|should|in order)\b.*)?"
    r"(?:\bI(?:['’](?:ll|d)| will| would| can| could| may| (?:\w+ )?need|['’]m going| am going)\b(?!['’]t| not)"
    r"|\bwe(?:['’](?:ll|d)| will| would)(?= (?:need|be happy|be glad|go ahead|proceed|get back))"
    r"|\b(?:please|kindly|let (?:me|us)|let['’]s|feel free|do(?:n['’]t| not) hesitate|(?:just )?(?:reply"
    r"|tell me)\b)).*",
    re.IGNORECASE,
)
_LABEL = re.compile(r"\W*([^\W\d][^:.!?]{0,40}?)\**:\**\s+(?=\S)")
FILLER = frozenset(
    stem(word)
    for word in """yes no not never none cannot don doesn isn aren didn won without sure certainly absolutely course
    okay ok hi hello thanks thank please sorry happy glad hope help helpful let know anything else question ask feel
    assist assistance need welcome great good luck regards best kind unfortunately
    according based given provide passage context information text document source data structured json format evidence
    answer mention state say said note list describe suggest indicate explain refer specify report show appear seem
    following follow step overview summary summarize brief briefly objective conclusion detail example instance
    however therefore thus hence additionally addition furthermore moreover overall finally first second third next
    lastly also although though despite whereas since instead otherwise alternatively regarding etc well like
    important main key general generally typically usually often various several many different certain specific
    specifically particular particularly include use way make get go take give want able simply
    another others every still even enough possible impossible necessary further clarify clarification infer
    involve associate relate depend vary variety ensure allow offer feature locate option method process factor
    type thing something someone people person one made known called mean consider especially primarily mainly
    potentially directly easily properly around among along across throughout start begin try keep look find
    found""".split()
)
"""Words that hold a reply together and assert nothing."""


def content(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOPWORDS and stem(word) not in FILLER]


def _leaves(value: Any) -> Iterator[str]:
    stack = [value]
    while stack:
        if isinstance(item := stack.pop(), dict | list):
            stack += reversed(list(item.values()) if isinstance(item, dict) else item)
        elif isinstance(item, str | int | float) and not isinstance(item, bool):
            yield item if isinstance(item, str) else json.dumps(item)


_ABOUT_ITSELF = re.compile(
    r"\b(?:answer (?:the|this|your) question|provide an? (?:\w+ ){0,2}(?:answer|explanation))[a-z ]{0,60}\W*$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Statement:
    """`text` is `start:end` of the reply.

    `body` is the wording that it asserts, which may be nothing. `checked` is the same text with only its references
    and examples blanked out, for reading details. `context` is what it stands under, nearest first.
    """

    text: str
    start: int
    end: int
    body: str
    checked: str = ""
    context: tuple[str, ...] = ()
    labels: tuple[tuple[int, str], ...] = ()
    """Each label, such as a column's header, with the place in `text` from which it applies."""


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: " " * len(match[0]), text)


def is_courtesy(sentence: str) -> bool:
    """Say whether a sentence opens by greeting, thanking or apologising."""
    return bool(_COURTESY.match(sentence))


def _asserted(sentence: str) -> str:
    """Take out what declines, thanks or offers: "I cannot say, but you get $50" still promises $50."""
    exclaims = sentence.rstrip(" *")[-1:] == "!" and sentence.count(" ") < 3 and not re.search(r"\d|\bis\b", sentence)
    if sentence.rstrip("*) ").endswith(("?", "？")) or exclaims:
        return ""
    parts = (part for part in _TURN.split(sentence) if not refuses(part) and not _ABOUT_ITSELF.search(part))
    left = (part[match.end() :] if (match := _COURTESY.match(part)) else part for part in parts)
    return "; ".join(filter(None, (_OFFER.sub("", part).strip() for part in left)))


def _statement(reply: str, start: int, end: int, context: tuple[str, ...], *, asserts: bool) -> Statement:
    text = reply[start:end]
    body = _REFERENCE.sub(" ", _asserted(text)) if asserts else ""
    checked = _blanked(_REFERENCE, text if body and "format" not in text else _blanked(_EXAMPLE, text))
    label = _LABEL.match(text)
    return Statement(text, start, end, body, checked, context, ((label.end(), label[1]),) if label else ())


def _of_line(reply: str, line: Line, earlier: str | None) -> Iterator[Statement]:
    above, context = line.above, [earlier] if earlier else []
    while above:
        context.append(reply[above.start : above.end][-300:])
        above = above.above
    if line.role == "row":
        row = _statement(reply, line.start, line.end, tuple(context), asserts=True)
        pairs = zip(line.cells, line.header, strict=False)
        yield replace(row, labels=tuple((cell[0] - line.start, reply[slice(*name)]) for cell, name in pairs))
    elif line.role in ("heading", "item", "text"):
        step = _STEP.match(reply, line.start, line.end)
        at = step.end() if step else line.start
        for start, end in sentence_spans(reply[at : line.end]):
            leads_in = reply[at + start : at + end].rstrip("* ").endswith(":") and not any(
                reports(reply[at + start : at + end])
            )
            asserts = line.role != "heading" and not leads_in
            yield _statement(reply, at + start, at + end, tuple(context), asserts=asserts)


def _of_record(reply: str, record: dict[str, object]) -> Iterator[Statement]:
    at = 0
    for sentence in (sentence for leaf in _leaves(record) for sentence in sentences(leaf)):
        at = max(at, reply.find(sentence, at))
        yield replace(_statement(sentence, 0, len(sentence), (), asserts=True), start=at, end=at + len(sentence))


def _of_text(reply: str, shown: str) -> Iterator[Statement]:
    offset = max(0, reply.rfind(shown))
    opening: Statement | None = None
    opened: Line | None = None
    for line in outline(shown):
        # In "- Order: A1, - Total: $5", the first labelled line names what its neighbours describe.
        beside = opening if opened and (opened.above, opened.depth) == (line.above, line.depth) else None
        label = _LABEL.match(shown, line.start, line.end)
        follows = beside and label and label[1] != beside.labels[0][1] and not re.search(r"\d", label[1])
        for statement in _of_line(shown, line, beside.text if beside and follows else None):
            yield replace(statement, start=offset + statement.start, end=offset + statement.end)
            if not follows and line.role == "item" and line.depth <= (opened.depth if opened else line.depth):
                opening, opened = (statement, line) if statement.labels else (None, None)
        if line.role != "item":
            opening = opened = None


@lru_cache(maxsize=32)
def statements(reply: str, *, everything: bool = False) -> list[Statement]:
    """List a reply's claims. A JSON reply's are its values. With `everything`, each sentence is listed."""
    shown = visible(reply) or ""
    found = _of_record(reply, record) if (record := json_object(shown)) else _of_text(reply, shown)
    return [s for s in found if content(s.body) or re.search(r"\d|@", s.checked) or (everything and words(s.text))]
