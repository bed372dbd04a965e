"""Finds an answer that the evidence writes another way, so that a consensus does not fall for its spelling."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from .._evidence.search import Page
from .._language.cues import COMMON_NOUN, HONORIFIC, MIDDLE_NAME, PLURAL, TWO_NAMES
from .._language.figures import after_minus
from .._language.spans import BETWEEN_ITEMS, run_together
from .._language.text import sentence_spans

Span = tuple[int, int]


def _respaced(answer: str, page: Page) -> Iterator[Span]:
    """Find the answer spaced otherwise, as J. K. for JK. It must lie in one sentence, and "as a" is not Asa."""
    wanted = run_together(answer)
    if wanted not in page.folded.replace(" ", "").replace(".", "").replace("-", ""):
        return
    for first, (start, _) in enumerate(page.spans):
        last, run = first, page.words[first]
        while run != wanted and wanted.startswith(run) and last + 1 < len(page.words):
            last += 1
            run += page.words[last]
        said = page.text[start : page.spans[last][1]]
        by_chance = " " in said and said.islower() and not answer.islower()
        if (
            run == wanted
            and not (by_chance or after_minus(page.text, start))
            and run_together(said) == wanted
            and len(sentence_spans(said)) == 1
        ):
            yield start, start + len(said)


def _with_middle_name(first: str, last: str, page: Page) -> Iterator[Span]:
    ends = dict(page.find(last))
    for start, end in page.find(first) if ends else ():
        if (middle := MIDDLE_NAME.match(page.text, end)) and middle.end() in ends:
            yield start, ends[middle.end()]


def _reordered(items: list[str], page: Page) -> Iterator[Span]:
    """Find the same items, listed side by side in another order."""
    places = sorted({(*span, item) for item in items for span in page.find(item)})
    for at in range(len(places) - len(items) + 1):
        run = places[at : at + len(items)]
        if {item for *_, item in run} == set(items) and all(
            BETWEEN_ITEMS.fullmatch(page.text, one[1], other[0]) for one, other in pairwise(run)
        ):
            yield run[0][0], run[-1][1]


def respellings(answer: str, pages: Sequence[Page]) -> Iterator[tuple[Page, int, int]]:
    """Find the answer's other spellings. Only a common noun may change its number: Williams is not William."""
    answer = HONORIFIC.sub("", answer)
    ways = [partial(_respaced, answer)]
    if COMMON_NOUN.fullmatch(answer):
        ways.append(partial(_respaced, answer.removesuffix(PLURAL) if answer.endswith(PLURAL) else answer + PLURAL))
    if names := TWO_NAMES.fullmatch(answer):
        ways.append(partial(_with_middle_name, names[1], names[2]))
    if len(items := BETWEEN_ITEMS.split(answer)) > 1:
        ways.append(partial(_reordered, items))
    return ((page, start, end) for way in ways for page in pages for start, end in way(page))
