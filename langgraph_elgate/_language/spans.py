"""Cuts a short answer out of a sentence, by leaving out what repeats the question."""

import re
from functools import lru_cache

from .dates import LONE_YEAR, dates
from .figures import after_minus
from .negation import NOT, denies
from .question import Question
from .text import STOPWORDS, contains, sentences, stem, terms, word_spans, words

MAX_WORDS = 14

_VERBS = frozenset("is was are were has have had does did will would can be been".split())
_PRONOUNS = frozenset("it he she they that this its his her their".split())
_ARTICLE = re.compile(r"^\W*(?:the|an?)\s(?=\W*\w)", re.I)
_JOINERS = frozenset("of the de la von van s".split())
_MARKUP = re.compile(r"\*\*|__|`|\[\d+\]")
BOLD = re.compile(r"\*\*([^*\n]{1,80})\*\*(?!:)")
_PREAMBLE = re.compile(
    r"^(?:(?:based on|according to) [^,]{1,60},|(?:sure|sorry|unfortunately)[,!]|so,|therefore,"
    r"|i (?:think|believe)(?: that)?) +",
    re.I,
)
_AFTERTHOUGHT = re.compile(
    r",? \(?(?:not|because|according to|as (?:stated|mentioned))\b.*"
    r"|, (?:which|who|where|as|but)\b.*|;.*|\.? \(Note\b.*"
)
_RELATIVE = re.compile(r", (?:which|who) ([^,]*)(, (?=[a-z]+ed\b|[a-z]*s\b|(?:are|were|have|had) ))?")
_LEAD_IN = re.compile(r"^(?:[a-z]+ ){0,3}(?:in|at|on|as|by|from|to|for|called|named|titled) (?:the )?(?=[\"“]?[A-Z\d])")
_SEVERAL_FACTS = re.compile(r"\d\S*(?: [a-z]+)?,? (?:and|with) [a-z]|^[a-z][a-z ]+(?:,| and| with)(?: [a-z]+)* -?\d")
_TAIL = re.compile(r"[%)]|(?<=\d) ?(?:a\.m|am)\b|(?<=[\d ]p)\.m\b")
_GAP = re.compile(r"(?<!\d) | (?!\d)")
_EXACT = re.compile(r"[@/\\_*+=^<>(]|[a-z]{2}\.[a-z]{2}")
BETWEEN_ITEMS = re.compile(r",? (?:and|&) |, |,(?=\D)")
_ITEM = r"[^\s;.:]+(?: [^\s;.:]+){0,3}"
_LISTED = re.compile(rf"(?:(?:[-*•]|\d\d?[.)]) {_ITEM}(?:\n+|\Z)){{2,}}|(?:{_ITEM}; ){{2,}}{_ITEM}\.?")
_CODE = re.compile(
    r"(?:[^\n`]*:\s+)?(?:```\w*\n(?P<fenced>[^`]+)```|`?(?P<query>(?:SELECT|UPDATE|DELETE|INSERT|WITH)\s[^`]+"
    r"|select (?!the )[^`\n]+\sfrom [^`]+)`?\.?)"
    r"|`?(?P<test>(?![A-Z][a-z]* [a-z])[^`\n]+ (?:[<>]=?|[!=]=) [^`\n]*[^`\n.])`?"
)


@lru_cache(maxsize=1024)
def tidy(text: str) -> str:
    """Strip the quotes, emphasis and full stop around an answer."""
    text = _MARKUP.sub("", text).replace('\\"', '"').strip(" \t\n*_").rstrip(" .,;:!。\\")
    if text.count(")") > text.count("("):
        text = text.rstrip(" .)")
    if set('"“”').isdisjoint(text.strip('"“”')):
        text = text.strip('"“” ').rstrip(".,")
    return text[1:-1] if len(text) > 2 and text[0] == text[-1] == "'" else text


@lru_cache(maxsize=1024)
def span_key(answer: str) -> tuple[str, ...]:
    """Return a key that two spellings of one answer share."""
    return tuple(words(_ARTICLE.sub("", answer))) or (answer.strip(),)


