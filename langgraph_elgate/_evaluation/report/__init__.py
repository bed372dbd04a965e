"""Draws decisions as one self-contained page."""

from dataclasses import replace
from importlib.resources import files

from jinja2 import Environment
from markupsafe import Markup

from ..._core.record import Decision
from ..._models.types import Json
from ..marks import Marks, marks_in_words
from ..pool import Row
from .entries import entry
from .figures import figures_of


def _joined(suffix: str) -> str:
    """Join the page's files of one kind by name. `page.js` goes last, since it uses the others."""
    found = [file for file in files(__name__).iterdir() if file.name.endswith(suffix)]
    return "\n".join(file.read_text("utf-8") for file in sorted(found, key=lambda f: (f.name == "page.js", f.name)))


def _fill(name: str, values: Json) -> str:
    template = files(__name__).joinpath(name).read_text("utf-8")
    return Environment(autoescape=True, trim_blocks=True).from_string(template).render(values)


def render(
    title: str,
    decided: list[tuple[Row, Decision]],
    notes: list[str],
    *,
    audit: Json | None = None,
    marks: Marks | None = None,
) -> str:
    """Draw the page. Jinja escapes the text, and `<` in the JSON, and the script only ever sets `textContent`.

    `audit` holds an audit's totals over the whole log, of which `decided` is the worst turns only.
    """
    figures: Json = figures_of(decided) if audit is None else {"audit": audit}
    if marks:
        figures["marks"] = marks_in_words(marks.summary(decided))
    if gain := figures.get("gain"):
        decided = [(replace(row, baseline=gain["headline"]["baseline"]), decision) for row, decision in decided]
    parts = {
        "title": title,
        "notes": notes,
        "style": _joined(".css"),
        "script": _joined(".js"),
        "figures": Markup(_fill("figures.html", figures)),
        "entries": [entry(row, decision, audited=audit is not None) for row, decision in decided],
    }
    return _fill("page.html", parts)
