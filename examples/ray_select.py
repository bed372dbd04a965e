"""Bulk selection on Ray Data. Needs `pip install "ray[data]"`. Usage: python ray_select.py POOL OUTPUT_FOLDER"""

import json
import sys

import ray

from langgraph_elgate import select


def decide(line: dict[str, str]) -> dict[str, str]:
    row = json.loads(line["text"])
    decision = select(
        row["question"], row["candidates"], evidence=row.get("documents"), derivations=row.get("derivations")
    )
    return {"id": str(row["id"]), "decision": decision.model_dump_json()}


# Lines stay text on the way in and out, so that Arrow need not find one schema for every row.
ray.data.read_text(sys.argv[1]).map(decide).write_parquet(sys.argv[2])
