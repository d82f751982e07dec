"""Runs the tutorial and the Python page, and holds the references to the code."""

import re
import subprocess
import sys

from lotcause import Project
from lotcause.cli import main
from lotcause.schema.diagnosis import cause_rows
from tests.docs.pages import DOCS, examples

README = DOCS.parent / "README.md"


def test_the_tutorial_the_readme_and_the_python_page(new_user):
    printed = ""
    for _, language, code in examples("tutorial.md", "sh", "text"):
        if language == "sh":
            printed += subprocess.check_output(["sh", "-ec", code], encoding="utf-8")
        else:
            assert code in printed
    for _, _, shown in examples(README, "text"):
        assert shown in printed
    for _, _, code in examples("python.md", "python"):
        printed = subprocess.check_output([sys.executable, "-c", code], encoding="utf-8")
    assert "no batch" in printed


def test_every_command_method_and_column_is_documented():
    methods = [name for name in dir(Project) if not name.startswith("_")]
    for page, names in (
        ("commands.md", main.commands),
        ("python.md", methods),
        ("method.md", cause_rows([]).columns[8:]),
    ):
        text = (DOCS / page).read_text(encoding="utf-8")
        assert [name for name in names if not re.search(rf"`{name}[` (]", text)] == []


def test_every_link_leads_somewhere_and_the_readme_lists_every_page():
    for page in (README, *DOCS.glob("*.md")):
        links = re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page
    listed = README.read_text(encoding="utf-8")
    assert [page.name for page in DOCS.glob("*.md") if f"docs/{page.name}" not in listed] == []
