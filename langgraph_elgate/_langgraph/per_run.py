"""Reads what one run may choose. On a server these values come from the client, so each is checked."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from .._core.record import Decision
from .._pipeline.settings import Settings, whole_number


def _chosen(configurable: Mapping[str, object], context: object, key: str, default: Any) -> Any:
    value = configurable.get(key)
    if value is None:
        value = context.get(key) if isinstance(context, Mapping) else getattr(context, key, None)
    return default if value is None else value


def _shadow(settings: Settings, configurable: Mapping[str, object], context: object) -> object:
    shadow = _chosen(configurable, context, "elgate_shadow", settings.shadow)
    if not isinstance(shadow, bool) and not shadow == settings.shadow == "background":
        hint = '; "background" needs a gate that was built with it' if shadow == "background" else ""
        raise ValueError(f"elgate_shadow must be true or false, not {shadow!r}{hint}")
    if settings.lock_shadow and shadow != settings.shadow:
        raise ValueError("elgate_shadow cannot be changed: this gate was built with lock_shadow=True")
    return shadow


def _named(role: str, name: object, settings: Settings) -> str | None:
    """Check that a run's judge or prover is one that the gate was built with."""
    names = getattr(settings, f"{role}s")
    if name is None or (isinstance(name, str) and name in names):
        return name
    shown = repr(name[:80]) if isinstance(name, str) else f"a {type(name).__name__}"
    known = ", ".join(map(repr, names)) or f"none; pass {role}s={{...}} when you build the gate"
    raise ValueError(f"elgate_{role} is {shown}, which is not a known {role}. Known {role}s: {known}.")


def in_background(settings: Settings, configurable: Mapping[str, object], context: object) -> bool:
    """Say whether this run's reply goes out before the gate decides."""
    return _shadow(settings, configurable, context) == "background"


def begin_record(settings: Settings, question: str, configurable: Mapping[str, object], context: object) -> Decision:
    """Start a decision's record with the run's choices. It keeps them, as config and context are lost on resume."""
    chosen = partial(_chosen, configurable, context)
    judge, prover = (_named(role, chosen(f"elgate_{role}", None), settings) for role in ("judge", "prover"))
    whole_number("elgate_n (which max_n limits)", n := chosen("elgate_n", settings.n), settings.max_n or settings.n)
    return Decision(
        question=question,
        policy=settings.policy,
        judge=judge or settings.judge_name,
        prover=prover or settings.prover_name,
        n=n,
        shadow=bool(_shadow(settings, configurable, context)),
    )
