"""Solves a model's written derivation exactly, without running it."""

from .arithmetic import Number, apply, function
from .evaluate import SIGNS, Solution, solve
from .limits import Refused
from .parse import parse_line

__all__ = ["SIGNS", "Number", "Refused", "Solution", "apply", "function", "parse_line", "solve"]
