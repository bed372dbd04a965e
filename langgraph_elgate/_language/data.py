"""Compares JSON values by what they mean, with their schema's help."""

import re
from collections import ChainMap, Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, cast

from .cues import FREE_TEXT_KEY, SEARCH_KEYS, WORDING_KEYS
from .details import details
from .spans import is_query

_NOT_PROSE = re.compile(r"[=<>*\\|{}`_]|--|\w/\w.*/")
_FEWEST_WORDS = 5
_DEEPEST = 32
_ROOT = "$root"
"""Where a part of a schema keeps the whole, in which its `$ref`s are looked up."""


def listed(schema: Mapping[str, Any], *keywords: str) -> list[Any]:
    """List what these keywords hold, whether each holds one thing or a list."""
    held = (schema[keyword] for keyword in keywords if schema.get(keyword) is not None)
    return [each for value in held for each in (value if isinstance(value, list | tuple) else [value])]


def forms_of(schema: Mapping[str, Any]) -> list[Any]:
    """List a schema, and those that it refers to or combines. One that cannot be found allows any field."""
    from referencing import Registry
    from referencing.jsonschema import DRAFT202012

    forms = [schema]
    for form in forms:
        parts = listed(form, "allOf", "anyOf", "any_of", "oneOf", "then", "else")
        if isinstance(form.get("$ref"), str):
            parts.append({"additionalProperties": True})
            # A malformed schema raises errors of many kinds.
            with suppress(Exception):
                root = DRAFT202012.create_resource(schema.get(_ROOT, schema))
                parts[-1] = Registry[Any]().resolver_with_root(root).lookup(form["$ref"]).contents
        forms += [part for part in parts if isinstance(part, Mapping) and id(part) not in map(id, forms)]
    return forms


def part_of(schema: Mapping[str, Any], key: str | int) -> Mapping[str, Any]:
    """Give the schema of a field or of a list's item, with the keywords of all its forms. The first form's count."""
    parts = []
    for form in forms_of(schema):
        if isinstance(key, int):
            parts += listed(form, "items", "prefixItems")
        elif isinstance(named := form.get("properties") or {}, Mapping):
            parts += listed(named, key) or listed(form, "additionalProperties")
    forms = forms_of({"anyOf": parts, _ROOT: schema.get(_ROOT, schema)})
    return dict(ChainMap(*forms)) if any(forms[1:]) else {}


def choices_in(schema: Mapping[str, Any]) -> list[Any]:
    """List the values that a schema offers: those of its enum, its constant and its default."""
    return [value for form in forms_of(schema) for value in listed(form, "enum", "const", "default")]


def is_free_text(key: str, value: str, schema: Mapping[str, Any]) -> bool:
    """Say whether a string is wording that the model chose, such as a message's body, and no name or command."""
    is_a_search = key == "q" or any(word in key.lower() for word in SEARCH_KEYS)
    if is_a_search or value in choices_in(schema) or "pattern" in schema or _NOT_PROSE.search(value) or is_query(value):
        return False
    said = value.split()
    return bool(FREE_TEXT_KEY.search(key) or key.lower().endswith(WORDING_KEYS)) or (
        len(said) >= _FEWEST_WORDS and 2 * sum(map(str.islower, said)) > len(said)
    )


def meaning(value: Any, schema: Mapping[str, Any], key: str = "", depth: int = 0) -> Hashable:
    """Give what equal values share: 38 and 38.0, keys in any order, a default written or left out.

    Free text counts only by its amounts, dates and identifiers.
    """
    if depth > _DEEPEST:
        raise ValueError(f"it is nested more than {_DEEPEST} deep")
    if isinstance(value, dict):
        parts = ((name, item, part_of(schema, name)) for name, item in value.items())
        given = (part for part in parts if not _is_default(part[1], part[2]))
        return frozenset((name, meaning(item, part, name, depth + 1)) for name, item, part in given)
    if isinstance(value, list):
        return tuple(meaning(item, part_of(schema, 0), key, depth + 1) for item in value)
    if isinstance(value, str) and is_free_text(key, value, schema):
        return "text", frozenset(detail.keys[0] for detail in details(value) if not detail.is_count)
    if isinstance(value, bool):
        return "switch", value
    return " ".join(value.split()) if isinstance(value, str) else cast(Hashable, value)


def _is_default(value: Any, schema: Mapping[str, Any]) -> bool:
    if "default" not in schema:
        return value is None and bool(schema)
    return bool(value == schema["default"]) and isinstance(value, bool) == isinstance(schema["default"], bool)


class Leaf(NamedTuple):
    """A scalar, with its path from the top, its own key, its schema, and the whole value that it is in."""

    path: str
    key: str
    value: Any
    schema: Mapping[str, Any]
    whole: Any

    @property
    def meaning(self) -> Hashable:
        return self.path, meaning(self.value, self.schema, self.key)


def leaves(value: Any, schema: Mapping[str, Any], path: str = "", key: str = "", whole: Any = None) -> Iterator[Leaf]:
    """Yield each scalar of a value, in order."""
    whole = whole or value
    if isinstance(value, dict):
        for name, item in value.items():
            yield from leaves(item, part_of(schema, name), f"{path}.{name}" if path else name, name, whole)
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from leaves(item, part_of(schema, 0), f"{path}[{place}]", key, whole)
    else:
        yield Leaf(path, key, value, schema, whole)


def majority_of(values: Sequence[Any], schema: Mapping[str, Any], key: str = "") -> Any:
    """Build a value from each field's majority. Ties go to the earliest."""
    shapes = [
        type(v) if isinstance(v, dict) else len(v) if isinstance(v, list) else meaning(v, schema, key) for v in values
    ]
    forms = [(isinstance(value, list), shape) for value, shape in zip(values, shapes, strict=True)]
    usual = Counter(forms).most_common(1)[0][0]
    alike = [value for value, form in zip(values, forms, strict=True) if form == usual]
    if isinstance(alike[0], dict):
        names = Counter(name for value in alike for name in value)
        kept = (
            name
            for name, count in names.items()
            if 2 * count > len(alike) or (2 * count == len(alike) and name in alike[0])
        )
        return {name: majority_of([v[name] for v in alike if name in v], part_of(schema, name), name) for name in kept}
    if isinstance(alike[0], list):
        return [majority_of(items, part_of(schema, 0), key) for items in zip(*alike, strict=True)]
    return alike[0]
