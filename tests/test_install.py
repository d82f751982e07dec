"""The package works away from its checkout."""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = """
from lotcause.web.app import create_app
get = create_app("lotcause-demo/lotcause.graph").test_client().get
for address in ("/", "/query", "/static/app.css", "/shared/figures.js"):
    assert get(address).status_code == 200, address
"""


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("environment")
    venv.create(folder, with_pip=False, symlinks=os.name != "nt")
    return folder / ("Scripts" if os.name == "nt" else "bin")


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "--quiet", *arguments], check=True)


def wheel(folder):
    pip("wheel", "--no-deps", "--wheel-dir", folder, ROOT)
    return next(folder.glob("lotcause-*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_install_runs_the_demo_and_the_web_app(programs, source, tmp_path):
    into = ["--python", programs / "python"]
    pip(*into, "uninstall", "--yes", "lotcause")
    pip(
        *into,
        "install",
        "--no-compile",
        "--constraint",
        ROOT / "requirements.lock",
        source(tmp_path),
    )
    demo = [programs / "lotcause", "demo", "--batches", "1500", "--format", "json"]
    printed = subprocess.run(demo, cwd=tmp_path, check=True, stdout=subprocess.PIPE).stdout
    assert json.loads(printed)["hits_at_1"] > 0.9
    subprocess.run([programs / "python", "-c", PAGES], cwd=tmp_path, check=True)
