"""Converts between units of measure."""

import re
import unicodedata
from functools import cache
from typing import Any

import pandas as pd

from lotcause.schema.batches import rounded

# Only symbols with one meaning. Pint would read "gr" as grains, "mt" as millitonnes and a "bag" as
# 94 lb, and would evaluate any arithmetic.
_SYMBOL = (
    "[nuμmcdk]?(?:g|m|l|L|s|mol|P|St)|[nuμmhkMG]?(?:Pa|N|W|V|A|J|Hz|S|Ω|ohm|bar)"
    "|t|lb|lbf|kgf|oz|in|ft|psi|ksi|atm|mmHg|min|h|K|°C|°F|%|‰|ppm|ppb"
)
_TERM = rf"(?:{_SYMBOL})(?:\^?-?[1-4])?"
_UNIT = re.compile(rf"(?:1/)?{_TERM}(?:[/*]{_TERM}){{0,3}}")
# On a factory's report these are neither coulombs, farads nor counts per second.
_AS_LABS_WRITE = {"C": "°C", "F": "°F", "cps": "cP", "cPs": "cP", "mcg": "ug"}


def tidy_unit(unit: str) -> str:
    """Without what typing changes. Letter case stays, since mPa is not MPa."""
    unit = unicodedata.normalize("NFKC", unit.replace("º", "°")).replace("\N{MINUS SIGN}", "-")
    unit = re.sub(r" ?[.·⋅*] ?| ", "*", re.sub(r" ?([/°]) ?", r"\1", " ".join(unit.split())))
    return _AS_LABS_WRITE.get(unit, unit)


def convert(values: pd.Series, unit: str, target: str) -> pd.Series | None:
    """None if one unit cannot be turned into the other."""
    unit, target = tidy_unit(unit), tidy_unit(target)
    if unit == target:
        return values
    if not (_UNIT.fullmatch(unit) and _UNIT.fullmatch(target)):
        return None
    import pint

    try:
        converted = _registry().Quantity(values.to_numpy(), _for_pint(unit)).to(_for_pint(target))
    except (pint.PintError, ValueError, AssertionError, SyntaxError, TypeError):
        return None
    return rounded(pd.Series(converted.magnitude, index=values.index))


def _for_pint(unit: str) -> str:
    return re.sub(r"(?<=[^\W\d])(-?\d)", r"^\1", unit)


@cache
def _registry() -> Any:
    import pint

    registry: Any = pint.UnitRegistry(on_redefinition="ignore")
    registry.define("ppb = 1e-9")
    return registry
