"""Options that several subcommands share, and the settings that they make."""

import runpy
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

if TYPE_CHECKING:
    from .._pipeline.settings import Settings

CACHE = Path(".elgate-cache")
BRIEF = "Answer briefly. For a calculation, show the working in one line, then the result."

Policies = Literal["default", "paper"]
Kinds = Literal["number", "span", "yesno", "prose"]
Proving = Literal["doubts", "all"]

Pool = Annotated[Path, typer.Argument(help="JSON Lines: a pool, logged decisions or a trace.")]
Evidence = Annotated[Path | None, typer.Option(help="A folder of text and Markdown, JSON Lines, or a saved index.")]
Model = Annotated[str, typer.Option(help="provider:name, or local:NAME for a Hugging Face model in this process.")]
Judge = Annotated[str | None, typer.Option(help="A model, cross-encoder or FILE.py:function, to rank challengers.")]
Prover = Annotated[str | None, typer.Option(help="A model or FILE.py:function, to prove what the rules cannot.")]
Prove = Annotated[Proving | None, typer.Option(help="What the prover is asked about.", show_default="doubts")]
Repair = Annotated[str | None, typer.Option(help="A model, or reader, that derives or quotes an answer afresh.")]
Certifier = Annotated[str | None, typer.Option(help="entailment, reader, channels, a model or FILE.py:function.")]
StepModel = Annotated[str | None, typer.Option(help="An entailment model on Hugging Face, or provider:name.")]
Config = Annotated[Path | None, typer.Option(help="A file that `elgate calibrate` wrote. Other options win over it.")]
Policy = Annotated[Policies | None, typer.Option(help="Our certificates, or the paper's.", show_default="default")]
Kind = Annotated[Kinds | None, typer.Option(help="The kind of answer.", show_default="read from the replies")]
Database = Annotated[str | None, typer.Option(help="A database URL or SQLite file, on which the replies run as SQL.")]
Samples = Annotated[int | None, typer.Option("-n", "--n", min=1, help="The most samples to draw.", show_default="5")]
Gold = Annotated[Path | None, typer.Option(help="Questions with their answers, as JSON Lines or CSV.")]
Marks = Annotated[Path | None, typer.Option(help="A reviewer's marks, saved from the page, as labels.")]
Concurrency = Annotated[int, typer.Option(min=1, max=1024, help="The most model calls at once.")]
UseCache = Annotated[
    bool, typer.Option(help=f"Keep verdicts, proofs and repairs in {CACHE}, so that a second run is free.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def _function(name: object) -> object:
    """Load the function that `FILE.py:function` names. It is the user's own code, from their own command line."""
    if not isinstance(name, str) or not (path := code_file(name)):
        return name
    function = name.rpartition(":")[2]
    if not callable(found := runpy.run_path(str(path)).get(function)):
        raise ValueError(f"{path} has no function named {function!r}.")
    return found


def for_the_gate(arguments: dict[str, Any]) -> dict[str, Any]:
    """Pick out those of a command's arguments that have the name of one of the gate's options."""
    from .._pipeline.settings import Options

    return {name: value for name, value in arguments.items() if name in Options.__annotations__}


def given(**options: object) -> dict[str, Any]:
    """Return the options that the user set, as `Settings` takes them."""
    chosen: dict[str, Any] = {key: _function(value) for key, value in options.items() if value is not None}
    if "evidence" in chosen:
        from .._evidence.corpus import Corpus

        chosen["evidence"] = Corpus(chosen["evidence"])
    return chosen


def settings(*, cache: bool = False, database: str | None = None, **options: Any) -> "Settings":
    from .._evaluation.cache import Cache, cached
    from .._kinds.sql import sql_at
    from .._pipeline.settings import Settings

    if database and options.get("kind"):
        raise ValueError("--database reads the replies as SQL, so it cannot go with --kind.")
    if database:
        options["kind"] = sql_at(database)
    made = Settings.of({"step_timeout": None, **given(**options)})
    for role in ("judge", "prover", "repair"):
        if cache and options.get(role):
            setattr(made, role, cached(getattr(made, role), options[role], Cache(CACHE)))
    return made


def warn_unused(why: str, **options: object) -> None:
    """Warn that those of these options that the user set have no effect."""
    if names := [f"--{name.replace('_', '-')}" for name, value in options.items() if value]:
        warnings.warn(f"{' and '.join(names)} {'have' if names[1:] else 'has'} no effect {why}.", stacklevel=1)


def code_file(name: str | None) -> Path | None:
    """Return the file in `FILE.py:function`."""
    path = (name or "").rpartition(":")[0]
    return Path(path) if path.endswith(".py") else None


def database_file(database: str | None) -> Path | None:
    """Return the SQLite file that `--database` names."""
    path = (database or "").removeprefix("sqlite:///")
    return Path(path) if path and "://" not in path else None


def _reads(source: Path, file: Path) -> bool:
    if not source.is_dir():
        return source.exists() and source.samefile(file)
    from .._evidence.corpus import _JSON_LINES, _TEXT
    from .._evidence.saved import is_saved

    inside = file.resolve().is_relative_to(source.resolve())
    return inside and (is_saved(source) or file.suffix.lower() in _TEXT + _JSON_LINES)


def keep_inputs(output: Path, *inputs: Path | None) -> None:
    """Refuse an output that is one of the inputs, by any name, or is a document in a folder of evidence."""
    for source in inputs:
        if source and output.is_file() and _reads(source, output):
            part = f" as part of {source}" if source.is_dir() else ""
            raise ValueError(f"-o would overwrite {output}, which this command reads{part}. Give it another path.")
