"""A reviewer's marks, as the page saves them, and what can be told from them.

A mark says which of two replies is better, or whether a flag is right. It never says that an answer is right,
so marks give a gain over the first reply, and no accuracy.
"""

import hashlib
import json
import re
import warnings
from collections import Counter
from collections.abc import Iterable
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


def key_of(decision: Decision) -> str:
    """Digest what a reviewer sees: the question, the first reply and the gate's. A mark holds only for those."""
    first = decision.samples[first_sample(decision)] if decision.samples else Sample()
    seen = [decision.question, first.text or "", first.tool_calls, decision.text, decision.tool_calls]
    return hashlib.sha256(json.dumps(seen, sort_keys=True).encode()).hexdigest()[:16]


def _problem(line: Json) -> str | None:
    if isinstance(version := line.get("format"), int) and version > MARKS_FORMAT:
        return f"this mark has format {version}; upgrade langgraph-elgate to read it"
    if "id" not in line or not isinstance(line.get("key"), str) or not _VALUES.keys() & line.keys():
        return "a mark needs `id`, `key`, and `better` or `flag`. Pass the file that the page saved"
    for name, values in _VALUES.items():
        if name in line and line[name] not in values:
            return f"`{name}` must be {' or '.join(values)}, not {line[name]!r}"
    return None


@dataclass(frozen=True)
class Marks:
    """A file of marks, by each turn's id and key."""

    path: Path
    given: dict[tuple[str, str], dict[str, str]]

    @classmethod
    def read(cls, path: Path) -> "Marks":
        """Read the file. Of two marks on one turn the later holds, so files can be joined."""
        given: dict[tuple[str, str], dict[str, str]] = {}
        for number, line in json_lines(path):
            if problem := _problem(line):
                raise InputError(f"{path}:{number}: {problem}.")
            given.setdefault((str(line["id"]), line["key"]), {}).update({k: line[k] for k in _VALUES if k in line})
        if not given:
            raise InputError(f"{path} holds no marks. Mark some turns on the page, and save them again.")
        return cls(path, given)

    @property
    def of_an_audit(self) -> bool:
        """Whether the marks were made on an audit's page, which names a turn by its conversation and number."""
        return all(re.search(r", turn \d+$", name) for name, _ in self.given)

    def on(self, row: Row, decision: Decision) -> dict[str, str]:
        return self.given.get((str(row.id), key_of(decision)), {})

    def check_against(self, decided: list[tuple[Row, Decision]]) -> None:
        """Refuse marks that were made on other turns, and warn if only some were."""
        if not (lost := self.given.keys() - {(str(row.id), key_of(decision)) for row, decision in decided}):
            return
        if {name for name, _ in lost} & {str(row.id) for row, _ in decided}:
            why = "Their ids are here, but the question or a reply differs from what the reviewer saw."
        else:
            why = f"No turn has their ids, such as {min(lost)[0]!r}."
        fix = "Pass the file that the page was made from, with the same options."
        if len(lost) == len(self.given):
            raise InputError(f"The marks in {self.path} match no turn. {why} {fix}")
        warnings.warn(
            f"{len(lost)} of the {len(self.given)} marked turns in {self.path.name} are left out. {why} {fix}",
            stacklevel=1,
        )

    def verdict(self, row: Row, decision: Decision) -> str:
        """Give the better reply of a changed turn, or else why the turn has none."""
        if passed_a_call(decision) or every_sample_failed(decision):
            return "set_aside"
        return self.on(row, decision).get("better", "unmarked") if is_changed(decision) else "unchanged"

    def summary(self, decided: list[tuple[Row, Decision]]) -> Json:
        flags = Counter(self.on(*pair).get("flag") for pair in decided)
        marked = flags["right"] + flags["wrong"]
        return {
            **preference(self.verdict(*pair) for pair in decided),
            "flags": {
                "flagged": sum(d.support == "unsupported" or "flag" in self.on(row, d) for row, d in decided),
                "marked": marked,
                "right": flags["right"],
                "precision": percent(flags["right"], marked),
                "interval": wilson(flags["right"], marked),
            },
        }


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


def marks_in_words(found: Json) -> list[str]:
    """Put a summary of marks into sentences, for the terminal and the page alike."""
    said, flags = [], found["flags"]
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
    if flags["marked"]:
        said.append(
            f"{flags['right']:,} of {flags['marked']:,} marked flags are right: a precision of "
            f"{flags['precision']:.1f}% (95% interval {span(flags['interval'])})."
        )
        if unmarked := flags["flagged"] - flags["marked"]:
            said.append(f"Flags that have no mark are left out: {unmarked:,}.")
    return said
