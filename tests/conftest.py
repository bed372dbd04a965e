import asyncio
import sys

import pytest
from hypothesis import HealthCheck, settings

from tests.clock import idle_clock

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=150,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(params=["sync", "async"])
def run(request):
    """Invokes a graph, once through each API."""
    if request.param == "sync":
        return lambda graph, *arguments, **options: graph.invoke(*arguments, **options)
    return lambda graph, *arguments, **options: asyncio.run(graph.ainvoke(*arguments, **options))


@pytest.fixture(params=["graph", "node", "middleware"])
def way(request):
    return request.param


@pytest.fixture
def clock():
    """For a test in which something quick must beat a deadline or a `Slow` reply, however busy the machine is."""
    with idle_clock():
        yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except RuntimeError as error:
        if sys.version_info < (3, 11) and "needs Python 3.11" in str(error):
            pytest.skip("async middleware needs Python 3.11")
        raise
