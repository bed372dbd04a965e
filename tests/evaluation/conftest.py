"""Chromium, for tests of the page."""

import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    """Lasts for one module only: while Playwright is open its event loop runs, and `asyncio.run` fails."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A fresh tab with empty storage. A script error, a dialog or a failed request fails the test."""
    context = browser.new_context()
    tab, faults = context.new_page(), []
    tab.set_default_timeout(300_000)
    for event in ("pageerror", "dialog", "requestfailed"):
        tab.on(event, lambda fault: faults.append(fault))
    yield tab
    context.close()
    assert not faults
