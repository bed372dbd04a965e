"""Certifies the answer to "which came first, A or B?" by comparing dates, since both occur in the evidence."""

import re

from .._core.proof import Certificate, Operand
from .._evidence.chain import Chain, Part
from .._evidence.search import joined
from .._language.claims import content
from .._language.cues import AGE, DEATH, EARLIER, LATER, ORIGINS, ROLE
from .._language.dates import YEAR, dates
from .._language.text import stem


def _through(role: str, part: Part, chain: Chain) -> Part | None:
    """Find the passage about whoever the part names right after the role: "directed by X" for "director"."""
    said = part.page.words
    for at in (i for i, word in enumerate(said) if stem(word).startswith(stem(role)[:-2])):
        near = f" {' '.join(said[at : at + 9])} "
        found = [
            (near.find(name), other)
            for other in chain.parts
            if other is not part
            for name in other.subjects
            if name in near
        ]
        if found:
            return min(found, key=lambda pair: pair[0])[1]
    return None


def _asks_about_origin(asked: str, role: str) -> bool:
    """Say whether a question, less its two names, asks about age or a beginning and about no other event."""
    said = set(content(asked)) - EARLIER - LATER
    others = [word for word in said if word not in ORIGINS and word != role]
    if (AGE | ORIGINS).isdisjoint(asked.split()):
        return False
    # What is left may only say what the two things are, as in "which rock band".
    what = re.search(r" (?:which|what) (\w+(?: \w+)?)", asked)
    return all(what and word in what[1].split() and not word.endswith("ed") for word in others)


def _date(part: Part, asked: str) -> tuple[str, int, int] | None:
    """Find the date that opens a passage, or for a death the second of a life's two dates, with its place."""
    text = part.page.text
    years = list(YEAR.finditer(text, part.start, min(part.end, part.start + 500)))
    events = [word for word in asked.split() if word in ORIGINS and word.endswith("ed")]
    if events and (
        event := re.compile(rf"\b{events[0]}\b[^.;]{{0,40}}?{YEAR.pattern}").search(text, part.start, part.end)
    ):
        years = list(YEAR.finditer(text, *event.span()))
    elif DEATH.intersection(asked.split()):
        lived = len(years) > 1 and re.fullmatch(r"[^()]{0,40}[-–—][^()]{0,40}", text[years[0].end() : years[1].start()])
        years = years[1:] if lived else []
    if not years:
        return None
    year = years[0]
    return next((date for date in dates(text[: year.end()]) if date[2] == year.end()), (year[0], *year.span()))


def compare(chain: Chain) -> dict[str, Certificate]:
    """Give a proof for each of the two things that the question names, by name. Empty if it cannot be told."""
    asked = joined(chain.question.text)
    if "or" not in chain.question.words or (EARLIER | LATER).isdisjoint(chain.question.words):
        return {}
    titled = [
        (part, name) for part in chain.parts for name in part.subjects if name in asked and part.page.passage.title
    ]
    names = {name for _, name in titled}
    named = [(part, name) for part, name in titled if not any(name in other for other in names - {name})]
    # "Land of the First Men" must not count as a cue.
    for _, name in named:
        asked = asked.replace(name, " ")
    earlier, later = EARLIER.intersection(asked.split()), LATER.intersection(asked.split())
    if len(named) != 2 or named[0][1] == named[1][1] or bool(earlier) == bool(later):
        return {}
    role = ROLE.search(asked.replace(" s ", " 's "))
    if not _asks_about_origin(asked, role[1] if role else ""):
        return {}
    found = []
    for part, _ in named:
        source = _through(role[1], part, chain) if role else part
        if not source or not (date := _date(source, asked)):
            return {}
        found.append(Operand(value=date[0], **source.page.cite(*date[1:])))
    a, b = (operand.value for operand in found)
    if a.startswith(b) or b.startswith(a):
        return {}
    winner = int((a < b) != bool(earlier))
    note = f"{min(a, b)} is before {max(a, b)}."
    return {
        part.page.passage.title.partition(" (")[0]: Certificate(
            support="supported" if index == winner else "unsupported", method="comparison", note=note, operands=found
        )
        for index, (part, _) in enumerate(named)
    }
