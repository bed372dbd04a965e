"""Splits prose into claims. Greetings, offers of help, list markers and talk about the sources are not claims."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from .reply import json_object, refuses, visible
from .text import STOPWORDS, sentence_spans, stem, words

_MARKER = re.compile(r"(?:[-*•+>#]+\s+|\(?(?:\d{1,2}|[a-z])[.)](?:\s+|$)|(?:\*\*)?Step \d+[:.]?(?:\*\*)?\s*)*")
_REFERENCE = re.compile(
    r"\b(?:passage|source|document|step|method|option|reference)s? ?#?\d{1,2}(?:(?:,? and |, ?| ?& ?|-)\d\b)*|\[\d+\]"
    r"|(?<=\d)(?:[- ]stars?)? out of (?:5|10|100)\b(?:\.0)?",
    re.IGNORECASE,
)
_TURN = re.compile(r",? (?:but|however|although|though)\b,?|;")
_COURTESY = re.compile(
    r"\W*(?:(?:hi|hello|hey|dear|good (?:morning|afternoon|evening))(?: [\w.]+){0,2}\W*$"
    r"|(?:thanks?(?: you)? for|(?:i['’]m |i am |we['’]re |we are )?(?:so |very )?sorry (?:to hear|for|about))[^,;]*$)",
    re.IGNORECASE,
)
_ABOUT_ITSELF = re.compile(
    r"\b(?:answer (?:the|this|your) question|provide an? (?:\w+ ){0,2}(?:answer|explanation))[a-z ]{0,60}\W*$",
    re.IGNORECASE,
)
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


@dataclass(frozen=True)
class Statement:
    """`text` is `start:end` of the reply. `body` is the same, less its references to sources and steps."""

    text: str
    start: int
    end: int
    body: str


def content(text: str) -> list[str]:
    return [word for word in words(text) if word not in STOPWORDS and stem(word) not in FILLER]


def _leaves(value: Any) -> Iterator[str]:
    stack = [value]
    while stack:
        if isinstance(item := stack.pop(), dict | list):
            stack += reversed(list(item.values()) if isinstance(item, dict) else item)
        elif isinstance(item, str | int | float) and not isinstance(item, bool):
            yield item if isinstance(item, str) else json.dumps(item)


def _asserted(sentence: str) -> str:
    """What is left once any declining is taken out: "I cannot say, but you get $50" still promises $50."""
    if sentence.endswith("?") and not re.search(r"\d", sentence):
        return ""
    parts = (part for part in _TURN.split(sentence) if not refuses(part) and not _COURTESY.match(part))
    return "; ".join(part for part in parts if not _ABOUT_ITSELF.search(part))


def statements(reply: str, *, everything: bool = False) -> list[Statement]:
    """A structured reply's claims are its values. With `everything`, sentences that claim nothing are kept too."""
    shown = visible(reply) or ""
    record = json_object(shown)
    found, at = [], max(0, reply.rfind(shown))
    for part in _leaves(record) if record else [shown]:
        for start, end in sentence_spans(part):
            marker = None if record else _MARKER.match(part, start, end)
            text = part[marker.end() if marker else start : end]
            if content(body := _REFERENCE.sub(" ", _asserted(text))) or (everything and words(text)):
                at = max(at, reply.find(text, at))
                found.append(Statement(text, at, at + len(text), body))
    return found
