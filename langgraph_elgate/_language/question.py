"""Reads what a question asks for from its English wording."""

import re
from functools import cached_property

from .cues import YES_OR_NO
from .figures import Figure, figures, spelled, without_latex
from .text import STOPWORDS, contains, sentences, stem, words

_QUANTITY = re.compile(
    r"\bhow (?:many|much|long|old|far|tall|high|fast|heavy|big|large|wide|deep)\b|\b(?:calculate|compute)\b"
    r"|\b(?:what|find)\b[^.?]{0,40}\b(?:number of|total|percent\w*|average|sum|difference|ratio|price|cost)\b"
)
_COMPUTED = re.compile(
    r"\b(?:by how (?:much|many)|how (?:much|many) (?:\w+ )?(?:more|less|fewer|higher|lower|longer|older)"
    r"|change[ds]?|differences?|averages?|mean of|sum|ratio|proportion|increased?|decreased?|gr[oe]w|growth"
    r"|combined|altogether|in total|plus|minus|times|divided|calculate|compute"
    r"|(?:what|as an?) (?:percent\w*|share|fraction)|percentage of)\b"
)
_OPEN = re.compile(
    r"^(?:please |(?:can|could|would) you )*(?:why|how (?:do|does|did|can|could|should|would|to|is|are)"
    r"|explain|describe|write|summari[sz]e|tell me about|compare|draft|list|what (?:should|can|happens))\b"
    r"|\b(?:and|,) (?:how|why) (?:do|does|can|is|should)\b"
)
_OPENING_VERB = r"(?:is|are|was|were|do|does|did|can|could|has|have|had|will|would|should)"
_POLAR = re.compile(rf"(?:^|, ){_OPENING_VERB}\b")
_WH = re.compile(r"\b(?:who|whom|whose|what|which|where|when|how)\b")
_TIME = re.compile(
    r"^when\b|\bwhen\W*$|\b(?:what|which) (?:\w+ )?(?:year|date|day|month|decade)\b|\bbirth ?da|\bdate of\b"
)
_LABEL = re.compile(
    r"\b(?:what|which)(?:'s| is| was)?(?: [\w']+){0,3}"
    r" (?:version|zip|postcode|pin|id|(?:postal|area|dialling|error) code"
    r"|(?:phone|serial|order|account|tracking) number)\b"
)
_PLACES = re.compile(
    r"\b(?:\d|one|two|three|four) (?:decimal|d\.?p\b)"
    r"|\bnearest (?P<unit>whole|integer|dollar|percent|tenth|hundredth|cent|thousandth)\b"
)
_PLACES_OF = {"tenth": 1, "hundredth": 2, "cent": 2, "thousandth": 3}
_OPTION = re.compile(r"(?<!\S)\(?([A-J])[).:]\s")
_TRUE_OR_FALSE = ("true or false", "true/false", "false or true", "yes or no", "yes/no", "t/f")
_ORDER = re.compile(
    r"\b(?:^order|(?:in|what|which) (?!the order\W*$|any)(?:\w+ ){0,2}order|order (?:of|by|them|these|the)"
    r"|sort(?:ed)?|rank(?:ed)?|arrange|sequence|respectively|chronological\w*"
    r"|alphabetical\w*|route|path|\w+st to \w+st)\b"
)
_GREETING = frozenset(
    """hi hello hey hiya thanks thank thx cheers bye goodbye morning afternoon evening night ok okay great
    cool perfect awesome nice appreciate appreciated hola bonjour merci gracias danke""".split()
)
_CHATTER = _GREETING | frozenset(
    """good day today now lot lots help helps helped helpful got see later soon going no yes nothing else
    needed need really many weekend meet sounds everyone""".split()
)
_PLEASANTRIES = ("how are you", "how s it going", "what s up", "that s all", "that s it", "got it", "see you")
_REQUESTS = ("do it", "do that", "do so", "do this", "go on", "please")
_QUESTION_WORD = re.compile(r"\b(?:who|whom|what|which|where|when|how (?:many|much|\w+))\b", re.IGNORECASE)


