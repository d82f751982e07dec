import shlex
from pathlib import Path

from click.testing import CliRunner

from lotcause import Project
from lotcause.cli import main
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate
from tests.docs.pages import examples


def test_each_example_writes_its_page(new_user):
    simulate(hot_strip_mill(), 5_000, seed=1).write(Path())
    Project().ingest("batches.csv", "plant.toml")
    [(_, _, code)] = examples("report.md", "sh")
    for _, *arguments in map(shlex.split, code.splitlines()):
        assert CliRunner().invoke(main, arguments).exit_code == 0
        assert "EXIT_THICKNESS" in Path(arguments[1]).read_text(encoding="utf-8")