@lru_cache(maxsize=1024)
def run_together(answer: str) -> str:
    """Join an answer's words, so that U.S. is US and Wi-Fi is WiFi. Numbers, addresses and paths keep their parts."""
    spaced = " ".join(span_key(answer))
    return "-" * after_minus(answer, 1) + (spaced if _EXACT.search(answer) else _GAP.sub("", spaced))


def is_query(text: str) -> bool:
    return bool(
        (code := _CODE.fullmatch(text)) and (code["query"] or (code["fenced"] or "").upper().startswith("SELECT"))
    )


def items(answer: str) -> frozenset[str] | None:
    """Return a key that two orders of one list share. `None` for an answer that is no list."""
    parts = BETWEEN_ITEMS.split(answer)
    return frozenset(map(run_together, parts)) if len(parts) > 1 and "(" not in answer and "[" not in answer else None


def _stretches(sentence: str, question: Question) -> list[tuple[int, int]]:
    """Find the runs of words that the question lacks, with names kept whole."""
    spans, said = word_spans(sentence), words(sentence)
    capital = [not sentence[start].islower() for start, _ in spans]
    asked = [stem(word) in question.terms for word in said]
    new = [not known and word not in STOPWORDS for word, known in zip(said, asked, strict=True)]
    wall = [not capital[i] and (asked[i] or word in _VERBS) for i, word in enumerate(said)]
    at = 0
    while at < len(said):
        end = at + 1
        if capital[at]:
            while end < len(said) and (capital[end] or said[end] in _JOINERS):
                if "," in sentence[spans[end - 1][1] : spans[end][0]] and not any(new[at:end]):
                    break
                end += 1
            if not any(new[at:end]):
                wall[at:end] = [True] * (end - at)
        at = end
    found, start = [], 0
    for end in [*(i for i, blocked in enumerate(wall) if blocked), len(said)]:
        inner = [i for i in range(start, end) if said[i] not in STOPWORDS or (capital[i] and i > 0)]
        if any(new[start:end]):
            found.append((spans[inner[0]][0], spans[inner[-1]][1]))
        start = end + 1
    return found


def _subject(sentence: str) -> str | None:
    """Return the name that opens the sentence: what a reply to "A or B?" picks."""
    spans, said = word_spans(sentence), words(sentence)
    for (start, _), word in zip(spans, said, strict=True):
        if sentence[start].islower() and (word in _VERBS or word not in STOPWORDS | _JOINERS):
            return sentence[:start].strip(" ,") or None
    return None


def _from_sentence(sentence: str, question: Question) -> str | None:
    if question.is_choice and (name := _subject(sentence)):
        key = span_key(name)
        if key[-1] not in STOPWORDS and contains(question.words, key):
            return name
    found = _stretches(sentence, question)
    if not found:
        return None
    opens = found[0][0] == 0 and sentence[: found[0][1]].split()[-1][0].isupper()
    # "What was built ...?" is answered by whatever stands before "was built".
    in_place = question.words[:3] in ([asks, *words(sentence[found[0][1] :])[:2]] for asks in ("who", "what"))
    agents = [span for span in found if words(sentence[: span[0]])[-2:] == [*question.words[1:2], "by"]]
    if agents:
        chosen = agents[0]
    elif in_place or (opens and ("who" in question.words or len(found) == 1) and "where" not in question.words):
        chosen = found[0]
    else:
        linked = [span for span in found if _VERBS & set(words(sentence[: span[0]])[-2:])]
        named = [span for span in found if not sentence[span[0] : span[1]].islower()]
        chosen = ([span for span in linked if span in named] or named or found)[-1]
    answer = _LEAD_IN.sub("", sentence[chosen[0] : chosen[1]])
    # A sentence that says much besides is prose, and has no short answer.
    rest = [word for span in found if span != chosen for word in sentence[span[0] : span[1]].split()]
    if sum(word.islower() and word not in STOPWORDS for word in rest) > (0 if question.is_personal else 2):
        return None
    if sum(word.islower() for word in answer.split()) > 5 or (
        question.is_personal and answer.rpartition(" ")[0][:1].islower()
    ):
        return None
    if _SEVERAL_FACTS.search(answer):
        return None
    if tail := _TAIL.match(sentence, chosen[1]):
        answer += tail[0]
    return sentence[chosen[0] - 1] + answer if sentence[: chosen[0]].endswith(("$", "€", "£", " -")) else answer


