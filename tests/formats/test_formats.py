"""Each numbered folder here holds simulated data, in a store and a backup that its format wrote."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from lotcause import Project, StoreError
from lotcause.kg import backup, migrations, open_store
from lotcause.kg.embedded.folder import Folder
from lotcause.kg.parquet import pack
from lotcause.kg.store import FORMAT_VERSION
from lotcause.schema import ontology as o
from lotcause.schema.graph import table_name
from tests.sample_plant import assert_same_graph, whole_graph

HERE = Path(__file__).parent
FORMATS = range(1, FORMAT_VERSION + 1)


def unpacked_store(version, folder):
    with zipfile.ZipFile(HERE / str(version) / "store.zip") as archive:
        archive.extractall(folder)
    return folder


def test_each_older_format_has_a_step():
    assert list(migrations.STEPS) == list(FORMATS[:-1])


def test_the_ontology_does_not_change_within_a_format():
    """If this fails, see "Changing the format" in docs/exchange.md."""
    with zipfile.ZipFile(HERE / str(FORMAT_VERSION) / "backup.zip") as archive:
        assert list(json.loads(archive.read(backup.MANIFEST))["rows"]) == [
            *map(table_name, o.KINDS)
        ]
        for kind in o.KINDS:
            written = pq.read_schema(archive.open(f"{table_name(kind)}.parquet")).names
            assert {declared.name for declared in kind.properties} <= set(written)


@pytest.mark.parametrize("version", FORMATS)
def test_a_store_and_a_backup_of_each_format_open_whole(version, store_location, tmp_path):
    folder, store = HERE / str(version), unpacked_store(version, tmp_path / "old.graph")
    Project(store_location).import_(folder / "backup.zip")
    graph = whole_graph(store)
    assert_same_graph(graph, whole_graph(store_location))
    assert graph[o.CLAIM].id.tolist() == ["c1", "c2", "c3"]
    assert graph[o.LIKELY_CAUSE].probability.tolist() == [0.25, 0.9, 1.0]
    project = Project(store)
    assert project.check() == []
    loaded = project.ingest(folder / "batches.csv", folder / "plant.toml")
    assert (loaded.added, loaded.changed, loaded.unchanged, loaded.defects) == (0, 0, 5, 3)


@pytest.fixture
def older_store(tmp_path):
    """An invented format 0, which says `trust` for `credibility` and has no MADE_FROM."""
    folder = Folder(unpacked_store(FORMAT_VERSION, tmp_path / "older.graph"))
    sources = whole_graph(folder.path)[o.SOURCE].rename(columns={"credibility": "trust"})
    changes = [("Source", pack(sources)), (table_name(o.MADE_FROM), None)]
    folder._point_at(replace(folder.commit(folder.current(), changes), format=0))
    return folder


def rename_trust(tables):
    return tables | {"Source": tables["Source"].rename(columns={"trust": "credibility"})}


def write_nothing(folder):
    with open_store(folder).write():
        pass


@pytest.mark.parametrize(
    "first_use",
    [
        lambda folder: Project(folder).plant(),
        lambda folder: Project(folder).query("MATCH (s:Source) RETURN s.credibility"),
        write_nothing,
    ],
    ids=["read", "query", "write"],
)
def test_an_older_store_is_upgraded_once_on_first_use(older_store, monkeypatch, caplog, first_use):
    monkeypatch.setitem(migrations.STEPS, 0, rename_trust)
    first_use(older_store.path)
    assert older_store.current().format == FORMAT_VERSION
    expected = backup.read_backup(HERE / str(FORMAT_VERSION) / "backup.zip")
    expected[o.MADE_FROM] = expected[o.MADE_FROM][:0]
    assert_same_graph(whole_graph(older_store.path), expected)
    assert caplog.text.count("upgraded from format 0") == 1


def test_an_upgrade_that_would_lose_something_changes_nothing(older_store, monkeypatch):
    monkeypatch.setitem(migrations.STEPS, 0, lambda tables: tables)
    old = older_store.current()
    with pytest.raises(StoreError, match=r"could not be upgraded.*trust"):
        Project(older_store.path).plant()
    assert older_store.current() == old
