"""A loopback server that speaks the chat APIs of OpenAI, Anthropic, Gemini and Bedrock, with faults on request."""

import json
import os
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

STALL, CUT, CALL = "<stall>", "<cut>", "<call>"


def openai_body(text, cut=False):
    message = {"role": "assistant", "content": text}
    if text.startswith(CALL):
        name, _, arguments = text.removeprefix(CALL).partition(" ")
        call = {"id": uuid4().hex, "type": "function", "function": {"name": name, "arguments": arguments}}
        message |= {"content": None, "tool_calls": [call]}
    return {
        "id": uuid4().hex,
        "model": "mock",
        "choices": [{"index": 0, "message": message, "finish_reason": "length" if cut else "stop"}],
        "usage": {"prompt_tokens": 10, "completion_tokens": 2, "total_tokens": 12},
    }


def anthropic_body(text, cut=False):
    thinking = {"type": "thinking", "thinking": "The answer is Marden.", "signature": "s"}
    return {
        "id": uuid4().hex,
        "type": "message",
        "role": "assistant",
        "model": "mock",
        "content": [thinking, {"type": "text", "text": text}],
        "stop_reason": "max_tokens" if cut else "end_turn",
        "usage": {"input_tokens": 10, "output_tokens": 2},
    }


def responses_message(text, **fields):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant", "status": "completed"}
    return item | {"content": content} | fields


def responses_body(text, cut=False):
    return {
        "id": f"resp_{uuid4().hex}",
        "object": "response",
        "created_at": 1,
        "model": "mock",
        "status": "incomplete" if cut else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut else None,
        "output": [responses_message(text)],
        "usage": {"input_tokens": 10, "output_tokens": 2, "total_tokens": 12},
    }


def gemini_body(text, cut=False):
    content = {"role": "model", "parts": [{"text": text}]}
    return {
        "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if cut else "STOP"}],
        "usageMetadata": {"promptTokenCount": 10, "candidatesTokenCount": 2, "totalTokenCount": 12},
    }


def bedrock_body(text, cut=False):
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
        "stopReason": "max_tokens" if cut else "end_turn",
        "usage": {"inputTokens": 10, "outputTokens": 2, "totalTokens": 12},
        "metrics": {"latencyMs": 1},
    }


BODIES = {
    "completions": openai_body,
    "responses": responses_body,
    "messages": anthropic_body,
    "generateContent": gemini_body,
    "converse": bedrock_body,
}


@contextmanager
def provider(script):
    """`script` is a list of steps, or a function of the request.

    A step is a reply, a status, `STALL`, or a dict of the fields to replace in the body of a reply.
    """
    requests, lock, closing = [], threading.Lock(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            with lock:
                requests.append(request)
                step = script(request) if callable(script) else script[min(len(requests), len(script)) - 1]
            if step == STALL:
                closing.wait()
                return
            if isinstance(step, int):
                key = self.headers.get("x-api-key") or self.headers.get("Authorization").split()[-1]
                body = {"error": {"type": "error", "message": f"refused for key {key}"}}
            else:
                write = next(write for end, write in BODIES.items() if self.path.partition("?")[0].endswith(end))
                body = write("") | step if isinstance(step, dict) else write(step.removesuffix(CUT), step.endswith(CUT))
            with suppress(OSError):
                self.send_response(step if isinstance(step, int) else 200)
                self.send_header("Content-Type", "application/json")
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        def log_message(self, *arguments):
            pass

    with serve(Handler) as url:
        try:
            yield url, requests
        finally:
            closing.set()


class Server(ThreadingHTTPServer):
    request_queue_size = 1024
    """With the default of 5, the kernel drops connections that a busy machine is slow to accept."""


@contextmanager
def serve(handler):
    with Server(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def wait_for(condition, seconds=600):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "the condition never held"
        time.sleep(0.05)
    return result


def pointed_at(url):
    """The environment in which the examples and the served graphs use the loopback provider."""
    return {**os.environ, "ELGATE_MODEL": "openai:mock", "OPENAI_BASE_URL": url, "OPENAI_API_KEY": "test"}
