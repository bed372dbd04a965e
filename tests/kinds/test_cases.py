import json

import pytest

from langgraph_elgate import select
from langgraph_elgate._language.text import fold
from tests.helpers import DATA, read_lines

FILES = [
    "selection.jsonl",
    "figures_and_prose.jsonl",
    "reading.jsonl",
    "conversations.jsonl",
    "actions_and_records.jsonl",
]
CASES = [case for name in FILES for case in read_lines((DATA / name).read_text(encoding="utf-8"))]
# These cases take more understanding than the rules have, so each comes with a model-written proof.
PROOFS = json.loads((DATA / "case_proofs.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_case_holds(case):
    decision = select(
        case.get("messages") or case["question"],
        case["candidates"],
        tools=case.get("tools"),
        evidence=case.get("documents"),
        derivations=case.get("derivations"),
        **({"prover": lambda *asked: PROOFS[case["id"]], "prove": "all"} if case["id"] in PROOFS else {}),
    )
    for key, expected in case["expect"].items():
        allowed = expected if isinstance(expected, list) else [expected]
        assert fold(str(getattr(decision, key))) in [fold(str(value)) for value in allowed], str(decision)
