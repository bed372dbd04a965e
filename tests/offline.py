"""Runs a script several times in one process, which ends if Python reaches for any address but the model's.

Usage: offline.py SCRIPT TIMES. Prints a JSON list of what each run printed.
"""

import io
import json
import os
import runpy
import sys
from contextlib import redirect_stdout
from urllib.parse import urlsplit

MODEL = urlsplit(os.environ["OPENAI_BASE_URL"])


def guard(event, arguments):
    if event in ("socket.connect", "socket.sendto"):
        address = arguments[1][:2]
    elif event in ("socket.getaddrinfo", "socket.gethostbyname"):
        address = (arguments[0], MODEL.port)
    else:
        return
    if address not in [(MODEL.hostname, MODEL.port), (MODEL.hostname.encode(), MODEL.port)]:
        # Telemetry would catch an exception and carry on.
        print(f"refused {event} to {address[0]}", file=sys.stderr, flush=True)
        os._exit(1)


sys.addaudithook(guard)
printed = []
for _ in range(int(sys.argv[2])):
    with redirect_stdout(io.StringIO()) as output:
        runpy.run_path(sys.argv[1], run_name="__main__")
    printed.append(output.getvalue().strip())
print(json.dumps(printed))
