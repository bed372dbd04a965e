import asyncio
import sys
from dataclasses import dataclass

import pytest
from langchain.chat_models import init_chat_model
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.globals import set_llm_cache
from langchain_core.runnables import RunnableLambda

from langgraph_elgate import create_elgate, get_decision
from tests.helpers import ASK, HARBOR, gated, nested, scripted
from tests.provider import provider

JUDGES = {"strict": lambda case, replies: [r == "Lyle" for r in replies], "open": lambda case, replies: [0, 0]}


def contested(way, **options):
    return gated(way, scripted("Lyle", "Lyle", "Norwick"), n=3, evidence=[HARBOR], judges=JUDGES, **options)


@pytest.mark.parametrize(("name", "answer"), [("strict", "Lyle"), ("open", "Norwick"), (None, "Lyle")])
def test_config_picks_the_judge(way, run, name, answer):
    decision = get_decision(run(contested(way, judge="strict"), ASK, {"configurable": {"elgate_judge": name}}))
    assert (decision.answer, decision.judge) == (answer, name or "strict")


def test_the_runtime_context_picks_the_judge(way, run):
    assert get_decision(run(contested(way), ASK, context={"elgate_judge": "strict"})).answer == "Lyle"


def test_a_parents_typed_context_picks_the_judge():
    @dataclass
    class Context:
        elgate_judge: str

    parent = nested(contested("graph"), context_schema=Context)
    assert get_decision(parent.invoke(ASK, context=Context("strict"))).judge == "strict"


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"elgate_judge": "openai:gpt"}, "Known judges: 'strict', 'open'"),
        ({"elgate_n": 5}, "from 1 to 4"),
        ({"elgate_n": "2"}, "whole number"),
        ({"elgate_shadow": True}, "lock_shadow"),
    ],
)
def test_a_run_stays_within_the_limits_fixed_at_construction(way, chosen, message):
    with pytest.raises(ValueError, match=message):
        contested(way, max_n=4, lock_shadow=True).invoke(ASK, {"configurable": chosen})


def test_a_run_may_set_n_and_shadow(way):
    assert get_decision(contested(way).invoke(ASK, {"configurable": {"elgate_n": 1}})).calls["sample"] == 1
    assert get_decision(contested(way).invoke(ASK, {"configurable": {"elgate_shadow": True}})).shadow


def test_a_configurable_judge_with_a_prefix_leaves_the_sampler_alone():
    with provider(["Lyle", "Lyle", "Norwick", "[0, 9]"]) as (url, requests):
        client = {"base_url": url, "api_key": "k", "configurable_fields": ["model"]}
        sampler = init_chat_model("openai:small", **client)
        judge = init_chat_model("openai:small", config_prefix="judge", **client)
        create_elgate(sampler, judge=judge, evidence=[HARBOR], n=3).invoke(
            ASK, {"configurable": {"judge_model": "openai:big"}}
        )
    assert [request["model"] for request in requests] == ["small", "small", "small", "big"]


def test_every_call_is_counted_once(way, run):
    usage = UsageMetadataCallbackHandler()
    graph = gated(way, scripted("Lyle", "Lyle", "Norwick"), n=3, evidence=[HARBOR], judge=scripted("[0, 9]"))
    decision = get_decision(run(graph, ASK, {"callbacks": [usage]}))
    assert decision.tokens["total"] == usage.usage_metadata["scripted"]["total_tokens"] == 4 * 12


def test_a_global_cache_does_not_fake_a_consensus(way):
    model = scripted("Lyle", "Marden", "Easton")
    set_llm_cache(InMemoryCache())
    try:
        state = gated(way, model if way == "middleware" else model.bind(x=1), n=3).invoke(ASK, {"max_concurrency": 1})
    finally:
        set_llm_cache(None)
    assert len(get_decision(state).candidates) == 3


def test_temperature_zero_draws_a_warning(way):
    with pytest.warns(UserWarning, match="temperature is 0"):
        gated(way, scripted("Lyle", temperature=0)).invoke(ASK)


WRAPPERS = {
    "retry": lambda model: model.with_retry(),
    "fallbacks": lambda model: model.with_fallbacks([scripted("Norwick")]),
    "lambda": lambda model: RunnableLambda(lambda messages: model.invoke(messages)),
    "method": lambda model: RunnableLambda(model.invoke),
    "chain": lambda model: RunnableLambda(list) | model.with_config(tags=["x"]).with_retry(),
}


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
def test_a_wrapped_models_cache_does_not_fake_a_consensus(wrap):
    model = scripted("Lyle", "Marden", "Easton", cache=InMemoryCache())
    state = create_elgate(wrap(model), n=3).invoke(ASK, {"max_concurrency": 1})
    assert len(get_decision(state).candidates) == len(model.prompts) == 3


@pytest.mark.parametrize("wrap", WRAPPERS.values(), ids=WRAPPERS)
@pytest.mark.parametrize(("bound", "problem"), [({"temperature": 0}, "temperature is 0"), ({"seed": 0}, "fixed seed")])
def test_a_bound_seed_or_temperature_draws_a_warning(wrap, bound, problem):
    with pytest.warns(UserWarning, match=problem):
        create_elgate(wrap(scripted("Lyle").bind(**bound)))


@pytest.mark.filterwarnings("error::UserWarning")
def test_samples_that_can_differ_draw_no_warning():
    create_elgate(scripted("Lyle", temperature=0).bind(temperature=0.7))
    create_elgate(scripted("Lyle").with_fallbacks([scripted("Lyle", temperature=0)]))
    create_elgate(scripted("Lyle").bind(seed=7), n=1)


def test_a_misspelt_option_is_named():
    with pytest.raises(TypeError, match="did you mean 'judges'"):
        create_elgate(scripted("x"), jugdes={})


@pytest.mark.skipif(sys.version_info >= (3, 11), reason="later versions pass the config on")
def test_async_middleware_refuses_to_run_without_its_config():
    with pytest.raises(RuntimeError, match=r"needs Python 3\.11"):
        asyncio.run(contested("middleware").ainvoke(ASK))
