"""A response surface: Bayesian regression on the few terms that the evidence favours.

Each term's weights have a normal prior of their own width. Terms enter, change their width and
leave by marginal likelihood, as in Tipping and Faul's sparse Bayesian learning.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

import numpy as np
from scipy.linalg import solve_triangular

from lotcause.improve.recipes.drift import Drift
from lotcause.improve.recipes.terms import Shapes, Term, Values, bases
from lotcause.inference.arrays import Floats, Indices

_PRIORS = np.logspace(-3, 7, 21)  # a weight's variance, over that of the noise
_EVIDENCE = 2.0  # the log Bayes factor that a term needs, beyond the log of the number tried
_MOST_TERMS = 45
_MOST_PAIRED = 8
_MOST_PRODUCTS = 20
_WIDEST_PRODUCT = 40


@dataclass(frozen=True)
class Surface:
    terms: Sequence[Term]
    weights: Floats
    doubt: Floats
    """A root of the weights' covariance."""
    intercept: float
    centres: Floats

    @property
    def inputs(self) -> set[str]:
        return {shape.name for term in self.terms for shape in term}

    def __call__(self, values: Values, draws: Floats | None = None) -> Floats:
        """The best estimate or, for each row of standard normal `draws`, a plausible surface.

        Those rows go along the last axis of the values.
        """
        weights = self.weights if draws is None else self.weights + draws @ self.doubt
        total, start = self.intercept - weights @ self.centres, 0
        for basis in bases(self.terms, values):
            own = weights[..., start : (start := start + basis.shape[-1])]
            total = total + np.einsum("...k,...k->...", basis, own)
        return total + np.zeros(np.broadcast_shapes(*(v.shape for v in values.values())))


def fit_surface(
    shapes: Mapping[str, Shapes],
    values: Values,
    response: Floats,
    credence: Floats,
    drift: Drift,
    kept: Collection[str] = (),
    *,
    products: bool = True,
) -> Surface:
    """`credence` weighs the batches. The inputs named in `kept` are in it, come what may."""
    terms: list[Term] = [(shape,) for own in shapes.values() for shape in own.alone]
    forced: dict[Term, float] = {(shapes[name].alone[0],): 10.0 for name in shapes if name in kept}
    choice = _Choice(terms, values, response, credence, drift, forced, forced)
    choice.improve(_MOST_TERMS)
    if not products:
        return choice.surface()
    # An input with no effect of its own may yet act together with another, so a few are tried.
    ranked = [term[0].name for term in choice.priors]
    paired = [name for name in dict.fromkeys([*ranked, *shapes]) if shapes[name].paired]
    terms = [*choice.priors, *(t for t in terms if t[0].name in ranked and t not in choice.priors)]
    for first, second in combinations(paired[:_MOST_PAIRED], 2):
        terms += product(shapes[first].paired, shapes[second].paired)
    terms += [
        (shapes[first].paired[0], shapes[second].paired[0])
        for place, second in enumerate(paired[_MOST_PAIRED : 2 * _MOST_PAIRED], _MOST_PAIRED)
        for first in paired[:place]
    ]
    widths = (basis.shape[-1] for basis in bases(terms, {n: v[:1] for n, v in values.items()}))
    terms = [t for t, k in zip(terms, widths, strict=True) if len(t) == 1 or k <= _WIDEST_PRODUCT]
    choice = _Choice(terms, values, response, credence, drift, choice.priors, forced)
    choice.improve(_MOST_PRODUCTS)
    return choice.surface()


class _Choice:
    """The terms in use with their `priors`, among candidates whose covariances are known."""

    def __init__(
        self,
        terms: Sequence[Term],
        values: Values,
        response: Floats,
        credence: Floats,
        drift: Drift,
        priors: Mapping[Term, float],
        forced: Collection[Term],
    ) -> None:
        blocks = bases(terms, values)
        ends = np.cumsum([block.shape[1] for block in blocks], dtype=np.intp)
        self._columns = {
            term: np.arange(end - block.shape[1], end)
            for term, block, end in zip(terms, blocks, ends, strict=True)
        }
        design = np.column_stack([*blocks, response])
        self._centres = credence @ design / credence.sum()
        design -= self._centres
        design = drift.news(design) * np.sqrt(credence)[:, None]
        self._gram = design.T @ design
        self._gram[-1, -1] = self._gram[-1, -1] * (1 + 1e-8) + 1e-12  # were there no noise at all
        self._batches = len(response) - 1
        self._needed = np.log(max(len(terms), 1)) + _EVIDENCE
        self._forced = forced
        self.priors = dict(priors)

    def improve(self, rounds: int) -> None:
        self._review()
        for _ in range(rounds):
            free = [term for term in self._columns if term not in self.priors]
            if not free or len(self.priors) > self._batches / 3:
                break
            evidence, priors = self._weigh(free, self.priors)
            if evidence[best := int(evidence.argmax())] < self._needed:
                break
            self.priors[free[best]] = priors[best]
        self._review()

    def surface(self) -> Surface:
        used, root = self._factor(self.priors)
        inverse = np.linalg.inv(root)
        explained = inverse @ self._gram[used, -1]
        noise = (self._gram[-1, -1] - explained @ explained) / max(self._batches - 2, 1)
        weights, doubt = explained @ inverse, np.sqrt(noise) * inverse
        return Surface(list(self.priors), weights, doubt, self._centres[-1], self._centres[used])

    def _review(self) -> None:
        """Fit each prior again, and drop the terms that later ones have made needless."""
        for term in list(self.priors):
            others = {other: prior for other, prior in self.priors.items() if other != term}
            (evidence,), (self.priors[term],) = self._weigh([term], others)
            if evidence < self._needed / 2 and term not in self._forced:
                del self.priors[term]

    def _factor(self, priors: Mapping[Term, float]) -> tuple[Indices, Floats]:
        used = np.array([column for term in priors for column in self._columns[term]], np.intp)
        penalty = [1 / prior for term, prior in priors.items() for _ in self._columns[term]]
        return used, np.linalg.cholesky(self._gram[np.ix_(used, used)] + np.diag(penalty))

    def _weigh(self, terms: Sequence[Term], given: Mapping[Term, float]) -> tuple[Floats, Floats]:
        """For each term, the log Bayes factor of adding it at its best prior, and that prior."""
        used, root = self._factor(given)
        wanted = np.concatenate([*(self._columns[term] for term in terms), [-1]])
        known = np.zeros((len(self._gram), len(used)))
        known[wanted] = solve_triangular(root, self._gram[np.ix_(used, wanted)], lower=True).T
        pulls, left = self._gram[-1] - known @ known[-1], self._gram[-1, -1] - known[-1] @ known[-1]
        evidence = np.empty((len(terms), len(_PRIORS)))
        widths = np.array([len(self._columns[term]) for term in terms])
        for width in np.unique(widths):
            places = np.flatnonzero(widths == width)
            own = np.array([self._columns[terms[place]] for place in places.tolist()])
            room = self._gram[own[:, :, None], own[:, None, :]] - known[own] @ known[own].mT
            sizes, axes = np.linalg.eigh(room)
            pull = np.einsum("tk,tkj->tj", pulls[own], axes)[:, None]
            growth = 1 + _PRIORS[:, None] * sizes.clip(0)[:, None]
            share = (_PRIORS[:, None] * pull**2 / growth).sum(axis=2) / left
            fit = -self._batches * np.log1p(-share.clip(max=1 - 1e-9))
            evidence[places] = (fit - np.log(growth).sum(axis=2)) / 2
        return evidence.max(axis=1), _PRIORS[evidence.argmax(axis=1)]
