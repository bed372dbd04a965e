"""The solver's limits. They bound the work itself, so they need no timer and hold in any thread."""

from fractions import Fraction

MAX_CHARACTERS = 4096
MAX_STEPS = 64
MAX_NODES = 1024
MAX_DEPTH = 48
MAX_BITS = 1024
MAX_UNKNOWNS = 6
MAX_DEGREE = 2
MAX_ROOT = 100


class Refused(ValueError):
    """The derivation does not count. The message says why."""


def bits(value: Fraction) -> int:
    return max(value.numerator.bit_length(), value.denominator.bit_length())


def bounded(value: Fraction) -> Fraction:
    if bits(value) > MAX_BITS:
        raise Refused(f"a number takes more than {MAX_BITS} bits")
    return value
