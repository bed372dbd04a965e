"""Finds the details that can be checked in any language: identifiers, dates, times of day and amounts."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal
from urllib.parse import unquote

from .dates import days, plain_spaces, times
from .figures import Figure, figures, spelled
from .measures import CENTS, UNITS, Unit, unit_of, word_after
from .text import has_digit

_ADDRESS = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    r"|(?<![\w.-])[a-z][a-z\d-]{1,40}(?:\.[a-z]{2,12}){1,3}/[\w/.-]*\w",
    re.ASCII,
)
_LINK = re.compile(r"(?:https?:\\?/\\?/|\bwww\.)(?:\\/|\([^\s()]*\)|[^\s()<>\[\]\"'*`\\|])+(?<![.,;:!?])")
_TOKEN = re.compile(r"(?<![A-Za-z\d])[A-Za-z\d]+(?:[-_][A-Za-z\d]+)*")
_AMOUNT_AND_WORD = re.compile(
    r"(?:[A-Z]?[a-z]+-)+\d{1,4}s?|[x×]\d+|(?:USD|EUR|GBP|CHF)\d+|\d+[x×]\d+\w*|\d+[hm]\d+[ms]?"
    r"|\d+(?:(?:-|-to-)\d+)?(?:[a-z]+|[A-Za-z]{1,3}|[kmM]?[A-Z][a-z]+)?(?:[-_][A-Za-z]+)*"
)
_DIGIT_GROUPS = re.compile(
    r"(?<![\w.,])(?:\+\d{1,3}[ -]?)?(?:\(\d{3}\) ?|\d{2,5}[-.])(?:\d{2,5}[-.]){1,3}\d{4}(?![\d.,]\d)"
)
_HOUR = re.compile(r"\b(\d\d?)(?:h(\d\d)\b|(?:[.:](\d\d))? ?Uhr\b|[時시](?!間)(?:(\d\d?)[分분])?)")
_HOURS_AND_MINUTES = re.compile(r"(?<![\w.,])(\d{1,3}) ?(?:h|hrs?|hours?),? ?(?:and )?(\d\d?) ?(?:m|mins?|minutes?)\b")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:[. \u00a0\u202f]\d{3})+|\d+),\d\d?(?![\d]|[.,]\d)")
_DOTTED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:[. ]\d{3})+(?![\d]|[.,]\d)")
_GROUPED_OTHERWISE = re.compile(r"(?<![\d.,])(?:\d\d?(?:,\d\d)+,\d{3}|\d{1,3}(?:['’]\d{3})+)(?!\d)")
_PLAIN = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,30})?")
_SWAP = str.maketrans({".": ",", ",": ".", " ": ","})


@dataclass(frozen=True)
class Detail:
    """`text` is `start:end` of where it stands. Two details are the same if they share a key."""

    sort: Literal["code", "date", "time", "number"]
    text: str
    start: int
    end: int
    keys: tuple[Hashable, ...]
    value: float = 0
    """A number's value, with any scale word applied, or a date's year."""
    unit: Unit | None = None
    step: float = 1
    """What a number's last digit is worth."""

    @property
    def is_money(self) -> bool:
        return bool(self.unit and self.unit.dimension == "money")

    @property
    def is_count(self) -> bool:
        """Whether it is a small whole number with no unit, which any long text holds by chance."""
        return self.sort == "number" and not self.unit and self.step == 1 and 0 <= self.value <= 12

    def shifted(self, by: int) -> "Detail":
        return replace(self, start=self.start + by, end=self.end + by)


def is_link(detail: Detail) -> bool:
    """Say whether a detail is a web address, as opposed to a mail address, a file's path or an identifier."""
    return detail.sort == "code" and detail.text.startswith(("http://", "https://", "www."))


def links(text: str) -> Iterator[tuple[str, int]]:
    """Yield the key of each web address in a text, with where it starts."""
    return ((link_key(match[0]), match.start()) for match in _LINK.finditer(text))


def link_key(link: str) -> str:
    """Give what the spellings of one link share. Its scheme, its fragment and a closing slash do not count."""
    address = unquote(link.replace("\\/", "/").replace("&amp;", "&")).partition("://")[2] or link
    return address.partition("#")[0].lower().removeprefix("www.").rstrip("/.,;:!?")


def number_key(value: float) -> float:
    """Give what equal amounts share. A table often leaves a sign unsaid."""
    return round(abs(value), 6)


