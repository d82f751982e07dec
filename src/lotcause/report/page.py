"""Sections, which the report, the web app and `--plot` all show, and the page that holds them."""

import base64
import hashlib
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Self

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lotcause.report.figures import Figure
from lotcause.report.wording import number, percent
from lotcause.schema.names import counted
from lotcause.schema.rows import Rows

Tone = Literal["plain", "good", "warning", "bad"]

STATIC = Path(__file__).with_name("static")
_AMOUNT = re.compile(r"[-+<>]?\d[\d,.]*(e[-+]\d+)?(%| \S{1,6})?")


@dataclass(frozen=True)
class Headline:
    """A number in large type."""

    label: str
    value: str | float | None
    detail: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Note:
    """Something that the reader must not miss."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Section:
    """A card with a title, filled by a template."""

    title: str
    template: str
    context: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, title: str, *parts: str | Note | list[Headline] | Figure | Rows | None) -> Self:
        """One part below the other, with no template of its own. Empty parts are left out."""
        return cls(title, "parts.html", {"parts": [part for part in parts if part]})

    def render(
        self,
        batch_url: Callable[[str], str] | None = None,
        beside_cause: Callable[[str, str, str], Markup] | None = None,
    ) -> Markup:
        """`batch_url` makes links of batches. `beside_cause` is given batch, quality and cause."""
        slots = {"batch_url": batch_url, "beside_cause": beside_cause}
        frame = ENVIRONMENT.get_template("section.html")
        return Markup(frame.render({**self.context, **slots, "section": self}))


def standalone(title: str, sections: Sequence[Section], subtitle: str = "") -> str:
    """A page that needs no other file, and whose policy lets it fetch nothing."""
    cards = [section.render() for section in sections]
    drawn = any('<div class="plot"' in card for card in cards)
    files = (plotly_script(), STATIC / "figures.js") if drawn else ()
    scripts = [Markup(file.read_text(encoding="utf-8")) for file in files]
    digests = (hashlib.sha256(script.encode()).digest() for script in scripts)
    return ENVIRONMENT.get_template("standalone.html").render(
        title=title,
        subtitle=subtitle,
        cards=cards,
        style=Markup((STATIC / "lotcause.css").read_text(encoding="utf-8")),
        scripts=scripts,
        hashes=[base64.b64encode(digest).decode() for digest in digests],
    )


def plotly_script() -> Path:
    """plotly.js, as the plotly package ships it."""
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).with_name("package_data") / "plotly.min.js"


def cell(value: Any) -> str:
    """Any plain value, as a table shows it."""
    if isinstance(value, list | tuple):
        return ", ".join(map(cell, value))
    if pd.isna(value):
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M}".removesuffix(" 00:00")
    return number(value) if isinstance(value, float) else str(value)


def _numeric_places(columns: Sequence[str], rows: Sequence[Sequence[Any]]) -> set[int]:
    """The columns that line up on the right: amounts, with or without a sign and a unit."""
    return {
        place
        for place, name in enumerate(columns)
        if (cells := [text for row in rows if (text := cell(row[place]))])
        and all(map(_AMOUNT.fullmatch, cells))
        and name.lower() != "batch"
    }


ENVIRONMENT = Environment(
    loader=PackageLoader("lotcause.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
ENVIRONMENT.filters.update(number=number, percent=percent, counted=counted, cell=cell)
ENVIRONMENT.filters["numeric_places"] = _numeric_places
ENVIRONMENT.globals.update(version=version("lotcause"), batch_url=None)
ENVIRONMENT.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
