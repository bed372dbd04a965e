"""Runs the command in this process, which saves starting Python for each test."""

from typer.testing import CliRunner

from langgraph_elgate._cli import app


def run(*arguments):
    """Give the result of a command that must succeed. Bad input raises, as it does before `main` prints it."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result
