"""Numbers and summaries as people read them."""

import math
import re

from lotcause.schema.names import counted
from lotcause.schema.summaries import Ingested

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")


def number(value: float, digits: int = 6) -> str:
    """At most `digits` significant digits, but never fewer than the whole part has."""
    if value == 0 or not 1e-4 <= abs(value) < 1e15:
        return f"{value + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def percent(share: float, decimals: int = 0) -> str:
    """Rounding never turns some into none, or most into all."""
    least = 10.0 ** -(decimals + 2)
    if 0 < share < least:
        return f"<{least:.{decimals}%}"
    return f">{1 - least:.{decimals}%}" if 1 - least < share < 1 else f"{share:.{decimals}%}"


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell. An apostrophe keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if _FORMULA.match(text) else text


def describe_ingest(ingested: Ingested) -> str:
    columns = f", {counted(ingested.new_columns, 'new column')}" if ingested.new_columns else ""
    return (
        f"Batches: {ingested.added:,} new, {ingested.changed:,} changed, "
        f"{ingested.unchanged:,} unchanged{columns}. The store holds "
        f"{counted(ingested.batches, 'batch')} with {counted(ingested.defects, 'defect')}."
    )
