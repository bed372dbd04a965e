"""Draws decisions as one self-contained page."""

from dataclasses import replace
from importlib.resources import files

from jinja2 import Environment
from markdown_it import MarkdownIt
from markupsafe import Markup

from ..._core.record import Decision
from ..._models.types import Json
from ..findings import Findings
from ..marks import Marks, marks_in_words
from ..pool import Row
from .entries import audited_entry, entry
from .figures import figures_of

_MARKDOWN = MarkdownIt("js-default", {"breaks": True}).disable(["link", "image", "reference", "entity", "code"])
"""It escapes HTML. A link or an image stays as it was written, so that a reviewer sees its address."""


def _joined(suffix: str) -> str:
    """Join the page's files of one kind by name. `page.js` goes last, since it uses the others."""
    found = [file for file in files(__name__).iterdir() if file.name.endswith(suffix)]
    return "\n".join(file.read_text("utf-8") for file in sorted(found, key=lambda f: (f.name == "page.js", f.name)))


def _fill(name: str, values: Json) -> str:
    template = files(__name__).joinpath(name).read_text("utf-8")
    return Environment(autoescape=True, trim_blocks=True).from_string(template).render(values)


def _page(title: str, notes: list[str], figures: Json, entries: list[Json], **more: object) -> str:
    """Draw the page. Jinja escapes the text, and `<` in the JSON, and the script builds each element itself."""
    texts = sorted({text for each in entries for text in each.pop("texts") if text and set(text) & set("\n*_`#")})
    data = {"entries": entries, "more": {"markdown": [(text, _MARKDOWN.render(text)) for text in texts], **more}}
    parts = {"style": _joined(".css"), "script": _joined(".js"), "figures": Markup(_fill("figures.html", figures))}
    return _fill("page.html", {"title": title, "notes": notes, **parts, **data})


def render(title: str, decided: list[tuple[Row, Decision]], notes: list[str], *, marks: Marks | None = None) -> str:
    """Draw the page of a pool, a trace or a log of decisions."""
    figures = figures_of(decided)
    if marks:
        figures |= {"marks": marks_in_words(marks.summary(decided)), "of_an_audit": marks.of_an_audit}
    if gain := figures["gain"]:
        decided = [(replace(row, baseline=gain["headline"]["baseline"]), decision) for row, decision in decided]
    entries = [entry(row, decision) for row, decision in decided]
    return _page(title, notes, figures, entries, marks=list(marks.given.values()) if marks else [])


def render_audit(title: str, found: Findings, notes: list[str], review: Json) -> str:
    """Draw an audit's page. `review` is what `Marks.review` gave, if there are marks."""
    audit = {"counts": found.counts, "groups": found.groups.most_common(), "times": sorted(found.times.items())}
    entries = list(map(audited_entry, found.worst()))
    return _page(title, notes, {"audit": found, "review": review}, entries, audit=audit, marks=review.get("marks", []))
