"""How one quality responds to the inputs, with the scatter that held-out batches show."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, logit

from lotcause.improve.recipes.fitting import Fitter, judge, least_noise
from lotcause.improve.recipes.inputs import Inputs, tamed
from lotcause.improve.recipes.surface import Surface
from lotcause.improve.recipes.terms import Values
from lotcause.inference.arrays import Floats, Mask
from lotcause.inference.regression import PassOrFail, regress, robust_scale
from lotcause.schema.plant import Quality

FEWEST_RESULTS = 12
_MISSES = np.sinh(np.linspace(-9, 9, 1201))  # in spreads: fine near 0, and out to 4,000


@dataclass(frozen=True)
class Response:
    """On its own scale, a result is the surface plus the scatter times a miss.

    That scale is the logarithm if `logged`. For a verdict, a result under 0 is a pass.
    """

    surface: Surface
    scatter: Surface
    """Relative to the usual."""
    spread: float
    below: Floats
    """The chance of a miss under each of `_MISSES`."""
    logged: bool
    share: float
    """Of the variance among held-out like batches, what the settings account for."""
    trust: float
    """How much of a predicted move held-out batches bear out: 0 if it may be chance."""
    usual: Mapping[str, float]

    @property
    def inputs(self) -> set[str]:
        found = self.surface.inputs | self.scatter.inputs
        return found if self.trust else found - set(self.usual)

    def expect(self, values: Values, draws: Floats) -> tuple[Floats, Floats]:
        """The centre and spread in each scenario, with a row of standard normal `draws` for each.

        Those have a column more than the surface has weights.
        """
        luck, draws = draws[:, 0], draws[:, 1:]
        today = {**values, **{name: np.array([value]) for name, value in self.usual.items()}}
        centre = self.surface({name: today[name] for name in self.surface.inputs}, draws)
        if self.trust:
            # The less of a move is borne out, the less sure it is how much of it will come.
            borne_out = self.trust + (1 - self.trust) / 2 * luck
            centre = centre + borne_out * (self.surface(values, draws) - centre)
        return centre, self.spread * _relative(self.scatter(values if self.trust else today))

    def chance_under(self, limit: Floats, centre: Floats, spread: Floats) -> Floats:
        if self.logged:
            limit = np.log(np.maximum(limit, np.finfo(float).tiny))
        return np.interp((limit - centre) / spread, _MISSES, self.below)

    def results(self, centre: Floats, spread: Floats, ranks: Floats | float) -> Floats:
        """In the quality's own unit, for misses at those ranks between 0 and 1."""
        results = centre + spread * np.interp(ranks, self.below, _MISSES)
        return np.exp(results.clip(max=700)) if self.logged else results


def fit_response(inputs: Inputs, quality: Quality, left_out: Mask) -> Response | None:
    """None if the product has too few results, or all are the same."""
    results = inputs.batches.results(quality)
    failed = results["state"].eq("fail").where(results["state"].notna())
    measured = (failed if quality.bad else results["value"]).to_numpy(float)
    measured = measured if quality.bad else tamed(measured)
    rows = np.flatnonzero(np.isfinite(measured))
    if inputs.own[rows].sum() < FEWEST_RESULTS or np.ptp(measured[rows]) == 0:
        return None
    steady, below = (
        Surface([], np.zeros(0), np.zeros((0, 0)), 1.0, np.zeros(0)),
        expit(_MISSES) * 0.99 + 0.005,
    )
    if (inputs.own & ~left_out)[rows].sum() >= FEWEST_RESULTS:
        rows = rows[~left_out[rows]]
    if quality.bad and not measured[rows].any():
        odds = replace(steady, intercept=logit(0.5 / (len(rows) + 1)))
        return Response(odds, steady, 1.0, below, False, 0.0, 0.0, {})
    fitter = Fitter(inputs, rows, measured[rows])
    response, weights, logged = measured[rows], np.ones(len(rows)), False
    if not quality.bad:
        response, weights, logged = fitter.best_scale(response)
    surface = fitter.fit_all(response, weights)
    tested, predicted, moved = fitter.hold_out(response, weights)
    share, trust = judge(response[tested] - predicted + moved, moved, fitter.groups[tested])
    trust *= not surface.inputs.isdisjoint(inputs.settings)
    trust = trust and min(trust, fitter.lasts(response, weights, float(moved.std())))
    predicted -= (1 - trust) * moved
    usual = {name: float(np.median(inputs.usual[name][inputs.recent])) for name in inputs.settings}
    usual |= {
        name: inputs.usual[name][inputs.recent[-1]] for name in usual if name in inputs.levels
    }
    if quality.bad:
        odds = _as_log_odds(surface, predicted, response[tested])
        return Response(odds, steady, 1.0, below, False, share, trust, usual)

    fitted = response - surface(fitter.values)
    sizes = np.abs(fitted).clip(max=np.quantile(np.abs(fitted), 0.95)) + least_noise(response)
    scatter = fitter.fit(np.arange(len(rows)), sizes / sizes.mean(), np.ones(len(rows)), plain=True)
    misses = (response[tested] - predicted) / _relative(scatter(fitter.values) + 0 * sizes)[tested]
    misses -= np.median(misses)
    spread = robust_scale(misses, least_noise(response))
    surface = replace(surface, intercept=surface.intercept + np.median(fitted[inputs.own[rows]]))
    return Response(
        surface, scatter, spread, _smoothed(misses / spread), logged, share, trust, usual
    )


def _as_log_odds(surface: Surface, predicted: Floats, failed: Floats) -> Surface:
    """A surface of the share that fails, calibrated on held-out batches as in Platt's scaling."""
    base = logit((failed.sum() + 0.5) / (len(failed) + 1))
    target = PassOrFail(failed, np.full(len(failed), base))
    slope, offset = regress(predicted[None], target, np.array([10.0])).weights
    return replace(
        surface,
        weights=slope * surface.weights,
        doubt=slope * surface.doubt,
        intercept=slope * surface.intercept + offset + base,
    )


def _smoothed(misses: Floats) -> Floats:
    """Their distribution, with a heavy-tailed kernel so that nothing is ever certain."""
    width = 0.5 * len(misses) ** -0.25
    steps = (_MISSES[:, None] - np.quantile(misses, (np.arange(300) + 0.5) / 300)) / width
    return (0.5 + 0.5 * steps / np.sqrt(2 + steps**2)).mean(axis=1)


def _relative(scatter: Floats) -> Floats:
    return np.maximum(scatter, 0.4)  # a fitted line may dip to nothing, and real scatter does not
