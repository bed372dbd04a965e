"""Reads what one run may choose. On a server these values come from the client, so each is checked."""

from collections.abc import Mapping
from typing import Any

from .._core.record import Decision
from .._pipeline.settings import Settings, whole_number


def begin_record(settings: Settings, question: str, configurable: Mapping[str, object], context: object) -> Decision:
    """Start a decision's record with the run's choices. It keeps them, as config and context are lost on resume."""

    def chosen(key: str, default: Any) -> Any:
        value = configurable.get(key)
        if value is None:
            value = context.get(key) if isinstance(context, Mapping) else getattr(context, key, None)
        return default if value is None else value

    judge, n = chosen("elgate_judge", None), chosen("elgate_n", settings.n)
    shadow = chosen("elgate_shadow", settings.shadow)
    if judge is not None and not (isinstance(judge, str) and judge in settings.judges):
        shown = repr(judge[:80]) if isinstance(judge, str) else f"a {type(judge).__name__}"
        known = ", ".join(map(repr, settings.judges)) or "none; pass judges={...} when you build the gate"
        raise ValueError(f"elgate_judge is {shown}, which is not a known judge. Known judges: {known}.")
    whole_number("elgate_n (which max_n limits)", n, settings.max_n or settings.n)
    if not isinstance(shadow, bool):
        raise ValueError(f"elgate_shadow must be true or false, not {shadow!r}")
    if settings.lock_shadow and shadow != settings.shadow:
        raise ValueError("elgate_shadow cannot be changed: this gate was built with lock_shadow=True")
    return Decision(question=question, policy=settings.policy, judge=judge or settings.judge_name, n=n, shadow=shadow)
