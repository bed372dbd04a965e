"""The trusted part: it checks a proof against the evidence, whoever wrote the proof.

It checks that each quotation is real (`quotations`), that each line of working is true and rests on those quotations
(`working`), and that every figure, date, identifier and link is accounted for (`facts`). `verdicts` puts the three
together. It cannot check that a quotation means what the claim says: that stays the prover's word.
"""

from .facts import CONSTANTS, Established, gives
from .form import Assertion, Quotation, read_proof
from .quotations import Evidence, locate
from .verdicts import Verdict, verify_calls, verify_reply

__all__ = [
    "CONSTANTS",
    "Assertion",
    "Established",
    "Evidence",
    "Quotation",
    "Verdict",
    "gives",
    "locate",
    "read_proof",
    "verify_calls",
    "verify_reply",
]
