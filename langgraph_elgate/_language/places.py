"""Spells out the ISO codes of countries and their regions."""

from functools import cache
from typing import Any, cast


@cache
def places_coded(code: str) -> list[str]:
    """List the names that a code may stand for: CA is Canada, or California."""
    import pycountry

    countries = [country for country in pycountry.countries if code in (country.alpha_2, country.alpha_3)]
    names = [getattr(country, form, "") for country in countries for form in ("name", "common_name")]
    return names + [region.name for region in cast(Any, pycountry.subdivisions) if region.code.endswith(f"-{code}")]
