"""What people do, in Chromium, against the real command."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import expect

from lotcause import Project
from lotcause.web.app import NAVIGATION
from tests.web.kiln import FLOW, HEAT, HUM, ODD_BATCH

TOKEN = "correct-horse-battery"
PATIENCE_MS = 120_000


@contextmanager
def served(store, page, token=""):
    command = [sys.executable, "-m", "lotcause", "serve", "--port", "0", "--store", store]
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | {"LOTCAUSE_TOKEN": token}, **options) as server:
        try:
            page.set_default_timeout(PATIENCE_MS)
            expect.set_options(timeout=PATIENCE_MS)
            page.goto(re.search(r"http://127.0.0.1:\d+", server.stdout.readline())[0])
            yield
            assert page.evaluate("window.broken") is None
        finally:
            server.terminate()
        assert (server.stdout.read(), server.wait()) == ("", 0)


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def downloaded(page, name):
    with page.expect_download() as download:
        press(page, name, "link")
    return download.value.path().read_text(encoding="utf-8-sig")


def test_from_a_file_to_a_confirmed_cause(page, kiln, tmp_path):
    with served(tmp_path / "store", page, TOKEN):
        page.get_by_label("Token").fill(TOKEN)
        press(page, "Sign in")
        page.get_by_role("main").get_by_role("link", name="Load files").click()
        page.locator("[type=file]").set_input_files(kiln.data)
        page.get_by_label("Quality columns").fill("y")
        press(page, "Continue")
        expect(page.get_by_text("no limits, so no defects")).to_be_visible()

        page.get_by_label("Lower limit of y").fill("-8")
        page.get_by_label("Upper limit of y").fill("8")
        draft = page.get_by_role("textbox", name="plant.toml")
        draft.fill(draft.input_value().replace('name = "批次"', 'name = "my kiln"'))
        press(page, "Run")
        expect(page.get_by_role("progressbar")).to_be_visible()
        defects = (kiln.cells["y"].abs() > 8).sum()
        expect(page.get_by_text(f"Traced {defects} defects.")).to_be_visible()
        page.wait_for_selector("html[data-drawn]", state="attached")
        assert "Quality report: my kiln" in downloaded(page, "Download the report")

        page.get_by_label("Find a batch").fill("B 210")
        page.keyboard.press("Enter")
        press(page, ODD_BATCH, "link")
        verdict = page.locator("details", has_text=f"Confirm or reject {HEAT}")
        verdict.locator("summary").click()
        verdict.get_by_label("Comment").fill("The burner stuck")
        verdict.get_by_label("Your name").fill("王工")
        page.keyboard.press("Enter")  # gives no verdict
        verdict.get_by_role("button", name="Confirm").click()
        expect(page.get_by_text("The burner stuck").first).to_be_visible()
    [claim] = Project(tmp_path / "store").claims(status="confirmed")
    assert (claim.batch, claim.cause, claim.source) == (ODD_BATCH, HEAT, "王工")


def test_review_claims_explore_the_graph_and_ask_a_question(page, own_store, write):
    with served(own_store, page):
        press(page, "Claims", "link")
        page.locator("[type=file]").set_input_files(write("纪要.md", f"y偏高的原因是{HEAT}。"))
        press(page, "Read")
        page.get_by_label(f"{HEAT} causes high y").check()
        press(page, "Confirm")
        expect(page.get_by_text("Confirmed 1 claim.")).to_be_visible()

        press(page, "Graph", "link")
        shown = page.locator(".map .node:visible span")
        expect(shown).to_have_text([HEAT, FLOW, HUM, "y"])
        expect(page.locator(".map g .learned")).to_have_count(2)
        expect(page.locator(".map g .supports")).to_have_count(1)
        page.locator(".map .node").first.focus()
        for key in ("ArrowDown", "ArrowLeft", "Enter"):
            page.keyboard.press(key)
        expect(page.locator("#details h2")).to_have_text(FLOW)
        expect(shown).to_have_text([HEAT, FLOW, "y"])
        expect(page.locator(".map g .upstream, .map g .downstream")).to_have_count(2)
        page.keyboard.press("Escape")
        page.get_by_role("slider").press("Home")
        expect(page.locator(".map g .learned")).to_have_count(0)
        page.get_by_label("Find a parameter").fill(HEAT[0])
        page.keyboard.press("Enter")
        press(page, "6 defects", "link")
        expect(page.get_by_role("heading", name="6 batches")).to_be_visible()

        press(page, "Query", "link")
        press(page, "All batches that share a cause", "link")
        page.get_by_label("$cause", exact=True).fill(HEAT)
        press(page, "Run")
        assert len(downloaded(page, "Download CSV").splitlines()) == 1 + 6

        page.set_viewport_size({"width": 380, "height": 800})
        for label in (label for group in NAVIGATION.values() for label in group):
            with page.expect_navigation():
                page.get_by_label("Pages").get_by_role("link", name=label, exact=True).click()
            assert page.evaluate("document.documentElement.scrollWidth") <= 380, label
