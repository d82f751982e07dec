"""Compares a gauge with its reference. Agreement has to be shown, and is never assumed."""

import math
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from lotcause.errors import InputError
from lotcause.schema.batches import BatchTable
from lotcause.schema.names import counted, quoted
from lotcause.spc import columns, serial
from lotcause.spc.capability import SIGNIFICANT
from lotcause.spc.constants import Floats

_SURE_OF_DRIFT = 0.01  # it is one test among several
_FEWEST_TO_AGREE = 5  # fewer pairs can match by luck, above all when they are rounded


@dataclass(frozen=True)
class Slope:
    """A straight line through the differences."""

    slope: float
    p_value: float
    at_start: float
    at_end: float
    margin: float
    """Of the end that is further from zero, at 95% on one side."""

    @property
    def worst(self) -> float:
        return max(abs(self.at_start), abs(self.at_end))

    @property
    def is_clear(self) -> bool:
        return self.p_value < SIGNIFICANT


@dataclass(frozen=True)
class GaugeCheck:
    gauge: str
    reference: str
    pairs: int
    verdict: str
    """`agrees`, `disagrees` or `not shown`, against the tolerance. Without one: `biased`,
    `drifts` or `not shown`."""
    bias: float
    """The mean of the gauge less its reference."""
    bias_interval: tuple[float, float]
    paired_p_value: float
    p_value: float
    """Of the two-sample t-test, which ignores the pairing."""
    tolerance: float | None
    equivalent: bool | None
    equivalence_p_value: float | None
    """Of two one-sided tests that the bias is inside the tolerance."""
    least_tolerance: float
    """The tightest that these pairs could have passed."""
    agreement_limits: tuple[float, float]
    """Where 95% of single differences fall (Bland and Altman, 1986)."""
    drift: Slope | None
    drift_per: str
    """`day` or `pair`."""
    linearity: Slope | None
    """Against the reference."""
    notes: tuple[str, ...]
    readings: pd.DataFrame = field(repr=False)
    """`gauge`, `reference` and, if known, `time`."""

    def record(self) -> dict[str, Any]:
        plain = {f.name: getattr(self, f.name) for f in fields(self) if f.name != "readings"}
        for name in ("drift", "linearity"):
            line = plain[name]
            plain |= {name: line and line.slope, f"{name}_p_value": line and line.p_value}
        return plain


