"""Solves a model's written derivation exactly, without running it."""

from .evaluate import Solution, solve
from .limits import Refused

__all__ = ["Refused", "Solution", "solve"]
