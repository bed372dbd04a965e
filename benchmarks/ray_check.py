"""Fails unless `examples/ray_select.py` decides as `elgate select` does. Usage: python benchmarks/ray_check.py POOL"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from pyarrow import parquet

from langgraph_elgate._core.record import Decision

EXAMPLE = Path(__file__).parent.parent / "examples" / "ray_select.py"


def timeless(text):
    return Decision.model_validate_json(text).model_dump(exclude={"seconds"})


def main(pool):
    lines = subprocess.check_output([sys.executable, "-m", "langgraph_elgate", "select", pool]).splitlines()
    wanted = {str(json.loads(line)["id"]): timeless(line) for line in lines}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run([sys.executable, EXAMPLE, pool, folder], check=True)
        rows = parquet.read_table(folder).to_pylist()
    same = sum(timeless(row["decision"]) == wanted[row["id"]] for row in rows)
    print(f"Ray gave {len(rows)} decisions for {len(lines)} rows, and {same} equal `elgate select`'s in all but time.")
    return not same == len(rows) == len(lines)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
