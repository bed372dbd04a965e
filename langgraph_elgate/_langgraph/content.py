"""Cuts a message's content at a place in its text, and keeps each provider's blocks in their shape."""

from typing import Any

Content = str | list[Any]

REASONING_KEYS = ("reasoning_content", "reasoning")
"""Where the providers that have no reasoning block put their reasoning, in `additional_kwargs`."""


def _text(block: object) -> str:
    if isinstance(block, dict):
        return str(block.get("text") or "") if block.get("type") == "text" else ""
    return str(block)


def _parts(content: list[Any]) -> tuple[list[Any], dict[str, Any], list[Any]]:
    """Return the blocks before the first text, that text's block, and the blocks after it."""
    at = next((at for at, block in enumerate(content) if _text(block)), len(content))
    block = content[at] if at < len(content) else ""
    return content[:at], block if isinstance(block, dict) else {"type": "text", "text": block}, content[at + 1 :]


def opening_text(content: Content) -> str:
    """Return the first block of text. Commentary is no part of an answer, so it gives none."""
    if isinstance(content, str):
        return content
    block = _parts(content)[1]
    return "" if "commentary" in (block.get("phase"), block.get("extras", {}).get("phase")) else _text(block)


def piece(content: Content, start: int, end: int) -> Content:
    """Return a stretch of the opening text. The first has the reasoning that came before it."""
    if isinstance(content, str):
        return content[start:end]
    before, block, _ = _parts(content)
    place = {key: block[key] for key in ("type", "index") if key in block}
    return [*([] if start else before), place | {"text": block["text"][start:end]}]


def remainder(content: Content, start: int) -> Content:
    """Return all that the pieces up to `start` left out."""
    if isinstance(content, str):
        return content[start:]
    _, block, after = _parts(content)
    return [block | {"text": block["text"][start:]}, *after]


def rewritten(content: Content, text: str) -> Content:
    """Put `text` in place of all that follows the reasoning. Citations go, since they were for other words."""
    if isinstance(content, str):
        return text
    before, block, _ = _parts(content)
    return [*before, {key: block[key] for key in ("type", "index", "id") if key in block} | {"text": text}]