def _is_sentence(text: str, question: Question) -> bool:
    said = words(text)
    if len(said) < 3 or contains(question.words, said) or text[0].isdigit():
        return False
    lower = [word for word in text.split() if word.islower()]
    if not lower or text.islower():
        return said[0] in _PRONOUNS and said[1] in _VERBS
    echoes = sum(stem(word) in question.terms for word in said)
    has_verb = not _VERBS.isdisjoint(lower) or (said[0] in _PRONOUNS and (said[1] == "s" or text.split()[1].islower()))
    acts = any(word.endswith(("ed", "s")) or stem(word) in question.terms for word in lower)
    return has_verb or (
        acts and echoes >= 2 and (len(said) > 4 or question.is_choice) and text.split()[0] not in ("A", "An")
    )


def _answering_clause(sentence: str, question: Question) -> str:
    """Pick the clause that answers: the main one, unless only a relative clause has the question's key word."""
    if clause := _RELATIVE.search(sentence):
        main, asked = sentence[: clause.start()], terms(question.text)
        pivot = asked[:1] if question.words[:1] == ["who"] else asked[-1:]
        if clause[2] and not _is_sentence(main, question):
            sentence = f"{main} {sentence[clause.end() :]}"
        elif set(pivot) & set(terms(clause[1])) - set(terms(main)) and _is_sentence(main, question):
            rest = f"It {sentence[clause.start(1) :]}"
            sentence = rest if _stretches(rest, question) and not question.is_choice else sentence
    return tidy(_AFTERTHOUGHT.sub("", sentence))


def find_span(text: str, question: Question, *, stated: bool) -> str | None:
    """Return the reply's short answer, or `None` if it has none."""
    if len(text) > 600:
        return None
    if code := _CODE.fullmatch(text):
        return (code["fenced"] or code["query"] or code["test"]).strip(" \n;.")
    if ("\n" in text or ";" in text) and not question.wants_prose and _LISTED.fullmatch(text):
        lines = (line.partition(" ")[2] for line in text.splitlines() if line)
        text = ", ".join(lines if "\n" in text else text.split("; "))
    # A title can hold a full stop or an exclamation mark, and is still one answer.
    titled = text.count(" ") < 8 and "\n" not in text and not re.search(r" [a-z]{4}| is ", text)
    parts = [text] if titled else sentences(text)
    if not parts or (len(parts) > 1 and not stated and parts[0].count(" ") > 3):
        return None
    bold = [part for part in BOLD.findall(parts[0]) if not contains(question.words, words(part))]
    first = tidy(_PREAMBLE.sub("", bold[0] if len(bold) == 1 else parts[0]))
    if len(parts) > 1 and not stated and (parts[0][-1] in "!:" or len(parts) > 2):
        return None
    answer: str | None = _answering_clause(first, question)
    if answer and question.wants_time and not question.is_choice and not NOT.search(answer):
        days = [answer[start:end] for _, start, end in dates(answer) if answer[start:end] not in question.text]
        years = [year for year in LONE_YEAR.findall(answer) if year not in question.words]
        if len(times := years if question.wants_year else days) == 1:
            return times[0]
    if answer and _is_sentence(answer, question):
        said = words(answer)
        related = stated or said[0] in _PRONOUNS or any(stem(word) in question.terms for word in said)
        answer = _from_sentence(answer, question) if related and not denies(answer) else None
    return tidy(answer) if answer and len(answer.split()) <= MAX_WORDS else None
