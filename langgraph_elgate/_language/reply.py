"""Removes the wrapping around an answer: thinking, JSON, boxes, labels, refusals."""

import json
import re
from typing import Any

from .text import sentences

MAX_REPLY = 200_000
_LONGEST_LABELLED = 300

_THOUGHT_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning)>", re.IGNORECASE)
_STOP_TOKENS = re.compile(r"</s>|<\|\w{1,20}\|>|<end_of_turn>")
_ESCAPE = re.compile(r"\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})")
_FENCE = re.compile(r"```[a-zA-Z]*")
_JSON_ANSWER = re.compile(
    r"""(?:final[_ ])?answer["']\s*:\s*(?:"((?:[^"\\]|\\.){0,2000})"|'([^'\n]*)'\s*[,}]|([^\s"][^\n}]{0,200}))""",
    re.IGNORECASE,
)
_JSON_START = re.compile(r"""\{\s*["']\w+["']\s*:""")
_TAGGED = re.compile(r"<answer>([^<]*)</answer>|^#### *([-$\d][^\n]{0,30})\Z", re.MULTILINE)
_LABEL = re.compile(r"\banswer(?:\*\*)?(?: ?[:=]| is\b:?| would be\b)[\s*:]*|答案[是为：:]+", re.IGNORECASE)
# "This answer is consistent" marks nothing.
_MARKED_AGAIN = re.compile(r"(?i:answer)(?:\*\*)?(?: ?:|>| is[\s*:]+(?![a-z]{2}|a ))|(?i:final answer is)|\n####")
_DANGLING = (*",=×(", *(f" {word}" for word in "- + * / the a an of to is are and so we by with that".split()))
_REFUSAL = re.compile(
    # Trying the branches only where a word starts is several times faster.
    r"(?:^|\b(?=[a-z]))(?:"
    r"\b(?:i|we) (?:really |still )?(?:do not|don't|dont) (?:know|have (?:enough|any|that|the|access|info))"
    # "We cannot waive fees" is an answer. Only an inability to answer, or to help at all, is a refusal.
    r"|\b(?:i|we)(?: am|'m| are|'re| was)? (?:not sure|(?:cannot|can't|can not|could not|couldn't|unable|not able)"
    r"(?: to)?(?: \w+ly)?(?: (?:find|provide|give|identify|verify|help|assist|comply|solve|calculate|(?:work"
    r"|figure) \w+ out)\b|\W*$))"
    r"|\b(?:can not|could not|couldn't|not able to) (?:answer|determin|say|tell|confirm)"
    r"|\b(?:cannot|can't|unable to|impossible to|not possible to) (?:be )?(?:answer|determin|say|tell|confirm)"
    r"|\b(?:no|not enough|insufficient|not sufficient) (?:\w+ )?(?:information|mention|context|data)\b"
    r"|\b(?:context|passages?|text|documents?|evidence|sources?|information)(?: \w+)?"
    r" (?:does not|do not|doesn't|don't) (?:\w+ly )?(?:say|provide|mention|contain|specify|state|include|give|indicate)"
    r"|\bnot (?:\w+ly )?(?:mentioned|specified|stated)\b"
    r"|\bnot (?:\w+ly )?(?:provided|given|available|found|listed) in the (?:\w+ )?(?:context|text|passage|doc|info)"
    r"|^\W*(?:not (?:available|provided|given|found|known|sure|applicable)|unknown|unanswerable|unclear|n/a"
    r"|no (?:idea|answer))(?:\W*$|\W* (?:because|in the|from the|as|since)\b| ?\.? ?\()"
    r"|^\W*(?:(?:sorry|honestly|um+|hm+)\W+)?(?:i )?(?:idk|dunno|(?:have )?no (?:clue|idea)|do(?:n'?t| not) know)"
    r"(?:\W*$|[,.!]| (?:who|what|which|when|where|why|how|tbh|sorry)\b)"
    r")|不知道|无法回答|无法确定"
)


def visible(text: str) -> str | None:
    """Return the reply without its thinking. `None` if it was cut off while thinking."""
    if "<" in text:
        *before, text = _THOUGHT_TAG.split(text)
        if before[-1:] == [""]:  # The last tag has no slash.
            return None
        text = _STOP_TOKENS.sub("", text)
    if "\\u" in text:
        text = _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)
    return text.strip()


def refuses(sentence: str) -> bool:
    return bool(_REFUSAL.search(sentence.lower().replace("’", "'")))


def is_cut_off(text: str) -> bool:
    """Say whether a reply that states no answer stops inside an object or a sentence."""
    if _JSON_START.search(text, 0, 200) and text.count("{") > text.count("}"):
        return True
    return text.count(" ") > 2 and text.endswith(_DANGLING)


def _boxed(text: str) -> str | None:
    """Return what the last box holds, unless another answer is marked after it."""
    at = max(text.rfind("\\boxed{"), text.rfind("\\fbox{"))
    if at < 0:
        return None
    start, depth = text.index("{", at) + 1, 1
    for end in range(start, len(text)):
        depth += {"{": 1, "}": -1}.get(text[end], 0)
        if not depth:
            return (_MARKED_AGAIN.search(text, end) and _labelled(text[end:])) or text[start:end]
    return None


def json_object(text: str) -> dict[str, Any] | None:
    """Return the object that the whole reply is, fenced or not."""
    body = _FENCE.sub("", text).strip()
    if not body.startswith("{"):
        return None
    try:
        return dict(json.loads(body, strict=False))
    except (ValueError, RecursionError):
        return None


def _from_json(text: str) -> str | None:
    found = json_object(text)
    if found:
        values = [v for k, v in found.items() if k.lower().endswith("answer")]
        if len(found) == 1 and not values and len(text) < _LONGEST_LABELLED:
            values = list(found.values())
        if values and isinstance(values[-1], str | int | float):
            value = values[-1]
            return ("yes" if value else "no") if isinstance(value, bool) else str(value)
        if values and values[-1] is None:
            return ""
    matches = _JSON_ANSWER.findall(text)
    return "".join(matches[-1]).replace('\\"', '"').rstrip(", ") if matches else None


def stated(text: str) -> str | None:
    """Return the part that the reply itself marks as its answer. The last mark counts."""
    if ('":' in text or "':" in text) and (found := _from_json(text)) is not None:
        return _boxed(found) or found.strip()
    if (found := _boxed(text)) is not None:
        return found.strip()
    return _labelled(text)


def _labelled(text: str) -> str | None:
    if ("<answer>" in text or "####" in text) and (tagged := _TAGGED.findall(text)):
        return "".join(tagged[-1]).strip()
    labels = list(_LABEL.finditer(text))
    if not labels:
        return None
    rest = _FENCE.sub("", text[labels[-1].end() :]).strip()
    if len(rest) < _LONGEST_LABELLED:
        return rest
    # What follows the label is long: either a short answer and its reasons, or no short answer.
    opening = sentences(rest[:_LONGEST_LABELLED])[0]
    return opening if opening.count(" ") < 6 and not opening.endswith(":") and not opening.startswith("1.") else None


def is_refusal(text: str) -> bool:
    """Say whether a reply opens or closes by declining, and is too short to hold anything else."""
    parts = sentences(text) if len(text) < 600 else []
    return 0 < len(parts) <= 3 and (
        refuses(parts[0])
        or (len(parts) == 2 and refuses(parts[1]) and parts[0].count(" ") < 3 and "sorry" in parts[0].lower())
    )
