"""Small encoders: entailment, relevance and extractive reading. Each batches its work."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from cachetools import LRUCache

from .._core.jobs import T
from .loading import BUSY, load

ENTAILMENT = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_ENTAILMENT = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
CROSS_ENCODER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/roberta-base-squad2"

Pair = tuple[str, str]

_BATCH, _TOKENS, _LONGEST_SPAN = 8, 384, 16
_seen: LRUCache[tuple[str, str, Pair], Any] = LRUCache(20_000)


class Verdict(NamedTuple):
    entailed: float
    contradicted: float


Entails = Callable[[Sequence[Pair]], list[Verdict]]
"""A function that gives a verdict on each (premise, hypothesis) pair."""


Reading = tuple[int, int, float]
"""An answer's start and end in a passage, and its log-odds over the passage having no answer."""


def _each(name: str, head: str, pairs: Sequence[Pair], read: Callable[[Any, Any, Any], Iterator[T]]) -> list[T]:
    """Run a model on each pair, and remember the result. Pairs of like length share a batch, to save padding."""
    import torch

    with BUSY, torch.inference_mode():
        results: dict[Pair, Any] = {pair: _seen.get((name, head, pair)) for pair in pairs}
        new = sorted((pair for pair, result in results.items() if result is None), key=lambda p: len(p[0]) + len(p[1]))
        for at in range(0, len(new), _BATCH):
            tokenizer, network = load(name, head)
            batch = new[at : at + _BATCH]
            sides = ([pair[side].encode(errors="replace").decode() for pair in batch] for side in (0, 1))
            tokens = tokenizer(*sides, padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt")
            output = network(**tokens.to(network.device))
            for pair, result in zip(batch, read(tokens, output, network.config), strict=True):
                results[pair] = _seen[name, head, pair] = result
    return [results[pair] for pair in pairs]


def entails(pairs: Sequence[Pair], model: str = ENTAILMENT) -> list[Verdict]:
    def read(tokens: Any, output: Any, config: Any) -> Iterator[Verdict]:
        labels = [str(config.id2label[index]).lower() for index in range(config.num_labels)]
        if "entailment" not in labels:
            raise ValueError(f"{model} is not an entailment model: its labels are {labels}")
        for row in output.logits.float().softmax(-1).tolist():
            shares = dict(zip(labels, row, strict=True))
            yield Verdict(shares["entailment"], shares.get("contradiction", 0.0))

    return _each(model, "AutoModelForSequenceClassification", pairs, read)


def relevance(pairs: Sequence[Pair], model: str = CROSS_ENCODER) -> list[float]:
    """Score how well the text fits the query, for each (query, text) pair."""
    return _each(
        model, "AutoModelForSequenceClassification", pairs, lambda _, output, __: iter(output.logits[:, -1].tolist())
    )


def read_spans(pairs: Sequence[Pair], model: str = READER, keep: int = 20) -> list[list[Reading]]:
    """Return the likeliest answers for each (question, passage), best first."""

    def read(tokens: Any, output: Any, config: Any) -> Iterator[list[Reading]]:
        for row, (starts, ends) in enumerate(zip(output.start_logits.float(), output.end_logits.float(), strict=True)):
            inside = [at for at, side in enumerate(tokens.sequence_ids(row)) if side == 1]
            offsets = [tokens.encodings[row].offsets[at] for at in inside]
            scores = starts[inside, None] + ends[None, inside] - starts[0] - ends[0]
            allowed = scores.new_ones(scores.shape).triu().tril(_LONGEST_SPAN).bool()
            best = scores.masked_fill(~allowed, -1e4).flatten().topk(min(keep, len(inside)))
            spans = (divmod(index, len(inside)) for index in best.indices.tolist())
            margins = best.values.tolist()
            yield [(offsets[a][0], offsets[b][1], margin) for (a, b), margin in zip(spans, margins, strict=True)]

    return _each(model, "AutoModelForQuestionAnswering", pairs, read)
