"""Names the encoding of a text file."""

import codecs
import re
from pathlib import Path

from lotcause.errors import InputError

# What Windows writes in the languages of most plants. Rarer encodings would only add wrong guesses.
_CANDIDATES = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "cp949", "cp932", "cp1250", "cp1251", "cp1252"),
)
_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}
_SAMPLE_BYTES = 1 << 17


def read_text_file(path: Path, encoding: str | None) -> str:
    """For prose, where a wrong guess would have nobody to notice it: UTF-8 unless told."""
    data, encoding = path.read_bytes(), marked_encoding(path) or encoding or "utf-8"
    if not data.strip():
        raise InputError(f"{path} is empty.")
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        row = data.count(b"\n", 0, error.start) + 1
        raise not_text(f"{path}, row {row}", encoding) from None


def not_text(where: str, encoding: str) -> InputError:
    return InputError(
        f"{where}: the text is not {encoding}. Save the file as UTF-8, or name its "
        'encoding in plant.toml, as in `encoding = "cp1252"` or "gbk".'
    )


def marked_encoding(path: Path) -> str | None:
    """What a byte-order mark says, which counts before any setting."""
    with path.open("rb") as file:
        start = file.read(3)
    return next((name for mark, name in _MARKS.items() if start.startswith(mark)), None)


def guess_encoding(path: Path) -> tuple[str, str]:
    """The encoding, and if it is not Unicode, some of the file's words as it reads them."""
    if not (sample := _telling_part(path)):
        return "utf-8", ""
    import chardet

    found = chardet.detect(sample, include_encodings=_CANDIDATES, compat_names=False)["encoding"]
    encoding = "utf-8" if found in (None, "ascii") else str(found)
    if encoding.startswith("utf"):
        return encoding, ""
    cells = re.split(r'[,;|"\t\r\n]', sample.decode(encoding, "replace"))
    return encoding, ", ".join(dict.fromkeys(cell for cell in cells if not cell.isascii()))


def _telling_part(path: Path) -> bytes:
    """The first stretch that is not plain ASCII, which all the candidates but UTF-16 share."""
    with path.open("rb") as file:
        if b"\0" in (part := file.read(_SAMPLE_BYTES))[:4]:
            return part
        while part and part.isascii():
            part = file.read(_SAMPLE_BYTES)
        return part + file.readline(_SAMPLE_BYTES)
