import asyncio
import sys

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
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


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except RuntimeError as error:
        if sys.version_info < (3, 11) and "needs Python 3.11" in str(error):
            pytest.skip("async middleware needs Python 3.11")
        raise
