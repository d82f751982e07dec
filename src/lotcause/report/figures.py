"""Figures, as Plotly specifications in plain dicts: plotly's own objects are slow to build."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from html import escape
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Spec = dict[str, Any]

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
SKY, PURPLE = "#56b4e9", "#cc79a7"
INK, MUTED, GREY, FAINT = "#1c2733", "#566573", "#a9b4bf", "#e8ecf0"

MOST_POINTS = 2_000
_DIGITS = 10
_LONGEST_LABEL = 40
_OUR_MARKUP = ("hovertemplate", "texttemplate")
_AXIS = {
    "automargin": True,
    "gridcolor": FAINT,
    "linecolor": GREY,
    "zeroline": False,
    "exponentformat": "none",
    "title": {"standoff": 10, "font": {"size": 12, "color": MUTED}},
    "tickfont": {"color": MUTED},
}
_THEME = {
    "colorway": [BLUE, ORANGE, GREEN, PURPLE, SKY, RED],
    "font": {"size": 12, "color": INK},
    "margin": {"l": 10, "r": 16, "t": 16, "b": 10},
    "paper_bgcolor": "rgba(0,0,0,0)",
    "plot_bgcolor": "rgba(0,0,0,0)",
    "hovermode": "closest",
    "hoverlabel": {"bgcolor": "white", "bordercolor": GREY, "font": {"color": INK}},
    "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "traceorder": "normal"},
    "xaxis": {**_AXIS, "showgrid": False, "showline": True},
    "yaxis": _AXIS,
}


@dataclass(frozen=True)
class Figure:
    """Traces and a layout, which may hold arrays, series, times and NaN.

    Every string is shown as plain text, except a `hovertemplate` or `texttemplate`. So a user's
    name goes into those only by reference, as `%{text}`, `%{meta}` or `%{customdata}`.
    """

    description: str
    """What it shows, for those who cannot see it."""
    data: Sequence[Spec]
    layout: Spec = field(default_factory=dict)
    title: str = ""
    height: int = 300

    def spec(self) -> Spec:
        layout = {"template": {"layout": _THEME}, "height": self.height, **_plain(self.layout)}
        return {"data": _plain(self.data), "layout": layout}


def axis(name: str, unit: str | None = None, **settings: Any) -> Spec:
    return {"title": {"text": f"{name} ({unit})" if unit else name}, **settings}


def named_axis(names: Sequence[str], **settings: Any) -> Spec:
    """Names at 0, 1, 2 and so on. Plotly would take `007` for a number, and merge equal labels."""
    labels = [shortened(name) for name in names]
    ticks = {"tickvals": list(range(len(names))), "ticktext": labels, "tickfont": {"color": INK}}
    return {**ticks, "showgrid": False, "fixedrange": True, "ticklabelstandoff": 6, **settings}


def shortened(name: str, longest: int = _LONGEST_LABEL) -> str:
    """Cut in the middle, since tags often differ only at their ends."""
    half = longest // 2
    return name if len(name) <= longest else f"{name[:half]}…{name[1 - half :]}"


def level(at: Any, label: str = "", colour: str = RED, *, upright: bool = False) -> Spec:
    """A dashed line right across the figure, such as a limit, for the layout's `shapes`."""
    on, along = "xy" if upright else "yx"
    place = {"textposition": "end", "textangle": 0, "yanchor": "bottom"}
    return {
        "type": "line",
        **{f"{on}0": at, f"{on}1": at, f"{along}0": 0, f"{along}1": 1},
        f"{along}ref": f"{along} domain",
        "line": {"color": colour, "width": 1.5, "dash": "dash"},
        "label": {"text": label, "font": {"size": 11, "color": MUTED}, **place},
    }


def thinned(
    values: ArrayLike, marked: ArrayLike | None = None, most: int = MOST_POINTS
) -> NDArray[np.intp]:
    """The positions to draw of a long series: its ends, and the extremes of each stretch.

    Points where `marked` is true are kept too, and are thinned only if they outnumber `most`.
    """
    series = pd.Series(np.asarray(values, dtype=float))
    if len(series) <= most:
        return np.arange(len(series))
    known = series.dropna()
    stretches = known.groupby(known.index * (most // 2) // len(series))
    kept: list[ArrayLike] = [[0, len(series) - 1], stretches.idxmin(), stretches.idxmax()]
    if marked is not None:
        places = np.flatnonzero(marked)
        kept.append(places[thinned(series.to_numpy()[places], most=most)])
    return np.unique(np.concatenate(kept)).astype(np.intp)


def _plain(value: Any) -> Any:
    """What JSON can hold, with the tags and `%{...}` that Plotly reads in text made harmless."""
    if isinstance(value, str):
        return escape(value, quote=False).replace("%{", "%&#123;").replace("\n", "<br>")
    if isinstance(value, float):
        return float(f"{value:.{_DIGITS}g}") if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: part if key in _OUR_MARKUP else _plain(part) for key, part in value.items()}
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind == "M":
        return _plain(value.astype("datetime64[us]").tolist())
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index):
        return _plain(value.tolist())
    if isinstance(value, list | tuple | range):
        return [_plain(part) for part in value]
    if value is pd.NaT or value is pd.NA:
        return None
    return value.replace(tzinfo=None).isoformat(" ") if isinstance(value, datetime) else value
