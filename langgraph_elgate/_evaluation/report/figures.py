"""The figures at the top of the page. Those that `eval` prints too come from the code that it uses."""

from ..._core.record import Decision
from ..._models.types import Json
from ..comparison import MEANINGS, compare, headline_in_words, is_scored, left_out, scores_of
from ..cost import changes, changes_in_words
from ..pool import Row, every_sample_failed, passed_a_call


def _gain(decided: list[tuple[Row, Decision]]) -> Json | None:
    if not (scored := [(row, decision) for row, decision in decided if is_scored(row)]):
        return None
    found = compare([row for row, _ in scored], [scores_of(*pair) for pair in scored])
    return found | {"words": headline_in_words(found) + left_out([row for row, _ in decided]), "meanings": MEANINGS}


def figures_of(decided: list[tuple[Row, Decision]]) -> Json:
    """Give the values that `figures.html` draws for a pool or a log."""
    turns = [
        {
            "outcome": "failed" if every_sample_failed(d) else d.outcome,
            "support": d.support,
            "calls": bool(d.tool_calls),
        }
        for _, d in decided
        if not passed_a_call(d)
    ]
    changed = changes(decided)
    return {
        "gain": _gain(decided),
        "changes": changed | {"words": changes_in_words(changed)},
        "has_pool_rows": any(row.logged is None for row, _ in decided),
        "turns": turns,
    }
