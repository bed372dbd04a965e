"""Tells the words of an English sentence that assert something from those that do not."""

import re

from .dates import MONTHS, WEEKDAYS
from .reports import reports
from .text import STOPWORDS, stem, word_spans, words

FILLER = frozenset(
    stem(word)
    for word in """yes no not never none cannot don doesn isn aren didn won without sure certainly absolutely course
    okay ok hi hello thanks thank please sorry happy glad hope help helpful let know anything else question ask feel
    assist assistance need welcome great good luck regards best kind unfortunately
    according based given provide passage context information text document source data structured json format evidence
    answer mention state say said note list describe suggest indicate explain refer specify report show appear seem
    following follow step overview summary summarize brief briefly objective conclusion detail example instance
    however therefore thus hence additionally addition furthermore moreover overall finally first second third next
    lastly also although though despite whereas since instead otherwise alternatively regarding etc well like
    important main key general generally typically usually often various several many different certain specific
    specifically particular particularly include use way make get go goes take give want able simply
    another others every still even enough possible impossible necessary further clarify clarification infer
    involve associate relate depend vary variety ensure allow offer feature locate option method process factor
    type thing something someone people person one made known called mean consider especially primarily mainly
    potentially directly easily properly around among along across throughout start begin try keep look find
    found""".split()
)
"""Words that hold a reply together and assert nothing."""


def content(text: str) -> list[str]:
    """List the words that say what a text is about."""
    return [word for word in words(text) if word not in STOPWORDS and stem(word) not in FILLER]


_GRAMMAR = frozenset(
    """a an the this that these those which it its they their them you your i we our he his she her there here is are am
    be been being has have do does go goes s ve re of for from to at on in as with and also yes""".split()
)
"""The only words that a statement may add to its source. "Was", "will", "before", "not" and "most" all matter."""


def essential(text: str) -> list[str]:
    """List the stems of all the words but those of pure grammar."""
    return [stem(word) for word in words(text) if word not in _GRAMMAR]


_CLAUSE = re.compile(r"[,;:.!—–]| (?:but|that|because|since|as|and) ")
_COURTESY = re.compile(
    r"\W*(?:(?:and|just|please|so) )*(?:(?:hi|hello|hey|dear)(?: \w+){0,2}|thanks?(?: you)?(?: for .*| \w+ much)?"
    r"|(?:i(?:['’]m| am) )?(?:sorry(?: (?:for|about|to hear).*)?|(?:happy|glad) (?:to|i could) (?:help|assist).*)"
    r"|you['’]re welcome|(?:good|great) news|of course|sure|certainly|great|perfect|ok(?:ay)?|goodbye"
    r"|take care|enjoy .*|(?:i|we) apologi[sz]e(?: for .*)?"
    r"|have an? \w+ (?:day|trip|evening|weekend)|(?:i )?hope (?:this|that) helps|here you go"
    r"|(?:let (?:me|us)|let['’]s|feel free|do(?:n['’]t| not) hesitate|confirm if"
    r"|if you (?:need|have any|would like))\b.*)?\W*",
    re.IGNORECASE,
)
_TRYING = r"let me(?! know)|let['’]s"
_PLANNING = rf"{_TRYING}|(?:I|we)(?:['’]ll| will| need to| should|['’]m going to)"
_ANNOUNCES = {
    trying: re.compile(rf"(?:^|[.!,:—-] )\W*(?:(?:now|next|first|then|so),? )?(?:{opening})\b", re.IGNORECASE)
    for trying, opening in ((True, _TRYING), (False, _PLANNING))
}
_BEFORE_A_NAME = re.compile(r'(?:[:"“(*.|;\[]| [-–—] |\d)\W*$')
_BOLD = re.compile(r"\*\*[^*]+:\*\*|\*\*[^*]+\*\*(?= ?[:(–—-])")


def is_courtesy(sentence: str) -> bool:
    """Say whether every clause of a sentence greets, thanks, apologises or offers help."""
    return all(map(_COURTESY.fullmatch, _CLAUSE.split(sentence))) and not any(reports(sentence))


def is_announcement(sentence: str, *, trying: bool = False) -> bool:
    """Say whether a sentence only tells what the agent will do next. With `trying`, only "let me" and "let's" count."""
    return bool(_ANNOUNCES[trying].search(sentence)) and not any(report.is_done for report in reports(sentence))


def names_in(text: str) -> set[str]:
    """Find the capitalised words that open neither a sentence nor a label, and name no month or day."""
    text = _BOLD.sub(":", text)
    label = text.find(":") if text.find(":") < 60 else -1
    return {
        word
        for word, (start, end) in list(zip(words(text), word_spans(text), strict=True))[1:]
        if text[start:end].istitle() and end - start > 2 and start > label
        if not _BEFORE_A_NAME.search(text, max(0, start - 3), start)
        if not any(name.startswith(word.removesuffix("s")) for name in (*MONTHS, *WEEKDAYS))
    }
