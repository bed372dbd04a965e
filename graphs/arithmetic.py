"""Answers word problems. A request may ask for up to nine samples with `elgate_n`."""

import os

from langgraph_elgate import create_elgate

graph = create_elgate(os.environ.get("ELGATE_MODEL", "local"), kind="number", max_n=9, timeout=300)
