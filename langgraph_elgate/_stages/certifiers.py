"""What `certifier=` may be: a name, a chat model, a function, or several of these combined."""

from dataclasses import dataclass
from typing import Any, Literal

from .._local.loading import require_extra
from .models import load_model

_LOCAL = ("entailment", "channels", "reader")


@dataclass(frozen=True)
class Named:
    """A built-in certifier. `model` is a Hugging Face name, a chat model, or `None` for the usual one."""

    name: str
    model: Any = None


@dataclass(frozen=True)
class Combined:
    rule: Literal["all", "any"]
    parts: tuple[Any, ...]


def _cost(part: Any) -> int:
    if isinstance(part, Combined):
        return max(map(_cost, part.parts))
    if not isinstance(part, Named):
        return 1
    return 0 if part.name == "default" else 3 if hasattr(part.model, "invoke") else 2


def step_model(model: Any) -> Any:
    """A chat model or "provider:name". Any other name, or `None`, is a local entailment model."""
    if model is None or (isinstance(model, str) and ":" not in model):
        require_extra()
        return model
    return load_model(model, "model")


def as_certifier(given: Any) -> Any:
    if given is None or isinstance(given, Named | Combined) or (callable(given) and not hasattr(given, "invoke")):
        return given
    if isinstance(given, dict) and len(given) == 1 and (rule := next(iter(given))) in ("all_of", "any_of"):
        return (all_of if rule == "all_of" else any_of)(*given[rule])
    name, _, model = given.partition(":") if isinstance(given, str) else ("", "", "")
    if given == "default":
        return Named("default")
    if name == "channels":
        return Named(name, step_model(model or None))
    if name in _LOCAL:
        require_extra()
        return Named(name, model or None)
    if not hasattr(given, "invoke") and not model and name != "local":
        names = ", ".join(map(repr, ("default", *_LOCAL)))
        raise TypeError(
            f"certifier must be a function f(case, candidate), a chat model or one of {names}, not {given!r}"
        )
    return Named("quotation", load_model(given, "certifier"))


def _combine(rule: Literal["all", "any"], certifiers: tuple[Any, ...]) -> Combined:
    if not certifiers:
        raise ValueError(f"{rule}_of needs at least one certifier")
    return Combined(rule, tuple(sorted((as_certifier(part) or Named("default") for part in certifiers), key=_cost)))


def all_of(*certifiers: Any) -> Combined:
    """Supported if every certifier supports it. They run cheapest first, and stop at the first that refuses.

    The order is "default", your functions as given, local models, and then chat models.
    """
    return _combine("all", certifiers)


def any_of(*certifiers: Any) -> Combined:
    """Supported if one certifier supports it. They run in the order of `all_of`, and stop at that one."""
    return _combine("any", certifiers)
