"""What the benchmarks share. Their text is generated from a seed, so most need no data."""

import asyncio
import gc
import json
import random
import re
import sys
import time
from pathlib import Path
from statistics import fmean, median

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from pydantic import Field

QUESTION = "In which city is the operator of the Harbor Line based?"
FACT = "The Harbor Line is run by Calder Transit, which is based in Norwick."
ASK = {"messages": [("user", QUESTION)]}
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
