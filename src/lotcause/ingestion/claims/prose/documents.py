"""Gets the text of a document. Headings, lists and tables come out as Markdown."""

import io
import logging
import re
from collections.abc import Iterator
from pathlib import Path

from lotcause.errors import InputError
from lotcause.ingestion.claims.files import is_zip, read_bytes, text_encoding, unreadable
from lotcause.ingestion.tables.encoding import read_text_file

MAX_CHARACTERS = 1_000_000
MAX_PAGES = 500


def read_document(path: Path, encoding: str | None = None) -> str:
    data = read_bytes(path)
    if data.startswith(b"%PDF"):
        text = _pdf_text(path, data)
    elif is_zip(path, data):
        with unreadable(path, "a Word document (.docx)"):
            text = "\n".join(_word_lines(data))
    elif data.startswith((b"\xd0\xcf\x11\xe0", b"{\\rtf")):
        raise InputError(f"{path} is in an old Office format, or locked. Save it as .docx or PDF.")
    elif path.suffix.lower() in (".pdf", ".docx"):
        raise InputError(f"{path} is damaged: it does not start as a {path.suffix} file does.")
    else:
        text = read_text_file(path, text_encoding(data, encoding))
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"{path} is over the limit of {MAX_CHARACTERS:,} characters. Split it.")
    return text


def _word_lines(data: bytes) -> Iterator[str]:
    import docx
    from docx.table import Table

    for part in docx.Document(io.BytesIO(data)).iter_inner_content():
        if isinstance(part, Table):
            for row in part.rows:
                cells = (re.sub(r"\s*\n\s*", "; ", cell.text.strip()) for cell in row.cells)
                yield f"| {' | '.join(cell.replace('|', '/') for cell in cells)} |"
        else:
            style = (part.style and part.style.name) or ""
            if heading := re.fullmatch(r"Title|Heading (\d)", style):
                yield f"{'#' * int(heading[1] or 1)} {part.text}"
            else:
                listed = "List" in style or part.paragraph_format.element.xpath("./w:pPr/w:numPr")
                yield f"- {part.text}" if listed else part.text
        yield ""


def _pdf_text(path: Path, data: bytes) -> str:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # it logs each flaw that it repairs
    with unreadable(path, "a PDF that opens without a password"):
        pages = pypdf.PdfReader(io.BytesIO(data)).pages
        if len(pages) > MAX_PAGES:
            raise InputError(f"{path} is over the limit of {MAX_PAGES} pages. Split it.")
        # Only the layout mode keeps paragraphs and table rows apart.
        text = "\n".join(
            page.extract_text(extraction_mode="layout") for page in pages if "/Contents" in page
        )
    if not text.strip():
        raise InputError(f"{path} holds no text. If it is a scan, run it through OCR first.")
    return text
