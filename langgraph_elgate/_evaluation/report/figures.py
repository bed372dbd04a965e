"""The figures at the top of the page. Those that `eval` prints too come from the code that it uses."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from ..._core.proof import Support
from ..._core.record import Decision, Outcome
from ..._models.types import Json
from ..comparison import MEANINGS, compare, headline_in_words, is_scored, left_out, scores_of
from ..cost import changes, changes_in_words
from ..pool import Row, every_sample_failed
from ..stats import percent


def result_of(row: Row, decision: Decision) -> Json:
    """Say whether the gate and the row's baseline are right. Both are `None` for a row that is not scored."""
    scores = scores_of(row, decision) if is_scored(row) else {}
    return {"right": scores.get("elgate"), "baseline_right": scores.get(row.baseline)}


def _rates(values: list[str], order: Iterable[str]) -> list[Json]:
    counts = Counter(values)
    return [{"name": n, "count": counts[n], "share": percent(counts[n], len(values))} for n in order if counts[n]]


def _gain(decided: list[tuple[Row, Decision]]) -> Json | None:
    if not (scored := [(row, decision) for row, decision in decided if is_scored(row)]):
        return None
    found = compare([row for row, _ in scored], [scores_of(*pair) for pair in scored])
    return found | {"words": headline_in_words(found) + left_out([row for row, _ in decided]), "meanings": MEANINGS}


def figures_of(decided: list[tuple[Row, Decision]]) -> Json:
    """Give the values that `figures.html` draws for a pool or a log."""
    outcomes = ["failed" if every_sample_failed(decision) else decision.outcome for _, decision in decided]
    changed = changes(decided)
    return {
        "gain": _gain(decided),
        "changes": changed | {"words": changes_in_words(changed)},
        "has_pool_rows": any(row.logged is None for row, _ in decided),
        "outcomes": _rates(outcomes, [*get_args(Outcome), "failed"]),
        "supports": _rates([decision.support for _, decision in decided], get_args(Support)),
    }
