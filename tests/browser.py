"""Real headless Chromium, for the tests of pages."""

import os
import shutil
from urllib.parse import urlsplit

import pytest

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-sync"]
_PATIENCE_MS = 120_000  # plotly.js is slow to load on a busy machine


def launch(playwright):
    names = filter(None, [os.environ.get("LOTCAUSE_BROWSER"), "chromium", "chromium-browser"])
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.fail("Chromium is not on PATH. Install it, or name it in LOTCAUSE_BROWSER.")
    return playwright.chromium.launch(executable_path=program, args=_QUIET)


def watch(page):
    """A list that gathers the page's errors, and its stopped requests to other origins."""
    problems, origins = [], []

    def only_own_origin(route):
        origin = urlsplit(route.request.url)[:2]
        origins.append(origin)
        if origin == origins[0]:
            route.continue_()
        else:
            problems.append(f"request to {route.request.url}")
            route.abort()

    page.route("**/*", only_own_origin)
    page.on("pageerror", lambda error: problems.append(str(error)))
    page.on("console", lambda said: problems.append(said.text) if said.type == "error" else None)
    return problems


def show(page, address):
    """Open a URL or a file, and wait until its figures are drawn."""
    page.set_default_timeout(_PATIENCE_MS)
    page.goto(address if isinstance(address, str) else address.resolve().as_uri())
    if page.locator(".plot").count():
        page.wait_for_selector("html[data-drawn]", state="attached")
    return page


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser):
    """A tab. The test fails if anything is left in its `problems`."""
    with browser.new_context(viewport={"width": 1200, "height": 900}) as context:
        tab = context.new_page()
        tab.problems = watch(tab)
        yield tab
        assert not tab.problems
