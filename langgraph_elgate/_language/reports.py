"""Finds where a reply says that something was done, and tells a tool that acts from one that looks."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from .text import stem, words

_ADVERBS = r"(?:(?:\w+ly|now|just|also|already|all|both|gone ahead and|went ahead and) ){0,3}"
IRREGULAR = {
    **{"sent": "send", "made": "make", "paid": "pay", "sold": "sell", "bought": "buy", "given": "give"},
    **{"taken": "take", "written": "write", "frozen": "freeze", "withdrawn": "withdraw", "done": "do"},
}
"""The participles that a stemmer cannot take back to the verb in a tool's name."""
_DONE = rf"(?P<verb>[a-z]{{2,}}ed|set|put|reset|{'|'.join(IRREGULAR)})\b"
_BY_AGENT = re.compile(rf"\b(?:I|we)(?:['’]ve| have)? {_ADVERBS}{_DONE}", re.IGNORECASE)
_PERFECT = re.compile(
    rf"(?:\b(?:has|have)|['’]s(?= been)) {_ADVERBS}(?:been {_ADVERBS})?{_DONE}(?<!need)", re.IGNORECASE
)
_STATE = re.compile(rf"\b(?:is|are|was|were) {_ADVERBS}{_DONE}", re.IGNORECASE)
# With no article after it, the word may be an adjective: "and extended cover".
_AND_ALSO = re.compile(rf"(?:,| and) {_ADVERBS}{_DONE}(?= (?:the|your|an?|it|them|you)\b)", re.IGNORECASE)
_HEADLINE = re.compile(rf"^\W*(?:successfully|(?:\w+ ){{0,2}}\w+(?= \w+ successfully)) {_DONE}", re.IGNORECASE)
_UNREAL = re.compile(
    r"\b(?:if|since|once|when|after|until|unless|whether|before|will|would|should|must|(?-i:may)|might|could"
    r"|which|who|you|no"
    r"|none|nothing|neither|only)\b[^,;:—]*$",
    re.IGNORECASE,
)
_REACH = 200
"""How far a clause is followed, in characters."""
_CLOSES = re.compile(r"\W*(?:[,.;!]|$|and\b)")
_LOOKING = frozenset(
    map(
        stem,
        """get find search list look lookup read fetch check query view show retrieve describe calculate compute count
        verify locate review note notice identify compare examine confirm authenticate think load browse pull mention
        need want try ask receive understand explain realize encounter consider assume suggest recommend miss
        use track""".split(),
    )
)
_ACTING = frozenset(
    stem(verb)
    for verb in """add apply approve assign book cancel change charge clear close create delete disable edit enable
    exchange freeze issue make modify move pay place post refund register remove renew reschedule reserve reset return
    save schedule send set start stop submit transfer update upgrade write push commit deploy merge email""".split()
)
_NAME_BREAK = re.compile(r"(?:(?<=[a-z]{2})|(?<=[a-z][A-Z][a-z]))(?=[A-Z])|[_.-]")
POINTS_AT_REPLY = re.compile(r"\b(?:below|above|here|following)\b|:\W*$", re.IGNORECASE)


class Report(NamedTuple):
    """A verb in the past. Its `form` is by agent ("I have sent"), perfect ("has been sent") or state ("is sent")."""

    verb: str
    form: Literal["by agent", "perfect", "state"]

    @property
    def is_done(self) -> bool:
        """Whether it says that something was done, and not only how a thing stands."""
        return self.form != "state"


def reports(sentence: str) -> Iterator[Report]:
    """Find what a sentence reports as done. A condition, a denial and a mere look at something are left out."""
    taken = set()
    for pattern in (_BY_AGENT, _PERFECT, _STATE, _HEADLINE):
        for match in pattern.finditer(sentence):
            verb, at = match["verb"].lower(), match.start("verb")
            if at in taken or _UNREAL.search(sentence, max(0, match.start() - _REACH), match.start()):
                continue
            taken.add(at)
            if pattern is _BY_AGENT:
                if stem(verb) not in _LOOKING:
                    yield Report(verb, "by agent")
                for more in _AND_ALSO.finditer(sentence, match.end(), match.end() + _REACH):
                    is_real = not _UNREAL.search(sentence, match.end(), more.start())
                    if is_real and stem(more["verb"].lower()) not in _LOOKING:
                        yield Report(more["verb"].lower(), "by agent")
            elif stem(verb) in _LOOKING - {"confirm"}:
                continue
            elif pattern is _HEADLINE or {"been", "successfully", "now"}.intersection(match[0].split()):
                yield Report(verb, "perfect")
            elif pattern is _PERFECT or _CLOSES.match(sentence, match.end()):
                yield Report(verb, "state")


@lru_cache(maxsize=4096)
def spaced(name: str) -> str:
    """Write `unitPrice` or `unit_price` as words."""
    return _NAME_BREAK.sub(" ", name)


@lru_cache(maxsize=1024)
def only_looks(tool: str) -> bool:
    """Say whether a tool's name shows that it reads and changes nothing."""
    return not (_LOOKING - {"confirm", "note", "review", "use"}).isdisjoint(map(stem, words(spaced(tool))))


def names_an_action(tool: str) -> bool:
    """Say whether a tool's name has a verb that changes something."""
    return not _ACTING.isdisjoint(map(stem, words(spaced(tool))))
