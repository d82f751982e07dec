"""Runs the worked example on watching a folder."""

import shlex

from click.testing import CliRunner

from lotcause.cli import main
from tests.docs.pages import examples


def test_the_example_raises_the_one_alert_that_it_shows(new_user, tmp_path):
    (_, _, simulation), (_, _, commands), (_, _, shown) = examples(
        "watch.md", "python", "sh", "text"
    )
    exec(simulation, {})
    printed = ""
    for program, *arguments in map(shlex.split, commands.splitlines()):
        if program == "mv":
            (tmp_path / arguments[0]).rename(tmp_path / arguments[1] / arguments[0])
        else:
            result = CliRunner().invoke(main, arguments)
            assert result.exit_code == 0, result.output
            printed += result.stdout
    assert printed.count(" Alert ") == 1
    assert " ".join(shown.split()[2:]) in " ".join(printed.split())
