import runpy
import shlex
from pathlib import Path

from click.testing import CliRunner

from lotcause.cli import main
from tests.docs.pages import examples


def test_the_example_prints_what_the_page_shows(new_user):
    blocks = examples("models.md", "python", "toml", "sh", "text")
    script, plant, commands, *shown = (code for _, _, code in blocks)
    Path("simulate.py").write_text(script, encoding="utf-8")
    Path("plant.toml").write_text(plant, encoding="utf-8")
    runpy.run_path("simulate.py")
    results = [CliRunner().invoke(main, shlex.split(line)[1:]) for line in commands.splitlines()]
    printed = "".join(result.stdout for result in results)
    assert [text for text in shown if text not in printed] == []
    assert "Model of depth" in Path("depth.html").read_text(encoding="utf-8")
