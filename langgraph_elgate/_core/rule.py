"""The rule. Both policies, and every way in, decide through `choose`."""

from typing import Literal


def choose(*, consensus: bool, pick: bool, repair: bool) -> Literal["kept", "override", "repair"]:
    """Say who wins, given who holds a certificate: the consensus, the judge's pick, the repair.

    No score appears here. That is the guarantee: whatever the judge does, a certified
    consensus is never replaced, and no consensus is replaced by an uncertified answer.
    """
    if pick and not consensus:
        return "override"
    if repair and not consensus and not pick:
        return "repair"
    return "kept"
