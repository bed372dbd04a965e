import asyncio
import inspect
import pickle
import threading
from typing import get_type_hints

import pytest
from langchain_core.runnables import RunnableLambda

from langgraph_elgate import Certificate, Certifier, Decision, aselect, select
from tests.helpers import AGES, HARBOR, QUESTION, Slow, scripted, until
from tests.proofs import ASKED, RIGHT, WRONG, honest

CITIES = ["Marden", "Marden", "Norwick"]


@pytest.mark.parametrize(
    ("arguments", "options", "text"),
    [
        ((QUESTION, CITIES), {"evidence": [HARBOR]}, "Norwick"),
        ((ASKED, [WRONG, RIGHT]), {"prover": honest, "prove": "all"}, RIGHT),
    ],
)
async def test_aselect_decides_as_select_does(arguments, options, text):
    awaited, called = await aselect(*arguments, **options), select(*arguments, **options)
    assert awaited.text == text
    assert awaited.seconds.keys() == called.seconds.keys()
    assert awaited.model_dump(exclude={"seconds", "id"}) == called.model_dump(exclude={"seconds", "id"})


@pytest.mark.parametrize("function", [select, aselect])
def test_both_show_their_parameters_and_can_be_pickled(function):
    shown = inspect.signature(function)
    assert list(shown.parameters)[:3] == ["question", "replies", "tools"]
    assert shown.return_annotation is Decision
    assert list(get_type_hints(function)) == [*shown.parameters, "return"]
    assert inspect.iscoroutinefunction(function) == (function is aselect)
    assert pickle.loads(pickle.dumps(function)) is function


async def test_bad_arguments_raise_as_in_select():
    with pytest.raises(ValueError, match="replies is empty"):
        await aselect(QUESTION, [])
    with pytest.raises(TypeError, match=r"^select\(\) got an unexpected keyword argument 'proover'"):
        await aselect(QUESTION, CITIES, proover=honest)


async def test_async_helpers_run_on_the_callers_loop():
    loops = {}

    def noting(role, function):
        async def helper(*arguments):
            loops[role] = asyncio.get_running_loop()
            return function(*arguments)

        return helper

    finder = noting("retriever", lambda query: [HARBOR])
    judge = noting("judge", lambda case, replies: [5] * len(replies))

    async def find(query):
        return await finder(query)

    await aselect(QUESTION, [*CITIES, "Calder Transit"], evidence=RunnableLambda(find), judge=judge, policy="paper")
    assert (await aselect(ASKED, [WRONG, RIGHT], prover=noting("prover", honest), prove="all")).text == RIGHT
    assert loops == dict.fromkeys(["retriever", "judge", "prover"], asyncio.get_running_loop())


async def test_the_loop_runs_while_a_check_waits():
    entered, released = threading.Event(), threading.Event()

    class Waiting(Certifier):
        def certify(self, turn, candidates):
            assert threading.current_thread() is not threading.main_thread()
            entered.set()
            released.wait(AGES)
            return [Certificate(support="supported") for _ in candidates]

    task = asyncio.ensure_future(aselect(QUESTION, CITIES, certifier=Waiting()))
    await until(lambda: entered.is_set() or task.done())
    released.set()
    assert (await task).support == "supported"


async def test_cancelling_aselect_cancels_the_provers_call():
    prover = scripted(Slow("never"))
    task = asyncio.ensure_future(aselect(ASKED, [WRONG], prover=prover, prove="all"))
    await until(lambda: prover.prompts or task.done())
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    await until(lambda: prover.cancelled == ["never"])
