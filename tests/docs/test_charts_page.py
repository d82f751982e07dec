import shlex
from pathlib import Path

from click.testing import CliRunner

from lotcause.cli import main
from tests.docs.pages import examples


def test_the_example_prints_what_the_page_shows(new_user):
    (_, _, script), (_, _, shown) = examples("charts.md", "sh", "text")
    weights, commands = script.removeprefix("cat > fill.csv <<END\n").split("END\n")
    Path("fill.csv").write_text(weights)
    printed = "".join(
        CliRunner().invoke(main, arguments).stdout
        for _, *arguments in map(shlex.split, commands.splitlines())
    )
    assert set(shown.splitlines()) <= set(printed.splitlines()), printed
