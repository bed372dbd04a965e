"""Checks a tool call, or a record, against its JSON schema."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from fractions import Fraction
from functools import cache, partial
from typing import Any, NamedTuple

from .._core.describe import shorten
from .._language.data import forms_of, listed
from .._models.types import Json

_PATTERN_SECONDS = 0.25
_UNDER_WAY: ContextVar[tuple[object, ...]] = ContextVar("under_way", default=())


class Misfit(NamedTuple):
    """Why a call could not run. `argument` is the top-level one at fault, or `None` if the whole call is."""

    reason: str
    argument: str | None = None


def parameters_of(tools: Sequence[Json], name: str) -> Json:
    """Return the schema of a tool's arguments, which is empty if it is not known."""
    return next((tool.get("parameters") or {} for tool in tools if tool["name"] == name), {})


def misfits(call: Json, tools: Sequence[Json]) -> list[Misfit]:
    """List all the ways in which a call does not fit the tools on offer."""
    name, schema = call["name"], parameters_of(tools, call["name"])
    if tools and all(tool["name"] != name for tool in tools):
        return [Misfit(f"There is no tool named {name}.")]
    # Models write null for an argument that they leave out.
    required = [key for form in forms_of(schema) for key in listed(form, "required")]
    given = {key: value for key, value in call["args"].items() if value is not None or key in required}
    extra = [key for key in given if key not in required and _is_extra(key, forms_of(schema))]
    problems = _problems({key: value for key, value in given.items() if key not in extra}, schema)
    return [
        *(Misfit(f"{name} does not fit its schema ({reason}).", argument) for reason, argument in problems),
        *(Misfit(f"{name} has no argument named {key}.", key) for key in extra),
    ]


def against_schema(value: object, schema: Mapping[str, Any]) -> str | None:
    """Say how a value first fails its JSON schema."""
    return next((problem.reason for problem in _problems(value, schema)), None)


def _is_extra(key: str, forms: Sequence[Json]) -> bool:
    """Say whether a tool has no such argument. One that lists its arguments takes no others, unless it says so."""
    others = [rule for form in forms for rule in listed(form, "additionalProperties", "unevaluatedProperties")]
    named = [names for form in forms for names in listed(form, "properties") if isinstance(names, dict)]
    if not (named or others) or any(rule is not False for rule in others) or any(key in names for names in named):
        return False
    return all(against_schema(key, {"pattern": rule}) for form in forms for rule in form.get("patternProperties") or ())


def _problems(value: object, schema: Mapping[str, Any]) -> Iterator[Misfit]:
    from jsonschema.exceptions import best_match
    from referencing import Registry

    # `$schema` would bring back a stock validator. An empty registry keeps a `$ref` from being fetched.
    validator = _validator()({key: rule for key, rule in schema.items() if key != "$schema"}, registry=Registry())
    for each in validator.iter_errors(value):
        # The usual key raises on a type that it does not know.
        error = best_match([each], key=lambda error: -len(error.path))
        path = list(map(str, error.absolute_path))
        yield Misfit(shorten(f"{'.'.join(path)}: {error.message}".removeprefix(": "), 200), next(iter(path), None))


def _errors(keyword: str, stock: Callable[..., Any], validator: Any, rule: Any, value: Any, schema: Json) -> Any:
    """Check one keyword as `jsonschema` does, in any dialect. A missing field is named, and decimals are exact."""
    import regex
    from jsonschema import Draft7Validator, ValidationError

    # Gemini has `nullable`, types in capitals, and strings for a number's choices.
    if value is None and schema.get("nullable"):
        return []
    if keyword == "dependentRequired":
        keyword, rule = "required", [name for key in rule if key in value for name in rule[key]]
    if keyword == "type" and isinstance(rule, str):
        rule = rule.lower()
    elif keyword == "enum" and schema.get("type") == "INTEGER":
        rule = list(map(int, rule))
    elif keyword == "required" and isinstance(value, dict):
        return [ValidationError(f"{key!r} is a required property", path=[key]) for key in rule if key not in value]
    elif keyword == "pattern" and isinstance(value, str):
        fits = regex.search(rule, value, timeout=_PATTERN_SECONDS)
        return [] if fits else [ValidationError(f"{value!r} does not match {rule!r}")]
    elif keyword == "multipleOf" and validator.is_type(value, "number"):
        rest = Fraction(str(value)) % Fraction(str(rule))
        return [ValidationError(f"{value} is not a multiple of {rule}")] if rest else []
    # Older drafts give a tuple as `items`, and make a bound exclusive with a switch.
    elif keyword == "items" and isinstance(rule, list):
        stock = Draft7Validator.VALIDATORS["items"]
    elif keyword.startswith("exclusive") and isinstance(rule, bool):
        rule = schema[keyword.removeprefix("exclusive").lower()] if rule else math.nan
    return list(stock(validator, rule, value, schema) or ())


def _tolerantly(keyword: str, stock: Callable[..., Any], validator: Any, rule: Any, value: Any, schema: Json) -> Any:
    """Let a keyword that cannot be used, or that leads back to itself, object to nothing."""
    step, earlier = (keyword, id(schema), id(value)), _UNDER_WAY.get()
    _UNDER_WAY.set((*earlier, step))
    try:
        return [] if step in earlier else _errors(keyword, stock, validator, rule, value, schema)
    except Exception:
        return []
    finally:
        _UNDER_WAY.set(earlier)


@cache
def _validator() -> Any:
    from jsonschema import Draft7Validator, Draft202012Validator, validators

    keywords = {**Draft7Validator.VALIDATORS, **Draft202012Validator.VALIDATORS}
    # Forms that differ only in an unusable keyword all match, and that is not the call's fault.
    keywords["oneOf"] = keywords["anyOf"]
    checks = {keyword: partial(_tolerantly, keyword, stock) for keyword, stock in keywords.items()}
    return validators.extend(Draft202012Validator, checks)  # type: ignore[no-untyped-call]
