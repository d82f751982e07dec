from dataclasses import replace
from datetime import date

import pytest
import xlsxwriter

from lotcause import InputError
from lotcause.ingestion.claims.links import check_links
from lotcause.ingestion.claims.statements import read_claim_files
from lotcause.schema.claims import Claim

ROWS = [
    [
        "Root Cause",
        "Quality",
        "State",
        "Conditions",
        "Batch",
        "Stance",
        "Author",
        "Date",
        "Document",
    ],
    [
        "speed 3",
        "exit_temp",
        "High",
        "grade=x60; hard",
        "",
        "",
        "rolling team",
        "2026-03-02",
        "SOP",
    ],
    ["C content", "EXIT_THICKNESS", "", "", "12", "refutes", "", "", ""],
    ["SPEED_1", "ROLL_FORCE_2", "", "", "", "forbidden", "", "", ""],
]
CLAIMS = [
    Claim(
        *("SPEED_3", "rolling team", "EXIT_TEMP"),
        state="high",
        conditions=(("FAMILY", "hard"), ("GRADE", "X60")),
        stated_on=date(2026, 3, 2),
        document="SOP",
    ),
    Claim("CARBON", "expert", "EXIT_THICKNESS", batch="12", state="high", stance="refutes"),
    Claim("SPEED_1", "expert", effect="ROLL_FORCE_2", stance="refutes"),
]
TURTLE = """@prefix : <urn:example:> .
:a :cause :SPEED_3 ; :quality "exit temp" ; :state "high" ; :conditions "GRADE=X60", "FAMILY=hard" ;
   :author [ <http://www.w3.org/2000/01/rdf-schema#label> "rolling team" ] ; :document "SOP" ;
   :date "2026-03-02"^^<http://www.w3.org/2001/XMLSchema#date> .
:b :cause "CARBON" ; :quality :EXIT_THICKNESS ; :batch 12 ; :stance :refutes .
:c :cause :SPEED_1 ; :effect :ROLL_FORCE_2 ; :stance "forbidden" .
"""


def as_read_from(name):
    return [replace(claim, status="confirmed", read_from=name) for claim in CLAIMS]


@pytest.fixture
def read(history, write):
    return lambda text, name="claims.csv": read_claim_files([write(name, text)], history)


@pytest.fixture
def refusal(read):
    def lines(*arguments):
        with pytest.raises(InputError) as refused:
            read(*arguments)
        return str(refused.value)

    return lines


def test_csv(read):
    assert read("\n".join(map(",".join, ROWS))) == (as_read_from("claims.csv"), [])


def test_turtle(read):
    assert read(TURTLE, "claims.ttl") == (as_read_from("claims.ttl"), [])


def test_a_workbook_with_a_cover_a_title_and_typed_cells(history, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "claims.xlsx") as book:
        book.add_worksheet("Cover").write(0, 0, "What we know")
        sheet = book.add_worksheet("Claims")
        sheet.write(0, 1, "Cause")
        for number, row in enumerate(ROWS, 2):
            sheet.write_row(number, 1, row)
        sheet.write(3, 8, date(2026, 3, 2), book.add_format({"num_format": "dd/mm/yy"}))
        sheet.write(4, 5, 12)
    claims, [note] = read_claim_files([path], history)
    assert claims == as_read_from("claims.xlsx")
    assert "claims.xlsx[Claims]: the header is row 3" in note


