"""Runs the worked example on raw exports, and holds the reference on data to the code."""

import shutil
import subprocess
import tomllib
from pathlib import Path

from lotcause.schema.layout import Layout
from lotcause.schema.plant import Plant, Quality, Step
from lotcause.schema.sources import Historian, Lab, Parent, Specifications, StepLog
from tests.docs.pages import DOCS, examples


def test_the_worked_example_prints_what_it_shows(tmp_path, new_user):
    shutil.copy(DOCS / "raw-exports" / "simulate.py", tmp_path)
    for _, language, code in examples("raw-exports.md", "sh", "toml", "text"):
        if language == "sh":
            printed = subprocess.check_output(["sh", "-ec", code], encoding="utf-8").splitlines()
        elif language == "toml":
            Path("plant.toml").write_text(code, encoding="utf-8")
        else:
            assert set(code.splitlines()) <= set(printed)


def test_the_reference_has_every_key_and_its_examples_fit_together():
    page = (DOCS / "your-data.md").read_text(encoding="utf-8")
    for section in (Plant, Step, Quality, Layout, Lab, Historian, StepLog, Specifications, Parent):
        for key in (field.alias or name for name, field in section.model_fields.items()):
            assert any(form in page for form in (f"`{key}`", f"[{key}]")), key

    plant, *parts = (tomllib.loads(code) for _, _, code in examples("your-data.md", "toml"))
    for part in parts:
        steps = [*part.get("steps", []), *plant["steps"]]
        Plant.model_validate(plant | part | {"steps": steps})
