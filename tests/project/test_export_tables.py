import csv
import zipfile
from datetime import datetime

import openpyxl
import pandas as pd
import pytest

from lotcause import InputError
from lotcause.report import table_files
from lotcause.report.star import star_schema
from lotcause.schema import ontology as o
from tests.sample_plant import BATCHES, HEAT, ODD_BATCH, THICK, THIN

JOINS = {
    ("batches", "batch"): "results causes claims batch_conditions made_from",
    ("results", "result"): "causes claims",
    ("qualities", "quality"): "results causes claims influences",
    ("parameters", "parameter"): "causes.cause claims.cause claims influences.cause influences",
    ("conditions", "condition"): "batch_conditions claim_conditions conditions.kind_of",
    ("claims", "claim"): "claim_conditions",
    ("sources", "source"): "claims.stated_by",
    ("runs", "run"): "causes influences",
}


@pytest.fixture(scope="module")
def star(sample, tmp_path_factory):
    sample.export(folder := tmp_path_factory.mktemp("star") / "tables")
    return {path.stem: pd.read_parquet(path) for path in folder.glob("*.parquet")}


def rows(table, columns):
    return [
        tuple(None if pd.isna(value) else value for value in row)
        for row in table[columns.split()].itertuples(index=False)
    ]


def test_each_key_is_unique_and_each_reference_finds_its_row(star):
    for (table, key), references in JOINS.items():
        assert star[table][key].is_unique
        for reference in references.split():
            other, _, column = reference.partition(".")
            assert set() < set(star[other][column or key].dropna()) <= set(star[table][key])


def test_batches_hold_every_cell_and_a_column_called_batch_gives_way(star):
    batches = star["batches"].set_index("batch")
    assert batches["Batch_"].to_dict() == {row[0]: row[5] for row in BATCHES}
    assert batches.loc["007", HEAT] == 0.1 + 0.2
    assert batches.loc["7", "made_at"] == datetime(2026, 3, 1, 9)


def test_results_and_causes_say_what_was_traced(star):
    results = star["results"]
    assert len(results) == 9
    assert rows(results[results.defect == 1], "batch quality state verdict top_cause") == [
        ("7", "thickness", "high", "explained", HEAT),
        (ODD_BATCH, "surface", "fail", None, None),
        (ODD_BATCH, "thickness", "low", "unexplained", o.UNEXPLAINED),
    ]
    assert rows(star["causes"], "result rank cause probability") == [
        (THICK, 1, HEAT, 0.9),
        (THICK, 2, "Batch", 0.25),
        (THIN, 1, o.UNEXPLAINED, 1.0),
    ]


def test_a_claim_is_one_row_whatever_it_is_about(star):
    assert rows(star["claims"], "claim cause quality batch parameter stance stated_by") == [
        ("c1", "speed", "thickness", "7", None, "supports", "day shift"),
        ("c2", HEAT, "surface", None, None, "supports", "=manual"),
        ("c3", "Batch", None, None, "speed", "refutes", "=manual"),
    ]


def test_a_parameter_carries_its_step(star):
    found = rows(star["parameters"], "parameter role unit step position equipment")
    assert (HEAT, "setting", "°C", "mix", 1, "mixer") in found
    assert (o.UNEXPLAINED, "unrecorded", None, None, None, None) in found


def test_a_kind_that_no_table_uses_gets_a_table_of_its_own(sample_graph, star):
    alert = o.NodeType("ChartAlert", "derived", "", (o.Property("id", "text", ""),))
    tables = star_schema({**sample_graph, alert: pd.DataFrame({"id": ["a"]})})
    assert set(tables) - set(star) == {"chart_alert"}


def test_csv_holds_the_same_tables_with_formulas_disarmed(sample, star, tmp_path):
    sample.export(tmp_path / "tables.csv")
    for name, table in star.items():
        with (tmp_path / "tables.csv" / f"{name}.csv").open(encoding="utf-8", newline="") as file:
            header, *lines = csv.reader(file)
        assert (header, len(lines)) == (list(table.columns), len(table))
        assert not [cell for line in lines for cell in line if cell.startswith(("=", "@"))]
    batches = pd.read_csv(tmp_path / "tables.csv" / "batches.csv", dtype={HEAT: str})
    assert ("'=cmd", -13) in rows(batches, "batch speed")
    assert batches[HEAT].map(float).equals(star["batches"][HEAT])


def test_a_header_is_no_formula_either(tmp_path):
    table_files.write_csv({"t": pd.DataFrame({"=x": [1.0]})}, tmp_path)
    assert (tmp_path / "t.csv").read_text() == '"\'=x"\n1\n'


def as_in_excel(value):
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return value.round("ms")
    return pytest.approx(value, rel=1e-15) if isinstance(value, float) else value


def test_the_workbook_holds_the_same_cells_and_no_formula(sample, star, tmp_path):
    sample.export(path := tmp_path / "tables.xlsx")
    workbook = openpyxl.load_workbook(path)
    assert set(workbook.sheetnames) == set(star)
    for name, table in star.items():
        header, *lines = workbook[name].values
        assert list(header) == list(table.columns)
        assert lines == [tuple(map(as_in_excel, row)) for row in table.itertuples(index=False)]
    with zipfile.ZipFile(path) as archive:
        sheets = b"".join(archive.read(name) for name in archive.namelist() if "sheets/" in name)
    assert b"=1+1" in sheets
    assert b"<f>" not in sheets
    assert b"<hyperlink" not in sheets


def test_what_excel_cannot_hold_as_a_value_is_text(tmp_path):
    markup = "<r><t>a</t></r></is><f>1+1</f><is><r></r>"
    table = pd.DataFrame({"n": [float("inf")], "t": [datetime(1850, 1, 2)], markup: [markup]})
    table_files.write_workbook({"t": table}, tmp_path / "t.xlsx")
    assert list(openpyxl.load_workbook(tmp_path / "t.xlsx")["t"].values) == [
        ("n", "t", markup),
        ("inf", "1850-01-02 00:00:00", markup),
    ]


@pytest.mark.parametrize(
    ("column", "message"),
    [(range(1_048_576), "1,048,576 rows"), (["x" * 32_768], '32,768 characters in a cell of "c"')],
    ids=["rows", "characters"],
)
def test_a_table_that_excel_would_cut_short_is_refused(tmp_path, column, message):
    with pytest.raises(InputError, match=message):
        table_files.write_workbook({"t": pd.DataFrame({"c": column})}, tmp_path / "t.xlsx")
    assert not list(tmp_path.iterdir())
