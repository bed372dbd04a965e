"""Reads numbers as people write them, and tells when two are the same."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

SCALES = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}
_SHORT_SCALES = {"k": "thousand", "m": "million", "mn": "million", "b": "billion", "bn": "billion"}
_NAMES = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
sixteen seventeen eighteen nineteen""".split()
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split()
_NAMED = {name: n for n, name in enumerate(_NAMES)} | {name: 20 + 10 * n for n, name in enumerate(_TENS)}
_NAME = "|".join(sorted(_NAMED, key=len, reverse=True))
_BIG = "|".join(["hundred", *SCALES])

_FIGURE = re.compile(
    r"""(?=[-−–($€£¥₹.\d])
    (?P<open>\()?
    (?P<minus>(?<![\w)%])[-−–](?=[$€£¥₹.\d]))?
    (?P<money>[$€£¥₹]\ ?(?P<inner>[-−(])?)?
    (?<![A-Za-z\d])(?<!\d\.)
    (?:(?:(?P<whole>\d{1,6})\ )?(?P<top>\d{1,9})/(?P<bottom>[1-9]\d{0,8})(?![\d/]|[.,]\d)
      |(?P<digits>(?:\d{1,3}(?:[,\u00a0\u2009\u202f]\d{3}|(?(money)\ \d{3}|\ 000)){1,12}(?!\d)|\d{1,60})
       (?:\.\d{1,60})?|(?<![\w.])\.\d{1,60})
       (?:[eE](?P<exponent>[-+]?\d{1,2}))?(?!\.?\d))
    (?P<close>\))?
    (?:\ ?(?P<percent>%|[Pp]er\ ?cent\b)
      |\ ?(?P<scale>(?i:thousand|million|billion|trillion))s?\b
      |(?P<short>[kKMB]|bn|mn|(?(money)[mb]|(?!)))\b)?
    (?(close)|(?P<late>\))?)""",
    re.VERBOSE,
)
_SPELLED = re.compile(
    rf"\b(?=[aefmnostz])(?P<minus>(?:minus|negative) )?"
    rf"(?P<names>(?:{_NAME}|a(?= (?:{_BIG})))(?:(?:[- ]|(?<=[dn]) and )(?:{_NAME}|{_BIG})){{0,12}})\b"
    r"(?P<percent> per ?cent)?",
    re.IGNORECASE,
)
_LATEX = [
    (re.compile(r"(?<=\d)(?:\{,\}|,\\!|\\,)\s?(?=\d{3})"), ","),
    (re.compile(r"(?<=\d) ?\\[dt]?frac\{(\d+)\}\{(\d+)\}"), r" \1/\2"),
    (re.compile(r"\\[dt]?frac\s*\{(-?\d+)\}\{(\d+)\}"), r"\1/\2"),
    (re.compile(r"\\[dt]?frac\s*(\d)(\d)"), r"\1/\2"),
    (re.compile(r"\\(?:text(?:bf|rm|it)?|math(?:bf|rm)|mbox)\s*\{([^{}]*)\}"), r"\1"),
    (re.compile(r"\^\{?\\circ\}?|\\[()\[\]!]|\\left\b|\\right\b"), ""),
]


@dataclass(frozen=True)
class Figure:
    """A number as written: `$1.2M` has `value` 1.2 and `unit` "million".

    `places` counts its decimals, and is `None` for a fraction, which is exact.
    """

    value: Fraction
    unit: str | None = None
    places: int | None = None
    start: int = 0
    end: int = 0

    @property
    def factor(self) -> Fraction | int:
        return Fraction(1, 100) if self.unit == "%" else SCALES.get(self.unit or "", 1)

    @property
    def full(self) -> Fraction:
        return self.value * self.factor if self.unit else self.value


def without_latex(text: str) -> str:
    if "\\" in text or "{,}" in text:
        for pattern, replacement in _LATEX:
            text = pattern.sub(replacement, text)
        for sign, meant in zip(" ,;$%", "   $%", strict=True):
            text = text.replace(f"\\{sign}", meant)
    return text