def check_gauge(
    table: BatchTable, gauge: str, reference: str, tolerance: float | None = None
) -> GaugeCheck:
    """The table is in the order made. `tolerance` is the largest bias that does no harm."""
    if tolerance is not None and not 0 < tolerance < math.inf:
        raise InputError("The tolerance is a positive number.")
    readings, notes = _pairs(table, gauge, reference)
    read, true = readings["gauge"].to_numpy(), readings["reference"].to_numpy()
    differences, count = read - true, len(readings)
    noise = 1e-13 * float(np.abs(true).max()) or 1e-100  # of arithmetic
    bias, spread = float(differences.mean()), float(differences.std(ddof=1))
    bias = bias if abs(bias) > noise else 0.0
    worth = serial.worth(differences).for_mean if spread > noise else count
    error, student = max(spread / math.sqrt(worth), noise), stats.t(worth - 1)
    margin, one_sided = (float(student.ppf(level)) * error for level in (0.975, 0.95))
    apart = max(math.sqrt((read.var(ddof=1) + true.var(ddof=1)) / count), noise)

    timed = "time" in readings and readings["time"].notna().all() and readings["time"].nunique() > 1
    when = (readings["time"] - readings["time"].min()) / pd.Timedelta(days=1) if timed else None
    drift = _slope(np.arange(float(count)) if when is None else when.to_numpy(), differences, noise)
    linearity, mirrored = (_slope(along, differences, noise) for along in (true, read))
    # Noise alone tilts the line one way against the reference, and the other way against the gauge.
    by_noise = linearity and mirrored and mirrored.is_clear and linearity.slope * mirrored.slope < 0
    clear = [line for line in (drift, None if by_noise else linearity) if line and line.is_clear]

    equivalent = chance = None
    if tolerance is None:
        drifts = drift and drift.p_value < _SURE_OF_DRIFT
        verdict = "biased" if abs(bias) > margin else "drifts" if drifts else "not shown"
    else:
        chance = float(student.sf((tolerance - abs(bias)) / error))
        equivalent = chance < SIGNIFICANT and count >= _FEWEST_TO_AGREE
        if max([abs(bias) - one_sided, *(line.worst - line.margin for line in clear)]) > tolerance:
            verdict = "disagrees"
        else:
            holds = equivalent and all(line.worst <= tolerance for line in clear)
            verdict = "agrees" if holds else "not shown"
        share = np.mean(np.abs(differences) > tolerance)
        if verdict == "agrees" and share > SIGNIFICANT:
            notes.append(
                f"It agrees on average, but {share:.0%} of single readings are off by more than "
                "the tolerance."
            )
    if count < _FEWEST_TO_AGREE:
        notes.append(f"It takes at least {_FEWEST_TO_AGREE} pairs to show agreement.")
    if worth < count:
        notes.append(
            f"Successive differences are autocorrelated, so the {count:,} pairs count as "
            f"{worth:,.0f} independent ones in the interval and the equivalence test."
        )
    return GaugeCheck(
        gauge=gauge,
        reference=reference,
        pairs=count,
        verdict=verdict,
        bias=bias,
        bias_interval=(bias - margin, bias + margin),
        paired_p_value=_two_sided(bias / max(spread / math.sqrt(count), noise), count - 1),
        p_value=_two_sided(bias / apart, 2 * count - 2),
        tolerance=tolerance,
        equivalent=equivalent,
        equivalence_p_value=chance,
        least_tolerance=abs(bias) + one_sided,
        agreement_limits=(bias - 1.96 * spread, bias + 1.96 * spread),
        drift=drift,
        drift_per="day" if timed else "pair",
        linearity=linearity,
        notes=tuple(notes),
        readings=readings,
    )


def _pairs(table: BatchTable, gauge: str, reference: str) -> tuple[pd.DataFrame, list[str]]:
    if gauge == reference:
        raise InputError(f"{quoted(gauge)} cannot be its own reference.")
    read, true = (
        columns.numbers(table, name).where(table.censored(name).isna())
        for name in (gauge, reference)
    )
    readings = pd.DataFrame({"gauge": read, "reference": true}).dropna()
    if len(readings) < 2:
        raise InputError(
            f"{quoted(gauge)} and {quoted(reference)} have {counted(len(readings), 'pair')} of "
            "readings, and a comparison takes at least 2."
        )
    if (times := columns.clock_times(table)) is not None:
        readings["time"] = times
    lone = int((read.notna() ^ true.notna()).sum())
    return readings, [f"Left out {counted(lone, 'reading')} with no partner."] if lone else []


def _slope(along: Floats, differences: Floats, noise: float) -> Slope | None:
    if len(along) < 3 or np.ptp(along) <= 1e-12 * np.abs(along).max():
        return None
    centred, bias = along - along.mean(), differences.mean()
    slope = centred @ (differences - bias) / (centred @ centred)
    rest = differences - bias - slope * centred
    worth = serial.worth(rest).for_mean if rest.std() > noise else len(rest)
    freedom = max(worth - 2, 1)
    scatter = max(math.sqrt(rest @ rest / freedom), noise)
    error = scatter / math.sqrt(centred @ centred)
    far = max(centred.min(), centred.max(), key=lambda end: abs(bias + slope * end))
    margin = stats.t.ppf(0.95, freedom) * math.hypot(scatter / math.sqrt(len(rest)), error * far)
    start, end = (float(bias + slope * end) for end in (centred.min(), centred.max()))
    return Slope(float(slope), _two_sided(slope / error, freedom), start, end, float(margin))


def _two_sided(score: float, freedom: float) -> float:
    return float(2 * stats.t.sf(abs(score), freedom))
