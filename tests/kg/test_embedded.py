"""What is particular to the store in a folder."""

import json
import sys

import pandas as pd
import pytest

from lotcause.errors import StoreError
from lotcause.kg import open_store
from lotcause.kg.embedded.folder import Folder
from lotcause.schema import ontology as o

STEPS = "MATCH (s:Step) RETURN s.name ORDER BY s.name"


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


def test_a_write_replaces_only_the_files_of_the_tables_that_it_changes(folder):
    with open_store(folder).write() as graph:
        graph.put_nodes(o.EQUIPMENT, pd.DataFrame({"name": ["press"]}))
    add_step(folder, "second")
    files = sorted(path.name for path in (folder / "tables").iterdir())
    assert files == ["Equipment-000002.parquet", "Step-000003.parquet"]


@pytest.mark.skipif(sys.platform == "win32", reason="an open file is not swept on Windows")
def test_an_open_reader_keeps_its_revision(folder):
    with open_store(folder).read() as graph:
        for name in "abc":
            add_step(folder, name)
        assert graph.nodes(o.STEP).name.tolist() == ["first"]


def test_a_reader_whose_generation_is_swept_reads_the_pointer_again(folder, monkeypatch):
    current = Folder.current
    calls = iter(range(100))

    def overtaken(self):
        generation = current(self)
        if next(calls) == 1:  # the first only asks for the format
            add_step(folder, "second")
        return generation

    monkeypatch.setattr(Folder, "current", overtaken)
    assert steps(folder) == ["first", "second"]


def asked(folder):
    return [name for [name] in open_store(folder).query(STEPS, {}, 20).values]


def test_cypher_follows_each_write_and_its_copies_do_not_pile_up(folder, monkeypatch):
    monkeypatch.setattr("lotcause.kg.embedded.cypher_copy._MOST_PATCHES", 1)
    names, sizes = ["first"], []
    for name in "ghi":
        add_step(folder, name)
        names.append(name)
        assert asked(folder) == names
        sizes.append(sorted(path.stat().st_size for path in folder.glob("cache/*.lbug")))
    assert [len(kept) for kept in sizes] == [1, 2, 2]
    assert min(sizes[2]) < max(sizes[1])  # built anew, without the holes that a patch leaves


@pytest.mark.parametrize("name", ["*.lbug", "cypher.json"])
def test_a_damaged_cache_is_made_again(folder, name):
    asked(folder)
    [path] = folder.glob(f"cache/{name}")
    path.write_bytes(path.read_bytes()[:40])
    assert asked(folder) == ["first"]


def test_a_store_that_may_only_be_read_answers_cypher(folder, monkeypatch):
    monkeypatch.setattr("os.access", lambda *_: False)  # permissions do not bind root
    assert asked(folder) == ["first"]
    assert not (folder / "cache").exists()


def test_a_newer_format_is_refused(folder):
    (folder / "current.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(StoreError, match=r"format 99.*Upgrade"):
        steps(folder)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("current.json", lambda path: path.unlink()),
        ("current.json", lambda path: path.write_text("{")),
        ("current.json", lambda path: path.write_text(path.read_text().replace("Step", "Stop"))),
        ("Step-000001.parquet", lambda path: path.unlink()),
        ("Step-000001.parquet", lambda path: path.write_bytes(path.read_bytes()[:100])),
        ("Step-000001.parquet", lambda path: path.write_bytes(path.read_bytes()[::-1])),
    ],
)
def test_damage_is_named_and_nothing_is_written_over_it(folder, name, damage):
    damage(next(folder.rglob(name)))
    for use in (steps, asked, lambda folder: add_step(folder, "x")):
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
    found = open_store(folder).query("MATCH (b:Batch) RETURN b.`column 999`", {}, 20)
    assert found.values == [[cell], [cell]]
