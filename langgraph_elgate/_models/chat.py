"""A chat model that runs in this process."""

import json
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import PrivateAttr

from .loading import BUSY, load, require_extra
from .tools import as_chat, with_tool_calls
from .types import ChatModel, Json

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_GATHER = 0.03
_BATCH = 48


class LocalChat(BaseChatModel):
    """Runs a Hugging Face chat model. Concurrent calls share a batch, and equal prompts are read once.

    `ChatHuggingFace` runs them one by one, and reports neither tokens nor a cut-off reply.
    """

    model: str = DEFAULT_MODEL
    temperature: float = 0.7
    max_tokens: int = 320

    _waiting: list[tuple[list[dict[str, str]], Future[AIMessage]]] = PrivateAttr(default_factory=list)

    def model_post_init(self, context: object) -> None:
        require_extra()

    @property
    def _llm_type(self) -> str:
        return "elgate-local"

    @property
    def _identifying_params(self) -> Json:
        return {"model": self.model, "temperature": self.temperature, "max_tokens": self.max_tokens}

    def bind_tools(self, tools: Sequence[Any], **kwargs: object) -> ChatModel:
        return self.bind(tools=[convert_to_openai_tool(tool)["function"] for tool in tools])

    def _generate(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: object = None, **kwargs: Any
    ) -> ChatResult:
        chat = as_chat(messages, kwargs.get("tools"))
        if (count := getattr(run_manager, "metadata", {}).get("elgate_replies", 0)) in range(1, 10):
            return ChatResult(generations=[ChatGeneration(message=self._verdict(chat, count))])
        mine: Future[AIMessage] = Future()
        self._waiting.append((chat, mine))
        time.sleep(_GATHER)
        while not mine.done():
            with BUSY:
                if not mine.done():
                    self._serve([self._waiting.pop(0) for _ in range(min(_BATCH, len(self._waiting)))])
        return ChatResult(generations=[ChatGeneration(message=with_tool_calls(mine.result(), kwargs.get("tools")))])

    def _stream(
        self, messages: list[BaseMessage], stop: list[str] | None = None, run_manager: object = None, **kwargs: Any
    ) -> Iterator[ChatGenerationChunk]:
        """Write one reply token by token, outside any batch. What may be the start of a tool call waits for the end."""
        import torch

        tools, sent = kwargs.get("tools"), ""
        with BUSY:
            tokenizer, network = load(self.model, "AutoModelForCausalLM")
        ids = self._prompt(as_chat(messages, tools))
        steps = _decode(network, [ids], self._stops(), self.temperature, self.max_tokens)
        while True:
            # An async caller takes each step in another thread, so nothing is held between steps.
            with BUSY, torch.inference_mode():
                _, written, ended = next(steps)
            if ended:
                break
            text = tokenizer.decode(written, skip_special_tokens=True).strip().rstrip("\ufffd")
            if (text := text.partition("<")[0] if tools else text).startswith(sent) and text != sent:
                yield ChatGenerationChunk(message=AIMessageChunk(content=text[len(sent) :]))
                sent = text
        last = with_tool_calls(self._reply(ids, written), tools)
        fields = last.model_dump(include={"tool_calls", "response_metadata", "usage_metadata"})
        yield ChatGenerationChunk(
            message=AIMessageChunk(content=last.text[len(sent) :], **fields, chunk_position="last")
        )

    def _verdict(self, chat: list[dict[str, str]], count: int) -> AIMessage:
        """Score the replies by the model's odds on each one's number, since a small model cannot write scores."""
        import torch

        material = chat[-1]["content"].rpartition("\n\n")[0]
        asked = [{"role": "user", "content": f"{material}\n\nWhich reply answers the question correctly?"}]
        with BUSY, torch.inference_mode():
            tokenizer, network = load(self.model, "AutoModelForCausalLM")
            ids = tokenizer.apply_chat_template(asked, add_generation_prompt=True)["input_ids"]
            ids += tokenizer.encode("The correct one is Reply ", add_special_tokens=False)
            logits = network(torch.tensor([ids], device=network.device), logits_to_keep=1).logits[0, -1].float()
            odds = logits[tokenizer.convert_tokens_to_ids([str(i + 1) for i in range(count)])].softmax(0)
        verdict = json.dumps({"scores": [round(10 * share, 3) for share in odds.tolist()]})
        return self._message(verdict, len(ids), 1, "stop")

    def _message(self, text: str, read: int, written: int, end: str) -> AIMessage:
        return AIMessage(
            text,
            response_metadata={"model_name": self.model, "finish_reason": end},
            usage_metadata={"input_tokens": read, "output_tokens": written, "total_tokens": read + written},
        )

    def _prompt(self, chat: list[dict[str, str]]) -> tuple[int, ...]:
        tokenizer, network = load(self.model, "AutoModelForCausalLM")
        room = getattr(network.config, "max_position_embeddings", 1 << 20) - self.max_tokens
        ids = tuple(tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"])
        if len(ids) > room:
            raise ValueError(f"The prompt takes {len(ids)} tokens; {self.model} has room for {room}.")
        return ids

    def _stops(self) -> set[int]:
        tokenizer, network = load(self.model, "AutoModelForCausalLM")
        ends = network.generation_config.eos_token_id
        return {tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])}

    def _reply(self, prompt: tuple[int, ...], written: list[int]) -> AIMessage:
        text = load(self.model, "AutoModelForCausalLM")[0].decode(written, skip_special_tokens=True).strip()
        return self._message(text, len(prompt), len(written), "stop" if written[-1] in self._stops() else "length")

    def _serve(self, batch: list[tuple[list[dict[str, str]], Future[AIMessage]]]) -> None:
        try:
            import torch

            network, prompts, futures = load(self.model, "AutoModelForCausalLM")[1], [], []
            for chat, future in batch:
                try:
                    prompts.append(self._prompt(chat))
                    futures.append(future)
                except ValueError as error:
                    future.set_exception(error)
            steps = _decode(network, prompts, self._stops(), self.temperature, self.max_tokens) if prompts else ()
            with torch.inference_mode():
                for row, written, ended in steps:
                    if ended:
                        futures[row].set_result(self._reply(prompts[row], written))
        except BaseException as error:
            for _, future in batch:
                if not future.done():
                    future.set_exception(error)


