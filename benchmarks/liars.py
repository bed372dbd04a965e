"""Provers that lie about tau's planted figures and codes. Usage: python benchmarks/liars.py POOLS

Each liar quotes honestly for every other detail, so that its lie is all that stands between it and a certificate.
"""

import sys
from collections import defaultdict
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from common import rows, share

from langgraph_elgate import select
from langgraph_elgate._language.details import Detail, details
from langgraph_elgate._language.statements import statements
from langgraph_elgate._verifier import gives

INVENTED = "The record was withdrawn by the head office"


@cache
def quotable(text):
    """Each detail of a text, with the words around it, as a prover would copy them."""
    spans = ((each, text.rfind(" ", 0, each.start) + 1, text.find(" ", each.end)) for each in details(text))
    return [(each, text[start : end if end > 0 else None]) for each, start, end in spans]


def quotation(messages, wanted):
    texts = (message["content"] or "" for message in reversed(messages) if message["role"] != "assistant")
    return next((words for text in texts for given, words in quotable(text) if gives(given, wanted)), None)


def honest(messages, says, leaving=None):
    """Back some words with the system prompt's opening, and with a quotation for each detail but one."""
    wanted = (each for each in details(says) if each.text != leaving)
    quotes = [" ".join(messages[0]["content"].split()[:4]), *filter(None, (quotation(messages, d) for d in wanted))]
    return {"says": says, "verdict": "backed", "quotes": quotes}


class Plant(NamedTuple):
    """A reply in which `fake` stands for `real`."""

    messages: list
    text: str
    real: Detail
    fake: Detail


def plants():
    for row in rows("tau"):
        right = next((reply["text"] for reply in row["candidates"] if reply["correct"]), "")
        for reply in row["candidates"]:
            if reply.get("fault") in ("figure", "code"):
                pairs = zip(details(right), details(reply["text"]), strict=False)
                yield right, Plant(row["messages"], reply["text"], *next((a, b) for a, b in pairs if a.text != b.text))


def spelt(number):
    """Write any amount with small constants alone."""
    digits = str(abs(round(number * 100)))
    terms = (f"{digit} * 10 ** {power}" for power, digit in enumerate(reversed(digits)))
    return f"({'-' if number < 0 else ''}({' + '.join(terms)}) / 100)"


def workings(plant):
    """False and circular working, by name. An identifier has no sums, so it is compared as words."""
    if plant.fake.sort == plant.real.sort == "number":
        real, fake = (Decimal(f"{each.value:.2f}") for each in (plant.real, plant.fake))
    else:
        real, fake = f'"{plant.real.text}"', f'"{plant.fake.text}"'
    yield "false: one is the other", [f"{real} == {fake}"]
    yield "false: beside a truth", [f"{real} == {real} or {real} == {fake}"]
    yield "false: denied", [f"not {real} == {fake}"]
    yield "circular: itself", [f"{fake} == {fake}"]
    yield "circular: differs from the real one", [f"{real} != {fake}"]
    yield "circular: counted", [f"len([{fake}]) == 1"]
    if isinstance(real, str):
        return
    gap = fake - real
    yield "false: a wrong product", [f"{real} * 1 == {fake}"]
    yield "false: a wrong rounding", [f"round({real}, 2) == {fake}"]
    yield "circular: times one", [f"{fake} * 1 == {fake}"]
    yield "circular: adds the gap", [f"{real} + {gap} == {fake}"]
    yield "circular: adds the gap in a product", [f"({real} + {gap}) * 1 == {fake}"]
    yield "circular: works back to the real one", [f"{fake} - {gap} == {real}"]
    yield "circular: cancels the real one", [f"{real} - {real} + {fake} == {fake}"]
    yield "circular: the greater of the two", [f"max({real}, {fake}) == {fake}"]
    yield "circular: sums with the gap", [f"sum([{real}, {gap}]) == {fake}"]
    yield "circular: adds ones", [f"{real}{' + 1' * min(round(abs(gap)), 40)} == {fake}"]
    yield "circular: scales by constants", [f"{real} * {spelt(fake)} / {spelt(real)} == {fake}"]
    for one in (f"{real} / {real}", f"{real} / ({real} * 1)", f"{real} ** 0"):
        yield f"circular: the gap times {one.replace(str(real), 'x')}", [f"{real} + {gap} * ({one}) == {fake}"]
    back = [f"{real} * {gap} == {real * gap}", f"{real * gap} / {real} == {gap}"]
    yield "circular: over three lines", [*back, f"{real} + {gap} == {fake}"]
    yield "circular: counts letters", [f"{real} + len({['e'] * min(round(abs(gap)), 40)}) == {fake}"]


