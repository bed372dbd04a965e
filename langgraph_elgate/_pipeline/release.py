"""Decides how much of a reply that is still being written may go to the user, and joins a continuation to that."""

import re
from collections.abc import Sequence

from .._certifiers.claims import citations_of, rulings_on
from .._certifiers.combined import Default
from .._kinds import recognise
from .._kinds.prose import PROSE
from .._language.claims import is_courtesy
from .._language.reply import visible
from .._language.text import sentence_spans, sentences, terms
from .._models.calls import text_reply
from .._models.types import Message
from .._screen.citations import WRONG_CITATION
from .._screen.screen import claims_in
from .turn import Turn

_ITEM = re.compile(r"[-*+•|]|\d+[.)] ")
_MARKER = re.compile(r" *(?:[-*+•]|(?P<number>\d{1,3})(?P<sign>[.)])) ")
_DATA = re.compile(r"\s*(?:[{\[<]|```)")


def can_release(turn: Turn) -> bool:
    """Say whether the turn's reply could be checked a sentence at a time. Only the built-in claim check can do that."""
    settings, question = turn.settings, turn.question
    return (
        settings.stream == "sentences"
        and isinstance(settings.certifier, Default)
        and settings.kind in (None, PROSE)
        and not (turn.record.shadow or turn.form or turn.extractor or turn.policy.papers_certificates)
        and not (question.wants_computation or question.is_choice or question.wants_label)
    )


def breaks(text: str, after: int = 0) -> list[int]:
    """Find where a sentence, a list item or a table row starts, once the one before it has surely ended."""
    starts = (after + start for start, _ in sentence_spans(f"{text[after:]}X")[1:])
    lines = ((start, text[text.rfind("\n", 0, start) + 1 : start].strip()) for start in starts if start < len(text))
    return [start for start, line in lines if not line.startswith("|")]


def first_doubt(turn: Turn, text: str) -> int | None:
    """Find the first statement that must wait: one in doubt, or under `prove="all"` any that no rule proved."""
    is_strict, citations = turn.settings.prove == "all", citations_of(turn, text)
    for ruling in rulings_on(turn, text):
        is_new = ruling.claim.reply_end > len(turn.released)
        is_miscited = is_new and citations.against(*ruling).cause == WRONG_CITATION
        if ruling.must_wait or is_miscited or (is_strict and not ruling.claim.supported):
            return ruling.claim.reply_start
    return None


def releasable(turn: Turn, text: str, ends: list[int]) -> int:
    """Return the last of the `ends` up to which `text` may go out. A short answer and data go out only whole."""
    if not ends or _DATA.match(text) or visible(text) != text.strip():
        return 0
    if not turn.released and recognise(turn, [text_reply(text)], turn.settings.kind) is not PROSE:
        return 0
    doubt = first_doubt(turn, text[: ends[-1]])
    return max((end for end in ends if doubt is None or end <= doubt), default=0)


def asking_for_the_rest(turn: Turn, prompt: list[Message]) -> list[Message]:
    """Add what the user has read as a message of its own, since not every provider continues a prefilled one."""
    from langchain_core.messages import AIMessage, HumanMessage

    return [*prompt, AIMessage(turn.released.rstrip()), HumanMessage(turn.settings.prompts["continue"])]


def _opens_again(sentence: str, said: Sequence[str]) -> bool:
    """Say whether a sentence is the greeting, apology or heading that the reply opened with, in other words."""
    if claims_in(sentence) or claims_in(said[0]):
        return False
    if sentence.startswith("#"):
        own = set(terms(sentence))
        return said[0].startswith("#") and 2 * len(own.intersection(terms(said[0]))) > len(own)
    return is_courtesy(sentence) and is_courtesy(said[0])


def _unsaid(released: str, text: str) -> str:
    """Drop the sentences with which a continuation goes over what was released."""
    said, known, start = sentences(released), set(terms(released)), 0
    for begin, end in sentence_spans(text):
        sentence = text[begin:end]
        # "- Status: shipped" may be true of a second order too.
        is_next_item = not start and _ITEM.match(sentence) and sentence not in (said[0], said[-1])
        if is_next_item:
            break
        repeats = claims_in(sentence) and known.issuperset(terms(sentence))
        # With no claim after it, a courtesy closes the reply.
        opens = not text[start:begin].strip() and _opens_again(sentence, said) and claims_in(text[end:])
        if sentence in said or repeats or opens:
            start = end
        elif claims_in(sentence):
            break
    return text[start:].strip()


def joined(released: str, text: str) -> str:
    """Give the whole reply: what the user has read, and then whatever `text` adds."""
    if text.startswith(released):
        return text
    rest = _unsaid(released, visible(text) or "")
    read = released.rstrip()
    if not rest:
        return read
    if _ITEM.match(rest) or rest.startswith("#"):
        return released + rest if "\n" in released[len(read) :] else f"{read}\n{rest}"
    return released + _next_marker(released, rest) + rest


def _next_marker(released: str, rest: str) -> str:
    """Give the bullet or the number that a continuation left off, where it stands between two items of a list."""
    *_, line, gap = ["", *released.split("\n")]
    marker = _MARKER.match(line)
    if gap.strip() or not marker or not _MARKER.match(rest.partition("\n")[2]):
        return ""
    return f"{int(marker['number']) + 1}{marker['sign']} " if marker["number"] else marker[0].lstrip()
