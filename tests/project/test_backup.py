import io
import json
import random
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from lotcause import InputError, Project, StoreError
from lotcause.kg import backup
from lotcause.schema import ontology as o
from tests import sample_plant
from tests.sample_plant import assert_same_graph, whole_graph


def altered(source, path, name, change):
    """A backup with one member changed, and with checksums that agree with the change."""
    with zipfile.ZipFile(source) as old, zipfile.ZipFile(path, "w") as new:
        for member in old.namelist():
            content = old.read(member)
            if member == name == backup.MANIFEST:
                content = json.dumps(change(json.loads(content)))
            elif member == name:
                content = change(pd.read_parquet(io.BytesIO(content))).to_parquet(index=False)
            new.writestr(member, content)
    return path


def test_the_sample_has_something_of_every_kind_and_property(sample_graph):
    for kind, frame in sample_graph.items():
        assert len(frame), kind
    for declared in (p for kind in o.KINDS for p in kind.properties):
        assert any(
            f[declared.name].notna().any()
            for k, f in sample_graph.items()
            if declared in k.properties
        )


def test_a_backup_restores_everything(store_location, sample_backup, sample_graph, tmp_path):
    project = Project(store_location)
    project.import_(sample_backup)
    assert_same_graph(whole_graph(store_location), sample_graph)
    again = project.ingest(*sample_plant.write_files(tmp_path))
    assert (again.unchanged, again.revision) == (5, 1)


def test_either_store_gives_the_same_exports(store_location, sample, sample_graph, tmp_path):
    project = sample_plant.build(store_location, tmp_path)
    for name in ("g.zip", "g.ttl", "g.jsonld", "g.xlsx"):
        project.export(tmp_path / name)
        sample.export(tmp_path / "expected" / name)
        assert (tmp_path / name).read_bytes() == (tmp_path / "expected" / name).read_bytes(), name
    Project(tmp_path / "back.graph").import_(tmp_path / "g.zip")
    assert_same_graph(whole_graph(tmp_path / "back.graph"), sample_graph)


def test_a_store_with_data_is_refused(store_location, sample_backup, write):
    project = Project(store_location)
    project.ingest(write("a.csv", "lot\n1\n"), write("a.toml", 'name = "other"\nbatch = "lot"'))
    before = whole_graph(store_location)
    with pytest.raises(StoreError, match="not empty"):
        project.import_(sample_backup)
    assert_same_graph(whole_graph(store_location), before)


def test_an_import_that_fails_late_leaves_the_store_empty(store_location, sample_backup, tmp_path):
    name = "Result-LIKELY_CAUSE-Parameter.parquet"
    path = altered(sample_backup, tmp_path / "b.zip", name, lambda t: t.assign(target="nowhere"))
    with pytest.raises(InputError, match="damaged: a LIKELY_CAUSE edge has a target that does not"):
        Project(store_location).import_(path)
    assert all(frame.empty for frame in whole_graph(store_location).values())
    Project(store_location).import_(sample_backup)


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        (backup.MANIFEST, lambda m: m | {"format": 99}, "format 99.*Upgrade lotcause"),
        (backup.MANIFEST, lambda m: m | {"format": 0}, "no lotcause ever wrote format 0"),
        (backup.MANIFEST, lambda m: [], "damaged"),
        (backup.MANIFEST, lambda m: m | {"rows": {"Ghost": 1}}, "damaged.*Ghost"),
        ("Claim.parquet", lambda t: t[1:], "Claim has 2 rows, and should have 3"),
        ("Claim.parquet", lambda t: t.assign(extra=1), "does not declare"),
        ("Claim.parquet", lambda t: t.assign(source=[[1]] * 3), "holds lists"),
        ("Step.parquet", lambda t: t.assign(position="first"), "damaged"),
        ("Plant.parquet", lambda t: t.assign(description="{}"), "damaged"),
    ],
)
def test_a_bad_backup_gets_one_line_and_no_store(sample_backup, tmp_path, name, change, message):
    path = altered(sample_backup, tmp_path / "b.zip", name, change)
    with pytest.raises(InputError, match=message) as refusal:
        Project(tmp_path / "new.graph").import_(path)
    assert "\n" not in str(refusal.value)
    assert not (tmp_path / "new.graph").exists()


def test_a_changed_or_missing_byte_never_gives_another_graph(sample_backup, sample_graph, write):
    rng, whole, refused = random.Random(3), sample_backup.read_bytes(), 0
    for trial in range(60):
        place = rng.randrange(len(whole))
        flipped = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        try:
            graph = backup.read_backup(write("b.zip", flipped if trial % 10 else whole[:place]))
        except InputError:
            refused += 1
        else:
            assert_same_graph(graph, sample_graph)
    assert refused > 50


@pytest.mark.parametrize(
    "column",
    [
        pa.repeat(0.0, 2_000_000),
        pa.DictionaryArray.from_arrays(pa.repeat(0, 1_000), ["x" * 100_000]),
    ],
    ids=["many rows", "long text"],
)
def test_a_small_file_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch, column):
    monkeypatch.setattr(backup, "MAX_UNPACKED_BYTES", 10_000_000)
    with zipfile.ZipFile(path := tmp_path / "b.zip", "w") as archive:
        archive.writestr(backup.MANIFEST, json.dumps({"format": 1, "rows": {"Batch": len(column)}}))
        with archive.open("Batch.parquet", "w") as file:
            pq.write_table(pa.table({"id": column}), file, store_schema=False)
    assert path.stat().st_size < 100_000
    with pytest.raises(InputError, match="unpacks to more than"):
        backup.read_backup(path)


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent.zip", "No such file"), ("g.ttl", "not a lotcause backup"), ("g.xlsx", "not a lot")],
)
def test_another_kind_of_file_is_named_as_such(lotcause, sample, tmp_path, name, message):
    if name != "absent.zip":
        sample.export(tmp_path / name)
    done = lotcause("import", tmp_path / name, "--store", tmp_path / "new.graph")
    assert done.exit_code == 1
    assert message in done.stderr
