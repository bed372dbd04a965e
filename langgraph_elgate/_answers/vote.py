"""Reads all the replies to one question, and groups the ones that agree."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from .._record import Kind
from .._text import NOT, contains, fold, operators, sentences, words
from .dates import as_moment
from .figures import SCALES, Figure, plain, same_figure, without_latex
from .latex import LONGEST, formula_key
from .measures import in_other_units
from .numbers import find_figure, only_figure
from .options import picked
from .question import Question
from .reply import MAX_REPLY, is_cut_off, is_refusal, json_object, stated, visible
from .spans import find_span, is_query, items, run_together, span_key, tidy

Extractor = Callable[[str], str | None]

_YES_NO = re.compile(
    r"\W*(?:(?:(?:the|this|that) (?:statement|claim)|that|this|it)(?: is|['’]s) \W*(?=true|false))?"
    r"(yes|no|true|false|是|否)"
    r"(?:\W*$|\s*[,.;:!*\n，。—]|\s+[-–(]| (?:it|they|he|she|both|because|since|as)\b)",
    re.I,
)
_BOUND = re.compile(r"(?:(?:more|less|fewer) than|at (?:least|most)|over|under|up to) \$?\d", re.I)
_YES = ("yes", "true", "是")
_MATH = re.compile(
    r"\\[a-z]|[\^√π]|\d[a-z]\b.*[-+]|[-+] ?\d*[a-z]\b|\b[a-z] ?[-+*/] ?[\d(]|sqrt"
    r"|^[-+(\[{\d\s.,/*\])}]+$|^\d+(?:_\d+|[a-z])$"
)
_CLOSING_MATH = re.compile(r"(?<=\s)(?:\$([^$\n]{1,200})\$|\\\((.{1,200})\\\))\.?\Z")


@dataclass(frozen=True)
class Answer:
    """A short answer. Prose has no `text`, and its `key` is the whole reply."""

    text: str | None
    key: Hashable
    figure: Figure | None = None
    items: frozenset[str] | None = None

    def agrees(self, other: "Answer") -> bool:
        if self.figure and other.figure:
            return same_figure(self.figure, other.figure)
        return self.key == other.key or (self.items is not None and self.items == other.items)


@dataclass
class Group:
    """The samples that give one answer. The first of them stands for the group."""

    answer: Answer
    samples: list[int] = field(default_factory=list)
    derivations: list[int] = field(default_factory=list)


@dataclass
class Ballot:
    """Each sample's answer, or why it has no vote. The consensus leads `groups`."""

    kind: Kind
    readings: list[Answer | str]
    groups: list[Group]


@dataclass(frozen=True)
class _Reply:
    body: str
    part: str
    stated: bool
    span: str | None


def number(figure: Figure) -> Answer:
    return Answer(plain(figure.value), figure.full, figure)


def _unwrap(text: str | None, question: Question, extractor: Extractor | None) -> _Reply | str:
    if text and len(text) > MAX_REPLY:
        return f"longer than {MAX_REPLY:,} characters"
    body = visible(text or "")
    if not body:
        return "cut off" if body is None else "blank"
    if extractor:
        found = extractor(body)
        part = "" if found is None else str(found).strip()
        return _Reply(body, part, True, part) if part else "the extractor found no answer"
    marked = stated(body)
    if marked is None and json_object(body):
        return _Reply(body, body, False, None)
    part = body if marked is None else marked
    if not part or (marked is None and is_cut_off(body)):
        return "blank" if body.endswith(("}", "```")) else "cut off"
    if is_refusal(part) and not picked(part, question):
        return "refusal"
    if not re.search(r"[^\s.…`*_-]", part):
        return "blank"
    span = find_span(part, question, stated=marked is not None)
    return _Reply(body, part, marked is not None, span)


def _yes_no(reply: _Reply, question: Question) -> Answer | None:
    match = _YES_NO.match(without_latex(reply.part[:80]))
    if not match or (len(words(reply.part[:80])) > 1 and not question.is_polar):
        return None
    answer = "yes" if match[1].lower() in _YES else "no"
    return Answer(answer, answer)