def figures(text: str, *, brackets: bool = False) -> Iterator[Figure]:
    """Find every number written in digits. With `brackets`, an accountant's (94) is negative."""
    for match in _FIGURE.finditer(text):
        places: int | None = None
        if match["digits"]:
            whole, _, decimals = "".join(match["digits"].split()).replace(",", "").partition(".")
            value, places = Fraction(int(whole + decimals), 10 ** len(decimals)), len(decimals)
            if match["exponent"]:
                value, places = value * Fraction(10) ** int(match["exponent"]), None
        else:
            value = int(match["whole"] or 0) + Fraction(int(match["top"]), int(match["bottom"]))
        opened, closed = match["open"] or match["inner"] == "(", match["close"] or match["late"]
        if match["minus"] or match["inner"] in ("-", "−") or (opened and closed and (brackets or match["inner"])):
            value = -value
        short = _SHORT_SCALES.get((match["short"] or "").lower())
        unit = "%" if match["percent"] else (match["scale"] or "").lower() or short
        start, end = match.span()
        if not (opened and closed):
            start, end = start + bool(match["open"]), end - (match[0][-1] == ")")
        yield Figure(value, unit, places, start, end)


def spelled(text: str) -> Iterator[Figure]:
    """Find every number written in English words."""
    for match in _SPELLED.finditer(text):
        total = group = 0
        for name in match["names"].casefold().replace("-", " ").split():
            if name == "hundred":
                group = (group or 1) * 100
            elif name in SCALES:
                total, group = total + (group or 1) * SCALES[name], 0
            else:
                group += _NAMED.get(name, 0)
        value = Fraction(-(total + group) if match["minus"] else total + group)
        yield Figure(value, "%" if match["percent"] else None, 0, *match.span())


def after_minus(text: str, at: int) -> bool:
    """Say whether a number at `at` is negative. The dash of a range is no sign."""
    is_attached = at > 1 and (text[at - 2].isalnum() or text[at - 2] in "_)%")
    return text[at : at + 1].isdigit() and at > 0 and text[at - 1] in "-−–" and not is_attached


def rounded(value: Fraction, places: int) -> Fraction:
    """Round halves away from zero, as people do."""
    scale = Fraction(10) ** places
    size = int(abs(value) * scale + Fraction(1, 2)) / scale
    return -size if value < 0 else size


def decimals(value: Fraction) -> int | None:
    """Return how many decimals `value` takes, or `None` if they never end."""
    rest, counts = value.denominator, []
    for prime in (2, 5):
        count = 0
        while rest % prime == 0:
            rest, count = rest // prime, count + 1
        counts.append(count)
    return max(counts) if rest == 1 else None


def plain(value: Fraction) -> str:
    """Write a number plainly: `1200`, `0.625` where the decimal ends, and `1/3` where it does not."""
    places = decimals(value)
    if not places or places > 100:
        return str(value)
    digits = str(int(abs(value) * 10**places)).rjust(places + 1, "0")
    return f"{'-' if value < 0 else ''}{digits[:-places]}.{digits[-places:]}"


def _rounds_to(fine: Fraction, coarse: Figure) -> bool:
    """Say whether `fine` rounds to `coarse`. A figure with few digits, such as 1.5 or 33, must match exactly."""
    if not coarse.places or abs(coarse.value) * 10**coarse.places < (100 if coarse.places == 1 else 10):
        return fine == coarse.value
    return rounded(fine, coarse.places) == coarse.value


def same_figure(a: Figure, b: Figure) -> bool:
    """Say whether two figures are equal after scaling or rounding. A bare number may leave the unit unsaid."""
    if (a.unit == b.unit or not a.unit or not b.unit) and (_rounds_to(a.value, b) or _rounds_to(b.value, a)):
        return True
    return a.unit != b.unit and (_rounds_to(a.full / b.factor, b) or _rounds_to(b.full / a.factor, a))
