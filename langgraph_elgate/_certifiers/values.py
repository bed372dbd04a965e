"""Finds the source of a call's argument or a record's field in the conversation."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime, time, timedelta, timezone
from decimal import Decimal
from typing import Any, cast

from pydantic import TypeAdapter

from .._core.describe import shorten
from .._core.proof import Value
from .._evidence.ledger import Ledger
from .._evidence.things import terms_of
from .._language import cues
from .._language.data import Leaf, choices_in, is_free_text, leaves
from .._language.details import Detail, details, number_key
from .._language.measures import CENTS, unit_named
from .._language.reports import only_looks, spaced
from .._language.text import has_digit, stem, words
from .._models.types import Json
from .._screen.tracing import homes_of, is_supposed, is_verified
from .appeal import asserted
from .protocol import Inquiry
from .proved import evidence_of

_ISO_8601: TypeAdapter[datetime | time | timedelta] = TypeAdapter(datetime | time | timedelta)


def _as_said(value: object) -> str:
    """Write a value as a person would give it: with no exponent, and an ISO time with no seconds or zone."""
    if not isinstance(value, str):
        return f"{Decimal(str(value)):f}"
    # The parser would also take a bare number for a Unix time.
    with suppress(ValueError):
        read = _ISO_8601.validate_python(value) if ":" in value or value.startswith("P") else None
        if isinstance(read, timedelta) and value.startswith("P"):
            return f"{read.total_seconds() / 60:.10g} minutes"
        if isinstance(read, datetime | time):
            return f"{read:%Y-%m-%d %H:%M}" if isinstance(read, datetime) else f"{read:%H:%M}"
    return value


def _is_own_choice(leaf: Leaf) -> bool:
    """Say whether a value is the agent's to choose: code, a page size, an alias, or what its description offers."""
    key, text, about = spaced(leaf.key), str(leaf.value), str(leaf.schema.get("description", ""))
    # A "code" is as often a voucher's or a door's, so it must look like a program.
    if (key in cues.COMMAND_KEYS and " " in text) or (key == "code" and not set("(=\n").isdisjoint(text)):
        return True
    if cues.PAGE_SIZE_KEY.search(key) or (key in cues.LIMIT_KEYS and only_looks(leaf.path)):
        return text.isdecimal()
    if isinstance(leaf.value, str) and not text.isdecimal():
        is_named = not details(text) and any(quote + text + quote in about for quote in "'\"`")
        return text.lower().lstrip("@") in cues.ALIASES or (is_named and not cues.EXAMPLE_OR_BOUND.search(about))
    # An example or a bound is no offer, unless it has a label: "such as 2 for ironing".
    label = r" ?[=:(]| (?!or |and )[^\W\d]" if cues.EXAMPLE_OR_BOUND.search(about) else r"(?!\w|\.\d)"
    is_code = abs(float(text)) < 1000 and not cues.MONEY_KEY.search(key)
    return is_code and bool(re.search(rf"(?<![\w.]){re.escape(text)}(?:{label})", about))


def _may_be_made_up(leaf: Leaf) -> bool:
    """Say whether an agent may fairly think a value up: where it looks something up, or names or writes a file."""
    names_a_file = isinstance(leaf.whole, dict) and not cues.FILE_KEYS.isdisjoint(leaf.whole)
    is_a_file = names_a_file and leaf.key in (*cues.FILE_KEYS, "content")
    is_a_look = only_looks(leaf.path.partition(".")[0])
    return (is_a_file or is_a_look) and not cues.IDENTIFIER_KEY.search(spaced(leaf.key))


def _is_figure(key: str, detail: Detail) -> bool:
    return detail.sort == "number" and detail.value != 1 and not cues.IDENTIFIER_KEY.search(key)


def _lacking(found: Value, text: str, *, doubted: bool) -> Value:
    reason = f"Nothing in the conversation gives {shorten(text)}."
    return found.model_copy(update={"support": "unsupported", "doubted": doubted, "missing": [text], "reason": reason})


