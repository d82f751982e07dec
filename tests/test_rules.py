"""`rules` and `advise`, from a file to an answer."""

import csv
import json
import shutil

import pandas as pd
import pytest
from click.testing import CliRunner

from lotcause import Project
from lotcause.cli import main
from lotcause.errors import InputError
from lotcause.ingestion.operating_log import OperatingLog
from lotcause.simulate.operators import gearbox


def run(*arguments, **options):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False, **options)


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "drive.csv"
    gearbox(2, 6_000)[["seconds", "gear", "rpm"]].to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def store(log):
    Project(log.with_name("kept")).rules(log, "Gear", plot=log.with_name("rules.html"))
    return log.with_name("kept")


def advised(store, *state, **options):
    return run("advise", *state, "--store", store, "--format", "json", **options).stdout


def test_rules_need_no_store_and_make_none(log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LOTCAUSE_STORE", raising=False)
    answer = json.loads(run("rules", log, "--setting", "gear", "--format", "json").stdout)
    assert answer["events"] == (pd.read_csv(log)["gear"].diff().abs() > 0).sum()
    assert answer["intervals"]["f1"][0] < answer["f1"]
    assert {rule["action"] for rule in answer["rules"]} == {"raise", "lower"}
    assert not list(tmp_path.iterdir())


def test_too_few_events_are_said_plainly_and_nothing_is_kept(write, tmp_path):
    short = write("short.csv", "time,gear,rpm\n0,1,900\n1,2,800\n2,2,850\n")
    result = run("rules", short, "--setting", "gear", "--store", tmp_path / "kept")
    assert (result.exit_code, "Too few events: 1 change" in result.stdout) == (0, True)
    assert not (tmp_path / "kept").exists()


def test_rules_alone_make_a_store_that_is_checked_queried_and_backed_up(
    store, store_location, tmp_path
):
    for name in ("rules.ttl", "rules.xlsx", "rules.zip"):
        Project(store).export(tmp_path / name)
    restored = Project(store_location)
    restored.import_(tmp_path / "rules.zip")
    assert restored.check() == []
    assert restored.rule_sets() == Project(store).rule_sets()
    rows = restored.query(
        "MATCH (:RuleSet)-[:HAS_RULE]->(r:Rule) RETURN r.action ORDER BY r.action"
    )
    assert [action for (action,) in rows.values] == ["lower", "raise"]


def test_learning_again_replaces_the_rules_of_that_setting(log, store, tmp_path):
    project = Project(shutil.copytree(store, tmp_path / "kept"))
    pd.read_csv(log).rename(columns=str.upper).to_csv(tmp_path / "again.csv", index=False)
    project.rules(tmp_path / "again.csv", "gear")
    assert [(s.log, len(s.rules)) for s in project.rule_sets()] == [("again.csv", 2)]
    assert project.check() == []


def test_the_plot_states_the_rules(store):
    assert "Raise gear when rpm is above" in store.with_name("rules.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("state", "action", "reason"),
    [
        ("RPM=3300 gear=2", "raise", "(now 3300)"),
        ("rpm=1200,5 gear=3", "lower", "(now 1200.5)"),
        ("rpm=2000", "hold", "no rule holds"),
        ("rpm=3300 gear=5", "hold", ""),
        ("gear=2", "no advice", "rpm is missing"),
        ("rpm=90000 gear=2", "no advice", "far outside"),
        ("rpm=3,300 gear=2", "no advice", "cannot be read as a number"),
    ],
)
def test_advice_gives_its_reason_or_declines(store, state, action, reason):
    (advice,) = json.loads(advised(store, *state.split()))
    assert (advice["action"], reason in advice["reason"]) == (action, True)


@pytest.mark.parametrize(
    "lines",
    [
        "Gear;rpm\n2;3300\n\n2\n3;1200\n",
        '{"gear": 2, "rpm": 3300}\n{"gear": 2\n{"gear": 3, "rpm": "1200"}\n',
        "gear=2 rpm=3300\nrpm='\ngear=3,rpm=1200\n",
    ],
)
def test_a_stream_goes_on_past_a_bad_line(store, lines):
    answers = map(json.loads, advised(store, input=lines).splitlines())
    assert [answer["action"] for answer in answers] == ["raise", "no advice", "lower"]


def test_a_stream_is_answered_before_its_next_line_is_read(store):
    lines = iter(["rpm,gear\n", "3300,2\n", "unread"])
    assert next(Project(store).advise(lines)).action == "raise"
    assert list(lines) == ["unread"]


def test_a_file_gives_what_its_stream_does(store, write):
    text = "rpm,gear\n3300,2\n,2\n2000,3\n"
    options = ("--store", store, "--format", "csv")
    from_file = run("advise", write("now.csv", text), *options).stdout
    assert from_file == run("advise", *options, input=text).stdout
    assert [row["row"] for row in csv.DictReader(from_file.splitlines())] == ["2", "3", "4"]


def test_advice_needs_rules(store):
    with pytest.raises(InputError, match='rules only for "gear"'):
        Project(store).advise({}, setting="brake")


@pytest.mark.parametrize(
    ("name", "times"),
    [
        ("Zeit", ["01.03.2026 23:59:59", "02.03.2026 00:00:00", "02.03.2026 00:00:01"]),
        ("Time (s)", ["0,5", "1", "1,5"]),
        ("clock", ["23:59:58", "23:59:59", "00:00:00"]),
        ("t", ["7", "8", "9"]),
    ],
)
def test_the_time_is_found_however_it_is_written(write, name, times):
    rows = [f"{n};{time};1" for n, time in zip((9, 2, 5), times, strict=True)]
    states = OperatingLog(write("log.csv", "\n".join([f"x;{name};gear", *rows])), "gear").read()
    assert (states.index.name, states.index.is_monotonic_increasing) == (name, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("time,gears\n1,2\n", 'no column "gear". Did you mean "gears"'),
        ("time,gear\n1,\n2,\n", "every cell is blank"),
        ("time,gear\n2026-03-01 10:00,1\nnoon,2\n", 'row 3, column "time": "noon" is not a date'),
    ],
)
def test_a_log_that_cannot_be_used_is_refused_by_name(write, text, message):
    with pytest.raises(InputError, match=message):
        Project().rules(write("log.csv", text), "gear")
