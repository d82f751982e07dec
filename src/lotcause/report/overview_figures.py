"""The defect rate over time, and the Pareto chart."""

import math

import numpy as np
import pandas as pd

from lotcause.report.figures import BLUE, GREY, INK, MUTED, Figure, Spec, axis, level, named_axis
from lotcause.report.wording import number, percent
from lotcause.schema.names import counted

_MOST_BARS, _FEWEST_BARS = 60, 6
_BATCHES_IN_A_BAR, _DEFECTS_IN_A_BAR = 20, 2  # with fewer, the bars show only chance
_PERIODS = {
    "hour": ("h", "%Y-%m-%d %H:00"),
    "day": ("D", "%Y-%m-%d"),
    "week": ("W", "Week from %Y-%m-%d"),
    "month": ("M", "%Y-%m"),
    "quarter": ("Q", "Quarter from %Y-%m"),
    "year": ("Y", "%Y"),
}
_Z = 1.96  # of a 95% interval
_MOST_CAUSES = 10


def rate_figure(defective: pd.Series, made: pd.Series, zone: str | None) -> Figure:
    """Of tested batches, in order. With no times, they are counted off in equal runs."""
    if made.notna().any():
        each, bars = _by_time(defective, made)
        across = axis("When made", zone, type="date")
    else:
        each, bars = _by_order(defective)
        across = axis("Tested batches, in order of loading", tickformat=",d")
    rate, (low, high) = bars["sum"] / bars["size"], wilson(bars["sum"], bars["size"])
    whiskers = {"array": high - rate, "arrayminus": (rate - low).clip(0)}
    columns = {
        "type": "bar",
        "name": "Rate, with its 95% interval",
        **{"x": bars["place"], "y": rate, "width": 0.8 * bars["width"]},
        "marker": {"color": BLUE, "opacity": 0.85},
        "error_y": {**whiskers, "color": GREY, "thickness": 1.2, "width": 0},
        "customdata": bars[["label", "sum", "size"]].to_numpy(),
        "hovertemplate": "%{customdata[0]}<br>%{y:.1%}: %{customdata[1]} of %{customdata[2]}"
        "<extra></extra>",
    }
    overall = float(defective.mean())
    mean = level(overall, colour=INK) | {"name": f"Whole period, {percent(overall, 1)}"}
    top = min(1.0, 1.08 * max(rate.max(), high.quantile(0.9)))
    up = axis("Out of specification", tickformat=".1~%", range=[0, top])
    layout = {"xaxis": across, "yaxis": up, "shapes": [{**mean, "showlegend": True}]}
    worst = bars["label"].iloc[int(rate.argmax())]
    return Figure(
        f"The share of batches out of specification, by {each}: {percent(overall, 1)} in all. "
        f"Highest: {worst}, at {percent(rate.max(), 1)}.",
        [columns],
        {**layout, "showlegend": True},
        title=f"Defect rate by {each}",
        height=290,
    )


def wilson(count: pd.Series, size: pd.Series, z: float = _Z) -> tuple[pd.Series, pd.Series]:
    """Wilson's interval of a share, which holds for few batches and for a count of nought."""
    centre, reach = count + z**2 / 2, z * (count * (1 - count / size) + z**2 / 4) ** 0.5
    return (centre - reach) / (size + z**2), (centre + reach) / (size + z**2)


