import csv
import io
import json
import os
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from lotcause.cli import main

PROMISED = ["batch", "quality", "state", "rank", "cause", "probability", "group", "verdict"]


def lotcause(*arguments, status=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("work") / "my demo"
    return folder, lotcause("demo", "--folder", folder, "--batches", 1500).stdout


@pytest.fixture(autouse=True)
def in_the_demo_store(demo, monkeypatch):
    monkeypatch.setenv("LOTCAUSE_STORE", str(demo[0] / "lotcause.graph"))


def test_the_demo_shows_evidence_and_its_true_score(demo):
    folder, printed = demo
    score = json.loads(
        lotcause("evaluate", "--truth", folder / "truth.csv", "--format", "json").stdout
    )
    hits = round(score["hits_at_1"] * score["defects"])
    assert score["hits_at_1"] > 0.9
    for words in (
        "Simulated",
        "expected",
        "Path:",
        "Compared with",
        f"{hits} of {score['defects']}",
    ):
        assert words in printed


def test_what_the_demo_suggests_works(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    suggestions = demo[1].partition("Try next:\n")[2].partition("For your own")[0].splitlines()
    assert len(suggestions) >= 3
    assert str(demo[0] / "report.html") in suggestions[0] and "serve" in suggestions[1]
    for words in map(shlex.split, suggestions[2:]):
        start = next(place for place, word in enumerate(words) if word in main.commands)
        assert lotcause(*words[start:]).output.strip()


def test_the_demo_leaves_other_folders_alone(write, tmp_path):
    mine = write("batches.csv", "my own")
    assert "holds other files" in lotcause("demo", "--folder", tmp_path, status=1).stderr
    assert mine.read_text() == "my own"


def test_csv_and_json_hold_the_same_rows_under_the_promised_names():
    rows = json.loads(lotcause("trace", "--top", 2, "--format", "json").stdout)
    table = list(
        csv.DictReader(io.StringIO(lotcause("trace", "--top", 2, "--format", "csv").stdout))
    )
    assert list(rows[0])[:8] == PROMISED
    assert {row["rank"] for row in rows} == {1, 2}
    assert table == [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows]


def test_the_questions_after_a_diagnosis_are_answered():
    rows = json.loads(lotcause("trace", "--top", 1, "--format", "json").stdout)
    row = next(row for row in rows if row["cause"] == "ENTRY_TEMP" and row["share"] > 0.9)

    def ask(*arguments):
        return json.loads(lotcause(*arguments, "--format", "json").stdout)

    answers = {a["quality"]: a for a in ask("what-if", row["batch"], "--normal", "entry temp")}
    assert answers[row["quality"]]["chance_in_specification"] > 0.9
    assert {each["relation"] for each in ask("related", row["batch"])} == {"similar", "same cause"}
    assert ask("changes", "--since", "2026-01-12")[0]["what"] == "defect rate"


def test_query_parameters_are_numbers_or_text():
    given = ["a=3", "b=007", 'c="12"', "d=x=y"]
    options = [word for pair in given for word in ("--param", pair)]
    printed = lotcause(
        "query", "RETURN $a AS a, $b AS b, $c AS c, $d AS d", *options, "--format", "json"
    )
    assert json.loads(printed.stdout) == [{"a": 3, "b": "007", "c": "12", "d": "x=y"}]


def test_users_text_steers_neither_a_spreadsheet_nor_the_terminal():
    asked = ("query", "RETURN $a AS a, -1.5 AS b", "--param", "a==1+1\x1b[2J")
    assert lotcause(*asked, "--format", "csv").stdout.splitlines()[1].startswith("'=1+1")
    assert lotcause(*asked, "--format", "csv").stdout.rstrip().endswith(",-1.5")
    assert "=1+1\\x1b[2J" in lotcause(*asked).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["ingest", "nowhere.csv"], 1, "nowhere.csv: No such file"),
        (["ingest", "a.csv", "--plant", "nowhere.toml"], 1, "nowhere.toml: No such file"),
        (["query", "MATCH (n) DELETE n"], 1, "only read"),
        (["trace", "--store", "nowhere"], 1, "no store"),
        (["trace", "--top", "0"], 2, "--top"),
        (["trace", "--where", "GRADE"], 2, "COLUMN=VALUE"),
    ],
)
def test_a_problem_gets_a_message_and_its_exit_status(arguments, status, message):
    result = lotcause(*arguments, status=status)
    assert message in result.stderr
    assert result.stdout == ""


def test_two_runs_print_the_same_bytes(demo, tmp_path):
    def run(seed):
        files = [demo[0] / "batches.csv", "--plant", demo[0] / "plant.toml"]
        command = [sys.executable, "-m", "lotcause", "run", *files, "--store", tmp_path / seed]
        environment = {**os.environ, "PYTHONHASHSEED": seed, "OPENBLAS_NUM_THREADS": seed}
        return subprocess.check_output([*command, "--format", "csv"], env=environment)

    assert run("1") == run("2")


def test_help_loads_no_heavy_library():
    probe = "import sys, lotcause.cli; print({'pandas', 'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


def test_each_listed_command_loads_under_its_own_name():
    listed = lotcause("--help").stdout
    for name, command in main.commands.items():
        assert (command.name, f"  {name} " in listed) == (name, True)
