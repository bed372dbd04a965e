"""What `certifier=` may be: a name, a chat model, a function, or several of these combined."""

from collections.abc import Callable
from functools import partial

from .._certifiers.combined import Combined, Default
from .._certifiers.entailment import Entailment
from .._certifiers.function import Function
from .._certifiers.protocol import ByModel, Certifier
from .._certifiers.quotations import Quotations
from .._certifiers.reader import Reader
from .._channels.certifier import Channels, step_model
from .._core.case import Case
from .._core.proof import Candidate
from .._models.calls import load_model
from .._models.loading import require_extra
from .._models.types import ChatModel

CertifierLike = str | Certifier | ChatModel | Callable[[Case, Candidate], object]


def _local(certifier: type[ByModel], model: str | None) -> Certifier:
    require_extra()
    return certifier(model)


CERTIFIERS: dict[str, Callable[[str | None], Certifier]] = {
    "default": lambda model: Default(),
    "entailment": partial(_local, Entailment),
    "channels": lambda model: Channels(step_model(model)),
    "reader": partial(_local, Reader),
}
"""The certifiers that have a name. Each is made from whatever follows the name's colon."""


def as_certifier(given: object) -> Certifier:
    """Make a certifier of a name, a chat model, a function, or a config's `{"all_of": [...]}`."""
    if given is None or isinstance(given, Certifier):
        return given or Default()
    if callable(given) and not hasattr(given, "invoke"):
        return Function(given)
    if isinstance(given, dict) and len(given) == 1 and (rule := next(iter(given))) in ("all_of", "any_of"):
        return (all_of if rule == "all_of" else any_of)(*given[rule])
    name, _, model = given.partition(":") if isinstance(given, str) else ("", "", "")
    if name in CERTIFIERS:
        return CERTIFIERS[name](model or None)
    if not hasattr(given, "invoke") and not model and name != "local":
        names = ", ".join(map(repr, CERTIFIERS))
        raise TypeError(
            f"certifier must be a function f(case, candidate), a chat model or one of {names}, not {given!r}"
        )
    return Quotations(load_model(given, "certifier"))


def all_of(*certifiers: CertifierLike) -> Combined:
    """Supported if every certifier supports it. They run cheapest first, and stop at the first that refuses.

    The order is "default", your functions as given, local models, and then chat models.
    """
    return Combined("all", map(as_certifier, certifiers))


def any_of(*certifiers: CertifierLike) -> Combined:
    """Supported if one certifier supports it. They run in the order of `all_of`, and stop at that one."""
    return Combined("any", map(as_certifier, certifiers))
