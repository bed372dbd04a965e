"""`elgate ask`"""

from typing import Annotated, Any

import typer

from . import options as o

_BRIEF = "Answer briefly. For a calculation, show the working in one line, then the result."


def ask(
    question: str,
    evidence: o.Evidence = None,
    model: o.Model = "local",
    judge: o.Judge = None,
    n: o.Samples = None,
    policy: o.Policy = None,
    kind: o.Kind = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole decision as JSON.")] = False,
) -> None:
    """Answer one question with a live model, and show why."""
    from .._describe import printable
    from .._graph.create import create_elgate
    from .._record import Decision

    if not question.strip():
        raise ValueError("The question is empty. Put it in quotes after `elgate ask`.")
    gate = create_elgate(model, **o.given(evidence=evidence, judge=judge, n=n, policy=policy, kind=kind))
    o.say(f"Asking {model}" + (" (the first run downloads it)" if model.startswith("local") else ""))
    state: Any = {}
    event: Any
    for mode, event in gate.stream(
        {"messages": [("system", _BRIEF), ("user", question)]}, stream_mode=["custom", "values"]
    ):
        if mode == "values":
            state = event
        else:
            o.say(
                f"  {event['elgate']}: "
                + ", ".join(f"{key} {value}" for key, value in event.items() if key != "elgate")
            )
    decision = Decision.model_validate(state["elgate"])
    print(decision.model_dump_json() if as_json else f"{printable(decision.text)}\n\n{decision}")
