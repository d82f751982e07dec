"""What is particular to the folder of generations."""

import json
import random
import subprocess
import sys
import time

import pandas as pd
import pytest

from lotcause.errors import StoreError
from lotcause.kg import open_store
from lotcause.kg.embedded.generations import Generations
from lotcause.schema import ontology as o

ENDLESS_WRITER = """
import sys, pandas as pd
from lotcause.kg import open_store
from lotcause.schema import ontology as o
ids = [str(number) for number in range(300)]
while True:
    with open_store(sys.argv[1]).write() as graph:
        stamp = graph.revision + 1
        graph.put_nodes(o.BATCH, pd.DataFrame({"id": ids, "arrival": stamp}))
        graph.put_nodes(o.STEP, pd.DataFrame({"name": ["s"], "position": stamp}))
    print(flush=True)
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "a store (é)"
    add_step(folder, "first")
    return folder


def add_step(folder, name):
    with open_store(folder).write() as graph:
        graph.put_nodes(o.STEP, pd.DataFrame({"name": [name], "position": 1}))


def steps(folder):
    with open_store(folder).read() as graph:
        return graph.nodes(o.STEP).name.tolist()


def test_reading_does_not_create_the_folder(tmp_path):
    assert steps(tmp_path / "none") == []
    assert not (tmp_path / "none").exists()


def test_a_finished_generation_is_never_changed_and_only_two_are_kept(folder):
    first = (folder / "generation-000001.lbug").read_bytes()
    add_step(folder, "second")
    assert (folder / "generation-000001.lbug").read_bytes() == first
    add_step(folder, "third")
    kept = sorted(path.name for path in folder.glob("generation-*"))
    assert kept == ["generation-000002.lbug", "generation-000003.lbug"]


@pytest.mark.skipif(sys.platform == "win32", reason="an open file is not swept on Windows")
def test_an_open_reader_keeps_its_revision(folder):
    with open_store(folder).read() as graph:
        for name in "abc":
            add_step(folder, name)
        assert graph.nodes(o.STEP).name.tolist() == ["first"]


def test_a_reader_whose_generation_is_swept_reads_the_pointer_again(folder, monkeypatch):
    verified_path = Generations.verified_path

    def overtaken(self, generation):
        monkeypatch.undo()
        add_step(folder, "second")
        add_step(folder, "third")
        return verified_path(self, generation)

    monkeypatch.setattr(Generations, "verified_path", overtaken)
    assert steps(folder) == ["first", "second", "third"]


def test_the_file_does_not_grow_with_the_number_of_writes(folder):
    sizes = []
    for _ in range(21):
        add_step(folder, "first")
        sizes.append(max(folder.glob("generation-*")).stat().st_size)
    assert sizes[19] <= sizes[9] <= sizes[8]


def test_a_killed_writer_leaves_the_old_state_or_the_new(tmp_path):
    rng, folder, reached = random.Random(2), tmp_path / "store", 0
    for _ in range(5):
        command = [sys.executable, "-c", ENDLESS_WRITER, folder]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as writer:
            writer.stdout.readline()
            time.sleep(rng.uniform(0, 0.6))
            writer.kill()
        with open_store(folder).read() as graph:
            assert graph.revision > reached
            reached = graph.revision
            assert graph.nodes(o.BATCH).arrival.tolist() == [reached] * 300
            assert graph.nodes(o.STEP).position.tolist() == [reached]


def test_a_newer_format_is_refused(folder):
    (folder / "current.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        steps(folder)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("current.json", lambda path: path.unlink()),
        ("current.json", lambda path: path.write_text("{")),
        ("generation-000001.lbug", lambda path: path.unlink()),
        ("generation-000001.lbug", lambda path: path.write_bytes(path.read_bytes()[:5000])),
    ],
)
def test_damage_is_named_and_nothing_is_written_over_it(folder, name, damage):
    damage(folder / name)
    for use in (steps, lambda folder: add_step(folder, "x")):
        with pytest.raises(StoreError, match=f"damaged: {name}"):
            use(folder)


def test_a_folder_of_other_files_is_left_alone(write, tmp_path):
    write("thesis.docx", "years of work")
    with pytest.raises(StoreError, match="holds other files"):
        add_step(tmp_path, "x")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]


@pytest.mark.parametrize("cell", [1.5, "text"])
def test_a_thousand_columns_fit_in_the_buffer_pool(folder, cell):
    cells = {f"column {number}": cell for number in range(1000)}
    with open_store(folder).write() as graph:
        graph.put_nodes(o.BATCH, pd.DataFrame({"id": ["a", "b"], **cells}))
    add_step(folder, "second")
    with open_store(folder).read() as graph:
        assert graph.nodes(o.BATCH)[list(cells)].eq(cell).all(axis=None)
