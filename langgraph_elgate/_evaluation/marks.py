"""A reviewer's marks, as the page saves them, and what can be told from them.

A mark says which of two replies is better, or whether a flag is right. It never says that an answer is right,
so marks give a gain over the first reply, and no accuracy.
"""

import hashlib
import json
import warnings
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from .._core.files import InputError, json_lines
from .._core.proof import Sample
from .._core.record import Decision
from .._models.types import Json
from .comparison import gain_in_words, span
from .pool import Row, every_sample_failed, first_sample, is_changed, passed_a_call
from .stats import paired, percent, wilson

MARKS_FORMAT = 1

_VALUES = {"better": ("first", "gate", "same"), "flag": ("right", "wrong")}
_RECENT = 20

Place = tuple[str, str]
"""A turn's id and key."""


def key_of(decision: Decision, row: Row | None = None) -> str:
    """Digest what a reviewer sees, in two halves: the question and replies, and then what they were held to.

    Released marks have only the first half. With its `row`, a turn keeps its second half when it is decided again.
    """
    first = decision.samples[first_sample(decision)] if decision.samples else Sample()
    seen = [decision.question, first.text or "", first.tool_calls, decision.text, decision.tool_calls]
    # How much of a long conversation an audit keeps depends on its verdict, so only the ends count.
    said = [(m.get("role"), m["content"]) for m in ((row and row.logged) or decision).conversation if m.get("content")]
    prompt = [message for message in said[:1] if message[0] == "system"]
    documents = sorted(p.text for p in (row.documents if row else decision.passages) if p.speaker == "document")
    halves = seen, [prompt, said[-_RECENT:], documents]
    return "".join(hashlib.sha256(json.dumps(half, sort_keys=True).encode()).hexdigest()[:16] for half in halves)


def place_of(row: Row, decision: Decision) -> Place:
    return str(row.id), key_of(decision, row)


def _problem(line: Json) -> str | None:
    if isinstance(version := line.get("format"), int) and version > MARKS_FORMAT:
        return f"this mark has format {version}; upgrade langgraph-elgate to read it"
    if "id" not in line or not isinstance(line.get("key"), str) or not _VALUES.keys() & line.keys():
        return "a mark needs `id`, `key`, and `better` or `flag`. Pass the file that the page saved"
    for name, values in _VALUES.items():
        if name in line and line[name] not in values:
            return f"`{name}` must be {' or '.join(values)}, not {line[name]!r}"
    return next(
        (f"`{key}` must be text" for key in ("note", "said", "why") if not isinstance(line.get(key, ""), str)), None
    )


