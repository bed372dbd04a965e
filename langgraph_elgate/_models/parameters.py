"""Reads the parameters that a model is called with, through any wrapper, chain or lambda."""

import inspect
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from .types import ChatModel, Json

_PARAMETERS = ("temperature", "seed", "random_seed", "conversation", "tools", "mcp_servers")
_NESTED = ("model_kwargs", "extra_body", "options", "generation_config")


def _flat(parameters: Mapping[str, object]) -> Json:
    found = {key: parameters[key] for key in _PARAMETERS if parameters.get(key) is not None}
    for key in _NESTED:
        if isinstance(nested := parameters.get(key), Mapping):
            found |= _flat(nested)
    return found


def _closed_over(function: Any) -> list[object]:
    """Return what a function names. LangChain's own `deps` needs its source, which a lambda may not have."""
    named = [function]
    with suppress(TypeError, ValueError):
        variables = inspect.getclosurevars(function)
        named += [*variables.nonlocals.values(), *variables.globals.values()]
    return [value.__self__ if inspect.ismethod(value) else value for value in named]


def _parts(model: object) -> list[object]:
    """Return the runnables that a wrapper, a chain or a lambda calls. A fallback comes after what it stands in for."""
    from langchain_core.runnables import Runnable, RunnableLambda

    fields = getattr(model, "__dict__", {})
    if isinstance(model, RunnableLambda):
        parts = [*model.deps, *_closed_over(fields.get("func") or fields.get("afunc"))]
    else:
        held = (fields.get(key) for key in ("bound", "runnable", "fallbacks", "default", "first", "middle", "last"))
        parts = [part for value in held for part in (value if isinstance(value, list | tuple) else [value])]
    return list({id(part): part for part in parts if isinstance(part, Runnable)}.values())


def _requests(model: object, bound: Mapping[str, object], outer: tuple[int, ...] = ()) -> Iterator[Json]:
    """Yield the parameters in force for each model inside a runnable. An outer wrapper's replace an inner one's."""
    fields = getattr(model, "__dict__", {})
    if isinstance(kwargs := fields.get("kwargs"), Mapping):
        bound = {**_flat(kwargs), **bound}
    parts = [part for part in _parts(model) if id(part) not in outer]
    for part in parts:
        yield from _requests(part, bound, (*outer, id(model)))
    if not parts and (request := {**_flat(fields), **bound}):
        yield request


def _parameters(model: object, settings: Mapping[str, object] | None) -> list[Json]:
    return list(_requests(model, _flat(settings or {})))


def _is_hosted(tool: object) -> bool:
    if isinstance(tool, Mapping):
        return str(tool.get("type")).startswith("mcp") or bool(tool.get("mcp_servers"))
    return bool(getattr(tool, "mcp_servers", None))


def has_effects(model: object, settings: Mapping[str, object] | None = None) -> bool:
    """Whether a call adds to a stored conversation, or may reach an MCP server. `settings` are the call's own."""
    if any(request.get("conversation") for request in _parameters(model, settings)):
        return True
    requests = [*_parameters(model, None), *_parameters(model, settings)]
    return any(request.get("mcp_servers") or any(map(_is_hosted, request.get("tools", ()))) for request in requests)


def warn_if_greedy(model: object, n: int, settings: Mapping[str, object] | None = None) -> None:
    """Warn if the model is set up to give the same reply each time. `settings` are the call's own."""
    request = next(iter(_parameters(model, settings)), {}) if n > 1 else {}
    if request.get("temperature") == 0:
        problem = "The model's temperature is 0, so its samples will all agree. Raise it, or set n=1."
    elif any(request.get(key, -1) != -1 for key in ("seed", "random_seed")):  # Local servers take -1 for "any seed".
        problem = "The model has a fixed seed, so its samples may all be the same. Remove it, or set n=1."
    else:
        return
    warnings.warn(problem, stacklevel=3)


def bound_tools(model: ChatModel | None) -> list[Any]:
    """List the tools that are bound to a model. Gemini holds them all in one."""
    tools = [tool for request in _requests(model, {}) for tool in request.get("tools", ())]
    groups = (tool.get("function_declarations", [tool]) if isinstance(tool, dict) else [tool] for tool in tools)
    return [tool for group in groups for tool in group]
