"""Tells the four kinds of text apart: a number, a span, yes or no, and prose."""

from collections import Counter

from .._language.cues import BOUND
from .._language.dates import as_moment
from .._language.details import details
from .._language.measures import in_other_units
from .._language.numbers import find_figure, only_figure
from .._language.question import Question
from .._language.reading import Unwrapped, read_formula, read_option, read_yes_no
from .._language.reply import json_object
from .._language.reports import reports
from .._language.spans import is_query, tidy
from .._language.text import has_digit, is_english, sentences, words
from .kind import Kind
from .number import NUMBER
from .prose import PROSE
from .span import SPAN
from .yes_no import YES_NO


def _kind_of(reply: Unwrapped, question: Question, has_evidence: bool) -> Kind:
    """Tell one reply's kind."""
    if read_option(reply, question) or (reply.span and is_query(reply.part)):
        return SPAN
    # Advice carries facts of its own, which a bare yes would leave unchecked.
    advises = question.is_personal and reply.part.count(" ") > 1
    if read_yes_no(reply, question):
        return PROSE if not question.is_true_or_false and (advises or len(sentences(reply.part)) > 2) else YES_NO
    if advises and question.is_polar and not (question.is_choice or question.wants_quantity or reply.stated):
        return PROSE
    if question.wants_label or (question.wants_time and has_evidence):
        return SPAN if reply.span else PROSE
    if has_evidence and BOUND.match(reply.part):
        return SPAN
    if only_figure(reply.part) or (reply.span and only_figure(reply.span) and not question.wants_prose):
        return NUMBER
    if not has_evidence and not as_moment(tidy(reply.part)) and read_formula(reply):
        return NUMBER
    brief = len(reply.part) < 300 and len(sentences(reply.part)) == 1
    if question.wants_prose and (reply.part.count(" ") > 3 and not (reply.stated and brief)):
        return PROSE
    if not has_evidence:
        counts = question.wants_quantity or bool(question.figures and "=" in reply.body)
    elif brief:
        counts = question.wants_quantity and (question.wants_computation or reply.stated or bool(reply.span))
    else:
        worked = "=" in reply.body or len(sentences(reply.part)) <= 4
        counts = question.wants_computation and worked and has_digit(reply.part[-80:])
    if counts and (find_figure(reply.part, question, stated=reply.stated) or (reply.stated and has_digit(reply.part))):
        return NUMBER
    return SPAN if reply.span else PROSE


def usual_kind(replies: list[Unwrapped], question: Question, has_evidence: bool) -> Kind:
    """Return the kind that most replies have. Ties go to the earliest."""
    kinds = {reply: _kind_of(reply, question, has_evidence) for reply in dict.fromkeys(replies)}
    tally = Counter(kinds[reply] for reply in replies)
    prose = tally.pop(PROSE, 0)
    # One bare answer shows that the question has one, however the other samples ramble.
    bare = not (question.wants_prose or question.is_personal) and any(
        kind is not PROSE and reply.span == tidy(reply.body) for reply, kind in kinds.items()
    )
    usual = tally.most_common(1)[0][0] if tally and (bare or tally.total() >= prose) else PROSE
    # As numbers, 2 years and 2 months would vote together.
    looked_up = usual.is_computed and not question.wants_computation
    spans = {reply.span for reply in kinds if reply.span and looked_up}
    return SPAN if any(in_other_units(span, " ; ".join(spans - {span})) for span in spans) else usual


def is_short_answer(reply: Unwrapped, question: Question, has_evidence: bool) -> bool:
    """Say whether a reply in a conversation does no more than answer a question. Any other is read as prose."""
    if reply.extracted or json_object(reply.body):
        return True
    if not is_english(reply.body, question.text):
        return bool(only_figure(reply.body)) or len(words(reply.body)) < 3
    if not reply.stated and any(report.form in ("by agent", "perfect") for report in reports(reply.body)):
        return False
    if reply.stated or (reply.span == tidy(reply.body) and len(words(reply.body)) < 6) or is_query(reply.part):
        return True
    if len(sentences(reply.body)) == 1 and not reply.body.endswith("?"):
        new = [detail for detail in details(reply.body) if detail.text not in question.text and not detail.is_count]
        return (question.stands_alone or question.wants_quantity) and (len(new) < 2 or question.wants_computation)
    worked_out = question.wants_computation or (question.figures and not has_evidence and not question.is_personal)
    only_working = len(sentences(reply.body)) <= 4 or not has_evidence
    return bool(worked_out) and only_working and question.wants_quantity and not reply.body.endswith("?")