class Question:
    """A question and what it asks for. `cues` is the part of `text` that shows the kind of answer, if not all."""

    def __init__(self, text: str, cues: str | None = None) -> None:
        self.text = text
        self._cues = cues or text
        self._lower = " ".join(self._cues.lower().replace("’", "'").split())

    @cached_property
    def words(self) -> list[str]:
        return words(self.text)

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(stem(word) for word in self.words if word not in STOPWORDS)

    @cached_property
    def figures(self) -> list[Figure]:
        text = without_latex(self.text)
        return [*figures(text), *spelled(text)]

    @cached_property
    def _asked(self) -> str:
        """The last sentence that asks something."""
        parts = sentences(self._cues) or [""]
        return next((part for part in reversed(parts) if part.endswith("?")), parts[-1]).lower()

    @property
    def stands_alone(self) -> bool:
        """Whether it asks for something in its own words, as "what about 2012?" does not."""
        return bool(_WH.search(self._lower.replace("what about", "").replace("how about", "")) or self.is_polar)

    @cached_property
    def wants_quantity(self) -> bool:
        return bool(_QUANTITY.search(self._lower))

    @cached_property
    def wants_computation(self) -> bool:
        return bool(_COMPUTED.search(self._lower))

    @cached_property
    def computation_cues(self) -> list[str]:
        return _COMPUTED.findall(self._lower)

    @cached_property
    def wants_time(self) -> bool:
        return bool(_TIME.search(self._lower)) and not self.wants_quantity

    @cached_property
    def wants_year(self) -> bool:
        return "what year" in self._lower or "which year" in self._lower

    @cached_property
    def wants_label(self) -> bool:
        """Whether it asks for a version, a ZIP code or an ID, whose digits are compared as written."""
        return bool(_LABEL.search(self._asked)) and not self.wants_quantity

    @cached_property
    def wants_prose(self) -> bool:
        # An instruction may come before the text that it is about.
        return bool(_OPEN.search(self._asked) or ("?" not in self._cues and _OPEN.match(self._lower)))

    @cached_property
    def is_polar(self) -> bool:
        return self.is_true_or_false or (bool(_POLAR.search(self._asked)) and not _WH.match(self._asked))

    @cached_property
    def is_true_or_false(self) -> bool:
        return any(cue in self._lower.replace(" / ", "/") for cue in _TRUE_OR_FALSE)

    @cached_property
    def wants_order(self) -> bool:
        return bool(_ORDER.search(self._lower))

    @cached_property
    def is_choice(self) -> bool:
        return "or" in self.words or "between" in self.words or bool(self.options)

    @cached_property
    def options(self) -> dict[str, str]:
        """The lettered options of a multiple-choice question. They run from A. Two must open their lines."""
        _, *parts = _OPTION.split(self.text)
        found: dict[str, str] = {}
        for letter, text in zip(parts[::2], parts[1::2], strict=True):
            if letter == "A":
                found = {}
            if ord(letter) - ord("A") == len(found):
                found[letter] = text.strip().partition("\n")[0].rstrip(" ,;.?")
        fewest = 2 if len(found) == 2 and ("\nB" in self.text or "\n(B" in self.text) else 3
        return found if len(found) >= fewest and all(found.values()) else {}

    @cached_property
    def is_personal(self) -> bool:
        return bool(re.search(r"\b(?:[Cc]an|[Dd]o|[Mm]ay|[Aa]m|[Ss]hould|[Ww]ill|if) (?:I|i|we)\b|\bmy\b", self.text))

    @cached_property
    def is_small_talk(self) -> bool:
        if not all(word in _CHATTER or word in STOPWORDS for word in self.words):
            return False
        if any(contains(self.words, phrase.split()) for phrase in _REQUESTS):
            return False
        if any(contains(self.words, phrase.split()) for phrase in _PLEASANTRIES):
            return True
        return not _GREETING.isdisjoint(self.words) and not _WH.search(self._lower)

    @cached_property
    def places(self) -> int | None:
        """The decimals that the question asks for."""
        if not (match := _PLACES.search(self._lower)):
            return None
        count = [*figures(match[0]), *spelled(match[0])]
        return int(count[0].value) if count else _PLACES_OF.get(match["unit"], 0)


def as_statement(question: Question, answer: str) -> str:
    """Put the answer in place of the question word. For yes and no, return what a yes asserts."""
    asked = question.text.strip().rpartition("\n")[2].rstrip("? ")
    if answer in YES_OR_NO:
        inverted = re.match(
            rf"({_OPENING_VERB}) ((?:the |both )?(?:[A-Z\d]\S* (?:and |of |the )?)+|\w+ \w+ )(.*)",
            asked[0].lower() + asked[1:],
        )
        return f"{inverted[2]}{inverted[1]} {inverted[3]}." if inverted else f"{asked}."
    if match := _QUESTION_WORD.match(asked) or next(reversed(list(_QUESTION_WORD.finditer(asked))), None):
        return f"{asked[: match.start()]}{answer}{asked[match.end() :]}."
    return f"{asked}: {answer}."