class Sources:
    """A turn's evidence, as far as values may come from it. The model's own words and calls are no source."""

    def __init__(self, turn: Inquiry) -> None:
        self._evidence = evidence_of(turn)
        self._ledger = Ledger(asserted(self._evidence.pages))
        self._question = [page for page in self._ledger.pages if page.passage.speaker == "user"][-1]

    @classmethod
    def of(cls, turn: Inquiry) -> "Sources":
        if "sources" not in turn.memo:
            turn.memo["sources"] = cls(turn)
        return cast(Sources, turn.memo["sources"])

    def _forms(self, detail: Detail, leaf: Leaf) -> Iterator[Detail]:
        """Yield a detail, and a bare number in each unit that its name or its description gives it."""
        yield detail
        if detail.sort == "number" and not detail.unit:
            about = words(f"{spaced(leaf.key)} {leaf.schema.get('description', '')}")
            units = (unit_named(word) for word in about if len(word) > 2)
            yield from (replace(detail, unit=unit) for unit in units if unit and unit.size)
            if CENTS.intersection(about):
                yield replace(detail, keys=(number_key(detail.value / 100),), value=detail.value / 100, step=0.01)

    def _may_be_meant(self, detail: Detail) -> bool:
        """Say whether a date or a time may be what the user meant by "next Friday", "the 9th" or "half past five"."""
        if detail.sort not in ("date", "time"):
            return False
        said = " ".join(page.text for page in self._ledger.pages if page.passage.speaker == "user")
        if detail.sort == "date":
            wanted = {day for _, day in cast(Any, detail.keys)}
        else:
            hour, minute = map(int, str(detail.keys[0])[1:].split(":"))
            wanted = {hour, hour % 12 or 12, 100 * (hour % 12) + minute}
        is_said = any(each.sort == "number" and each.value in wanted for each in details(said))
        return is_said or detail.keys[0] in ("T00:00", "T23:59") or bool(cues.RELATIVE_DAY.search(said))

    def _of_detail(self, detail: Detail, leaf: Leaf, found: Value) -> Value:
        for form in self._forms(detail, leaf):
            if homes := homes_of(form, "", self._ledger):
                home = max(homes[:20], key=lambda place: len(terms_of(spaced(leaf.key)) & place.fact.terms))
                is_sourced = is_verified(form, home, self._evidence) or is_verified(detail, home, self._evidence)
                return found.model_copy(update={"support": "supported" if is_sourced else "unchecked", **home.cite()})
        if detail.is_count or self._may_be_meant(detail) or self._may_be_unix_time(detail, leaf, found):
            return found
        return _lacking(found, detail.text, doubted=detail.sort != "code")

    def _may_be_unix_time(self, detail: Detail, leaf: Leaf, found: Value) -> bool:
        """Say whether a number is a Unix time on a day that has a source. Its zone, and so its hour, is not known."""
        seconds = detail.value / 1000 if detail.value > 1e12 else detail.value
        if not (1e9 < seconds < 3e9 and cues.MOMENT_KEY.search(spaced(f"{leaf.key} {leaf.schema.get('description')}"))):
            return False
        days = (datetime.fromtimestamp(seconds + hours * 3600, timezone.utc).date() for hours in (-12, 12))
        return any(self._of_detail(details(str(day))[0], leaf, found).support != "unsupported" for day in days)

    def _of_phone(self, number: str, found: Value) -> Value:
        """Trace an E.164 number, which people write with gaps, and often with a zero or nothing for its country."""
        spellings = "|".join(r"[\s()./-]{0,3}".join(number[start:]) for start in range(1, 5))
        for page in self._ledger.pages:
            if match := re.search(rf"(?<![1-9])(?:{spellings})(?!\d)", page.text):
                return found.model_copy(update={"support": "supported", **page.cite(*match.span())})
        return _lacking(found, number, doubted=False)

    def _stated_amount(self, leaf: Leaf) -> str | None:
        """Quote the one figure of the one record that a plain request names, as "Refund the pump" names its price."""
        pages = self._ledger.pages
        if any("%" in page.text or cues.RATES & page.terms for page in pages) or any(self._ledger.between(1e-6, 0.999)):
            return None
        # The record and the tool may count one in cents and one in dollars.
        amounts = (number_key(d.value * scale) for d in details(_as_said(leaf.value)) for scale in (100, 0.01))
        if any(any(self._ledger.between(amount, amount)) for amount in amounts):
            return None
        # Wording and figures among the other arguments may be just what makes the amount differ.
        names = (
            f"{each.key} {each.value}"
            for each in leaves(leaf.whole, {})
            if cues.IDENTIFIER_KEY.search(spaced(each.key))
            or (isinstance(each.value, str) and not is_free_text(each.key, each.value, {}))
        )
        asked = {stem(word) for word in self._question.words if word not in cues.FILLERS}
        left = asked - terms_of(spaced(" ".join([leaf.path, *names])))
        records = [
            [fact for fact in thing.all_facts() if any(_is_figure(fact.key, d) for d in page.sheet.details[fact])]
            for page in pages
            for thing in page.sheet.things
            if any(fact.key and asked & terms_of(fact.value) for fact in thing.facts)
            and left <= {term for fact in thing.facts for term in fact.terms}
        ]
        return records[0][0].text if list(map(len, records)) == [1] else None

    def gives_its_own(self, leaf: Leaf) -> bool:
        """Say whether the user states a value of this sort beside the field's name, such as "Total: $5"."""
        name, sorts = terms_of(spaced(leaf.key)), {detail.sort for detail in details(str(leaf.value))}
        return any(
            place.page.passage.speaker == "user"
            and not is_supposed(place)
            and name <= place.fact.terms
            and any(detail.sort in sorts and not detail.is_count for detail in place.details)
            for place in self._ledger.having(name)
        )

    def quoting(self, text: str) -> Json | None:
        """Cite the first place that has these words."""
        places = (page.cite(*span) for page in self._ledger.pages for span in page.find(text))
        return next(places, None) if text.strip() else None

    def of_leaf(self, leaf: Leaf) -> Value:
        """Trace a value. Each identifier, amount and date in it needs a source, and its words may have one.

        An identifier, address or link with no source is a fault, and so is an amount that is not the stated one.
        Any other amount, date or time with no source is only `doubted`. What only another agent gave is unchecked.
        """
        found = self._traced(leaf)
        is_hearsay = found.speaker == "agent" and found.support == "supported"
        return found.model_copy(update={"support": "unchecked"}) if is_hearsay else found

    def _traced(self, leaf: Leaf) -> Value:
        found, value, key = Value(path=leaf.path, value=leaf.value), leaf.value, spaced(leaf.key)
        if value is None or isinstance(value, bool):
            return found
        if value in (choices := choices_in(leaf.schema)) or str(value) in choices:
            return found
        if isinstance(value, str) and (place := self.quoting(value)):
            return found.model_copy(update={"support": "supported", **place})
        text = _as_said(value)
        if text.startswith("+") and text[1:].isdecimal() and 8 < len(text) <= 16:
            return self._of_phone(text, found)
        each = (self._of_detail(detail, leaf, found) for detail in details(text))
        order = ["unsupported", "supported", "unchecked"]
        traced = min(each, key=lambda one: (order.index(one.support), one.doubted), default=found)
        if cues.IDENTIFIER_KEY.search(key) and text.strip() and traced.source is None:
            traced = _lacking(found, str(value), doubted=False)
        # A period may be said in words, as "half an hour", or left to the agent. Only figures can clash with it.
        lengths = (
            d for d in details(self._question.text) if d.unit and d.unit.dimension == "time" and has_digit(d.text)
        )
        is_free_period = traced.doubted and str(value).startswith("P") and text != value and not any(lengths)
        if traced.support == "unsupported" and (is_free_period or _is_own_choice(leaf)):
            return found
        if traced.support == "unsupported" and _may_be_made_up(leaf):
            return traced.model_copy(update={"doubted": True})
        if traced.doubted and cues.MONEY_KEY.search(key) and (stated := self._stated_amount(leaf)):
            return traced.model_copy(update={"doubted": False, "reason": f'The record says "{stated}", not {text}.'})
        return traced


def with_votes(values: Iterable[Value], own: Iterable[Leaf], samples: Iterable[Iterable[Leaf]]) -> list[Value]:
    """Count, for each value, the samples that have the same in its place."""
    votes = Counter(meant for sample in samples for meant in {leaf.meaning for leaf in sample})
    return [value.model_copy(update={"votes": votes[leaf.meaning]}) for value, leaf in zip(values, own, strict=True)]