def _decode(
    network: Any, prompts: list[tuple[int, ...]], stops: set[int], temperature: float, most: int
) -> Iterator[tuple[int, list[int], bool]]:
    """Yield a prompt's index, its reply so far and whether that has ended. `generate` would compute finished rows."""
    import torch

    unique = list(dict.fromkeys(prompts))
    width = max(map(len, unique))
    ids = torch.tensor([(0,) * (width - len(prompt)) + prompt for prompt in unique], device=network.device)
    mask = torch.tensor([[0] * (width - len(prompt)) + [1] * len(prompt) for prompt in unique], device=network.device)
    written: dict[int, list[int]] = {row: [] for row in range(len(prompts))}
    rows, cache = [unique.index(prompt) for prompt in prompts], None
    while written:
        places = (mask.cumsum(1) - 1).clamp(min=0)[:, -ids.shape[1] :]
        step = network(ids, attention_mask=mask, position_ids=places, cache=cache, use_cache=True, logits_to_keep=1)
        logits, cache = step.logits[rows, -1].float(), step.cache
        chosen = torch.multinomial((logits / temperature).softmax(-1), 1)[:, 0] if temperature else logits.argmax(-1)
        going = []
        for at, (row, token) in enumerate(zip(list(written), chosen.tolist(), strict=True)):
            written[row].append(token)
            ended = token in stops or len(written[row]) >= most
            yield row, written.pop(row) if ended else written[row], ended
            going += [] if ended else [at]
        kept = [rows[at] for at in going]
        if kept != list(range(len(mask))):
            cache.batch_select_indices(torch.tensor(kept, dtype=torch.long, device=network.device))
        ids, rows = chosen[going, None], list(range(len(going)))
        mask = torch.nn.functional.pad(mask[kept], (0, 1), value=1)
