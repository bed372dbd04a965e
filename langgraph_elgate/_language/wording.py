"""What a step's own words say: whether it concludes, and how sure it is."""

import re

from .reply import stated
from .spans import tidy

CONCLUDES = re.compile(
    r"^\W*(?:therefore|thus|hence|so|consequently|accordingly|as a result|it follows that|(?:this|that|which) "
    r"(?:means|shows|proves|implies)(?: that)?|for (?:this|that) reason|in conclusion)\b,? *",
    re.IGNORECASE,
)
OPINION = re.compile(
    r"\b(?:i (?:think|feel|believe|love)|in my (?:opinion|view)|(?:many|some|most) (?:people|experts)|everyone|arguably"
    r"|beautiful|wonderful|fascinating|interesting\w*|amazing|lovely)\b",
    re.IGNORECASE,
)
_SURE = re.compile(
    r"\b(?:it is (?:absolutely )?(?:certain|clear|proven) that|there is no doubt that"
    r"|without (?:a |any )?(?:doubt|question)"
    r"|beyond (?:all |any )?doubt|definitely|certainly|undoubtedly|unquestionably|absolutely|obviously|clearly|surely"
    r"|for (?:sure|certain))\b,? *",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:(?-i:may|might)|could|perhaps|possibly|probably|likely|maybe|apparently|reportedly|allegedly|seems?|suggests?"
    r"|(?:thought|believed|said|rumou?red) to|unconfirmed|uncertain|unclear|disputed)\b",
    re.IGNORECASE,
)
ANSWER_IS = "The answer is {}."
_AUXILIARY = re.compile(r"\b(is|are|was|were|can|will|should|must|does|do|did)\b( not\b)?")
_OPENING = re.compile(r"((?:In|On|At|After|Before|Since|By) [^,]{2,40}), (.*?)\.?$")


def stated_confidence(text: str) -> float:
    return 1.0 if _SURE.search(text) else 0.5 if _HEDGE.search(text) else 0.85


def is_hedged(text: str) -> bool:
    return bool(_HEDGE.search(text))


def proposition(text: str) -> str:
    """Return what a step asserts, less its "therefore" and its "certainly"."""
    bare = _SURE.sub("", CONCLUDES.sub("", text)).strip()
    return bare[:1].upper() + bare[1:]


def announced(text: str, *, last: bool) -> str:
    """Return the answer that a step marks, if any. A last step may give it bare, or after "it is"."""
    bare = proposition(text)
    answer = stated(bare) or (last and re.sub(r"^(?:It|That)(?: is|['’]s| was| must be) ", "", bare))
    return tidy(answer) if answer and (answer != bare or bare.count(" ") < 3) else ""


def reworded(text: str) -> str:
    if match := _OPENING.match(text):
        return f"{match[2][:1].upper()}{match[2][1:]} {match[1][0].lower()}{match[1][1:]}."
    return f"It is the case that {text}"


def negated(text: str) -> str:
    flipped = _AUXILIARY.sub(lambda match: match[1] if match[2] else f"{match[1]} not", text, count=1)
    return flipped if flipped != text else f"It is false that {text}"
