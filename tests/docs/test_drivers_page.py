import subprocess
from pathlib import Path

from lotcause.schema.drivers import driver_rows
from tests.docs.pages import DOCS, examples


def test_the_example_prints_what_the_page_shows(new_user):
    (_, _, commands), (_, _, shown) = examples("drivers.md", "sh", "text")
    printed = subprocess.check_output(["sh", "-ec", commands], encoding="utf-8")
    assert set(shown.splitlines()) <= set(printed.splitlines()), printed
    assert "OL-235" in Path("drivers.html").read_text(encoding="utf-8")


def test_every_column_is_documented():
    page = (DOCS / "drivers.md").read_text(encoding="utf-8")
    assert [name for name in driver_rows([]).columns if f"`{name}`" not in page] == []
