"""`elgate run`"""

from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from . import options as o
from .output import progress, say

_GIVE_UP = 10


def run(
    questions: Annotated[
        Path, typer.Argument(help="JSON Lines or CSV: question, and optionally id, answer, documents.")
    ],
    output: Annotated[Path, typer.Option("-o", "--output", help="The pool to write, or to go on with.")],
    model: o.Model = "local",
    n: o.Samples = None,
    evidence: o.Evidence = None,
    derivations: Annotated[int, typer.Option(min=0, max=16, help="Derivations for each arithmetic question.")] = 0,
    system: Annotated[str, typer.Option(help="The system prompt.")] = o.BRIEF,
    temperature: Annotated[float | None, typer.Option(min=0, show_default="the model's")] = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=1, help="The longest reply.", show_default="the model's")
    ] = None,
    concurrency: o.Concurrency = 8,
) -> None:
    """Sample a live model over a file of questions. Stopped and started again, it goes on where it was."""
    from .._evaluation.questions import read_questions
    from .._evaluation.sampling import Sampler
    from .._models.calls import load_model
    from .._models.parameters import warn_if_greedy
    from .._pipeline.redact import without_keys

    o.keep_inputs(output, questions, evidence)
    rows, settings = read_questions(questions), o.settings(evidence=evidence, n=n)
    loaded = load_model(model, "--model", **o.given(temperature=temperature, max_tokens=max_tokens))
    warn_if_greedy(loaded, settings.n)
    sampler = Sampler(loaded, settings, system, derivations, concurrency, output, temperature, max_tokens)
    with sampler.resuming(rows) as todo, closing(sampler.run(todo)) as results:
        say(f"{len(todo)} of {len(rows)} questions to sample from {model}.")
        failures, written, streak = [], 0, 0
        for failure in progress(results, "Sampling", len(todo)):
            failures += [failure] if failure else []
            written, streak = (written, streak + 1) if failure else (written + 1, 0)
            if streak == _GIVE_UP:
                break
        if failures:
            say(without_keys(f"A call failed: {type(failures[-1]).__name__}: {failures[-1]}"))
            say(f"{len(todo) - written} questions are not done. Run the same command again to finish them.")
            raise typer.Exit(1)
    say(f"{output} has all {len(rows)} questions.")
