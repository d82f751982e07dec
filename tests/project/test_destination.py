"""Where an export goes, and what it may replace."""

import errno
import json

import openpyxl
import pytest

from lotcause import InputError, Project, StoreError
from lotcause.report import table_files
from lotcause.schema.rdf import files


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("words", "written"),
    [
        (["G.TTL"], "G.TTL"),
        (["new/bi"], "new/bi/causes.parquet"),
        (["bi.parquet"], "bi.parquet/causes.parquet"),
        (["bi.csv"], "bi.csv/causes.csv"),
        (["2026.03", "--as", "csv"], "2026.03/causes.csv"),
    ],
)
def test_the_suffix_chooses_the_export(lotcause, sample_store, tmp_path, words, written):
    path, *more = words
    done = lotcause("export", tmp_path / path, *more, "--store", sample_store, "--format", "json")
    assert {"table": "Batch" if "TTL" in path else "batches", "rows": 5} in json.loads(done.stdout)
    assert (tmp_path / written).is_file()


@pytest.mark.parametrize(
    ("words", "message"),
    [(["t.xls"], 'no export of the kind "xls"'), (["t.zip", "--ontology-only"], ".ttl or .jsonld")],
)
def test_an_unknown_export_is_refused(lotcause, sample_store, tmp_path, words, message):
    done = lotcause("export", tmp_path / words[0], *words[1:], "--store", sample_store)
    assert (done.exit_code, contents(tmp_path)) == (1, {})
    assert message in done.stderr


def test_a_missing_store_is_reported_and_nothing_is_made(tmp_path):
    with pytest.raises(StoreError, match="no store"):
        Project(tmp_path / "typo").export(tmp_path / "new" / "graph.ttl")
    assert contents(tmp_path) == {}


@pytest.mark.parametrize("name", ["mine.ttl", "mine.jsonld", "mine.xlsx", "mine.zip"])
def test_only_an_earlier_export_is_replaced_without_force(sample, write, name):
    path = write(name, "years of work")
    with pytest.raises(InputError, match="not an earlier export"):
        sample.export(path)
    assert contents(path.parent) == {path: b"years of work"}
    sample.export(path, force=True)
    sample.export(path)


def test_a_workbook_that_someone_has_saved_since_is_theirs(sample, tmp_path):
    sample.export(path := tmp_path / "tables.xlsx")
    workbook = openpyxl.load_workbook(path)
    workbook.properties.lastModifiedBy = "an analyst"
    workbook.save(path)
    with pytest.raises(InputError, match="not an earlier export"):
        sample.export(path)


def test_tables_leave_other_files_in_their_folder_alone(sample, write, tmp_path):
    source = write("results.csv", "the laboratory's own")
    sample.export(tmp_path)
    sample.export(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match=r"results\.csv exists"):
        sample.export(tmp_path, kind="csv")
    assert contents(tmp_path) == before
    assert before[source] == b"the laboratory's own"


def test_a_file_and_a_folder_never_replace_each_other(sample, write, tmp_path):
    (tmp_path / "folder.ttl").mkdir()
    for path in (write("batches.csv", "mine"), tmp_path / "folder.ttl", tmp_path / "batches.csv/x"):
        with pytest.raises(InputError, match=r"Choose another name|could not be written"):
            sample.export(path, force=True)
    assert (tmp_path / "batches.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "module", "step"), [("g.ttl", files, "_rows"), ("bi", table_files, "_arrow")]
)
def test_a_full_disk_leaves_the_earlier_export(sample, tmp_path, monkeypatch, name, module, step):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    sample.export(tmp_path / name)
    before = contents(tmp_path)
    monkeypatch.setattr(module, step, fail)
    for path in (tmp_path / name, tmp_path / f"new-{name}"):
        with pytest.raises(InputError, match="could not be written: No space left"):
            sample.export(path)
    assert contents(tmp_path) == before