def _option(reply: _Reply, question: Question) -> Answer | None:
    for text in (tidy(reply.part), reply.span) if question.options else ():
        if text and (letters := picked(text, question)):
            by_words = text.casefold() == question.options.get(letters, "").casefold()
            return Answer(text if by_words else letters, ("option", letters))
        # A letter cut out of its sentence may be one that the sentence rejects.
        if len(reply.span or "") < 2:
            break
    return None


def _formula(reply: _Reply) -> Answer | None:
    """A formula that cannot be read still groups with those that are written the same."""
    written = re.sub(r"^\\[(\[]|\\[)\]]$", "", reply.part.strip("$ .\n")).strip()
    if not reply.stated and (closing := _CLOSING_MATH.search(reply.part[-210:])):
        written = (closing[1] or closing[2]).strip()
    if ", " in written:
        written = re.sub(r"(?<=\d),? and (?=\d+$)", ", ", written)
    text = without_latex(written)
    if len(text) > LONGEST or not _MATH.search(text) or re.search(r"(?<![\\{a-z])(?!sqrt)[a-z]{4}", text, re.I):
        return None
    key = formula_key(written)
    if isinstance(key, tuple) and key[0] == "=" and not re.search(r"(?<![\\a-z])[a-z]\b", written):
        key = formula_key(written := written.rpartition("=")[2].strip())
    if isinstance(key, Fraction):
        return number(Figure(key))
    return (
        None
        if key is None and "=" in text
        else Answer(re.sub(r"√(\d+)", r"\\sqrt{\1}", written), key or "".join(text.split()))
    )


def _kind_of(reply: _Reply, question: Question, has_evidence: bool) -> Kind:
    if _option(reply, question) or (reply.span and is_query(reply.part)):
        return "span"
    # Advice carries facts of its own, which a bare yes would leave unchecked.
    advises = question.is_personal and reply.part.count(" ") > 1
    if _yes_no(reply, question):
        return "prose" if not question.is_true_or_false and (advises or len(sentences(reply.part)) > 2) else "yesno"
    if advises and question.is_polar and not (question.is_choice or question.wants_quantity or reply.stated):
        return "prose"
    if question.wants_label or (question.wants_time and has_evidence):
        return "span" if reply.span else "prose"
    if has_evidence and _BOUND.match(reply.part):
        return "span"
    if only_figure(reply.part) or (reply.span and only_figure(reply.span) and not question.wants_prose):
        return "number"
    if not has_evidence and not as_moment(tidy(reply.part)) and _formula(reply):
        return "number"
    brief = len(reply.part) < 300 and len(sentences(reply.part)) == 1
    if question.wants_prose and (reply.part.count(" ") > 3 and not (reply.stated and brief)):
        return "prose"
    if not has_evidence:
        counts = question.wants_quantity or bool(question.figures and "=" in reply.body)
    elif brief:
        counts = question.wants_quantity and (question.wants_computation or reply.stated or bool(reply.span))
    else:
        worked = "=" in reply.body or len(sentences(reply.part)) <= 4
        counts = question.wants_computation and worked and bool(re.search(r"\d", reply.part[-80:]))
    if counts and find_figure(reply.part, question, stated=reply.stated):
        return "number"
    if counts and reply.stated and re.search(r"\d", reply.part):
        return "number"
    return "span" if reply.span else "prose"


def _usual_kind(replies: list[_Reply], question: Question, has_evidence: bool) -> Kind:
    kinds = {reply: _kind_of(reply, question, has_evidence) for reply in dict.fromkeys(replies)}
    tally = Counter(kinds[reply] for reply in replies)
    prose = tally.pop("prose", 0)
    # One bare answer shows that the question has one, however the other samples ramble.
    bare = not (question.wants_prose or question.is_personal) and any(
        kind != "prose" and reply.span == tidy(reply.body) for reply, kind in kinds.items()
    )
    usual = tally.most_common(1)[0][0] if tally and (bare or tally.total() >= prose) else "prose"
    # As numbers, 2 years and 2 months would vote together.
    spans = (
        {reply.span for reply in kinds if reply.span} if usual == "number" and not question.wants_computation else set()
    )
    return "span" if any(in_other_units(span, " ; ".join(spans - {span})) for span in spans) else usual


