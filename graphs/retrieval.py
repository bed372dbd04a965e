"""Answers from a folder of documents. A request picks its judge with `elgate_judge`."""

import os
from pathlib import Path

from langgraph_elgate import Case, Corpus, chat_model, create_elgate

model = chat_model(os.environ.get("ELGATE_MODEL", "local"))
folder = os.environ.get("ELGATE_CORPUS") or Path(__file__).parents[1] / "examples" / "corpus"


def shortest(case: Case, replies: list[str]) -> list[float]:
    return [-len(reply) for reply in replies]


graph = create_elgate(model, evidence=Corpus(folder), judges={"model": model, "shortest": shortest}, timeout=300)
