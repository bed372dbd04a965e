"""Checks a tool call, or a record, against its JSON schema."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

from .._core.describe import shorten
from .._models.types import Json


class Misfit(NamedTuple):
    """Why a call could not run. `argument` is the top-level one at fault, or `None` if the whole call is."""

    reason: str
    argument: str | None = None


def parameters_of(tools: Sequence[Json], name: str) -> Json:
    """Return the schema of a tool's arguments, which is empty if it is not known."""
    return next((tool.get("parameters") or {} for tool in tools if tool["name"] == name), {})


def misfits(call: Json, tools: Sequence[Json]) -> list[Misfit]:
    """List the ways in which a call does not fit the tools on offer."""
    name, schema = call["name"], parameters_of(tools, call["name"])
    if tools and all(tool["name"] != name for tool in tools):
        return [Misfit(f"There is no tool named {name}.")]
    # Models write null for an argument that they leave out.
    given = {
        key: value for key, value in call["args"].items() if value is not None or key in schema.get("required", ())
    }
    if problem := against_schema(given, schema):
        return [Misfit(f"{name} does not fit its schema ({problem}).")]
    is_closed = "properties" in schema and not schema.get("additionalProperties")
    extra = sorted(given.keys() - schema["properties"].keys()) if is_closed else []
    return [Misfit(f"{name} has no argument named {key}.", key) for key in extra]


def against_schema(value: object, schema: Mapping[str, Any]) -> str | None:
    """Say how a value fails its JSON schema. A schema that cannot be used, or that refers elsewhere, objects
    to nothing.
    """
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.exceptions import UnknownType, best_match
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # An empty registry keeps a `$ref` from being fetched.
    validator = validator_for(dict(schema), Draft202012Validator)(dict(schema), registry=Registry())
    try:
        error = best_match(validator.iter_errors(cast(Any, value)))
    except (SchemaError, UnknownType, Unresolvable, TypeError, re.error):
        return None
    return error and shorten(f"{'.'.join(map(str, error.absolute_path))}: {error.message}".removeprefix(": "), 200)
