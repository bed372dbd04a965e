"""`elgate ask`"""

from typing import Any

from . import options as o
from .output import say


def ask(
    question: str,
    evidence: o.Evidence = None,
    model: o.Model = "local",
    judge: o.Judge = None,
    prover: o.Prover = None,
    prove: o.Prove = None,
    repair: o.Repair = None,
    certifier: o.Certifier = None,
    config: o.Config = None,
    n: o.Samples = None,
    policy: o.Policy = None,
    kind: o.Kind = None,
    as_json: o.Json = False,
) -> None:
    """Answer one question with a live model, and show why."""
    from .._core.describe import printable
    from .._core.record import Decision
    from .._langgraph.create import create_elgate

    if not question.strip():
        raise ValueError("The question is empty. Put it in quotes after `elgate ask`.")
    # In this process, one batch of samples is faster than several waves.
    waves = False if model.startswith("local") else None
    gate = create_elgate(model, **o.given(early_stop=waves, **o.for_the_gate(locals())))
    say(f"Asking {model}" + (" (the first run downloads it)" if model.startswith("local") else ""))
    state: Any = {}
    event: Any
    messages = [("system", o.BRIEF), ("user", question)]
    for mode, event in gate.stream({"messages": messages}, stream_mode=["custom", "values"]):
        if mode == "values":
            state = event
        else:
            facts = ", ".join(f"{key} {value}" for key, value in event.items() if key != "elgate")
            say(f"  {event['elgate']}: {facts}")
    decision = Decision.model_validate(state["elgate"])
    print(decision.model_dump_json() if as_json else f"{printable(decision.text)}\n\n{decision}")
