"""Words and sentences, with their places in the original text."""

import re
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache

import Stemmer

_MARKS = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
# These scripts put no spaces between words, so each character counts as one.
_UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
_DIGITS = r"\d+(?:(?:,\d{3}(?!\d))+(?:\.\d+)?|(?:\.\d+)+)"
_SIGNS = r"(?:(?<=[a-zA-Z])(?:\+\+?|#)(?![a-zA-Z0-9]))?"
# Typeset text breaks words at the ends of lines, and hangs footnote marks on them. The ² of km² is no such mark.
_NEXT_LINE = r"(?<=[^\W\d_].)[ \r]*\n[ \t]*(?=[a-zß-ÿ])"
_BROKEN = re.compile(f"-{_NEXT_LINE}")
_SOFTLY_BROKEN = re.compile(rf"[\u00ad\u2010]{_NEXT_LINE}|[\u00ad\u200b\u2060](?<=[^\W\d_].)(?=[^\W\d_])")
_RAISED = "¹²³⁰⁴-⁹ᵃᵇᶜᵈ"
_LETTERS = rf"[^\W_{_UNSPACED}{_RAISED}]+|[{_MARKS}]+|(?<![^\W\d]{{3}})(?<![.,{_RAISED}])[{_RAISED}]+"
# This branch changes no match. It finds most words several times faster than the others do.
_PLAIN_WORD = r"[a-zA-Z]+(?=[ ,.])"
_WORD = re.compile(
    rf"{_PLAIN_WORD}|[{_UNSPACED}]|{_DIGITS}"
    rf"|(?:{_LETTERS})+(?:(?:{_BROKEN.pattern}|{_SOFTLY_BROKEN.pattern})(?:{_LETTERS})+)*{_SIGNS}|&"
)
_OPERATOR = re.compile(r"[<>!=]=+|<>|[<>=≤≥≠+*/%|]|!(?=[\w(])|-(?:(?<=[<>=]-)|(?<=[<>=] -))")
_SAME_OPERATOR = {"<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_ASCII_WORD = re.compile(rf"{_PLAIN_WORD}|{_DIGITS}|[a-z0-9]+{_SIGNS}|&")
_NOT_ASCII = re.compile(r"[^\x00-\x7f]{1,32}")
_DROPPED = dict.fromkeys(range(0x300, 0x370)) | str.maketrans("øłđı", "oldi")

STOPWORDS = frozenset(
    """a about above after again against all also am an and any are as at be because been before being
    below between both but by can could d did do does doing down during each either few for from further
    had has have having he her here hers him his how i if in into is it its itself just ll m may me might
    more most much must my of off on once one only onto or other our ours out over own per re s same shall
    she should so some such t than that the their theirs them then there these they this those through
    to too under until up upon us ve very via was we were what when where whether which while who whom
    whose why will with within would you your yours""".split()
)

NAME = re.compile(r"[A-ZÀ-Þ][\w'’-]*(?: [A-ZÀ-Þ\d][\w'’-]*)*")
# Opening with one set of characters lets the search skip ahead, which is several times faster.
_BREAK = re.compile(
    rf"[.!?。！？\n](?:(?<=[.!?])(?<![.!?].)[.!?]*[\"”’')*{_RAISED}]*[ \t]+(?=[^\sa-z])|(?<=[。！？])"
    r"|(?<=\n)(?!(?:(?<=\w[-\u00ad\u2010]\n)|(?<=\w[-\u00ad\u2010][ \r]\n))[ \t]*[a-zß-ÿ]))"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:(?<!°)[A-Z]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|No|Vol|vs?|Inc|Ltd|Co|Rd|Ave|Ste|e\.g|i\.e|approx"
    r"|Jan|Feb|Aug|Sept?|Oct|Nov|Dec)|^\W*\d{1,2})$"
)
# German writes "am 31. August". Other languages with such ordinals have no capital after them.
_GERMAN_DAY = re.compile(r"(?:\b(?:[aA]m|[zZ]um|[vV]om|de[mnr]|bis|ab|und)|[,:(*|–-]) ?\d\d?$")
_GERMAN_MONTH = re.compile(r"(?:Januar|Februar|März|April|Mai|Ju[nl]i|August|(?:Septem|Okto|Novem|Dezem)ber)\b")
_stemmers = threading.local()


@lru_cache(maxsize=1 << 12)
def _fold_run(run: str) -> str:
    return unicodedata.normalize("NFKD", run).casefold().translate(_DROPPED)


def fold(text: str) -> str:
    """Drop case, accents, the commas in numbers and the hyphens that break a word."""
    if "\n" in text:
        text = _BROKEN.sub("", text)
    if not text.isascii():
        if "\u00ad" in text or "\u2010" in text or "\u200b" in text or "\u2060" in text:
            text = _SOFTLY_BROKEN.sub("", text)
        text = _NOT_ASCII.sub(lambda match: _fold_run(match[0]), text)
    return text.lower().replace(",", "").replace("&", "and")


@lru_cache(maxsize=1 << 15)
def _fold_word(word: str) -> str:
    """Fold one word, but never to nothing, as a stray accent would be."""
    return fold(word) or word


def words(text: str) -> list[str]:
    """Split text into folded words, one for each of `word_spans`. `1.5`, `C++` and `C#` each stay whole."""
    if len(text) < 100 and text.isascii() and text.replace(" ", "").isalpha():
        return text.lower().split()
    if text.isascii() and not ("\n" in text and _BROKEN.search(text)):
        return " ".join(_ASCII_WORD.findall(text.lower())).replace(",", "").replace("&", "and").split()
    return [_fold_word(word) for word in _WORD.findall(text)]


def word_spans(text: str) -> list[tuple[int, int]]:
    return list(map(re.Match.span, _WORD.finditer(text)))


def has_digit(text: str) -> bool:
    return any(map(str.isdecimal, text))


def operators(text: str) -> list[str]:
    """List the signs that `words` leaves out. They are all the difference between `a < b` and `a > b`."""
    return [_SAME_OPERATOR.get(sign, sign) for sign in _OPERATOR.findall(text)]


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    # A stemmer keeps state, so threads cannot share one.
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    return str(_stemmers.english.stemWord(word.encode(errors="replace").decode()))


def terms(text: str) -> list[str]:
    """List the stems of the words that carry meaning."""
    return [stem(word) for word in words(text) if word not in STOPWORDS]


def occurrences(phrase: Sequence[str], within: list[str]) -> Iterator[int]:
    """Find each index at which the words of `phrase` follow one another."""
    wanted, at = list(phrase), -1
    while wanted:
        try:
            at = within.index(wanted[0], at + 1)
        except ValueError:
            return
        if within[at : at + len(wanted)] == wanted:
            yield at


def contains(within: Sequence[str], phrase: Sequence[str]) -> bool:
    return next(occurrences(phrase, list(within)), None) is not None


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Find where each sentence is. A line break ends one; an initial or a list number does not."""
    spans, start = [], 0
    for match in [*_BREAK.finditer(text), None]:
        end = match.end() if match else len(text)
        if match and match[0][0] == ".":
            before = text[max(start, match.start() - 8) : match.start()]
            if _ABBREVIATION.search(before) and text[start : match.start()].strip() != "No":
                continue
            if _GERMAN_DAY.search(before) and _GERMAN_MONTH.match(text, end):
                continue
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def sentences(text: str) -> list[str]:
    if not _BREAK.search(text):
        return [text.strip()] if text.strip() else []
    return [text[start:end] for start, end in sentence_spans(text)]


def likeness(texts: Sequence[str]) -> list[float]:
    """Give each text's mean Jaccard overlap with all of them."""
    bags = [{*terms(text), *operators(text)} for text in texts]
    return [sum(len(bag & other) / (len(bag | other) or 1) for other in bags) / len(bags) for bag in bags]


_ALSO_ABROAD = frozenset("was will also her over had per all most are off not men".split())
_NOT_ENGLISH = frozenset(
    """der die das und ist ein eine nicht ich sie wie ihre le la les est une des et vous votre pour el los las es
    una que
    por para su il di che è não seu um het een van niet je uw och att är og er jest nie się bir ve""".split()
)
# The end of "I've" is not Turkish "ve".
_LOWER_WORD = re.compile(r"(?<![\w@./-])(?!(?<=\w['’])ve\b)[^\W\dA-Z_]{2,}(?![\w@/])")
_OTHER_SCRIPT = re.compile(r"[^\x00-\u036f\u1e00-\u2bff\ufe00-\ufe0f\U0001f000-\U0001faff]")


def is_english(text: str, *others: str) -> bool:
    """Tell English by its script and its common words. Where `text` is too short to tell, the others count too."""
    if not text.isascii() and len(_OTHER_SCRIPT.findall(text)) > 0.3 * sum(map(str.isalpha, text)):
        return False
    said = _LOWER_WORD.findall(text[:1].lower() + text[1:])
    if len(said) < 8 and not any(word in _NOT_ENGLISH or (word in STOPWORDS and len(word) > 2) for word in said):
        said += [word for other in others for word in _LOWER_WORD.findall(other[-2000:].lower())]
    common = sum(len(word) > 2 and word in STOPWORDS and word not in _ALSO_ABROAD for word in said)
    if common:
        return common >= max(len(said) / 40, sum(word in _NOT_ENGLISH for word in said))
    return len(said) < 20 and all(word.isascii() and word not in _NOT_ENGLISH for word in said)
