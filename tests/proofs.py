"""One shop's conversation, with replies, calls and their proofs."""

import json

from langchain_core.messages import HumanMessage, SystemMessage, ToolMessage

from tests.helpers import calls

RULE = "Refund only orders that were delivered."
ORDER = '{"order": "T-310", "status": "packing", "tent_cents": 12900, "pegs_cents": 1450, "stove_cents": 4130}'
STATUS = '"status": "packing"'
PRICES = '"tent_cents": 12900, "pegs_cents": 1450, "stove_cents": 4130'
SUM = "(12900 + 1450 + 4130) / 100 == 184.80"


def conversation(asked, result=ORDER, **fields):
    looked_up = ToolMessage(result, tool_call_id="call-get_order", name="get_order", **fields)
    return [
        SystemMessage(f"You work for a shop. {RULE}"),
        HumanMessage(asked),
        calls("get_order", order="T-310"),
        looked_up,
    ]


ASKED = conversation("Tell me about order T-310.")
RIGHT = "Your order T-310 is packing. The three things come to $184.80 in all."
WRONG = RIGHT.replace("184.80", "197.35")
WHY = "The prices add up to less."
FIRST = {"quotes": ['"order": "T-310"', STATUS]}
BACKED = {"verdict": "backed", "quotes": [PRICES], "working": [SUM]}
REFUTED = {"verdict": "contradicted", "quotes": [PRICES], "working": [SUM], "why": WHY}

WISH = "Refund the tent in order T-310, which was $129."
WANTED = conversation(WISH)
ALLOWED = {"verdict": "backed", "quotes": [WISH, RULE]}
NOT_YET = "The order was not delivered."
FORBIDDEN = {"verdict": "contradicted", "quotes": [RULE, STATUS], "why": NOT_YET}


def refund(amount=129):
    return calls("refund", order="T-310", amount=amount)


def proof(reply, second):
    """The full form, for a reply of two sentences."""
    one, two = reply.split(". ")
    return {"claims": [{"says": f"{one}.", "verdict": "backed", **FIRST}, {"says": two, **second}]}


def written(reply, second):
    """The same, as a model writes it."""
    return json.dumps(proof(reply, second))


def about_a_call(claim):
    return {"claims": [{"says": "refund", **claim}]}


def honest(case, candidate):
    """A prover that backs `RIGHT`, and refutes any other total and any refund."""
    if candidate.tool_calls:
        return about_a_call(FORBIDDEN)
    return proof(candidate.text, BACKED if candidate.text == RIGHT else REFUTED)
