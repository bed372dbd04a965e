"""A record: a structured response or a JSON reply, compared as data, field by field."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_letters, ascii_lowercase
from typing import Any, cast

from .._certifiers.protocol import Inquiry, Rule
from .._certifiers.values import Sources, with_votes
from .._core.proof import Candidate, Certificate, Value
from .._language.cues import JUDGEMENT_KEYS, offers
from .._language.data import Leaf, is_free_text, leaves, majority_of, meaning
from .._language.details import details
from .._language.reply import MAX_REPLY, stated, visible
from .._language.votes import Answer
from .._models.calls import Reply
from .._models.types import Json
from .kind import Kind


def _data(text: str | None) -> Json | list[Any] | None:
    """Read the object, or the list of objects, that a whole reply is."""
    body = (visible((text or "")[: MAX_REPLY + 1]) or "").removesuffix("```")
    if body.startswith("```"):
        body = body[3:].lstrip(ascii_letters).lstrip()
    with suppress(ValueError, RecursionError):
        if body.startswith(("{", "[")) and (isinstance(value := json.loads(body, strict=False), dict) or "{" in body):
            return cast(Json | list[Any], value)
    return None


def _schema(turn: Inquiry) -> Json:
    return turn.form.schema if turn.form else {}


def _sampled(turn: Inquiry) -> list[Any]:
    return [data for sample in turn.record.samples if not sample.note and (data := _data(sample.text)) is not None]


def _is_voted_on(turn: Inquiry, leaf: Leaf) -> bool:
    """Say whether a field is the model's judgement, such as a label or a score, and so quotes nothing."""
    is_bounded = "enum" in leaf.schema or {"minimum", "maximum"} <= leaf.schema.keys()
    if is_bounded or leaf.key.lower().endswith(JUDGEMENT_KEYS):
        return True
    if not isinstance(leaf.value, str):
        return False
    prompts = [turn.question.text, *(page.text for page in turn.heard if page.passage.speaker == "system")]
    return set(leaf.value) <= set(f"{ascii_lowercase}_-") or any(offers(prompt, leaf.value) for prompt in prompts)


def _field(turn: Inquiry, leaf: Leaf, others: Sequence[Leaf]) -> Value:
    """Find a field's source. Words with none are doubted only if another sample's words for it have one."""
    if _is_voted_on(turn, leaf):
        return Value(path=leaf.path, value=leaf.value)
    sources = Sources.of(turn)
    found = sources.of_leaf(leaf)
    is_name = isinstance(leaf.value, str) and leaf.value.strip() and not is_free_text(leaf.key, leaf.value, leaf.schema)
    quoted = (isinstance(other.value, str) and sources.quoting(other.value) for other in others)
    if found.support == "unchecked" and is_name and not details(leaf.value) and any(quoted):
        reason = "The conversation does not have it."
        return found.model_copy(update={"support": "unsupported", "doubted": True, "reason": reason})
    return found


def _proof(turn: Inquiry, candidate: Candidate, sampled: Sequence[list[Leaf]]) -> Certificate:
    own = list(leaves(_data(candidate.text), _schema(turn)))
    by_path = defaultdict(list)
    for leaf in (leaf for sample in sampled for leaf in sample):
        by_path[leaf.path].append(leaf)
    is_closed = bool(turn.pages) or any(page.passage.speaker == "tool" for page in turn.heard)
    traced = [_field(turn, leaf, by_path[leaf.path]) for leaf in own]
    # With nothing fetched, a record is held to the conversation only if it mostly quotes that, or misquotes it.
    supports = Counter(value.support for value in traced)
    lacking = (leaf for leaf, value in zip(own, traced, strict=True) if value.support == "unsupported")
    is_closed = is_closed or bool(supports["supported"] and any(map(Sources.of(turn).gives_its_own, lacking)))
    if not is_closed and supports["supported"] <= supports["unsupported"]:
        traced, supports = [Value(path=leaf.path, value=leaf.value) for leaf in own], Counter()
    proof = Certificate(method="fields", fields=with_votes(traced, own, sampled))
    if not candidate.samples and turn.form and not turn.form.accepts(candidate.text or "", turn.replies):
        return proof.model_copy(update={"support": "unsupported", "note": "It does not pass the schema."})
    if failed := [value.path for value in traced if value.support == "unsupported"]:
        doubted = all(value.doubted for value in traced if value.support == "unsupported")
        note = f"No source for {', '.join(failed[:10])}."
        return proof.model_copy(update={"support": "unsupported", "doubted": doubted, "note": note})
    return proof if supports["supported"] else proof.model_copy(update={"support": "unchecked"})


def _check(turn: Inquiry) -> list[Certificate]:
    sampled = [list(leaves(data, _schema(turn))) for data in _sampled(turn)]
    proofs = [_proof(turn, candidate, sampled) for candidate in turn.record.candidates]
    if proofs[0].support == "unchecked":
        # A rival's source shows nothing against a consensus that needs none.
        return [p.model_copy(update={"support": "unchecked"}) if p.support == "supported" else p for p in proofs]
    return proofs


class Record(Kind):
    """Certified when each field that quotes the conversation has a source. The fields' majorities make the repair."""

    name = "record"
    certifier = Rule(_check)

    def recognises(self, turn: Inquiry) -> bool:
        """Take the turn if most replies are JSON, and do more than wrap one short answer."""
        texts = [reply["text"] for reply in turn.replies if reply and not reply["note"]]
        likely = (text for text in texts if text.lstrip().startswith(("{", "[", "```", "<")))
        records = [text for text in likely if _data(text) is not None]
        wrapped = sum(stated(text) is not None for text in records)
        return not turn.extractor and 2 * len(records) > len(texts) and 2 * wrapped < len(records)

    def read(self, turn: Inquiry, replies: Sequence[Reply | None]) -> list[Answer | str]:
        found = [_data(reply and reply["text"]) for reply in replies]
        return ["not a record" if data is None else Answer(None, meaning(data, _schema(turn))) for data in found]

    def mend(self, turn: Inquiry) -> list[str]:
        sampled = _sampled(turn)
        return [json.dumps(majority_of(sampled, _schema(turn)), ensure_ascii=False)] if len(sampled) > 1 else []


RECORD = Record()
