"""The ways to combine figures. Each yields results, with the sum that gives each one."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, product

from .finding import shown


def total(values: Sequence[float]) -> tuple[float, str]:
    """Add figures up."""
    return sum(values), " + ".join(map(shown, values))


def pairs(amounts: Sequence[float], others: Sequence[float]) -> Iterator[tuple[float, str]]:
    """Add and subtract each two."""
    for a, b in product(amounts, others):
        if a and b:
            yield a + b, f"{shown(a)} + {shown(b)}"
            yield abs(a - b), f"{shown(max(a, b))} - {shown(min(a, b))}"


def runs(amounts: Sequence[float]) -> Iterator[tuple[float, str]]:
    """Add up each run of neighbours."""
    for start, end in combinations(range(len(amounts) + 1), 2):
        if end - start > 1:
            yield total(amounts[start:end])


def times(results: Iterable[tuple[float, str]], counts: Collection[float]) -> Iterator[tuple[float, str]]:
    """Multiply each result by each count."""
    for value, written in results:
        for count in counts:
            yield value * count, f"({written}) × {shown(count)}" if " " in written else f"{written} × {shown(count)}"


def with_rates(results: Iterable[tuple[float, str]], rates: Iterable[float]) -> Iterator[tuple[float, str]]:
    """Take each rate of each result, and put it on and take it off."""
    for (value, written), rate in product(results, rates):
        for factor in (rate, 100 + rate, 100 - rate):
            yield value * factor / 100, f"{written} × {shown(factor)}%"


def changes(compared: Iterable[tuple[float, float]]) -> Iterator[tuple[float, str]]:
    """Give the change between two figures, in percent."""
    return ((100 * abs(a - b) / b, f"100 × |{shown(a)} - {shown(b)}| / {shown(b)}") for a, b in compared if b)


def percentages(compared: Iterable[tuple[float, float]]) -> Iterator[tuple[float, str]]:
    """Give one figure as a percentage of another."""
    return ((100 * a / b, f"100 × {shown(a)} / {shown(b)}") for a, b in compared if b)


def multiples(compared: Iterable[tuple[float, float]]) -> Iterator[tuple[float, str]]:
    """Give how many times the smaller figure the larger is."""
    return ((a / b, f"{shown(a)} / {shown(b)}") for a, b in compared if a > b > 0)
