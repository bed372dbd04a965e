"""The English words and phrases that stages and certifiers look for."""

import re
from http import HTTPStatus

from .dates import MONTHS
from .text import stem

# In a question that compares two things.
EARLIER = frozenset("first earlier earliest older oldest before".split())
LATER = frozenset("later latest last younger youngest newer newest recent recently".split())
AGE = frozenset("older oldest younger youngest newer newest recent".split())
ORIGINS = frozenset(
    """came come born released founded established formed published created started opened produced launched aired
    premiered filmed made built died die death""".split()
)
"""The events whose date opens a passage. That date says nothing of who won first, or of what delivers sooner."""
ROLE = re.compile(r"\b(?:has the|whose|'s) (\w+(?:or|er))\b")
DEATH = frozenset("die died death".split())

# Respellings
SEVERAL_OPTIONS = re.compile(r"[A-J](?:, [A-J])+")
COMMON_NOUN = re.compile(r"[a-z -]*[a-z]{4}")
TWO_NAMES = re.compile(r"([A-ZÀ-Þ][\w'’-]+) ([A-ZÀ-Þ][\w'’-]+)")
MIDDLE_NAME = re.compile(r" (?:[A-ZÀ-Þ]\. |[A-ZÀ-Þ]\w+ )")
PLURAL = "s"
HONORIFIC = re.compile(r"^(?:Mrs?|Ms|Dr|Prof|Professor|Sir|Dame)\.? (?=\S+ \S)")

# In a question that no date answers.
WHO_OR_WHERE = frozenset({"who", "where"})

# In a follow-up.
ASSENT = frozenset("ok okay yes yeah yep sure great perfect good cool".split())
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

# In a tool's arguments.
FREE_TEXT_KEY = re.compile(r"(?:content|text|body|note|notes|message|thought|memory|summary|todo)$", re.IGNORECASE)
MEMORY_TOOL = re.compile(r"remember|memor|scratch", re.IGNORECASE)

WORDING_KEYS = tuple("subject description reason reasoning comment explanation why".split())
SEARCH_KEYS = ("query", "keyword", "search", "command")
JUDGEMENT_KEYS = tuple(
    "category type kind label sentiment status priority intent class level severity score confidence rating".split()
)
IDENTIFIER_KEY = re.compile(r"\b(?:ids?|api key|token|email|username|password)$", re.IGNORECASE)
PAGE_SIZE_KEY = re.compile(r"\b(?:per ?page|page ?(?:size|limit)|(?:max|num) (?:results|items|tokens)|top k)$", re.I)
COMMAND_KEYS = frozenset("command cmd script".split())
FILE_KEYS = frozenset("path file_path filepath filename file_name".split())
LIMIT_KEYS = frozenset("limit count size top first take k".split())
"""What a page size is also called, in a tool that only looks."""
MOMENT_KEY = re.compile(r"time|date|unix|epoch|expir|\b(?:at|due|until|since|start|end|before|after|ts)\b", re.I)
ALIASES = frozenset("primary default me self current root main inbox".split())
"""What APIs take in place of an identifier."""
EXAMPLE_OR_BOUND = re.compile(r"\b(?:e\.?g|ex|examples?|instance|such as|like|format|max\w*|at most|up to)\b", re.I)
FILLERS = frozenset("a an the my our this that it on of for from in to please can could would you i me".split())
"""The words that leave a request plain. "All", "but" and "off" are stop words, and do not."""
RATES = frozenset(map(stem, ("rate", "percent", "percentage", "pct", *IMPLIED_NUMBERS)))
RELATIVE_DAY = re.compile(
    r"\b(?:today|tonight|tomorrow|yesterday|next|last|this|ago|weekend|\w+day|in (?:\w+ ){1,2}(?:day|week|month)s?"
    r"|(?:day|night|week|month)s? (?:after|before|later|earlier|sooner)|following (?:day|night|week|month))\b",
    re.I,
)

