"""The SHAP summary plot: a panel for a forest, a row for a parameter, a dot for a batch."""

import math
import re
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from lotcause.inference.arrays import Floats
from lotcause.report.wording import number
from lotcause.schema.mining import ShapSummary

_MOST_PARAMETERS = 10
_LONGEST_NAME = 32
_WIDTH, _LEFT, _RIGHT = 860, 270, 830
_HEADER, _ROW, _TITLE, _AXIS = 84, 26, 34, 56
_DOT = 2.2
_LOW, _USUAL, _HIGH = (33, 102, 172), (170, 160, 190), (200, 30, 45)
_FULL_COLOUR_SPREADS = 3.0
_NO_VALUE = "#333"
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def shap_svg(summaries: Sequence[ShapSummary]) -> str:
    parts, top = [*_header()], _HEADER
    for summary in summaries:
        importance = np.abs(summary.shap).mean(axis=1)
        shown = np.argsort(-importance, kind="stable")[:_MOST_PARAMETERS]
        shown = shown[importance[shown] > 0]
        parts += _panel(summary, shown.tolist(), top)
        top += _TITLE + _ROW * len(shown) + _AXIS
    if not summaries:
        parts.append(_text(20, top + 20, "No forest could be fitted, so there is nothing to show."))
        top += _AXIS
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {top}" '
            f'width="{_WIDTH}" height="{top}" font-family="sans-serif" font-size="12">',
            "<title>SHAP summary</title>",
            '<rect width="100%" height="100%" fill="white"/>',
            *parts,
            "</svg>\n",
        ]
    )


def shap_page(summaries: Sequence[ShapSummary]) -> str:
    head = (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>SHAP summary</title>\n'
    )
    return f"{head}{shap_svg(summaries)}</html>\n"


def _header() -> Iterator[str]:
    yield _text(20, 28, "What the forests lean on", 'font-size="17" font-weight="bold"')
    yield _text(
        20,
        48,
        "A dot is a held-out batch, good or defective. Further right, its value of that parameter "
        "made the defect look more likely.",
    )
    for x, value, label in (
        (26, -math.inf, "low for like batches"),
        (176, 0.0, "usual"),
        (246, math.inf, "high"),
        (310, math.nan, "a category, or a blank"),
    ):
        yield f'<circle cx="{x}" cy="65" r="5" fill="{_colour(value)}"/>'
        yield _text(x + 10, 69, label)


def _panel(summary: ShapSummary, shown: list[int], top: int) -> Iterator[str]:
    doubt = "" if summary.beats_chance else " (no better than chance: read nothing into it)"
    title = f"{summary.quality}, {summary.state}{doubt}"
    yield _text(20, top + 22, title, 'font-size="14" font-weight="bold"')
    top += _TITLE
    bottom = top + _ROW * len(shown)
    shap = summary.shap[shown]
    ticks = _ticks(float(shap.min(initial=0)), float(shap.max(initial=0)))
    scale = (_RIGHT - _LEFT) / (ticks[-1] - ticks[0])
    for tick in ticks:
        x, stroke = _LEFT + (tick - ticks[0]) * scale, "#e4e4e4" if tick else "#777"
        yield f'<path d="M{x:.1f} {top}V{bottom}" stroke="{stroke}"/>'
        yield _text(x, bottom + 15, number(tick, 3), 'text-anchor="middle"')
    label = "SHAP value: the change in the forest's vote for this defect"
    yield _text((_LEFT + _RIGHT) / 2, bottom + 33, label, 'text-anchor="middle" fill="#555"')
    for place, parameter in enumerate(shown):
        name, middle = summary.parameters[parameter], top + _ROW * (place + 0.5)
        short = name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME - 1]}…"
        yield f'<g fill-opacity="0.75"><title>{_escaped(name)}</title>'
        yield _text(_LEFT - 12, middle + 4, short, 'text-anchor="end" fill-opacity="1"')
        across = _LEFT + (shap[place] - ticks[0]) * scale
        for x, y, value in zip(across, _swarm(across), summary.values[parameter], strict=True):
            yield f'<circle cx="{x:.1f}" cy="{middle + y:.1f}" r="{_DOT}" fill="{_colour(value)}"/>'
        yield "</g>"


def _ticks(low: float, high: float) -> list[float]:
    rough = (high - low or 1) / 7
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * multiple for multiple in (1, 2, 5, 10) if unit * multiple >= rough)
    first = math.floor(low / step)
    return [step * n for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _swarm(across: Floats) -> Floats:
    """Dots that would overlap are stacked above and below the line, within the row."""
    columns = np.round(across / (2 * _DOT))
    offsets = np.zeros(len(across))
    for column in np.unique(columns):
        own = np.flatnonzero(columns == column)
        reach = min((len(own) - 1) * _DOT / 2, _ROW / 2 - _DOT - 1)
        offsets[own] = np.random.default_rng(0).permutation(np.linspace(-reach, reach, len(own)))
    return offsets


def _colour(spreads: float) -> str:
    if math.isnan(spreads):
        return _NO_VALUE
    share, end = min(abs(spreads) / _FULL_COLOUR_SPREADS, 1), _HIGH if spreads > 0 else _LOW
    mixed = (round(usual + share * (far - usual)) for usual, far in zip(_USUAL, end, strict=True))
    return f"#{bytes(mixed).hex()}"


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{_escaped(text)}</text>'


def _escaped(text: str) -> str:
    return escape(_NOT_IN_XML.sub(" ", text))
