"""Finds the source of a call's argument or a record's field in the conversation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property
from itertools import chain, islice, product
from typing import Any, cast

from .._core.describe import shorten
from .._core.proof import Passage, Support, Value
from .._evidence.ledger import Ledger
from .._evidence.search import Page
from .._evidence.things import terms_of
from .._language.cues import IDENTIFIER_KEY, NOON, RELATIVE_DAY
from .._language.data import Leaf, choices_in
from .._language.details import Detail, details, number_key
from .._language.measures import CENTS, UNITS, converted, unit_named
from .._language.reports import spaced
from .._language.text import words
from .._models.messages import text_of
from .._models.types import Json
from .claims.appeal import asserted
from .claims.calendar import Calendar
from .claims.certifier import rulings_on
from .claims.names import is_supposed
from .claims.sources import homes_of
from .claims.sums import Sums
from .protocol import Inquiry

_MOST_OPERANDS = 16


class Sources:
    """A turn's evidence, as far as values may come from it. The model's own words and calls are no source."""

    def __init__(self, turn: Inquiry) -> None:
        question = Page(Passage(text=turn.question.text, source="user", speaker="user"), None)
        self._turn, self._ledger = turn, Ledger([*asserted(turn.heard), question])
        self._sums, self._calendar, self._question = Sums(self._ledger), Calendar(self._ledger), question

    @classmethod
    def of(cls, turn: Inquiry) -> "Sources":
        if "sources" not in turn.memo:
            turn.memo["sources"] = cls(turn)
        return cast(Sources, turn.memo["sources"])

    @cached_property
    def _operands(self) -> list[Detail]:
        """The figures nearest to hand: the user's, and then the latest results'."""
        pages = (self._question, *self._ledger.pages[:-1])
        found = (d for page in pages for each in page.sheet.details.values() for d in each if d.sort == "number")
        return [
            replace(detail, unit=detail.unit if detail.unit == UNITS["%"] else None)
            for detail in islice(found, _MOST_OPERANDS)
        ]

    def _sum(self, detail: Detail) -> str | None:
        """Find a sum that gives an amount, or the one by which an earlier reply worked it out."""
        if found := self._sums.giving(replace(detail, step=min(detail.step, 0.01), unit=None), self._operands):
            return found
        replies = [text_of(message) for message in self._turn.messages if message.type == "ai"][-4:]
        sources = (s for reply in replies for r in rulings_on(self._turn, reply) for s in r.claim.sources if s.sum)
        return next((s.sum for s in sources if any(d.keys[0] in detail.keys for d in details(s.value))), None)

    def _later_day(self, detail: Detail) -> str | None:
        """Find the sum that gives a date from one in the conversation, as a stay of three nights gives its end."""
        said = (d for each in self._question.sheet.details.values() for d in each)
        spans = {converted(d.value, d.unit, UNITS["day"]) for d in said if d.unit}
        for (month, day), span in product(cast(Any, detail.keys), filter(None, spans)):
            with suppress(ValueError, OverflowError):
                first = date(int(detail.value) or 2024, month, day) - timedelta(span)
                if span >= 1 and any(self._ledger.find((first.month, first.day))):
                    return f"{first:%m-%d} + {span:g} days"
        return None

    def _forms(self, detail: Detail, leaf: Leaf) -> Iterator[Detail]:
        """Yield a detail, and a bare number in each unit that its name or its description gives it."""
        yield detail
        if detail.sort == "number" and not detail.unit:
            about = words(f"{spaced(leaf.key)} {leaf.schema.get('description', '')}")
            yield from (
                replace(detail, unit=unit)
                for word in about
                if len(word) > 2 and (unit := unit_named(word)) and unit.size
            )
            if CENTS.intersection(about):
                yield replace(detail, keys=(number_key(detail.value / 100),), value=detail.value / 100, step=0.01)

    def _may_be_meant(self, detail: Detail) -> bool:
        """Say whether a date or a time may be what the user meant by "next Friday", "the 9th" or "5 in the
        afternoon".
        """
        if detail.sort not in ("date", "time"):
            return False
        said = " ".join(page.text for page in self._ledger.pages if page.passage.speaker == "user")
        first = detail.keys[0]
        wanted = {day for _, day in cast(Any, detail.keys)} if detail.sort == "date" else set()
        loose = re.sub(r"\S*\d\S*", lambda m: " " if any(d.sort != "number" for d in details(m[0])) else m[0], said)
        for each in reversed([d for d in details(loose) if d.sort == detail.sort]):
            loose = loose[: each.start] + loose[each.end :]
        numbers = {int(d.value) for d in details(loose) if d.sort == "number" and 0 < d.value < 2400}
        if detail.sort == "time":
            # "Half past nine" and "930am" give the hour, and "a quarter to ten" gives the next one.
            hour, minute = map(int, str(first)[1:].split(":"))
            wanted = {hour, hour % 12 or 12, *(100 * h + minute for h in (hour, hour % 12))}
            wanted |= {hour % 12 + 1} if minute >= 30 else set()
            numbers |= {12} if NOON.search(said) else set()
        return (
            first == "T00:00"
            or (detail.sort == "time" and not wanted.isdisjoint(numbers))
            or bool(RELATIVE_DAY.search(said))
            or not wanted.isdisjoint(map(int, re.findall(r"(?<!\d)\d\d?(?!\d)", loose)))
        )

    def _of_detail(self, detail: Detail, leaf: Leaf, found: Value) -> Value:
        for form in self._forms(detail, leaf):
            if homes := homes_of(form, str(leaf.value), self._ledger):
                home = max(homes[:20], key=lambda place: len(terms_of(spaced(leaf.key)) & place.fact.terms))
                return found.model_copy(update={"support": "supported", **home.cite()})
        if detail.sort == "date" and (later := self._later_day(detail)):
            return found.model_copy(update={"support": "supported", "sum": later})
        amounts = [form for form in self._forms(detail, leaf) if form.sort == "number" and not form.is_count]
        lengths = (self._calendar.length(form, ()) for form in amounts)
        if written := next(filter(None, chain(map(self._sum, amounts), lengths)), None):
            return found.model_copy(update={"support": "supported", "sum": written})
        if detail.is_count or self._may_be_meant(detail):
            return found
        return found.model_copy(
            update={"support": "unsupported", "reason": f"Nothing in the conversation gives {detail.text}."}
        )

    def gives_its_own(self, leaf: Leaf) -> bool:
        """Say whether the user states a value of this sort beside the field's name, such as "Total: $5"."""
        name, sorts = terms_of(spaced(leaf.key)), {detail.sort for detail in details(str(leaf.value))}
        return any(
            place.page.passage.speaker == "user"
            and not is_supposed(place)
            and name <= place.fact.terms
            and any(detail.sort in sorts and not detail.is_count for detail in place.details)
            for place in self._ledger.sharing(name)
        )

    def quoting(self, text: str) -> Json | None:
        """Cite the first place that has these words."""
        places = (page.cite(*span) for page in self._ledger.pages for span in page.find(text))
        return next(places, None) if text.strip() else None

    def of_leaf(self, leaf: Leaf) -> Value:
        """Trace a value. Each identifier, amount and date in it needs a source, and its words may have one."""
        found, value = Value(path=leaf.path, value=leaf.value), leaf.value
        if value is None or isinstance(value, bool) or value in choices_in(leaf.schema):
            return found
        # A description may list the numbers to choose from.
        if (
            isinstance(value, int)
            and abs(value) < 1000
            and re.search(rf"(?<![\w.]){value}(?!\w)", str(leaf.schema.get("description", "")))
            and not self.quoting(str(value))
        ):
            return found
        if isinstance(value, str) and (place := self.quoting(value)):
            return found.model_copy(update={"support": "supported", **place})
        text = value if isinstance(value, str) else f"{Decimal(str(value)):f}"
        traced = [self._of_detail(detail, leaf, found) for detail in details(text)]
        order: list[Support] = ["unsupported", "supported", "unchecked"]
        found = min(traced, key=lambda each: order.index(each.support), default=found)
        if found.support == "unchecked" and IDENTIFIER_KEY.search(spaced(leaf.key)) and text.strip():
            return found.model_copy(
                update={"support": "unsupported", "reason": f"Nothing in the conversation gives {shorten(text)}."}
            )
        return found


def with_votes(values: Iterable[Value], own: Iterable[Leaf], samples: Iterable[Iterable[Leaf]]) -> list[Value]:
    """Count, for each value, the samples that have the same in its place."""
    votes = Counter(meant for sample in samples for meant in {leaf.meaning for leaf in sample})
    return [value.model_copy(update={"votes": votes[leaf.meaning]}) for value, leaf in zip(values, own, strict=True)]
