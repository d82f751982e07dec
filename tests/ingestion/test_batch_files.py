import math
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lotcause.errors import InputError
from lotcause.ingestion.tables import delimited, limits
from lotcause.ingestion.tables.encoding import guess_encoding

CLEAN = """lot,made,heat,crew,mass
007,2026-03-21 08:00,1250.5,Müller,1999
8,2026-03-22 09:30,980.25,día,2001.5
9,2026-03-23 20:00,,Müller,12
"""
SEMICOLONS = CLEAN.replace(",", ";")
HEADER, *ROWS = CLEAN.splitlines()


def replaced(text, *pairs):
    for old, new in pairs:
        text = text.replace(old, new)
    return text


def dated(spelling):
    days = ("21", "22", "23")
    return replaced(CLEAN, *((f"2026-03-{day}", spelling.format(day)) for day in days))


def column(name, *cells, separator=";"):
    rows = (f"{number}{separator}{cell}" for number, cell in enumerate(cells, 1))
    return "\n".join([f"lot{separator}{name}", *rows])


def test_a_clean_file_gives_typed_values(load):
    values, notes = load(CLEAN)
    assert values.index.tolist() == ["007", "8", "9"]
    assert values.loc["007"].tolist() == [datetime(2026, 3, 21, 8), 1250.5, "Müller", 1999]
    assert math.isnan(values.loc["9", "heat"])
    assert notes == ""


SAME = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "decimal comma": SEMICOLONS.replace(".", ","),
    "thousands points": replaced(SEMICOLONS, (".", ","), ("1250", "1.250"), ("1999", "1.999")),
    "thousands commas": replaced(SEMICOLONS, ("1250", "1,250"), ("1999", "1,999")),
    "thousands spaces": replaced(SEMICOLONS, ("1250", "1\xa0250")),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "title": "Kiln 2, March\nexported by the lab\n\n" + CLEAN,
    "units row": "\n".join([HEADER, ",,°C,,kg", *ROWS]),
    "totals row": CLEAN + "Total,,2230.75,,4012.5\n",
    "empty rows": "\n".join([HEADER, "", ROWS[0], "   ", ",,,,", *ROWS[1:], "", ""]),
    "header again": "\n".join([HEADER, ROWS[0], HEADER, *ROWS[1:]]),
    "header case": "\n".join([HEADER.upper().replace(",", " ,"), *ROWS]),
    "spaces": CLEAN.replace(",", " , "),
    "quotes after spaces": "\n".join(
        ", ".join(f'"{cell}"' for cell in line.split(",")) for line in CLEAN.splitlines()
    ),
    "separator at row ends": "\n".join([HEADER, *(row + "," for row in ROWS)]),
    "missing word": CLEAN.replace(",,", ",N/A,"),
    "category case": CLEAN.replace(",Müller,12", ",müller.,12"),
    "day first": dated("{}/03/2026"),
    "month first": dated("3/{}/2026").replace("20:00", "8:00 PM"),
    "dots": dated("{}.03.26"),
    "month name": dated("{} Mar 2026"),
    "offset": CLEAN.replace("2026-03-21 08:00", "2026-03-21T10:00:00+02:00"),
}


@pytest.mark.parametrize("name", SAME)
def test_a_file_as_people_save_it_reads_like_the_clean_one(load, name):
    assert load(SAME[name])[0].equals(load(CLEAN)[0])


def test_an_older_encoding_is_named_and_can_be_set(load):
    data = CLEAN.replace("Müller", "Иванов").replace("día", "ночь").encode("cp1251")
    assert load(data, encoding="cp1251")[0].crew.tolist() == ["Иванов", "ночь", "Иванов"]
    with pytest.raises(InputError, match=r"row 2: the text is not utf-8.*`encoding = "):
        load(data, encoding="utf-8")
    assert load(CLEAN.encode("utf-8-sig"), encoding="cp1251")[0].crew["8"] == "día"


@pytest.mark.parametrize(
    ("encoding", "day", "night"),
    [
        ("gbk", "甲班白天", "乙班夜间"),
        ("cp949", "주간 근무조", "야간 근무조"),
        ("cp1251", "день", "ночь"),
    ],
)
def test_an_older_encoding_is_guessed_and_the_guess_is_shown(load, encoding, day, night):
    values, notes = load(replaced(CLEAN, ("Müller", day), ("día", night)).encode(encoding))
    assert values.crew.tolist() == [day, night, day]
    assert f'"{day}, {night}". If that is garbled, set `encoding`' in notes