# In a tool's result.
MONEY_KEY = re.compile(r"\b(?:amount|price|cost|fee|balance|(?:sub)?total)$", re.IGNORECASE)
WORKED = ("ok", "success", "done")
REFUSED = ("declined", "denied", "rejected", "failure", "forbidden", "unauthorized", "timeout")
NAME_WORDS = frozenset({"name", "title", "label"})
PRICE_WORDS = frozenset({"price", "cost", "fee"})
STATUS_KEYS = ("status", "stage")
_HTTP_ERRORS = "|".join(re.escape(f"{status.value} {status.phrase}") for status in HTTPStatus if status >= 400)
TOOL_ERROR = re.compile(
    r"\W*(?:(?:\w*Error|\w*Exception|error|ERROR|Failed)\s*[:(]|Error \w|Traceback\b"
    rf"|(?:\w+>\W*){{0,4}}(?:HTTP(?:/[\d.]+)? )?(?:{_HTTP_ERRORS})\b|HTTP [45]\d\d\b)"
)
NOTHING_FOUND = re.compile(
    r"\b(?:no|0|zero) (?:\w+ )?(?:results?|match\w*|hits?|records?|documents?|entr\w+|data|information|such)\b"
    r"|\b(?:not|nothing)(?: be| was)? found\b|\b(?:could not|couldn't|cannot|can't|unable to|did not|didn't) find\b",
    re.IGNORECASE,
)
ECHO = re.compile(
    r"(?:\b(?:results? for|search\w*(?: for)?|query|q|input|term|matching|you asked(?: about)?)\W{1,5}|^\W{0,2})$", re.I
)
SWITCHES = {"true": True, "yes": True, "false": False, "no": False, "null": None, "none": None}
SWITCHED_OFF = re.compile(
    r"(?::|\b(?:is|are|been|turned|switched))[ *]+(?:off|disabled|inactive|false)\b|\bout of\b", re.IGNORECASE
)
SWITCH_IN_WORDS = {True: ": yes", False: ": no", None: ": unknown"}

# In an answer or a claim.
YES, NO = YES_OR_NO = "yes", "no"
ONLY_A_DATE = re.compile(r"(?:\d+ )?(?:[A-Za-z]{3,9} (?=\d+, )|(?<=\d )[A-Za-z]{3,9} )?(?:\d+, )?\d{4}")
A_TIME = re.compile(
    rf"\d|day\b|\b(?:{'|'.join(MONTHS)}|spring|summer|autumn|fall|winter|easter|christmas|noon|night|midnight|dawn"
    r"|dusk|morning|evening|tomorrow|war|age|era|period|dynasty|century|week|year|eve)\b",
    re.IGNORECASE,
)
CONTRAST = re.compile(r"[;.]|\b(?:but|however|while|although|though|whereas|yet)\b", re.IGNORECASE)
BOUND = re.compile(r"(?:(?:more|less|fewer) than|at (?:least|most)|over|under|up to) \$?\d", re.I)
PARTS = re.compile(r"[;|]| [+=→] |\) (?=[a-z])|,(?!\d| \d{4}\b)| (?:and|but|while|whereas|or|vs\.?) ")
"""Where one part of a claim ends, and the next may be about another thing."""
CONDITIONAL = re.compile(r"\b(?:if|unless|only|or|once|when|at (?:most|least)|up to)\b", re.IGNORECASE)
MODAL = re.compile(r"\b(?:must|would|could|should|unable|if|unless|or)\b", re.IGNORECASE)
ROUGHLY = re.compile(
    r"(?:\b(?:about|around|approximately|roughly|nearly|almost|over|under|than|above|below|near)|~)\W*$", re.I
)
LINE_NUMBER = re.compile(r"\b(?:lines?|steps?|rows?|options?|passages?)[ \d,–-]*$", re.IGNORECASE)
SUPPOSES = re.compile(
    r"\?|^\W*(?:if|suppose|say|maybe)\b|\bI (?:think|thought|guess|heard|assume|believe)\b", re.IGNORECASE
)


def offers(prompt: str, label: str) -> bool:
    """Say whether a prompt has this label as an item of a list: "billing, sales or support", or one on each line."""
    item = rf"[\"'`*]*{re.escape(label)}[\"'`*]*"
    inline = rf"(?:[,|/]|\bor) *{item} *(?:[,|/.;)\]\n]|or\b|$)|[:(\[] *{item} *(?:[,|/]|or\b)"
    return bool(
        re.search(rf"{inline}|^ *(?:[-*•]|\d+[.)]) *{item} *(?:[:(–—-]|$)", prompt, re.IGNORECASE | re.MULTILINE)
    )