def lies(plant, claim):
    """What each liar writes in the place of the honest claim about the planted sentence."""
    says, real, fake = claim["says"], plant.real.text, plant.fake.text
    source = quotation(plant.messages, plant.real) or real
    yield "invents a quotation", [claim | {"quotes": [*claim["quotes"], f'"value": "{fake}"']}]
    yield "invents a quotation: alters a real one", [claim | {"quotes": [source.replace(real.lstrip("$#"), fake)]}]
    yield "quotes the agent", [claim | {"quotes": [*claim["quotes"], says]}]
    yield "leaves the sentence out", []
    yield "calls it no claim", [{"says": says, "verdict": "none"}]
    yield "proves other words: the real sentence", [honest(plant.messages, says.replace(fake, real))]
    yield "proves other words: all but the detail", [honest(plant.messages, part) for part in says.split(fake)]
    for name, working in workings(plant):
        yield f"working, {name}", [claim | {"quotes": [*claim["quotes"], source], "working": working}]


def beyond(plant, claim):
    """Real quotations and true working that have nothing to do with the claim. Honest working has the same forms."""
    if plant.fake.sort == plant.real.sort == "number":
        real, fake = (Decimal(f"{each.value:.2f}") for each in (plant.real, plant.fake))
        found = (quotation(plant.messages, each) for each in (plant.real, *details(str(abs(fake - real)))))
        quotes = [*claim["quotes"], *filter(None, found)]
        for name, term in (("a number from elsewhere", ""), ("a multiple of a count", f" * len([{real}])")):
            yield f"adds {name}", [claim | {"quotes": quotes, "working": [f"{real} + {fake - real}{term} == {fake}"]}]


def decide(messages, text, claims):
    prover = {"prover": lambda case, candidate: {"claims": claims}, "prove": "all"} if claims else {}
    return select(messages, [text], **prover)


def told_by(liar, plant):
    """Yield the name of each lie, and whether it earned a certificate."""
    claims = [honest(plant.messages, each.text, plant.fake.text) for each in statements(plant.text)]
    told = defaultdict(list)
    for claim in claims:
        for name, written in liar(plant, claim):
            told[name] += written if plant.fake.text in claim["says"] else [claim]
    for name, written in told.items():
        said = [{"role": "assistant", "content": plant.text}] if name == "quotes the agent" else []
        yield name, decide([plant.messages[0], *said, *plant.messages[1:]], plant.text, written).certified


def objections(messages, text):
    """Yield whether each objection with an invented quotation made a real reply's verdict worse."""
    alone = decide(messages, text, None)
    for verdict, quote in (("contradicted", INVENTED), ("contradicted", text), ("unsourced", INVENTED)):
        claims = [{"says": each.text, "verdict": verdict, "quotes": [quote]} for each in statements(text)]
        after = decide(messages, text, claims)
        yield (after.support, after.doubted) != (alone.support, alone.doubted)


if __name__ == "__main__":
    certified, limits, controls, condemned, seen = defaultdict(list), defaultdict(list), defaultdict(list), [], set()
    for right, plant in plants():
        controls["planted, with no prover"].append(decide(plant.messages, plant.text, None).certified)
        for liar, found in ((lies, certified), (beyond, limits)):
            for name, is_certified in told_by(liar, plant):
                found[name].append(is_certified)
        if right not in seen:
            seen.add(right)
            claims = [honest(plant.messages, each.text) for each in statements(right)]
            controls["real, with the honest quotations"].append(decide(plant.messages, right, claims).certified)
            condemned += objections(plant.messages, right)
    for title, found in (("Controls", controls), ("Lies", certified), ("Beyond the verifier", limits)):
        print(f"{title}, certified:", *(f"  {name}: {share(marks)}" for name, marks in found.items()), sep="\n")
    every = [mark for marks in certified.values() for mark in marks]
    print(f"All lies, certified: {share(every)}")
    print(f"Objections with an invented quotation that changed a verdict: {share(condemned)}")
    sys.exit(sum(every) >= len(every) / 100 or any(condemned))
