import zipfile

import docx
import pytest
from reportlab.lib.styles import ParagraphStyle, getSampleStyleSheet
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

from lotcause import InputError
from lotcause.ingestion.claims import files
from lotcause.ingestion.claims.prose import documents
from lotcause.ingestion.claims.prose.documents import read_document
from lotcause.ingestion.claims.prose.proposals import ProseReader

FINDING = (
    "After a long look at every trace that the mill had recorded during the night, the meeting "
    "agreed that the high exit temperature on those coils had been caused by the speed of the "
    "third stand, and not by the furnace."
)
TABLE = [["Defect", "Root cause", "Action"], ["Thin strip", "F2 screw down", "Check F1 speed"]]
EXPECTED = [
    ("SPEED_3", "EXIT_TEMP", "supports"),
    ("FURNACE", "EXIT_TEMP", "refutes"),
    ("CARBON", "EXIT_TEMP", "refutes"),
    ("SCREW_DOWN_2", "EXIT_THICKNESS", "supports"),
]
CHINESE = (
    "经过对夜班全部生产记录的认真核对和反复讨论之后与会的所有人员一致认为"
    "本次出口厚度偏厚是由第二机架的轧制力过大造成的。"
)


@pytest.fixture
def found(history):
    def found_in(path, encoding=None):
        claims = ProseReader(history).propose(read_document(path, encoding), "notes")
        return [(claim.cause, claim.quality, claim.stance) for claim in claims]

    return found_in


def write_pdf(path, parts, **options):
    SimpleDocTemplate(str(path), invariant=True, **options).build(parts)
    return path


def test_word(found, tmp_path):
    document = docx.Document()
    document.add_heading("Minutes", 0)
    document.add_paragraph(FINDING)
    document.add_heading("Ruled out", 2)
    document.add_paragraph("Carbon", style="List Bullet")
    document.add_heading("Log", 2)
    table = document.add_table(0, 3)
    for texts in TABLE:
        for cell, text in zip(table.add_row().cells, texts, strict=True):
            cell.text = text
    document.save(path := tmp_path / "minutes.docx")
    assert found(path) == EXPECTED


@pytest.mark.parametrize("alignment", [0, 4], ids=["ragged", "justified"])
def test_pdf(found, tmp_path, alignment):
    styles = getSampleStyleSheet()
    body = ParagraphStyle("body", styles["BodyText"], alignment=alignment)
    parts = [
        *(Paragraph("Minutes", styles["Title"]), Paragraph(FINDING, body)),
        *(Paragraph("Ruled out", styles["Heading2"]), Paragraph("Carbon", body, bulletText="•")),
        *(PageBreak(), Paragraph("Log", styles["Heading2"]), Table(TABLE)),
    ]
    assert found(write_pdf(tmp_path / "minutes.pdf", parts)) == EXPECTED


def test_a_chinese_pdf(found, tmp_path):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    style = ParagraphStyle("body", fontName="STSong-Light", wordWrap="CJK")
    path = write_pdf(tmp_path / "纪要.pdf", [Paragraph(CHINESE, style)])
    assert found(path) == [("ROLL_FORCE_2", "EXIT_THICKNESS", "supports")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_text_is_unicode_or_in_the_encoding_of_the_plant(found, write, encoding):
    path = write("notes.txt", f"{CHINESE}\r\n".encode(encoding))
    assert found(path, "gbk") == [("ROLL_FORCE_2", "EXIT_THICKNESS", "supports")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", CHINESE.encode("gbk"), "not utf-8"),
        ("a.doc", b"\xd0\xcf\x11\xe0 and so on", "Save it as .docx or PDF"),
        ("a.docx", b"PK\3\4 cut short", "cannot be read"),
        ("a.docx", b"plain words", "is damaged"),
        ("a.pdf", b"%PDF-1.4 cut short", "cannot be read as a PDF"),
    ],
)
def test_a_file_that_cannot_be_read_is_named(write, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        read_document(write(name, content))


def test_a_scan_and_a_locked_pdf_are_explained(tmp_path):
    with pytest.raises(InputError, match="OCR"):
        read_document(write_pdf(tmp_path / "scan.pdf", [Spacer(1, 1)]))
    with pytest.raises(InputError, match="password"):
        read_document(write_pdf(tmp_path / "locked.pdf", [Table(TABLE)], encrypt="secret"))


@pytest.mark.parametrize(
    ("module", "limit", "name"),
    [
        (files, "MAX_FILE_BYTES", "a.txt"),
        (documents, "MAX_CHARACTERS", "a.txt"),
        (files, "MAX_UNPACKED_BYTES", "a.docx"),
        (documents, "MAX_PAGES", "a.pdf"),
    ],
)
def test_each_limit_is_enforced(tmp_path, write, monkeypatch, module, limit, name):
    write("a.txt", FINDING)
    write_pdf(tmp_path / "a.pdf", [Table(TABLE), PageBreak(), Table(TABLE)])
    with zipfile.ZipFile(tmp_path / "a.docx", "w") as packed:
        packed.writestr("word/document.xml", FINDING)
    monkeypatch.setattr(module, limit, 1)
    with pytest.raises(InputError, match="over the limit"):
        read_document(tmp_path / name)
