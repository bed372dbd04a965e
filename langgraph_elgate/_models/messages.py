"""Reads a LangChain message, in its provider's own shape or in LangChain's standard one."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from .types import Message

TOOL_CALL = "tool call"
BLOCKED = "blocked"
PROVIDER_ACTION = "provider action"
CUT_OFF = "cut off"
ERROR = "an error message"
PASSES = (TOOL_CALL, BLOCKED, PROVIDER_ACTION)
"""A first reply with one of these notes is not an answer to decide: it goes out as it came."""

_Block = Mapping[str, Any]
_APART = "\n\n"

# LangChain's normalised reasons come first in each row. The rest are for integrations that don't normalise.
_ENDINGS = {
    BLOCKED: "content_filter refusal content_filtered guardrail_intervened safety recitation prohibited_content spii "
    "blocklist image_safety image_prohibited_content image_recitation model_armor error_toxic".split(),
    PROVIDER_ACTION: "suspended pause_turn".split(),
    CUT_OFF: "length context_exceeded max_tokens max_output_tokens model_length incomplete "
    "model_context_window_exceeded error_limit".split(),
    ERROR: "error failed malformed_model_output malformed_tool_use malformed_function_call malformed_response "
    "unexpected_tool_call too_many_tool_calls".split(),
}
_ENDING_KEYS = (
    *("normalized_finish_reason", "finish_state"),
    *("finish_reason", "stop_reason", "stopReason", "done_reason", "status"),
)

_SEARCHES = ("web_search", "web_fetch", "file_search", "google_search", "url_context", "nova_grounding")
_WITHOUT_EFFECTS = (*_SEARCHES, "tool_search", "mcp_list_tools", "code_interpreter", "code_execution", "clock")
"""How the names start of the providers' own tools that are safe to run twice. Any other may have effects."""


def _records(value: object) -> list[_Block]:
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, Mapping)]


def _within(record: _Block, key: str) -> _Block:
    value = record.get(key)
    return value if isinstance(value, Mapping) else {}


def _blocks(content: object) -> Iterator[_Block]:
    for block in content if isinstance(content, list | tuple) else [content]:
        if isinstance(block, str):
            yield {"type": "string", "text": block}
        elif isinstance(block, Mapping):
            yield _within(block, "value") if block.get("type") == "non_standard" else block


def _all_blocks(message: Message) -> list[_Block]:
    """Return a message's blocks, with the hosted tools that OpenAI's `output_version="v0"` keeps outside them."""
    return [*_blocks(message.content), *_records(message.additional_kwargs.get("tool_outputs"))]


def _written(block: _Block) -> str:
    text = block.get("text")
    return text if isinstance(text, str) and block.get("type", "text") in ("text", "string", "text-plain") else ""


def _first(record: _Block, *keys: str) -> str:
    return next((value for key in keys if isinstance(value := record.get(key), str) and value), "")


def _read(block: _Block) -> dict[str, str]:
    kind = block.get("type")
    if kind == "search_result":
        block = _within(block, "search_result") or block
        text = content_text(block.get("content"))
    elif kind == "document":
        source = _within(block, "source") or _within(_within(block, "document"), "source")
        data = source.get("data") if source.get("type") == "text" else None
        text = content_text(data or source.get("text") or source.get("content"))
    elif kind in ("json", None) and "json" in block:
        text = json.dumps(block["json"], ensure_ascii=False, default=str, skipkeys=True)
    elif kind == "file" and block.get("source_type") == "text":
        text = _first(block, "text")
    else:
        text = _written(block)
    return {"text": text, "source": _first(block, "source"), "title": _first(block, "title")}


def parts_of(content: object) -> list[dict[str, str]]:
    """Return the `text`, `source` and `title` of each block that a tool or a user sent, where it has text."""
    return [part for block in _blocks(content) if (part := _read(block))["text"]]


def content_text(content: object) -> str:
    """Return the text that a tool or a user sent, with its blocks kept apart."""
    return _APART.join(part["text"] for part in parts_of(content))


def _quotations(block: _Block) -> list[_Block]:
    """Return the citations that quote their source. Gemini's `cited_text` quotes the model, so it is left out."""
    cited = [*_records(block.get("citations")), *_records(block.get("annotations"))]
    return [citation for citation in cited if "google_ai_metadata" not in _within(citation, "extras")]


def _is_split_for_citation(block: _Block) -> bool:
    """Whether the block was cut out of a sentence to carry a citation, as Anthropic and Bedrock do."""
    return bool(block.get("citations")) or any("cited_text" in citation for citation in _quotations(block))


def _continues(before: _Block, block: _Block) -> bool:
    # Merging a stream's chunks can leave the rest of a block as a bare string.
    streamed = block.get("type") == "string" and before.get("type") == "text"
    return bool(_written(before)) and (streamed or _is_split_for_citation(before) or _is_split_for_citation(block))


