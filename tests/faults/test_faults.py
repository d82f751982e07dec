"""A small, seeded part of benchmarks/faults.py."""

import json
import random
import signal
import time
from functools import partial

import pytest
from click.testing import CliRunner

from lotcause import Project
from lotcause.cli import main
from lotcause.kg.embedded.folder import Folder
from tests.faults import scenes
from tests.faults.crowd import crowd
from tests.faults.disk import damage_files, small_files
from tests.faults.trials import Trials
from tests.faults.victim import Victim, at_write


@pytest.mark.parametrize("command", ["ingest, new store", "run", "claims confirm", "watch"])
def test_a_command_that_is_killed_interrupted_or_out_of_room_leaves_old_or_new(command, tmp_path):
    trials = Trials(command, tmp_path / "plant.graph", seed=1)
    for by_ctrl_c in (False, False, False, True):
        trials.cut_short(by_ctrl_c=by_ctrl_c)
    trials.starve(small_files)
    assert trials.finish()["old"]


def test_a_killed_ingest_leaves_old_or_new_on_neo4j(neo4j_location, neo4j_server):
    trials = Trials("ingest", neo4j_location, neo4j_server, seed=1)
    for by_ctrl_c in (False, False, True):
        trials.cut_short(by_ctrl_c=by_ctrl_c)
    assert trials.finish()["old"]


def test_the_trials_notice_a_mixture(tmp_path, monkeypatch):
    trials, commit = Trials("ingest", tmp_path / "plant.graph"), Folder.commit

    def without_results(folder, base, tables):
        return commit(folder, base, (table for table in tables if table[0] != "Result"))

    monkeypatch.setattr(Folder, "commit", without_results)
    Victim(trials.arguments).wait()
    with pytest.raises(AssertionError, match="left a mixture"):
        trials.verdict()


def test_after_a_kill_watch_neither_repeats_nor_loses_an_alert(tmp_path):
    trials = Trials("watch", tmp_path / "plant.graph")
    arguments = [*trials.arguments, "--format", "json"]
    for number in (5, trials.writes - 8, trials.writes - 3):  # in its two writes, and between
        kill = partial(at_write, number, partial(signal.raise_signal, signal.SIGKILL))
        endings = Victim(arguments, kill).wait(), Victim(arguments).wait()
        assert [ending.status for ending in endings] == [-signal.SIGKILL, 0]
        printed = "".join(ending.printed for ending in endings)
        [alert] = Project(trials.store).alerts()
        assert alert.id in printed and printed.count(json.dumps(alert.id)) <= 1
        assert trials.verdict() == "new"


def test_two_writers_among_readers_lose_nothing_and_show_no_half(store_location):
    assert crowd(store_location, files_each=2, readers=2)["reads"]


def test_a_damaged_file_is_named_and_a_damaged_cache_is_made_again(tmp_path):
    Project(store := str(tmp_path / "plant.graph")).import_("plant.zip")
    assert damage_files(store, random.Random(0), "Result-0*") == {"named": 3}
    assert damage_files(store, random.Random(0), "*.network") == {"made again": 3}


def _interrupt(*_):
    signal.raise_signal(signal.SIGINT)


def _disguised():
    try:
        _interrupt()
    except KeyboardInterrupt:
        raise ImportError from None


def _in_a_finaliser():
    type("Doomed", (), {"__del__": _interrupt})()
    for _ in range(1000):
        time.sleep(0.01)


@pytest.mark.parametrize("interrupted", [_interrupt, _disguised, _in_a_finaliser])
def test_ctrl_c_gets_one_line_whatever_a_library_makes_of_it(monkeypatch, interrupted):
    monkeypatch.setattr(Project, "trace", lambda *_, **__: interrupted())
    result = CliRunner().invoke(main, scenes.arguments("trace", "none.graph"))
    assert (result.exit_code, result.output) == (130, "\nInterrupted. Nothing was half written.\n")
