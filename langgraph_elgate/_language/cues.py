"""The English words and phrases that stages and certifiers look for."""

import re

from .dates import MONTHS
from .text import stem

# In a question that compares two things.
EARLIER = re.compile(r"\b(?:first|earlier|earliest|older|oldest|before|sooner)\b")
LATER = re.compile(r"\b(?:later|latest|last|younger|youngest|newer|newest|recent|recently)\b")
# A passage's opening date is a birth, a founding or a release. It says nothing of who won or retired first.
OTHER_EVENT = re.compile(
    r"\b(?!(?:releas|found|establish|form|publish|creat|start|open|produc|launch|air|di|premier|film)ed)"
    r"(?:[a-z]+ed|won|win|became|become|left|leave|retire|marry|join|close|end|go|went|reach|visit)\b"
)
ROLE = re.compile(r"\b(?:has the|whose|'s) (\w+(?:or|er))\b")
DEATH = re.compile(r"\b(?:died?|death)\b")
EITHER = "or"

# In a question that no date answers.
WHO_OR_WHERE = frozenset({"who", "where"})

# In a follow-up.
ELLIPSIS = re.compile(r"\W*(?:and|or|but|also|so|then|(?:what|how) about|same for)\b", re.IGNORECASE)
POINTERS = frozenset("it its he his him she her they their them that those this these there then one".split())

# In a word problem.
IMPLIED_NUMBERS = {
    "once": 1,
    "twice": 2,
    "double": 2,
    "half": 2,
    "pair": 2,
    "thrice": 3,
    "triple": 3,
    "quarter": 4,
    "dozen": 12,
}
UNIT_WORDS = r"(?: ?[a-z]{2,}(?:/[a-z]+| per [a-z]+)?){0,2}"

# In a tool's result.
TOOL_ERROR = re.compile(r"\W*(?:(?:\w*Error|\w*Exception|error|ERROR|Failed)\s*[:(]|Error \w|Traceback\b)")
NOTHING_FOUND = re.compile(
    r"\b(?:no|0|zero) (?:\w+ )?(?:results?|match\w*|hits?|records?|documents?|entr\w+|data|information|such)\b"
    r"|\b(?:not|nothing)(?: be| was)? found\b|\b(?:could not|couldn't|cannot|can't|unable to|did not|didn't) find\b",
    re.IGNORECASE,
)
ECHO = re.compile(
    r"(?:\b(?:results? for|search\w*(?: for)?|query|q|input|term|matching|you asked(?: about)?)\W{1,5}|^\W{0,2})$", re.I
)
SWITCHES = {"true": True, "yes": True, "false": False, "no": False, "null": None, "none": None}
SWITCH_IN_WORDS = {True: ": yes", False: ": no", None: ": unknown"}

# In an answer or a claim.
YES, NO = YES_OR_NO = "yes", "no"
SEVERAL_OPTIONS = re.compile(r"[A-J](?:, [A-J])+")
COMMON_NOUN = re.compile(r"[a-z -]*[a-z]{4}")
TWO_NAMES = re.compile(r"([A-ZÀ-Þ][\w'’-]+) ([A-ZÀ-Þ][\w'’-]+)")
MIDDLE_NAME = re.compile(r" (?:[A-ZÀ-Þ]\. |[A-ZÀ-Þ]\w+ )")
PLURAL = "s"
ONLY_A_DATE = re.compile(r"(?:\d+ )?(?:[A-Za-z]{3,9} (?=\d+, )|(?<=\d )[A-Za-z]{3,9} )?(?:\d+, )?\d{4}")
A_TIME = re.compile(
    rf"\d|day\b|\b(?:{'|'.join(MONTHS)}|spring|summer|autumn|fall|winter|easter|christmas|noon|night|midnight|dawn"
    r"|dusk|morning|evening|tomorrow|war|age|era|period|dynasty|century|week|year|eve)\b",
    re.IGNORECASE,
)
HONORIFIC = re.compile(r"^(?:Mrs?|Ms|Dr|Prof|Professor|Sir|Dame)\.? (?=\S+ \S)")
CONTRAST = re.compile(r"[;.]|\b(?:but|however|while|although|though|whereas|yet)\b", re.IGNORECASE)
OPPOSITES = [
    [frozenset(map(stem, side.split())) for side in pair.split("|")]
    for pair in (
        "over above more higher greater maximum | under below less fewer lower minimum",
        "increase rise rose risen grow grew grown | decrease fall fell fallen drop decline shrank",
        "before earlier | after later",
        "include | exclude",
        "profit | loss",
    )
]
BOUND = re.compile(r"(?:(?:more|less|fewer) than|at (?:least|most)|over|under|up to) \$?\d", re.I)
