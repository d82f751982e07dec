import pytest

from lotcause.errors import InputError
from lotcause.ingestion.plain_table import PlainTable
from lotcause.schema.sources import censored_column

SAVED = """Weights of March

Lot;Net Weight;Line;Made;Speed
007;1,5;north;01.03.2026 08:00;3
008;;North;13.03.2026 09:00;4
009;2,25;north;14.03.2026 10:00;5
Total;3,75;;;
"""


def test_columns_are_found_and_typed_in_a_file_as_people_save_it(write):
    table = PlainTable(write("w.csv", SAVED), ["net_weight"])
    values = table.read(
        numbers=["net_weight"], text=["lot"], times=["MADE"], either=["line", "speed"]
    )
    assert values.index.tolist() == [4, 5, 6]
    assert values["Net Weight"].fillna(-1).tolist() == [1.5, -1, 2.25]
    assert values["Lot"].tolist() == ["007", "008", "009"]
    assert values["Line"].tolist() == ["north"] * 3
    assert values["Made"].dt.day.tolist() == [1, 13, 14]
    assert values["Speed"].tolist() == [3.0, 4.0, 5.0]
    assert any("sums up" in note for note in table.notes)


def test_a_row_that_is_blank_only_in_the_column_asked_for_is_kept(write):
    values = PlainTable(write("w.csv", SAVED), ["net weight"]).read(numbers=["net weight"])
    assert values.index.tolist() == [4, 5, 6]


def test_a_misspelled_column_gets_a_suggestion_from_below_a_title(write):
    with pytest.raises(InputError, match=r'no column "net wieght". Did you mean "Net Weight"'):
        PlainTable(write("w.csv", SAVED), ["net wieght"]).read(numbers=["net wieght"])


def test_a_bad_cell_is_named_by_file_row_and_column(write):
    table = PlainTable(write("w.csv", "x\n1\n2\nbroken\n"), ["x"])
    with pytest.raises(InputError, match=r'w.csv, row 4, column "x": "broken" is not a number'):
        table.read(numbers=["x"])


def test_a_bound_is_refused_unless_it_is_asked_for(write):
    table = PlainTable(write("w.csv", "x\nmg\n0.5\n<0.1\n"), ["x"])
    values = table.read(numbers=["x"], bounds=True)
    assert values["x"].tolist() == [0.5, 0.1]
    assert values[censored_column("x")].fillna("").tolist() == ["", "<"]
    with pytest.raises(InputError, match="is not a number"):
        table.read(numbers=["x"])


def test_a_lone_column_keeps_its_decimal_commas_and_its_blanks(write):
    values = PlainTable(write("w.csv", "x\n\n1,5\n\n2,25\n"), ["x"]).read(numbers=["x"])
    assert values["x"].fillna(-1).tolist() == [-1, 1.5, -1, 2.25]