@given(st.text(st.characters(codec="utf-8"), min_size=1), st.integers(0, 3))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
def test_any_valid_utf8_is_taken_for_utf8(write, text, place):
    # The sample that is judged ends near byte 131,072, maybe inside a character.
    data = ("lot,x\n" + "1,2\n" * 32_766 * (place > 0) + " " * place + text).encode()
    assert guess_encoding(write("a.csv", data)) == ("utf-8", "")


@pytest.mark.parametrize("crew", ["犁扳筋巴", "\x1b[32mlaté", "63 ℃ 👨\u200d🎨", "Иванов"])
def test_utf8_is_never_taken_for_another_encoding(load, crew):
    assert load(CLEAN.replace("día", crew))[0].crew["8"] == crew


def test_all_bad_cells_are_reported_at_once(load):
    first = column("heat", "1", "20 1OO", "3", "inf", "5", "#DIV/0!", "7")
    second = "Title\n\nlot,made,mass\n1,yesterday,1\n\n2,2026-02-30,<LOD\n,2026-01-01,2\n"
    with pytest.raises(InputError) as raised:
        load(first, second)
    lines = [line.rpartition(".csv, ")[2] for line in str(raised.value).splitlines()]
    assert lines[:4] == [
        'row 3, column "heat": "20 1OO" is not a number (2 more like it: rows 5, 7).',
        'row 7, column "lot": the cell is blank, but is the batch key.',
        'row 6, column "mass": "<LOD" is not a number.',
        'row 4, column "made": "yesterday" is not a date (1 more like it: row 6).',
    ]
    assert lines[4].startswith("Nothing was loaded.")


@pytest.mark.parametrize(
    ("text", "setting", "expected"),
    [
        (column("heat", "1,234", "2,345"), {"decimal": ","}, 1.234),
        (column("heat", "1,234", "2,345"), {"decimal": "."}, 1234),
        (column("heat", "1.234", "987"), {"decimal": ","}, 1234),
        (column("made", "03/04/2026"), {"date_order": "day-first"}, datetime(2026, 4, 3)),
        (column("made", "03/04/2026"), {"date_order": "month-first"}, datetime(2026, 3, 4)),
        (column("made", "26-03-21"), {"date_order": "year-first"}, datetime(2026, 3, 21)),
    ],
)
def test_an_ambiguous_file_names_the_setting_that_settles_it(load, text, setting, expected):
    with pytest.raises(InputError, match=f"row 2.*\n.*{next(iter(setting))}"):
        load(text)
    assert load(text, **setting)[0].iloc[0, 0] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (HEADER, "has a header but no rows"),
        (b"PK\x03\x04\x14\x00\x06\x00", "cannot be opened as a workbook"),
        ("lott,heat\n1,2", 'no column "lot".*Did you mean "lott"'),
        ("lot,heat,heat\n1,2,3", 'columns 2 and 3 are both named "heat"'),
        (CLEAN.replace("heat", "heta"), r'steps\[fire\].settings.*"heat".*Did you mean "heta"'),
        (CLEAN + "10,2026-03-24", "row 5: .* has 2 cells, but the header has 5"),
        (CLEAN.replace("980.25", "980,25"), "row 3: .* has 6 cells"),
        ('lot,heat,note\n1,2,"oops\n2,3,x\n3,4,y\n', 'row 2, column "note".*opens a quote'),
        (column("heat", "1.2", "1,234", "1.3"), 'row 3, column "heat".*another decimal mark'),
        (column("heat", "1.5", "12,5", "2.5"), 'row 3, column "heat".*not a number'),
        (column("heat", *(f"{n}.5 kg" for n in range(20))), '"0.5 kg" is not a number'),
        (column("heat", "1", "10²"), "not a number"),
        (column("made", "08:30"), "not a date"),
        (column("made", "46082.5"), "not a date"),
        (column("made", "13/01/2026", "14/01/2026", "01/15/2026"), "row 4.*not a date"),
        (column("crew", "x" * 40_000), "longer than"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_a_minus_sign_may_come_last(load):
    assert load(column("heat", "3,5-", "1.250,5", "-"))[0].heat.dropna().tolist() == [-3.5, 1250.5]


def test_a_file_over_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        load(CLEAN)


def test_crossed_or_absent_limit_columns_are_refused(load):
    qualities = [{"name": "mass", "lower": "least", "upper": 2000}]
    with pytest.raises(InputError, match=r'qualities\[mass\].lower.*no column "least"'):
        load(CLEAN, qualities=qualities)
    with pytest.raises(InputError, match=r'is above its upper limit.*"1"'):
        load("lot,mass,least\n1,5,2001", qualities=qualities)


def test_missing_words_and_category_codes_can_be_declared(load):
    text = "lot,heat,crew\n1,-9999.0,01\n2,broken,2\n3,5,none"
    values, _ = load(text, missing=[-9999, "Broken"], categories=["crew"])
    assert values.heat.isna().tolist() == [True, True, False]
    assert values.crew.tolist() == ["01", "2", "none"]


def test_columns_that_are_ignored_or_absent_are_said_to_be(load):
    _, notes = load("lot,heat,weather\n1,2,fine")
    assert 'ignored 1 column that the plant description does not name: "weather"' in notes
    assert '"made", "crew", "mass"' in notes


def test_the_parts_of_a_key_cannot_run_together(load):
    values, _ = load("coil,part,heat\na/b,c,1\na,b/c,2\na,b,3", batch=["coil", "part"])
    assert values.heat.to_dict() == {"a%2Fb/c": 1, "a/b%2Fc": 2, "a/b": 3}


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=5),
    st.sampled_from([".", ",", ".,", ",.", ", ", ".'"]),
)
def test_a_number_means_the_same_in_any_notation(load, hundredths, marks):
    notation = str.maketrans({".": marks[0], ",": marks[1:]})
    cells = [f"{number / 100:,.2f}".translate(notation) for number in hundredths]
    assert load(column("heat", *cells))[0].heat.tolist() == [n / 100 for n in hundredths]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(st.integers(0, len(CLEAN)), st.integers(0, 8), st.text('0,;"\n\r .-/e\0é', max_size=4))