def _bars_wanted(defective: pd.Series) -> int:
    filled = min(len(defective) // _BATCHES_IN_A_BAR, int(defective.sum()) // _DEFECTS_IN_A_BAR)
    return min(max(filled, _FEWEST_BARS), _MOST_BARS)


def _by_time(defective: pd.Series, made: pd.Series) -> tuple[str, pd.DataFrame]:
    """The finest period that gives neither too many bars nor, if it can help it, thin ones."""
    first, last = made.min(), made.max()
    spans = {
        name: last.to_period(code).ordinal - first.to_period(code).ordinal + 1
        for name, (code, _) in _PERIODS.items()
    }
    most = _bars_wanted(defective)
    each = next((name for name, count in spans.items() if count <= most), "year")
    if spans[each] < _FEWEST_BARS:
        each = next((name for name, count in spans.items() if count <= _MOST_BARS), each)
    code, spelling = _PERIODS[each]
    bars = defective.groupby(made.dt.to_period(code).array).agg(["sum", "size"])
    periods = pd.PeriodIndex(bars.index)
    start, end = periods.start_time, (periods + 1).start_time
    width = (end - start) / pd.Timedelta(milliseconds=1)
    return each, bars.assign(place=start, width=width, label=start.strftime(spelling))


def _by_order(defective: pd.Series) -> tuple[str, pd.DataFrame]:
    least = max(len(defective) / _bars_wanted(defective), 1)
    unit = 10 ** math.floor(math.log10(least))
    run = next(unit * times for times in (1, 2, 5, 10) if unit * times >= least)
    last = round(len(defective) / run) - 1  # a few left over join the run before them
    runs = np.minimum(np.arange(len(defective)) // run, last)
    bars = defective.groupby(runs * run).agg(["sum", "size"])
    start, end = bars.index, bars.index + bars["size"]
    labels = [f"Batches {a + 1:,} to {b:,}" for a, b in zip(start, end, strict=True)]
    bars = bars.assign(place=(start + end) / 2, width=bars["size"], label=labels)
    return f"run of {counted(run, 'batch')}", bars


def pareto_figure(
    causes: pd.Series, others: pd.Series, title: str, measure: str, unit: str | None
) -> Figure:
    """`others` holds the amounts with no cause, by verdict. They count towards the whole."""
    causes = causes.sort_values(ascending=False, kind="stable")
    if len(causes) > _MOST_CAUSES + 1:
        rest = causes.iloc[_MOST_CAUSES:]
        lumped = pd.Series({f"{len(rest)} other causes": rest.sum()})
        causes = pd.concat([causes.iloc[:_MOST_CAUSES], lumped])
    amounts = pd.concat([causes, others.rename(str.capitalize)]).astype(float)
    names, places = amounts.index.tolist(), range(len(amounts))
    written = [f"{amount:,.0f}" if amount >= 100 else number(amount, 3) for amount in amounts]
    bars = {
        **{"type": "bar", "orientation": "h", "x": amounts, "y": places, "customdata": names},
        "marker": {"color": [BLUE] * len(causes) + [GREY] * len(others)},
        **{"text": written, "textposition": "outside", "cliponaxis": False},
        "hovertemplate": "%{customdata}: %{text}<extra></extra>",
    }
    running = amounts.cumsum() / amounts.sum()
    line = {
        **{"type": "scatter", "x": running, "y": places, "xaxis": "x2"},
        **{"mode": "lines+markers+text", "line": {"color": MUTED, "width": 1.2}},
        **{"text": [f" {percent(share)}" for share in running], "textposition": "middle right"},
        **{"textfont": {"color": MUTED, "size": 11}, "cliponaxis": False, "hoverinfo": "skip"},
    }
    fixed: Spec = {"showgrid": True, "fixedrange": True}
    whole = {"dtick": 1} if amounts.max() < 6 and not (amounts % 1).any() else {}
    reach = [0, 1.12 * amounts.max()]
    shares: Spec = {"range": [0, 1.2], "tickvals": [0, 0.5, 1], "tickformat": ".0%"}
    layout = {
        "xaxis": axis(measure, unit, domain=[0, 0.72], range=reach, **fixed, **whole),
        "xaxis2": axis("Running share", domain=[0.77, 1], **fixed, **shares),
        "yaxis": named_axis(names, range=[len(names) - 0.4, -0.6]),
        **{"showlegend": False, "bargap": 0.3, "margin": {"t": 4}},
    }
    listed = "; ".join(f"{name}, {amount}" for name, amount in zip(names, written, strict=True))
    return Figure(f"{title}: {listed}.", [bars, line], layout, title, 80 + 23 * len(names))
