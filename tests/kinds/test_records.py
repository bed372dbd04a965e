"""Structured responses are compared field by field."""

import json
from typing import Literal

import pytest
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from pydantic import BaseModel, model_validator

from langgraph_elgate import ELGateMiddleware, get_decision, select
from tests.helpers import calls, scripted

LEASE = (
    "Lease L-77 between Oda Varga and Pike Homes starts on 1 June 2026. Rent is $1,250 a month, and the deposit $2,400."
)
ASK = {"messages": [("user", "Extract the lease.")]}
RIGHT = {"tenant": "Oda Varga", "starts": "2026-06-01", "rent": 1250.0, "deposit": 2400.0, "term": "fixed"}
SLIPS = [{"tenant": "Ida Vargas"}, {"starts": "2026-06-11"}, {"rent": 1520}, {"deposit": 2040}, {"rent": 125}]


class Lease(BaseModel):
    tenant: str
    starts: str
    rent: float
    deposit: float
    term: Literal["fixed", "rolling"]


def extract(records, strategy=ToolStrategy, schema=Lease, **options):
    replies = [calls(schema.__name__, **r) if strategy is ToolStrategy else json.dumps(r) for r in records]
    gate = ELGateMiddleware(evidence=[LEASE], **options)
    return create_agent(scripted(*replies), middleware=[gate], response_format=strategy(schema))


@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
@pytest.mark.parametrize(
    "options", [{}, {"on_uncertified": "abstain"}, {"field": ["tenant", "starts", "rent", "deposit"]}]
)
def test_five_extractions_with_one_slip_each_give_the_right_record(run, strategy, options):
    state = run(extract([RIGHT | slip for slip in SLIPS], strategy, **options), ASK)
    assert (state["structured_response"], get_decision(state).outcome) == (Lease(**RIGHT), "repair")
    assert [(f.path, f.votes, f.source) for f in get_decision(state).proof.fields[1:3]] == [
        ("starts", 4, "passage 0"),
        ("rent", 3, "passage 0"),
    ]


def test_a_repair_must_pass_the_schema():
    class Strict(Lease):
        @model_validator(mode="after")
        def refuse(self):
            if self.model_dump() == RIGHT:
                raise ValueError("no")
            return self

    assert get_decision(extract([RIGHT | slip for slip in SLIPS], schema=Strict).invoke(ASK)).outcome == "kept"


def test_only_the_listed_fields_are_voted_on():
    state = extract([RIGHT | {"tenant": "Ida"}, RIGHT], field=["rent", "deposit"]).invoke(ASK)
    assert (state["structured_response"].tenant, get_decision(state).certified) == ("Ida", True)


@pytest.mark.parametrize(("usual", "rare"), [("rolling", "month"), (True, False), ("Monthly", "Monthly ")])
def test_a_label_is_voted_on_though_a_rival_is_in_the_text(usual, rare):
    replies = [json.dumps({"rent": 1250, "term": term}) for term in (rare, usual, usual)]
    assert select("Extract the lease.", replies, evidence=[LEASE]).outcome == "kept"


def test_a_record_with_nothing_to_check_it_against_is_unchecked():
    assert select("Describe Peru as JSON.", ['{"capital": "Lima", "people": 34000000}']).support == "unchecked"
