"""Who may change what. A certificate lets an answer win only where its kind allows it to replace the consensus."""

from .._certifiers.protocol import proofs_by
from .._core.describe import written_calls
from .._core.jobs import Stage
from .._core.proof import RULE
from .._core.standing import consensus_of, rivals
from .turn import Turn


def apply_rules(turn: Turn) -> Stage[None]:
    """Put each tool's calls to the rule that `actions` gives it. A rule can only take a certificate away."""
    for tool, rule in turn.settings.rules.items():
        own = ((c, [call for call in c.tool_calls if call["name"] == tool]) for c in turn.record.candidates)
        asked = [
            (c, c.model_copy(update={"tool_calls": calls, "answer": written_calls(calls)})) for c, calls in own if calls
        ]
        verdicts = yield from proofs_by(rule, turn, [narrowed for _, narrowed in asked])
        for (candidate, _), verdict in zip(asked, verdicts, strict=True):
            proof = candidate.proof or verdict
            if verdict.support == "unsupported":
                refusal = {"method": RULE, "note": verdict.note or f"The rule for {tool} refuses it."}
                candidate.proof = proof.model_copy(update={"support": "unsupported", "doubted": False, **refusal})
            elif verdict.support == "unchecked" and candidate.certified:
                note = f"The rule for {tool} gave no verdict."
                candidate.proof = proof.model_copy(update={"support": "unchecked", "note": note})


def bar_rivals(turn: Turn) -> None:
    """Make the incumbent the consensus, and mark each rival that may not replace it, with the reason."""
    record = turn.record
    incumbent = turn.kind.incumbent(turn)
    consensus_of(record).consensus, incumbent.consensus, incumbent.barred = False, True, None
    record.candidates.sort(key=lambda candidate: not candidate.consensus)
    for rival in rivals(record):
        could_win = rival.certified and not incumbent.certified
        rival.barred = turn.kind.objection(turn, incumbent, rival) if could_win else None
