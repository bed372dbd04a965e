"""Loads each local model once."""

import sys
import threading
from functools import cache
from typing import Any

BUSY = threading.RLock()
"""Held while a local model works: each already uses every core, and tokenizers are not thread-safe."""


def require_extra() -> None:
    from importlib.util import find_spec

    if not (find_spec("torch") and find_spec("transformers")):
        raise ImportError(
            "Local models need torch and transformers: install langgraph-elgate's `local` extra, "
            'or name a hosted model as "provider:name".'
        )


@cache
def _load(name: str, head: str) -> tuple[Any, Any]:
    require_extra()
    import torch
    import transformers

    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    gpu = torch.cuda.is_available()
    # bfloat16 is several times faster where the processor has it, and far slower where it does not.
    fast = torch.cuda.is_bf16_supported() if gpu else getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()
    model = getattr(transformers, head).from_pretrained(name, dtype=torch.bfloat16 if fast else torch.float32)
    return transformers.AutoTokenizer.from_pretrained(name), model.to("cuda" if gpu else "cpu").eval()


def load(name: str, head: str) -> tuple[Any, Any]:
    """Load the tokenizer and model for a Hugging Face name or a folder. `head` names an auto class."""
    with BUSY:
        return _load(name, head)
