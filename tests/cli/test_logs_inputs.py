"""The audit can be stopped."""

import os
import select
import subprocess
import sys

import pytest


@pytest.mark.slow
@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_sigterm_leaves_no_worker():
    script = """
from itertools import repeat
from langgraph_elgate._evaluation.audit_log import audit_entries
from langgraph_elgate._evaluation.logs import Entry
for count, _ in enumerate(audit_entries(repeat(Entry("log", 1, [])), cores=2)):
    if count == 100:
        print("working", flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", script], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as command:
        assert command.stdout.readline() == b"working\n"
        command.terminate()
        # Each worker holds the pipe, so it ends only when all have gone.
        assert select.select([command.stdout], [], [], 200)[0]
        assert command.stdout.read() == b""