def answer_text(content: object) -> str:
    """Return an assistant's answer, without its reasoning. Its commentary counts only if it said nothing else."""
    blocks = [block for block in _blocks(content) if block.get("text") != ""]
    answer = [b for b in blocks if "commentary" not in (b.get("phase"), _within(b, "extras").get("phase"))]
    pieces: list[str] = []
    before: _Block = {}
    for block in answer if any(_written(block).strip() for block in answer) else blocks:
        if text := _written(block):
            pieces += [_APART, text] if pieces and not _continues(before, block) else [text]
        before = block
    return "".join(pieces)


def text_of(message: Message) -> str:
    """Return a message's text."""
    from_assistant = message.type in ("ai", "AIMessageChunk") or getattr(message, "role", None) == "assistant"
    return answer_text(message.content) if from_assistant else content_text(message.content)


def _is_blocked(message: Message) -> bool:
    metadata = message.response_metadata
    prompt_blocked = _within(metadata, "prompt_feedback").get("block_reason")
    return bool(
        message.additional_kwargs.get("refusal")
        or metadata.get("is_blocked")
        or (prompt_blocked and not str(prompt_blocked).endswith("UNSPECIFIED"))
        or any(block.get("type") == "refusal" for block in _blocks(message.content))
    )


def _hosted_tool(block: _Block) -> str | None:
    """Return the name of the provider's tool that this block runs, or asks leave to run."""
    kind = str(block.get("type"))
    if kind in ("server_tool_call", "server_tool_call_chunk", "server_tool_use"):
        return str(block.get("name"))
    return kind if kind.endswith(("_call", "_approval_request", "mcp_tool_use")) else None


def note_of(message: Message) -> str | None:
    """Say why an assistant's reply has no vote, going by what its provider says of it."""
    if getattr(message, "tool_calls", None) or getattr(message, "invalid_tool_calls", None):
        return TOOL_CALL
    if _is_blocked(message):
        return BLOCKED
    metadata = message.response_metadata
    reasons = [*map(metadata.get, _ENDING_KEYS), _within(metadata, "incomplete_details").get("reason")]
    endings = {str(getattr(reason, "name", reason)).lower() for reason in reasons}
    if any(name and not name.startswith(_WITHOUT_EFFECTS) for name in map(_hosted_tool, _all_blocks(message))):
        endings.add("suspended")
    return next((note for note, names in _ENDINGS.items() if not endings.isdisjoint(names)), None)


def _found(text: str, about: _Block) -> dict[str, str]:
    about = {**_within(about, "extras"), **about}
    title = _first(about, "title", "document_title", "filename")
    return {"text": text, "source": _first(about, "url", "uri", "source") or title, "title": title}


def _results(block: _Block, searches: set[str]) -> Iterator[dict[str, str]]:
    """Yield what a search returned. Code's output is left out: the model can print its own guess."""
    kind = str(block.get("type"))
    if kind.startswith(_SEARCHES):
        results = block.get("results") or block.get("content")
    elif kind == "server_tool_result" and block.get("tool_call_id") in searches:
        results = block.get("output")
    else:
        results = None
    for result in [*_records(results), *_records(block.get("results") if kind == "server_tool_call" else None)]:
        page = _within(result, "content")
        yield _found(_first(result, "text", "snippet") or content_text(page), {**page, **result})


def _everything_found(message: Message) -> Iterator[dict[str, str]]:
    blocks = _all_blocks(message)
    searches = {str(block.get("id")) for block in blocks if (_hosted_tool(block) or "").startswith(_SEARCHES)}
    for block in blocks:
        yield from _results(block, searches)
        for citation in _quotations(block):
            yield _found(_first(citation, "cited_text") or content_text(citation.get("source_content")), citation)
    for chunk in _records(_within(message.response_metadata, "grounding_metadata").get("grounding_chunks")):
        for found in _records(list(chunk.values())):
            yield _found(_first(found, "text"), found)
    for found in _records(message.additional_kwargs.get("search_results")):
        yield _found(_first(found, "snippet"), found)


def found_by_provider(message: Message) -> list[dict[str, str]]:
    """Return the `text`, `source` and `title` of what the provider's own search found, and of what the reply cites."""
    unique = {tuple(found.values()): found for found in _everything_found(message) if found["text"].strip()}
    return list(unique.values())


def annotations(content: object) -> Iterator[tuple[str, str]]:
    """Yield each link that a provider cites in a reply's content, after the words that lead up to it."""
    for block in _blocks(content):
        for citation in _quotations(block):
            if link := _first(citation, "url", "source"):
                end = citation.get("end_index")
                yield _written(block)[: end if isinstance(end, int) else None].rstrip(), link