def _span(text: str, question: Question) -> Answer:
    if iso := as_moment(text):
        return Answer(text, iso)
    figure = only_figure(text) if text[-1:].isdigit() and not question.wants_label else None
    if signs := operators(text):
        return Answer(text, (run_together(text), *signs), figure)
    return Answer(text, run_together(text), figure, None if question.wants_order else items(text))


def _read(reply: _Reply, kind: Kind, question: Question) -> Answer | None:
    if kind == "prose":
        return Answer(None, " ".join(fold(reply.body).split()))
    if kind == "number":
        figure = only_figure(reply.part)
        if not figure and (formula := _formula(reply)):
            return formula
        figure = figure or find_figure(reply.part, question, stated=reply.stated)
        return number(figure) if figure else None
    if answer := _option(reply, question) or _yes_no(reply, question):
        return answer
    return _span(reply.span, question) if reply.span and kind == "span" else None


def _named_by(reply: _Reply, answers: list[Answer], question: Question) -> Answer | None:
    """A long reply votes for another sample's answer if its conclusion names that one alone."""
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


def _group(readings: Sequence[Answer | str]) -> list[Group]:
    bare = [a for a in readings if isinstance(a, Answer) and a.figure and not a.figure.unit]

    def compared(answer: Answer) -> Answer:
        """Beside 8000, "8 thousand" is 8000, and no longer an 8 whose scale another sample left unsaid."""
        scaled = answer.figure and answer.figure.unit in SCALES
        return next((a for a in bare if a.key == answer.key), answer) if scaled else answer

    members: list[list[tuple[int, Answer]]] = []
    for index, answer in enumerate(readings):
        if isinstance(answer, Answer):
            # Rounding is not transitive, so an answer must agree with every member.
            agrees = compared(answer).agrees
            home = next(
                (m for m in members if all(agrees(compared(a)) for a in {a.key: a for _, a in m}.values())), None
            )
            if home is None:
                members.append(home := [])
            home.append((index, answer))
    groups = []
    for home in sorted(members, key=len, reverse=True):
        first, answer = home[0]
        if answer.figure:
            first, answer = max(home, key=lambda m: _precision(m[1], home[0][1]))
        groups.append(Group(answer, [first, *(index for index, _ in home if index != first)]))
    return groups


def _precision(answer: Answer, first: Answer) -> int:
    """A later sample stands for its group only if it gives the first one's figure more finely."""
    if not answer.figure or not first.figure or answer.figure.unit != first.figure.unit:
        return 0
    return (
        answer.figure.value.denominator if answer.figure.value != first.figure.value else first.figure.value.denominator
    )


def count_votes(
    question: Question,
    texts: Sequence[str | None],
    *,
    has_evidence: bool = False,
    kind: Kind | None = None,
    extractor: Extractor | None = None,
) -> Ballot:
    """The kind of answer is the one that most replies give. Ties go to the earliest sample."""
    unwrapped = {text: _unwrap(text, question, extractor) for text in dict.fromkeys(texts)}
    replies = {text: reply for text, reply in unwrapped.items() if isinstance(reply, _Reply)}
    kind = kind or _usual_kind([replies[text] for text in texts if text in replies], question, has_evidence)
    answers = {text: _read(reply, kind, question) for text, reply in replies.items()}
    if kind == "number" and 2 * sum(reply.stated for reply in replies.values()) > len(replies):
        # Where the others mark their answer, long working that just stops has run out of tokens.
        unwrapped |= {
            t: "cut off" for t, r in replies.items() if not r.stated and len(r.body) > 1000 and not r.body.endswith(".")
        }
    if extractor and kind != "prose":
        answers = {text: answer or _span(replies[text].part, question) for text, answer in answers.items()}
    if kind == "span":
        found = [answer for answer in answers.values() if answer]
        answers = {text: answer or _named_by(replies[text], found, question) for text, answer in answers.items()}
    readings: list[Answer | str] = []
    for text in texts:
        reply = unwrapped[text]
        readings.append(reply if isinstance(reply, str) else answers[text] or "no short answer")
    return Ballot(kind, readings, _group(readings))
