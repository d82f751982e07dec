"""One variable's mechanism: what its parents make of it, and how far it strays from that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.baseline import fit_baseline
from lotcause.inference.disturbance import Disturbance, fit_disturbance
from lotcause.inference.effects import Curve, Effect, LevelTable, curve_basis, level_basis
from lotcause.inference.like_batches import Classes
from lotcause.inference.parents import Terms
from lotcause.inference.regression import Target, regress, student_loss
from lotcause.inference.variables import Category, Number, Variable

_BEND = 0.4  # a link's slope is expected to change by about this part of itself at a knot
_MISJUDGEMENTS = np.array([0.02, 0.05, 0.1, 0.2, 0.4])
_USUAL_MISJUDGEMENT = 0.15


@dataclass(frozen=True)
class Response:
    """The sum of one effect for each parent, which are keyed by their place in the network."""

    effects: dict[int, Effect]
    intercept: float

    def predict(self, values: Floats, classes: Indices) -> Floats:
        effects = (effect(values[parent], classes) for parent, effect in self.effects.items())
        return sum(effects, np.full(len(classes), self.intercept))

    def excess(self, values: Floats, classes: Indices) -> Floats:
        """The squared size of what unusual parents do to it."""
        parts = (effect.excess(values[parent], classes) for parent, effect in self.effects.items())
        return sum((part**2 for part in parts), np.zeros(len(classes)))


@dataclass(frozen=True)
class Mechanism:
    response: Response
    offset: Floats
    variance: Floats
    """Of the residual in each class, as is `offset`."""
    misjudgement: float
    """The relative error of a large predicted effect. Without it, symptoms would look disturbed."""
    disturbance: Disturbance

    def expect(self, values: Floats, classes: Indices) -> tuple[Floats, Floats]:
        """The mean and spread of the variable when it is undisturbed, given its parents."""
        error = self.misjudgement**2 * self.response.excess(values, classes)
        mean = self.response.predict(values, classes) + self.offset[classes]
        return mean, np.sqrt(self.variance[classes] + error)

    def expect_varying(
        self, values: Floats, classes: Indices, parent: int, grid: Floats
    ) -> tuple[Floats, Floats]:
        """As `expect`, with a column for each value that `grid` gives to one number."""
        mean, spread = (part[:, None] for part in self.expect(values, classes))
        if (effect := self.response.effects.get(parent)) is None:
            return mean, spread
        now = values[parent][:, None]
        excess = effect.excess(grid, classes) ** 2 - effect.excess(now, classes) ** 2
        moved = effect(grid, classes) - effect(now, classes)
        return mean + moved, np.sqrt(spread**2 + self.misjudgement**2 * excess)


@dataclass(frozen=True)
class Learner:
    """Learns mechanisms from a history whose blanks are filled."""

    variables: Sequence[Variable]
    values: Floats
    classes: Classes
    terms: Terms

    def response(self, target: Target, seen: Mask, candidates: Mask) -> Response:
        choice = self.terms.choose(target, seen, candidates)
        owners, member = self.terms.owner[choice.terms], self.classes.of_batch[seen]
        blocks, priors, levels = {}, [], {}
        for parent in np.unique(owners).tolist():
            variable, row = self.variables[parent], self.values[parent, seen]
            terms, weights = (
                choice.terms[owners == parent],
                choice.fit.weights[:-1][owners == parent],
            )
            size = float(np.abs(weights).max()) + 1e-6
            if isinstance(variable, Category):
                levels[parent] = self.terms.place[terms]
                blocks[parent] = level_basis(variable, row, member, levels[parent])
                priors += [10 * size] * len(terms)
            else:
                blocks[parent] = curve_basis(row)
                priors += [10 * size] + [_BEND * size] * (len(blocks[parent]) - 1)
        if not blocks:
            return Response({}, float(choice.fit.weights[-1]))
        basis = np.vstack(list(blocks.values()))
        fit = regress(basis, target, np.array(priors), choice.fit.predicted)
        split = np.split(fit.weights, np.cumsum([len(block) for block in blocks.values()]))
        effects: dict[int, Effect] = {}
        for parent, weights in zip(blocks, split, strict=False):
            if isinstance(variable := self.variables[parent], Category):
                effects[parent] = LevelTable.from_weights(variable, levels[parent], weights)
            else:
                effects[parent] = Curve.from_weights(weights)
        return Response(effects, float(fit.weights[-1]))

    def mechanism(self, number: Number, own: Floats, response: Response, good: Mask) -> Mechanism:
        """`own` holds the variable's values, with NaN for a blank."""
        member, seen = self.classes.of_batch, np.isfinite(own)
        residuals = own - response.predict(self.values, member)
        baseline = fit_baseline(residuals, self.classes, good, number.floor)
        variance = baseline.spread**2 + baseline.doubt + number.baseline.borrowed / number.unit**2
        for parent, effect in response.effects.items():
            if isinstance(effect, Curve) and isinstance(source := self.variables[parent], Number):
                variance += effect.slope**2 * source.baseline.borrowed / source.unit**2
        # Each fitted weight takes a little of the noise with it.
        variance *= 1 + 6 * len(response.effects) / seen.sum()
        residuals, noise = (residuals - baseline.centre[member])[seen], variance[member][seen]
        excess = response.excess(self.values, member)[seen]
        misjudgement = _fit_misjudgement(residuals, noise, excess)
        disturbance = fit_disturbance(residuals / np.sqrt(noise + misjudgement**2 * excess))
        return Mechanism(response, baseline.centre, variance, misjudgement, disturbance)


def _fit_misjudgement(residuals: Floats, noise: Floats, excess: Floats) -> float:
    telling = excess > noise
    spread = np.sqrt(noise[telling] + _MISJUDGEMENTS[:, None] ** 2 * excess[telling])
    losses = (student_loss(residuals[telling] / spread) + np.log(spread)).sum(axis=1)
    prior = 2 * np.log(_MISJUDGEMENTS / _USUAL_MISJUDGEMENT) ** 2
    return float(_MISJUDGEMENTS[(losses + prior).argmin()])
