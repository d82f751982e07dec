from datetime import datetime

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lotcause.errors import InputError

HEADER = ["lot", "made", "heat", "crew", "mass"]
ROWS = [
    ["007", datetime(2026, 3, 4, 8), 1.234, "Müller", 1999],
    [8, datetime(2026, 3, 5), 987, None, 2001.5],
]
CSV = "lot,made,heat,crew,mass\n007,2026-03-04 08:00,1.234,Müller,1999\n8,2026-03-05,987,,2001.5"
reusing_files = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def workbook(tmp_path):
    def write_workbook(change=None, **sheets):
        path = tmp_path / "book.xlsx"
        with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yy hh:mm"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
            if change:
                change(sheet)
        return path

    return write_workbook


@pytest.fixture
def parquet(tmp_path):
    def write_parquet(**columns):
        pd.DataFrame(columns).to_parquet(tmp_path / "a.parquet")
        return tmp_path / "a.parquet"

    return write_parquet


def test_a_workbook_reads_like_the_clean_file(load, workbook):
    rows = [["Kiln 2"], [], *([None, *row] for row in (HEADER, [None, None, "°C"], *ROWS))]
    values, notes = load(workbook(Notes=[["Ask the lab"]], Lots=rows, Empty=[]))
    assert values.equals(load(CSV)[0])
    assert "book.xlsx[Notes] was skipped" in notes


def test_no_notation_applies_to_a_cell_that_is_a_number_already(load, workbook, parquet):
    book = workbook(Lots=[["lot", "heat"], [1, 1.234], [2, "1,5"], [3, 987]])
    assert load(book, decimal=",")[0].heat.tolist() == [1.234, 1.5, 987]
    assert load(parquet(lot=[1, 2], heat=[1.234, 987]), decimal=",")[0].heat["1"] == 1.234


def test_each_sheet_is_loaded_unless_one_is_named(load, workbook):
    book = workbook(March=[HEADER, ROWS[0]], April=[HEADER, ROWS[1]])
    assert load(book)[0].index.tolist() == ["007", "8"]
    assert load(book, files=[{"sheet": "april"}])[0].index.tolist() == ["8"]
    with pytest.raises(InputError, match=r'no sheet "May"\. It has "March", "April"'):
        load(book, files=[{"sheet": "May"}])


def test_a_cell_merged_over_rows_holds_for_each(load, workbook):
    book = workbook(lambda sheet: sheet.merge_range("D2:D3", "night"), Lots=[HEADER, *ROWS])
    assert load(book)[0].crew.tolist() == ["night", "night"]


def test_a_formula_that_failed_is_no_blank(load, workbook):
    book = workbook(lambda s: s.write_formula("C3", "=1/0", None, "#DIV/0!"), Lots=[HEADER, *ROWS])
    with pytest.raises(InputError, match='row 3, column "heat": "#DIV/0!" is not a number'):
        load(book)


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_unpacked(load, workbook):
    with pytest.raises(InputError, match="over the limit of 20,000,000 cells"):
        load(workbook(lambda sheet: sheet.write("ZZ60000", "x"), Lots=[HEADER, *ROWS]))


def test_parquet_reads_like_the_clean_file(load, parquet):
    path = parquet(
        lot=["007", "8"],
        made=pd.to_datetime(["2026-03-04 09:00", "2026-03-05 01:00"]).tz_localize("Europe/Paris"),
        heat=pd.array([1.234, 987], "float32"),
        crew=pd.Categorical(["Müller", None]),
        mass=[1999, 2001.5],
        trace=[[1], [2]],
    )
    assert load(path, timezone="Asia/Seoul")[0].equals(load(CSV)[0])


def test_parquet_that_holds_no_readable_cells_is_refused(load, parquet):
    with pytest.raises(InputError, match='column "heat": it holds list'):
        load(parquet(lot=[1], heat=[[1, 2]]))
    with pytest.raises(InputError, match='row 3, column "heat": "inf" is not a number'):
        load(parquet(lot=[1, 2], heat=[1, float("inf")]))
    with pytest.raises(InputError, match="no rows"):
        load(parquet(lot=[], heat=[]))


@reusing_files
@given(st.lists(st.floats(-1e15, 1e15), min_size=1, max_size=4))
def test_any_number_survives_parquet_exactly(load, parquet, numbers):
    assert load(parquet(lot=range(len(numbers)), heat=numbers))[0].heat.tolist() == numbers


@reusing_files
@given(st.booleans(), st.floats(0, 1), st.binary(max_size=4), st.booleans())
def test_a_damaged_file_never_crashes(load, workbook, parquet, as_book, where, junk, cut):
    path = workbook(Lots=[HEADER, *ROWS]) if as_book else parquet(lot=["1"], heat=[2.0])
    data = path.read_bytes()
    start = int(where * len(data))
    try:
        values, _ = load(data[:start] + junk + (b"" if cut else data[start + len(junk) :]))
    except InputError as error:
        assert "a.csv" in str(error)
    else:
        assert len(values)
