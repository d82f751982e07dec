"""Fits one mechanism from a history whose blanks are filled."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lotcause.inference.arrays import Floats, Mask
from lotcause.inference.baseline import fit_baseline
from lotcause.inference.disturbance import fit_disturbance
from lotcause.inference.effects import Curve, Effect, LevelTable, curve_basis, level_basis
from lotcause.inference.like_batches import Classes
from lotcause.inference.mechanism import Mechanism, Response
from lotcause.inference.parents import Terms
from lotcause.inference.regression import (
    Fit,
    Measured,
    Target,
    WithFaults,
    regress,
    robust_scale,
    student_loss,
)
from lotcause.inference.timeline import calm_stretches, is_slow, slow_level, without_trend
from lotcause.inference.variables import Category, Number, Variable

_SMOOTH_BEND = 1.0
_BEND = 0.25  # a link's slope is expected to change by about this part of itself at a knot
_WEIGHTS_PER_LINK = 6  # about what a link's eight weights are worth, under that prior
_MISJUDGEMENTS = np.array([0.02, 0.05, 0.1, 0.2, 0.4])
_USUAL_MISJUDGEMENT = 0.15
_FEWEST_FARTHEST = 6
_FAR = 4.0


@dataclass(frozen=True)
class Learner:
    """`favour` has an entry for each variable: see `Terms`."""

    variables: Sequence[Variable]
    values: Floats
    classes: Classes
    good: Mask
    ordered: bool
    """Whether neighbouring batches are neighbours in time."""
    detrends: bool = False

    @cached_property
    def terms(self) -> Terms:
        return Terms(self.variables, self.values, self.classes.of_batch, self._filtered)

    @cached_property
    def calm(self) -> Mask:
        return calm_stretches(self.good) if self.ordered else self.good

    @cached_property
    def _detrending(self) -> "Learner":
        return replace(self, detrends=True)

    def mechanism(self, number: Number, own: Floats, favour: Floats) -> Mechanism:
        """`own` holds the number's values, with NaN for a blank."""
        seen = np.isfinite(own)
        # Among things that drift, chance links look real; those are learned without the trends.
        for learner in (
            (self._detrending,) if self._drifts(own, number) else (self, self._detrending)
        ):
            target = Measured(learner._filtered(own[seen]), number.floor)
            mechanism = self.around(number, own, learner.response(target, seen, favour))
            if mechanism.level is None:
                break
        return mechanism

    def around(self, number: Number, own: Floats, response: Response) -> Mechanism:
        """What is normal for the number, and how it strays, once its links are known."""
        member, seen = self.classes.of_batch, np.isfinite(own)
        residuals, level = own - response.predict(self.values, member), None
        if self._drifts(residuals, number):
            level = slow_level(residuals)
            level -= np.median(level[self.calm])
            residuals -= level
        baseline = fit_baseline(residuals, self.classes, self.good, number.floor)
        variance = baseline.spread**2 + baseline.doubt + self._borrowed(number, response)
        variance *= 1 + _WEIGHTS_PER_LINK * len(response.effects) / seen.sum()
        residuals, noise = (residuals - baseline.centre[member])[seen], variance[member][seen]
        excess = response.excess(self.values, member)[seen]
        misjudgement = _fit_misjudgement(residuals, noise, excess)
        surprise = np.zeros(len(own), np.float32)
        surprise[seen] = residuals / np.sqrt(noise + misjudgement**2 * excess)
        disturbance = fit_disturbance(surprise[seen])
        return Mechanism(
            response, member, baseline.centre, variance, misjudgement, disturbance, surprise, level
        )

    def response(self, target: Target, seen: Mask, favour: Floats) -> Response:
        """Choose the parents, and then let each one's effect bend."""
        choice = self.terms.choose(target, seen, favour)
        owners = self.terms.owner[choice.terms]
        blocks, priors, levels = {}, [], {}
        for parent in np.unique(owners).tolist():
            variable, row, own = self.variables[parent], self.values[parent], owners == parent
            size = float(np.abs(choice.fit.weights[:-1][own]).max()) + 1e-6
            if isinstance(variable, Category):
                levels[parent] = self.terms.place[choice.terms[own]]
                blocks[parent] = level_basis(variable, row, self.classes.of_batch, levels[parent])
                priors += [10 * size] * len(blocks[parent])
            else:
                blocks[parent] = curve_basis(row)
                priors += (
                    [10 * size]
                    + [_BEND * size] * (len(blocks[parent]) - 3)
                    + [_SMOOTH_BEND * size] * 2
                )
        if not blocks:
            return Response({}, float(choice.fit.weights[-1]))
        basis = self._filtered(np.vstack(list(blocks.values())))
        basis = basis if seen.all() else basis[:, seen]
        fit = regress(basis, target, np.array(priors), choice.fit.predicted)
        if isinstance(target, Measured):
            fit = _unbent(fit, basis, target, np.array(priors), blocks.values())
        split = np.split(fit.weights, np.cumsum([len(block) for block in blocks.values()]))
        effects: dict[int, Effect] = {}
        for parent, weights in zip(blocks, split, strict=False):
            if isinstance(variable := self.variables[parent], Category):
                effects[parent] = LevelTable.from_weights(variable, levels[parent], weights)
            else:
                effects[parent] = Curve.from_weights(weights)
        return Response(effects, float(fit.weights[-1]))

    def _filtered(self, rows: Floats) -> Floats:
        return without_trend(rows) if self.detrends else rows

    def _borrowed(self, number: Number, response: Response) -> Floats:
        """In a thin class, the centres of a number and of its parents need not fit together."""
        variance = number.baseline.borrowed / number.unit**2
        for parent, effect in response.effects.items():
            if isinstance(effect, Curve) and isinstance(source := self.variables[parent], Number):
                variance = variance + effect.slope**2 * source.baseline.borrowed / source.unit**2
        return variance

    def _drifts(self, values: Floats, number: Number) -> bool:
        seen = values[np.isfinite(values)]
        return self.ordered and is_slow(seen, robust_scale(seen, number.floor))