@dataclass(frozen=True)
class Marks:
    """A file of marks, by each turn's id and key."""

    path: Path
    given: dict[Place, Json]

    @classmethod
    def read(cls, path: Path) -> "Marks":
        """Read the file. Of two marks on one turn the later holds, so files can be joined."""
        given: dict[Place, Json] = {}
        for number, line in json_lines(path):
            if problem := _problem(line):
                raise InputError(f"{path}:{number}: {problem}.")
            earlier = given.get(place := (str(line["id"]), line["key"]), {})
            given[place] = {name: earlier[name] for name in _VALUES if name in earlier} | line | {"id": place[0]}
        if not given:
            raise InputError(f"{path} holds no marks. Mark some turns on the page, and save them again.")
        return cls(path, given)

    @property
    def of_an_audit(self) -> bool:
        """Whether the marks were made on an audit's page, which names a turn by its conversation and number."""
        return all(name.rstrip("0123456789").endswith(", turn ") for name, _ in self.given)

    def on(self, place: Place) -> Json:
        return self.given.get(place) or self.given.get((place[0], place[1][:16]), {})

    def check_against(self, places: Iterable[Place]) -> set[Place]:
        """Refuse marks that were made on other turns. If only some were, warn, and return their places."""
        here = {(name, key[:length]) for name, key in places for length in (16, None)}
        if not (lost := self.given.keys() - here):
            return lost
        if {name for name, _ in lost} & {name for name, _ in here}:
            why = "Their ids are here, but the conversation or a reply differs from what the reviewer saw."
        else:
            why = f"No turn has their ids, such as {min(lost)[0]!r}."
        fix = "Pass the file that the page was made from, with the same options."
        if len(lost) == len(self.given):
            raise InputError(f"The marks in {self.path} match no turn. {why} {fix}")
        warnings.warn(
            f"{len(lost)} of the {len(self.given)} marked turns in {self.path.name} are left out. {why} {fix}",
            stacklevel=1,
        )
        return lost

    def verdict(self, row: Row, decision: Decision) -> str:
        """Give the better reply of a changed turn, or else why the turn has none."""
        if passed_a_call(decision) or every_sample_failed(decision):
            return "set_aside"
        return self.on(place_of(row, decision)).get("better", "unmarked") if is_changed(decision) else "unchanged"

    def summary(self, decided: list[tuple[Row, Decision]]) -> Json:
        flags = [(self.on(place_of(row, d)).get("flag"), d.support == "unsupported") for row, d in decided]
        precision = _precision([mark for mark, _ in flags], sum(map(any, flags)))
        return {**preference(self.verdict(*pair) for pair in decided), "flags": precision}

    def review(self, verdicts: Mapping[Place, bool], flagged: int) -> Json:
        """Hold an audit to the marks. `verdicts` says which of the marked turns are flagged, of `flagged` in all.

        The `marks` come back with `gone` on each false alarm that is not flagged, so that its return can be known.
        """
        turns: list[tuple[Json, bool | None]] = [
            (self.given[place], None) for place in sorted(self.check_against(verdicts))
        ]
        turns += [(self.on(place), is_flagged) for place, is_flagged in verdicts.items()]
        lost = [
            f"{m['id']} is marked right, and its flag is gone."
            for m, now in turns
            if m.get("flag") == "right" and not now
        ]
        back = [
            f"{m['id']} is a false alarm that had gone, and is back."
            for m, now in turns
            if m.get("flag") == "wrong" and m.get("gone") and now
        ]
        gone = [mark | {"gone": True} for mark, now in turns if mark.get("flag") == "wrong" and now is False]
        words = _flags_in_words(_precision([mark.get("flag") for mark, now in turns if now], flagged))
        words += [f"False alarms that are gone: {len(gone):,}."] if gone else []
        words += [f"Regressed: {each}" for each in lost + back]
        return {"words": words, "regressed": lost + back, "marks": [*self.given.values(), *gone]}


def _precision(marks: list[str | None], flagged: int) -> Json:
    right, marked = marks.count("right"), len(marks) - marks.count(None)
    share = {"precision": percent(right, marked), "interval": wilson(right, marked)}
    return {"flagged": flagged, "marked": marked, "right": right, **share}


def preference(verdicts: Iterable[str]) -> Json:
    """Count verdicts, and compare the gate with the first reply. With no pair marked, there is no comparison."""
    counts = Counter(verdicts)
    scored = [verdict for verdict in counts.elements() if verdict not in ("unmarked", "set_aside")]
    marked = len(scored) - counts["unchanged"]
    return {
        "scored": len(scored),
        "marked": marked,
        **{name: counts[name] for name in ("unchanged", "same", "unmarked", "set_aside")},
        "versus_first": paired(*([v == side for v in scored] for side in ("gate", "first"))) if marked else None,
    }


def _flags_in_words(flags: Json) -> list[str]:
    if not flags["marked"]:
        return []
    said = (
        f"{flags['right']:,} of {flags['marked']:,} marked flags are right: a precision of "
        f"{flags['precision']:.1f}% (95% interval {span(flags['interval'])})."
    )
    unmarked = flags["flagged"] - flags["marked"]
    return [said, f"Flags that have no mark are left out: {unmarked:,}."] if unmarked else [said]


def marks_in_words(found: Json) -> list[str]:
    """Put a summary of marks into sentences, for the terminal and the page alike."""
    said, flags = [], _flags_in_words(found["flags"])
    if flags and not (found["marked"] or found["unmarked"]):
        return flags
    if versus := found["versus_first"]:
        said.append(
            f"By the reviewer's marks, the gate gains {gain_in_words(versus, 'the first reply')} on "
            f"{found['scored']:,} turns. The ties are {found['unchanged']:,} unchanged turns and "
            f"{found['same']:,} marked the same."
        )
    else:
        said.append("No changed turn has a mark, so the marks cannot show a gain.")
    if found["unmarked"]:
        said.append(f"Changed turns that have no mark are left out: {found['unmarked']:,}. They could go either way.")
    if found["set_aside"]:
        said.append(f"Unchecked tool calls and failed turns are left out: {found['set_aside']:,}.")
    return said + flags