def code_key(text: str) -> str:
    """Give what the spellings of one identifier share."""
    return re.sub(r"[\s_#()+-]|/$|(?<=\d)\.(?=\d)", "", text.lower())


def _in_english_format(text: str, foreign: bool) -> str:
    """Rewrite 1.214,99, 1'214 and 1,00,000 as `figures` reads them, each at its own length."""
    text = _GROUPED_OTHERWISE.sub(lambda match: "".join(filter(str.isdigit, match[0])).zfill(len(match[0])), text)
    text = _DECIMAL_COMMA.sub(lambda match: match[0].translate(_SWAP), text)
    return _DOTTED.sub(lambda m: m[0].translate(_SWAP) if foreign or m[0].count(".") > 1 else m[0], text)


def _number(text: str, read: str, figure: Figure) -> Detail:
    scale = 1 if figure.unit == "%" else float(figure.factor)
    value, written = float(figure.value) * scale, text[figure.start : figure.end].strip()
    readings = [value, float(figure.value), float(figure.full)]
    if re.fullmatch(r"\D*\d{1,3}[.,]\d{3}\D*", written) and (read != text or "€" in text):
        readings += [value / 1000, value * 1000]
    if word_after(read, figure.end).lower() in CENTS:
        readings.append(value / 100)
    keys, step = tuple(dict.fromkeys(map(number_key, readings))), scale / 10 ** (figure.places or 0)
    # "11h" is also how French writes a time of day.
    clock = (f"T{int(value):02}:00",) if step == 1 and word_after(read, figure.end) == "h" else ()
    return Detail("number", written, figure.start, figure.end, (*keys, *clock), value, unit_of(read, figure), step)


def _in_minutes(match: re.Match[str]) -> Detail:
    minutes = 60.0 * int(match[1]) + int(match[2])
    return Detail("number", match[0], *match.span(), (minutes,), minutes, UNITS["min"])


@lru_cache(maxsize=1 << 11)
def details(text: str, *, foreign: bool = False) -> list[Detail]:
    """List a text's details in order. In `foreign` text 1.214 may be a thousand, and no number is spelled out."""
    if _PLAIN.fullmatch(text):
        value = float(text)
        return [
            Detail("number", text, 0, len(text), (number_key(value),), value, None, 10 ** -len(text.partition(".")[2]))
        ]
    if (plain := plain_spaces(text)) != text:
        return [replace(each, text=text[each.start : each.end].strip()) for each in details(plain, foreign=foreign)]
    found: list[Detail] = []
    rest = text

    def take(new: Iterable[Detail]) -> None:
        """Keep those that overlap no earlier one, and blank them out for the next reader."""
        nonlocal rest
        letters = None
        for detail in new:
            letters = letters or list(rest)
            if "\0" not in letters[detail.start : detail.end]:
                letters[detail.start : detail.end] = "\0" * (detail.end - detail.start)
                found.append(detail)
        rest = "".join(letters) if letters else rest

    def codes(matches: Iterable[re.Match[str]]) -> Iterator[Detail]:
        return (Detail("code", match[0], *match.span(), (code_key(match[0]),)) for match in matches)

    if "@" in text or "/" in text or "www." in text:
        take(Detail("code", match[0], *match.span(), (link_key(match[0]),)) for match in _LINK.finditer(text))
        take(codes(_ADDRESS.finditer(rest)))
    if has_digit(rest):
        take(
            Detail("date", text[d.start : d.end], d.start, d.end, d.readings, d.year or 0)
            for d in days(rest, foreign=foreign)
        )
        take(Detail("time", text[start:end], start, end, tuple(sorted(keys))) for keys, start, end in times(rest))
        take(map(_in_minutes, _HOURS_AND_MINUTES.finditer(rest)))
        for hour in list(_HOUR.finditer(rest)):
            key = f"T{int(hour[1]):02}:{int(hour[2] or hour[3] or hour[4] or 0):02}"
            take([Detail("time", hour[0], *hour.span(), (key,))])
        take(codes(_DIGIT_GROUPS.finditer(rest)))
        take(codes(m for m in _TOKEN.finditer(rest) if _is_code(m[0])))
        read = _in_english_format(rest, foreign)
        take(_number(text, read if read != rest else text, figure) for figure in figures(read))
    if not foreign and " " in text:
        take(_number(text, text, figure) for figure in spelled(rest))
    return sorted(found, key=lambda detail: detail.start)


def _is_code(token: str) -> bool:
    return has_digit(token) and any(map(str.isalpha, token)) and not _AMOUNT_AND_WORD.fullmatch(token)