def test_a_merged_cell_counts_for_each_of_its_rows(history, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "claims.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["cause", "CARBON", "FURNACE"])
        sheet.write_row(0, 1, ["quality", "stance"])
        sheet.merge_range("B2:B3", "scale")
        sheet.merge_range("C2:C3", "refutes")
    claims, _ = read_claim_files([path], history)
    assert [(claim.quality, claim.stance) for claim in claims] == [("scale", "refutes")] * 2


def test_the_plants_own_columns_give_conditions_and_the_batch(read):
    text = "cause,quality,GRADE,coil,colour\nCARBON,scale,dc01,,red\nCARBON,scale,,007,\n"
    (general, single), [note] = read(text)
    assert (general.conditions, general.state, single.batch) == (
        (("GRADE", "DC01"),),
        "fail",
        "007",
    )
    assert note.endswith('ignored the columns "colour".')


def test_every_bad_cell_is_reported_with_the_nearest_name(refusal):
    message = refusal(
        "cause,quality,state,conditions,batch,stance,date\n"
        "F3 speed,EXIT_TMP,hot,GRAD=X60,7,maybe,soon\n"
        "\n"
        ",EXIT_TEMP,,GRADE=X6,C-101,,\n"
        "EXIT_TEMP,EXIT_THICKNESS,low,GRADE=X60; GRADE=DC01,C-101,,\n"
        "SPEED_1,SPEED_1,high,,,,\n"
        "CARBON,scale,low,,,,\n"
    )
    *lines, closing = message.splitlines()
    expected = [
        (2, "date", "is not a date."),
        (2, "cause", 'Did you mean "SPEED_3"?'),
        (2, "quality", 'Did you mean "EXIT_TEMP"?'),
        (2, "batch", 'Did you mean "007"?'),
        (2, "state", '"low", "high", "fail".'),
        (2, "conditions", 'Did you mean "GRADE"?'),
        (2, "stance", '"required", "forbidden".'),
        (4, "cause", "is empty."),
        (4, "conditions", 'Did you mean "X60"?'),
        (4, "batch", 'not out of specification in "C-101".'),
        (5, "cause", "is not a parameter of this plant."),
        (5, "conditions", "its own row."),
        (5, "state", 'is high in "C-101".'),
        (6, "cause", "linked to itself."),
        (6, "state", "Leave the cell empty."),
        (7, "state", 'can only be "fail".'),
    ]
    for line, (row, column, end) in zip(lines, expected, strict=True):
        assert f'claims.csv, row {row}, column "{column}": ' in line
        assert line.endswith(end)
    assert closing.startswith("Nothing was loaded.")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", "cause,quality,stanse\nCARBON,scale,no\n", 'Did you mean "stance"?'),
        ("a.csv", "why,what\nCARBON,scale\n", 'needs a column "cause"'),
        ("a.csv", "cause,quality,stance\nCARBON,scale,yes\nCARBON,scale,no\n", "opposite of"),
        ("a.xlsx", b"PK\3\4 cut short", "cannot be read"),
        ("a.ttl", "@prefix : <urn:x:> .\n:a :cause ; .\n", "line 2: not Turtle"),
        ("a.ttl", "<urn:a> <urn:b> <urn:c> .", "holds no claim"),
        ("a.ttl", '<urn:a> <urn:cause> "CARBON", "SPEED_1" .', "more than once"),
        ("a.ttl", '<urn:a> <urn:cause> "CARBN" ; <urn:about> "scale" .', 'claim a, column "cause"'),
    ],
)
def test_a_file_that_cannot_be_used_is_explained(refusal, name, text, message):
    assert message in refusal(text, name)


def test_mined_claims_cannot_be_imported(read):
    claims, [note] = read("cause,quality,source\nCARBON,scale,SHAP\n")
    assert claims == []
    assert "skipped 1 claim by shap" in note


def links(*arrows, **more):
    more = {"status": "confirmed", **more}
    return [Claim(a.split()[0], "team", effect=a.split()[1], **more) for a in arrows]


def test_every_cycle_is_named(history):
    stored = links("SPEED_1 SCREW_DOWN_1", "FURNACE ENTRY_TEMP")
    new = links("SCREW_DOWN_1 SPEED_1", "ENTRY_TEMP FURNACE", "SPEED_1 SPEED_2")
    with pytest.raises(InputError) as refused:
        check_links(stored + new, new, history.plant)
    assert sorted(str(refused.value).splitlines()[:-1]) == [
        "The required links form a cycle: ENTRY_TEMP -> FURNACE -> ENTRY_TEMP.",
        "The required links form a cycle: SCREW_DOWN_1 -> SPEED_1 -> SCREW_DOWN_1.",
    ]


@pytest.mark.parametrize(
    ("claims", "message"),
    [
        (links("SPEED_2 SPEED_1"), "SPEED_2 -> SPEED_1 runs against .* F2 comes after F1"),
        (links("ROLL_FORCE_1 SPEED_1"), "from a reading of step F1 to a setting"),
        (links("CARBON SPEED_1") + links("CARBON SPEED_1", stance="refutes"), "and forbidden by"),
    ],
)
def test_an_impossible_link_is_named(history, claims, message):
    with pytest.raises(InputError, match=message):
        check_links(claims, claims, history.plant)


def test_links_that_are_forbidden_or_rejected_make_no_cycle(history):
    claims = links("SPEED_1 SPEED_2") + links("SPEED_2 SPEED_1", stance="refutes")
    claims += links("SPEED_2 SPEED_1", status="rejected")
    check_links(claims, claims, history.plant)