def test_a_damaged_file_is_read_or_refused_but_never_crashes(load, start, length, junk):
    try:
        values, _ = load(CLEAN[:start] + junk + CLEAN[start + length :])
    except InputError as error:
        assert ".csv" in str(error)
    else:
        assert len(values) >= 2


@pytest.mark.parametrize("size", [1, 7, 40])
def test_blocks_of_any_size_give_the_same_rows_and_row_numbers(load, monkeypatch, size):
    text = CLEAN.replace("día", '"two\nlines"').replace("\n", "\r\n")
    whole = load(text)[0]
    monkeypatch.setattr(delimited, "BLOCK_CHARACTERS", size)
    assert load(text)[0].equals(whole)
    with pytest.raises(InputError, match='row 4, column "mass"'):
        load(text.replace(",12\r", ",twelve\r"))


def test_a_file_with_no_header_or_other_names_is_described_under_files(load):
    with pytest.raises(InputError, match="no header, name its `columns`"):
        load("\n".join(ROWS))
    files = [{"match": "A.*", "columns": HEADER.split(",")}, {"match": "b.csv", "decimal": ","}]
    assert load("\n".join(ROWS), files=files)[0].equals(load(CLEAN)[0])
    assert load(CLEAN, files=files)[0].equals(load(CLEAN)[0])
    renamed = [{"rename": {"charge": "lot"}}]
    assert load(CLEAN.replace("lot", "Charge"), files=renamed)[0].equals(load(CLEAN)[0])
    lined_up = load("lot   heat\n  1    2.5 \n 10   13.0", files=[{"separator": " "}])[0]
    assert lined_up.heat.to_dict() == {"1": 2.5, "10": 13}


def test_rows_with_no_key_go_by_their_file_and_place(load):
    values, _ = load("Title\nheat,mass\n1,5\n\n2,6", "heat,mass\n3,7", batch="(row)")
    assert values.heat.to_dict() == {"a:1": 1, "a:2": 2, "b:1": 3}


def test_a_units_row_that_contradicts_the_description_is_pointed_out(load):
    notes = load("\n".join([HEADER, ",,°F,,kg", *ROWS]), units={"heat": "°C", "mass": "kg"})[1]
    assert 'gives "heat" in "°F", but [units] says "°C"' in notes
    assert '"mass" in' not in notes


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("MAX_FILE_COLUMNS", "4 columns"),
        ("MAX_TABLE_CELLS", "4 cells"),
        ("MAX_ROW_BYTES", "one row"),
    ],
)
def test_a_table_over_a_limit_is_refused(load, monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 4)
    with pytest.raises(InputError, match=f"over the limit of .*{message}"):
        load(CLEAN)
