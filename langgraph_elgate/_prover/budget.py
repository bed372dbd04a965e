"""Picks the evidence that a prover is shown, where there is more than its budget."""

from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Any

from .._language.text import terms

_CHUNK = 1200
_PER_ITEM = 20
LEFT_OUT = " [...] "


class Shelf:
    """The labelled parts of a conversation, to be shown whole or in chunks."""

    def __init__(self, parts: dict[str, str], budget: int) -> None:
        self._parts, self._budget = parts, budget
        self.is_too_long = sum(map(len, parts.values())) > budget

    @cached_property
    def _chunks(self) -> list[tuple[str, str]]:
        from langchain_text_splitters import RecursiveCharacterTextSplitter

        size, gaps = min(_CHUNK, self._budget // 4), ["\n\n", "\n", "}, ", ". ", " ", ""]
        splitter = RecursiveCharacterTextSplitter(gaps, keep_separator="end", chunk_size=size, chunk_overlap=0)
        return [(label, chunk) for label, text in self._parts.items() for chunk in splitter.split_text(text)]

    @cached_property
    def _index(self) -> Any:
        from bm25s import BM25

        index = BM25()
        index.index([[*terms(chunk), "."] for _, chunk in self._chunks], show_progress=False)
        return index

    def _ranked(self, item: str) -> list[int]:
        scores = self._index.get_scores_from_ids(self._index.get_tokens_ids(terms(item)))
        return [int(at) for at in scores.argsort()[::-1][:_PER_ITEM] if scores[at] > 0]

    def shown_for(self, items: Sequence[str]) -> dict[str, str]:
        """Give the evidence for some claims, in the conversation's order.

        Chunks are taken in turn: from the system prompt, the user's words and the latest results, and for each claim by
        BM25. A result comes with the start of its call.
        """
        if not self.is_too_long:
            return self._parts
        labels = [label for label, _ in self._chunks]
        system = [at for at, label in enumerate(labels) if "system" in label]
        latest = list(reversed(range(len(labels))))
        rankings = [system, [at for at in latest if "user" in labels[at]], latest, *map(self._ranked, items)]
        before = dict(zip(list(self._parts)[1:], self._parts, strict=False))
        starts = {labels[at]: at for at in latest}
        chosen, room = set[int](), self._budget
        for at in (at for row in zip_longest(*rankings) for at in row if at is not None):
            call = before.get(labels[at], "")
            new = {at, starts[call] if "call" in call else at} - chosen
            if (size := sum(len(self._chunks[each][1]) + len(LEFT_OUT) for each in new)) <= room:
                chosen, room = chosen | new, room - size
        shown: dict[str, str] = {}
        for at in sorted(chosen):
            label, chunk = self._chunks[at]
            gap = "" if at == starts[label] else " " if at - 1 in chosen else LEFT_OUT
            shown[label] = shown.get(label, "") + gap + chunk
        return {**shown, "Note": "This is only a part of the conversation. The rest was left out for length."}
