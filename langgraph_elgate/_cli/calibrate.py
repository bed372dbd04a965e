"""`elgate calibrate`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from . import options as o
from .evaluate import beyond_reading, labelled_rows, span
from .output import progress, say, table

_VERDICTS = {"yes": "The gate helps", "no": "The gate hurts", "unclear": "These rows cannot show that the gate helps"}


def _show(found: dict[str, Any]) -> None:
    versus, abstain = found["versus_majority"], found["abstain"]
    print(
        f"{_VERDICTS[found['helps']]}: {versus['gain']:+.1f} points over a majority vote on {found['rows']} rows "
        f"(95% interval {span(versus['gain_interval'], '+')}; won {versus['won']}, lost {versus['lost']})."
    )
    print(beyond_reading(found["versus_consensus"]))
    rows = ([s.get("certifier", s.get("policy", "default")), s["n"], s["accuracy"]] for s in found["setups"])
    table("Set-ups", ["certifier", "samples", "right"], rows)
    print(f"\nRecommended: {', '.join(f'{key}={value!r}' for key, value in found['options'].items())}")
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
    risk: Annotated[float, typer.Option(help="The chance that the promise fails.")] = 0.05,
    certifier: Annotated[list[str] | None, typer.Option(help="Another certifier to try. Repeat it for more.")] = None,
    evidence: o.Evidence = None,
    judge: o.Judge = None,
    repair: o.Repair = None,
    kind: o.Kind = None,
    gold: o.Gold = None,
    cache: o.UseCache = True,
    as_json: o.Json = False,
) -> None:
    """Say whether the gate helps on a labelled pool, and write the config that suits it."""
    from .._core.files import write_whole
    from .._evaluation.calibrate import FEWEST_ROWS, recommend, setups_for
    from .._pipeline.certifiers import as_certifier
    from .._pipeline.config import CONFIG_FORMAT

    for name, value in (("--max-error", max_error), ("--risk", risk)):
        if value is not None and not 0 < value < 1:
            raise ValueError(f"{name} is a share between 0 and 1, such as 0.1, not {value:g}.")
    shared = {
        key: value for key, value in {"judge": judge, "repair": repair, "kind": kind and kind.value}.items() if value
    }
    if any(".py:" in name for name in [*shared.values(), *(certifier or ())]):
        raise ValueError("A config holds names, and never code. Try your own function with `elgate eval`.")
    o.keep_inputs(output, pool, gold, evidence)
    rows = labelled_rows(pool, gold)
    if len(rows) < FEWEST_ROWS:
        raise ValueError(f"{len(rows)} labelled rows are too few to calibrate on. It takes at least {FEWEST_ROWS}.")
    base = o.settings(evidence=evidence, cache=cache, **shared)
    choices = [(shared, base), ({**shared, "policy": "paper"}, base.but(policy="paper"))]
    choices += [({**shared, "certifier": name}, base.but(certifier=as_certifier(name))) for name in certifier or ()]
    setups = setups_for(rows, choices)
    for row in progress(rows, "Calibrating", len(rows)):
        for setup in setups:
            setup.add(row)
    found = recommend(setups, max_error, risk)
    if "min_confidence" in found["options"] and not any(row.derivations for row in rows):
        found["options"].setdefault("repair", False)
    if as_json:
        print(json.dumps(found))
    else:
        _show(found)
    if (abstain := found["abstain"]) and abstain["min_confidence"] is None:
        few = f"{len(rows)} rows are too few: it takes {abstain['rows_needed']} even with no errors"
        why = few if len(rows) < abstain["rows_needed"] else "even the surest answers are wrong too often, or too few"
        say(f"No rule can promise errors under {max_error:.1%}, so no config was written. {why.capitalize()}.")
        raise typer.Exit(1)
    write_whole(output, json.dumps({"format": CONFIG_FORMAT, "options": found["options"]}, indent=2) + "\n")
    say(f"Wrote {output}. Load it with config={str(output)!r}, or --config.")