def _unbent(
    fit: Fit, basis: Floats, target: Measured, priors: Floats, blocks: Iterable[Floats]
) -> Fit:
    """Faults that come with a parent's bend its link, so the everyday line is tried as a start."""
    sizes = [len(block) for block in blocks]
    lines = np.cumsum(sizes) - sizes
    far = (np.abs(basis[lines]) > _FAR).any(axis=0)
    if not 2 * _FEWEST_FARTHEST <= far.sum() < len(far) / 4:
        return fit
    misses = np.abs(target.values - fit.predicted)
    scale = robust_scale(misses, target.floor)
    straight = regress(
        basis[lines][:, ~far], replace(target, values=target.values[~far]), priors[lines]
    )
    start = straight.weights[:-1] @ basis[lines] + straight.weights[-1]
    off = np.abs(target.values - start) / scale
    has_hump = any(_has_hump(values, off) for values in basis[lines])
    if not has_hump and np.median(misses[far]) < 1.3 * scale:
        return fit
    if has_hump:
        kept = ~far | (off < 0.75 * _FAR)
        own = regress(basis[:, kept], replace(target, values=target.values[kept]), priors)
        return replace(own, predicted=own.weights[:-1] @ basis + own.weights[-1])
    other = regress(basis, faulty := WithFaults(target.values, target.floor), priors, start)
    return min(fit, other, key=lambda own: faulty.losses(own.predicted, fit.predicted).sum())


def _has_hump(values: Floats, off_the_line: Floats) -> bool:
    """Whether batches leave the everyday line, though those with the farthest parents are on it."""
    for side in (values, -values):
        far = np.flatnonzero(side > _FAR)
        nearer, farthest = np.split(off_the_line[far[np.argsort(side[far])]], [-_FEWEST_FARTHEST])
        is_left = np.count_nonzero(nearer > _FAR) >= max(_FEWEST_FARTHEST / 2, len(nearer) / 4)
        if is_left and np.median(farthest) < _FAR / 2:
            return True
    return False


def _fit_misjudgement(residuals: Floats, noise: Floats, excess: Floats) -> float:
    """A link that holds for the farthest parents holds for nearer ones, whose misses are faults."""
    telling = np.flatnonzero(excess > noise)
    spread = np.sqrt(noise[telling] + _MISJUDGEMENTS[:, None] ** 2 * excess[telling])
    losses = student_loss(residuals[telling] / spread) + np.log(spread)
    prior = 2 * np.log(_MISJUDGEMENTS / _USUAL_MISJUDGEMENT) ** 2
    farthest = excess[telling] > excess.max(initial=0) / 2
    parts = [losses, *[losses[:, farthest]] * int(farthest.sum() >= _FEWEST_FARTHEST)]
    return float(min(_MISJUDGEMENTS[(part.sum(axis=1) + prior).argmin()] for part in parts))
