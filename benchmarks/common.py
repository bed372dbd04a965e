"""What the benchmarks share. Their text is generated from a seed, so most need no data."""

import asyncio
import gc
import importlib
import json
import random
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import fmean, median

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk, HumanMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from pydantic import Field

QUESTION = "In which city is the operator of the Harbor Line based?"
FACT = "The Harbor Line is run by Calder Transit, which is based in Norwick."
ASK = {"messages": [("user", QUESTION)]}
RELEASE = "d3a901e"
QA_POOLS = ("hotpotqa_gpt4omini", "hotpotqa_llama8b", "2wiki_llama8b")


def rows(name):
    """A pool's rows, from the folder that is the command's first argument."""
    return [json.loads(line) for line in (Path(sys.argv[1]) / f"{name}.jsonl").read_text("utf-8").splitlines()]


def share(marks):
    return f"{100 * fmean(marks):.1f}% of {len(marks)}"


def passages(count, words=90):
    """`FACT`, and filler whose words follow Zipf's law."""
    seeded, vocabulary = random.Random(0), [f"w{rank}" for rank in range(60_000)]
    total, weights = 0.0, []
    for rank in range(len(vocabulary)):
        weights.append(total := total + 1 / (rank + 1))
    filler = (" ".join(seeded.choices(vocabulary, cum_weights=weights, k=words)) for _ in range(count - 1))
    return [FACT, *(f"The line {text}." for text in filler)]


class Waiting(BaseChatModel):
    """A model that takes a fixed time, so that only the selector's own time differs."""

    seconds: float = 0
    reply: str = "Norwick"

    @property
    def _llm_type(self):
        return "waiting"

    def _generate(self, *arguments, **options):
        time.sleep(self.seconds)
        return ChatResult(generations=[ChatGeneration(message=AIMessage(self.reply))])

    async def _agenerate(self, *arguments, **options):
        await asyncio.sleep(self.seconds)
        return ChatResult(generations=[ChatGeneration(message=AIMessage(self.reply))])


class Typing(Waiting):
    """Streams its reply a word at a time: the first after `seconds`, and then one every `pause`."""

    pause: float = 0

    def _words(self):
        began = time.perf_counter()
        for count, word in enumerate(re.findall(r"\s*\S+", self.reply)):
            wait = max(0, began + self.seconds + count * self.pause - time.perf_counter())
            yield wait, ChatGenerationChunk(message=AIMessageChunk(word))

    def _stream(self, *arguments, **options):
        for wait, chunk in self._words():
            time.sleep(wait)
            yield chunk

    async def _astream(self, *arguments, **options):
        for wait, chunk in self._words():
            await asyncio.sleep(wait)
            yield chunk


def parcels(count):
    """Give a conversation in which a tool has listed parcels, and a right reply as sentences and as a table."""
    listed = [{"parcel": f"P{4100 + 37 * i}", "kg": 2.5 + i, "price": 14.25 + 3 * i} for i in range(count)]
    messages = [
        HumanMessage("Tell me about each of my parcels."),
        AIMessage("", tool_calls=[{"name": "list_parcels", "args": {}, "id": "1"}]),
        ToolMessage(json.dumps(listed), tool_call_id="1", name="list_parcels"),
    ]
    sentences = [f"Your parcel {p['parcel']} weighs {p['kg']} kg and its price is ${p['price']:.2f}." for p in listed]
    table = ["| parcel | kg | price |", "| --- | --- | --- |"]
    table += [f"| {p['parcel']} | {p['kg']} | ${p['price']:.2f} |" for p in listed]
    return {"messages": messages}, sentences, "\n".join(table)


class InTurn(BaseChatModel):
    """A model that gives recorded replies in turn, and then repeats the last."""

    replies: list
    asked: list = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "in turn"

    def bind_tools(self, tools, **options):
        return self

    def _generate(self, messages, *arguments, **options):
        self.asked.append(messages)
        reply = self.replies[min(len(self.asked), len(self.replies)) - 1]
        message = reply.model_copy() if isinstance(reply, AIMessage) else AIMessage(reply)
        return ChatResult(generations=[ChatGeneration(message=message)])


def released(folder):
    """Import the release under another name, so that both versions run in one process."""
    packed = subprocess.check_output(["git", "archive", RELEASE, "langgraph_elgate"], cwd=Path(__file__).parents[1])
    subprocess.run(["tar", "-x", "-C", folder], input=packed, check=True)
    Path(folder, "langgraph_elgate").rename(Path(folder, "langgraph_elgate_released"))
    sys.path.append(folder)
    return importlib.import_module("langgraph_elgate_released")


def forget():
    """Empty the gate's bounded caches, so that the next input is read as a new one is."""
    for name, module in list(sys.modules.items()):
        for value in vars(module).values() if name.startswith("langgraph_elgate") else ():
            # An unbounded cache holds a table or a model that is loaded once.
            is_table = hasattr(value, "cache_parameters") and value.cache_parameters()["maxsize"] is None
            if hasattr(value, "cache_clear") and not is_table:
                value.cache_clear()
    re.purge()
    gc.collect()


def side_by_side(works, rounds, clock=time.perf_counter, before=lambda: None):
    """Each work's median time. They take turns, after one round to warm up. `before` runs ahead of each, untimed."""
    times = {name: [] for name in works}
    for _ in range(rounds + 1):
        for name, work in works.items():
            before()
            start = clock()
            work()
            times[name].append(clock() - start)
    return {name: median(each[1:]) for name, each in times.items()}
