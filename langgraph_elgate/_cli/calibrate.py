"""`elgate calibrate`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from . import options as o
from .evaluate import read_rows, review, show_review
from .output import progress, say, table

_RISK = 0.05
_VERDICTS = {"yes": "The gate helps", "no": "The gate hurts", "unclear": "These rows cannot show that the gate helps"}


def _show_setups(found: dict[str, Any], columns: dict[str, str]) -> None:
    rows = (
        [s.get("certifier", s.get("policy", "default")), s["n"], *(s[key] for key in columns)] for s in found["setups"]
    )
    table("Set-ups", ["certifier", "samples", *columns.values()], rows)
    options = ", ".join(f"{key}={value!r}" for key, value in found["options"].items())
    print(f"\nRecommended: {options or 'the defaults'}")


def _show_by_marks(found: dict[str, Any]) -> None:
    print(f"{_VERDICTS[found['helps']]}.")
    _show_setups(found, {"net_wins": "won less lost", "unmarked": "changed, with no mark"})
    if found["helps"] == "unclear":
        print("The marks are no ground for a change, so this is the default. Mark more changed turns to tune it.")


def _show(found: dict[str, Any]) -> None:
    from .._evaluation.comparison import BASELINES, gain_in_words

    baseline, abstain = found["headline"]["baseline"], found["abstain"]
    print(f"{_VERDICTS[found['helps']]}: {gain_in_words(found['headline'], baseline)} on {found['rows']} rows.")
    print(f"The strongest simple baseline here is {baseline}: {BASELINES[baseline]}.")
    _show_setups(found, {"accuracy": "right"})
    if not abstain:
        print("Pass --max-error 0.1, say, to also find when to abstain.")
    elif abstain["min_confidence"] is not None:
        print(
            f"It answers {abstain['answered']:.1f}% of these rows, with {abstain['errors']:.1f}% of those wrong. "
            f"On new questions like these, errors stay under {abstain['max_error']:.1%}, "
            f"with {1 - abstain['risk']:.0%} confidence."
        )


def calibrate(
    pool: o.Pool,
    output: Annotated[Path, typer.Option("-o", "--output", help="The config to write.")] = Path("elgate.json"),
    max_error: Annotated[float | None, typer.Option(help="The share of answered questions that may be wrong.")] = None,
    risk: Annotated[float, typer.Option(help="The chance that the promise fails.")] = _RISK,
    certifier: Annotated[list[str] | None, typer.Option(help="Another certifier to try. Repeat it for more.")] = None,
    evidence: o.Evidence = None,
    judge: o.Judge = None,
    repair: o.Repair = None,
    kind: o.Kind = None,
    gold: o.Gold = None,
    marks: o.Marks = None,
    cache: o.UseCache = True,
    as_json: o.Json = False,
) -> None:
    """Say whether the gate helps on a labelled pool or a marked log, and write the config that suits it."""
    from .._core.files import write_whole
    from .._evaluation.calibrate import FEWEST_ROWS, recommend, recommend_by_marks, setups_for
    from .._evaluation.marks import Marks
    from .._pipeline.certifiers import as_certifier
    from .._pipeline.config import CONFIG_FORMAT

    for name, value in (("--max-error", max_error), ("--risk", risk)):
        if value is not None and not 0 < value < 1:
            raise ValueError(f"{name} is a share between 0 and 1, such as 0.1, not {value:g}.")
    shared = {key: value for key, value in {"judge": judge, "repair": repair, "kind": kind}.items() if value}
    if any(".py:" in name for name in [*shared.values(), *(certifier or ())]):
        raise ValueError("A config holds names, and never code. Try your own function with `elgate eval`.")
    o.keep_inputs(output, pool, gold, marks, evidence)
    if max_error is None:
        o.warn_unused("without --max-error", risk=risk != _RISK)
    given = Marks.read(marks) if marks else None
    every, rows = read_rows(pool, gold, given)
    by_marks = len(rows) < FEWEST_ROWS
    if by_marks and not marks:
        raise ValueError(f"{len(rows)} labelled rows are too few to calibrate on. It takes at least {FEWEST_ROWS}.")
    if by_marks and max_error:
        raise ValueError(
            f"--max-error needs gold answers for at least {FEWEST_ROWS} rows, since a mark says which reply is better, "
            "and not whether either is right. Pass --gold, or leave --max-error out."
        )
    base = o.settings(evidence=evidence, cache=cache, **shared)
    choices = [(shared, base), ({**shared, "policy": "paper"}, base.but(policy="paper"))]
    choices += [({**shared, "certifier": name}, base.but(certifier=as_certifier(name))) for name in certifier or ()]
    reviewed = review(every, given, base) if given else {}
    setups = setups_for(every if by_marks else rows, choices)
    if given and by_marks:
        found = recommend_by_marks(setups, progress(every, "Calibrating", len(every)), given, reviewed["marks"])
    else:
        for row in progress(rows, "Calibrating", len(rows)):
            for setup in setups:
                setup.add(row)
        found = recommend(setups, max_error, risk)
    if "min_confidence" in found["options"] and not any(row.derivations for row in rows):
        found["options"].setdefault("repair", False)
    if as_json:
        print(json.dumps(found | reviewed))
    else:
        if reviewed:
            show_review(reviewed)
        (_show_by_marks if by_marks else _show)(found)
    if (abstain := found["abstain"]) and abstain["min_confidence"] is None:
        few = f"{len(rows)} rows are too few: it takes {abstain['rows_needed']} even with no errors"
        why = few if len(rows) < abstain["rows_needed"] else "even the surest answers are wrong too often, or too few"
        say(f"No rule can promise errors under {max_error:.1%}, so no config was written. {why.capitalize()}.")
        raise typer.Exit(1)
    write_whole(output, json.dumps({"format": CONFIG_FORMAT, "options": found["options"]}, indent=2) + "\n")
    say(f"Wrote {output}. Load it with config={str(output)!r}, or --config.")
