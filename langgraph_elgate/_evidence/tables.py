"""Finds a passage's tables, with the place and the labels of each cell."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from .._language.dates import YEAR
from .._language.outline import Span, outline
from .facts import barred_tables, csv_table, readable, stretches

_MOST_HEADS = 4


def _shape(name: str) -> str:
    """Give what two stacked headers share: a column's name, or only its punctuation if it is a date."""
    return "".join(letter for letter in name if not letter.isalnum()) if YEAR.search(name) else name


@dataclass
class Table:
    """A table at `start:end` of `text`, and the span of each cell, row by row."""

    text: str
    start: int
    end: int
    rows: list[list[Span]]

    def _filled(self, row: list[Span]) -> list[str]:
        return [cell for start, end in row if any(map(str.isalnum, cell := self.text[start:end]))]

    def _continues_the_header(self, at: int) -> bool:
        """Say whether a row holds only words and years, and either has no name or fills gaps in the row above."""
        row, above = self.rows[at], set(self._filled(self.rows[at - 1][1:]))
        names = self._filled(row[1:])
        is_worded = all(YEAR.search(name) or any(map(str.isalpha, name)) for name in names)
        return is_worded and (not self._filled(row[:1]) or len(above) < len(names))

    @cached_property
    def heads(self) -> int:
        """How many rows its header has. A report often puts "Years ended" above the years."""
        count = 1
        while count < min(_MOST_HEADS, len(self.rows) - 1) and self._continues_the_header(count):
            count += 1
        return count

    def unstacked(self) -> Iterator["Table"]:
        """Split the table wherever a row of its header comes again, with the same years or others."""
        shapes = [[list(map(_shape, self._filled([cell]))) for cell in row] for row in self.rows]
        heads, first, start = [shape for shape in shapes[: self.heads] if any(shape)], 0, self.start
        for at in range(len(self.rows) - 1):
            if at > first + self.heads and shapes[at] in heads:
                end = self.text.rfind("\n", start, self.rows[at][0][0]) + 1 or self.rows[at][0][0]
                yield Table(self.text, start, end, self.rows[first:at])
                first, start = at, end
        yield Table(self.text, start, self.end, self.rows[first:])

    def cell(self, at: int) -> str | None:
        """Name the row and the column of the cell that holds a place. A header's cell has no name."""
        for row in self.rows[self.heads :] if self.rows[self.heads - 1][-1][1] <= at < self.end else ():
            for column, (_, end) in enumerate(row):
                if at < end:
                    above = [cell for head in self.rows[: self.heads] for cell in self._filled(head[column:][:1])]
                    names = (" ".join(" ".join(cells).split()) for cells in (self._filled(row[:1]), above))
                    return " / ".join(filter(None, names)) or None
        return None


def _barred(text: str, start: int, end: int) -> Iterator[Table]:
    for table in barred_tables(piece := text[start:end], outline(piece)):
        lines, rows = (
            list(table),
            [[(start + opens, start + closes) for opens, closes in row] for row in table.values()],
        )
        if len(rows) > 1:
            yield Table(text, start + lines[0].start, start + lines[-1].end, rows)


def tables_in(text: str) -> list[Table]:
    """List a passage's tables in order, whether they are Markdown, bar-separated, CSV or HTML."""
    text, found = readable(text), list[Table]()
    for start, end, is_literal in stretches(text):
        if not is_literal:
            found += (barred := list(_barred(text, start, end)))
            if delimited := csv_table(text, barred[-1].end if barred else start, end):
                found.append(Table(text, delimited.start, end, delimited.rows))
    return [part for table in found for part in table.unstacked()]
