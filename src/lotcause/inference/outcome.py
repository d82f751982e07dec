"""A quality's node in the network. Its parents may belong to earlier batches."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices
from lotcause.inference.learner import Learner
from lotcause.inference.mechanism import Mechanism, Response
from lotcause.inference.regression import PassOrFail, logistic
from lotcause.inference.structure import Structure
from lotcause.inference.timeline import delay_scores, delayed, lasting_excursions, trend_of_failures
from lotcause.inference.variables import Number, encode, encode_number

_CLEAR_DELAY = 5.5  # standard errors; thousands of delays are tried
_MOST_ECHOES = 40
_UNFORESEEN_BELOW = 0.2


@dataclass(frozen=True)
class Outcome:
    """A measured quality has a `number` and a `mechanism`; a verdict responds with its log odds."""

    response: Response
    values: Floats
    unforeseen: Floats
    """For each batch, 1 or -1 if it went up or down by far more than its parents account for."""
    number: Number | None = None
    mechanism: Mechanism | None = None
    echoes: list[tuple[int, int]] = field(default_factory=list)
    """(variable, delay) of the rows of values that follow the network's own."""
    normal: float = 0.0
    """The value that deviations count from; for a verdict, the rate of failing regardless."""
    accounted: float = 0.0
    """The part of its variation within classes that the recorded parameters account for."""
    codes: dict[str, "Outcome"] = field(default_factory=dict)
    """Of each defect code taken alone, where a verdict has several."""

    def of_kind(self, kind: str) -> "Outcome":
        return self.codes.get(kind, self)

    def inputs(self, values: Floats, rows: Indices) -> Floats:
        """The rows that `response` reads, for some batches."""
        late = [np.where(rows >= lag, values[node, rows - lag], 0) for node, lag in self.echoes]
        return np.vstack([values[:, rows], *late])

    def surprises(self) -> tuple[int, int]:
        """How many results were unforeseen, and of how many."""
        return int(np.count_nonzero(self.unforeseen)), int(np.isfinite(self.values).sum())

    def by_delay(self, variables: int) -> dict[int, Response]:
        """The response split by delay, each part keyed by the variables themselves."""
        parts = {0: Response({})}
        for parent, effect in self.response.effects.items():
            node, delay = (parent, 0) if parent < variables else self.echoes[parent - variables]
            parts.setdefault(delay, Response({})).effects[node] = effect
        return parts


def learn_verdict(learner: Learner, states: pd.Series, favour: Floats) -> Outcome:
    seen = states.notna().to_numpy()
    failed = np.where(states[seen] == "fail", 1.0, 0.0)
    target = PassOrFail(failed, trend_of_failures(failed) if learner.ordered else 0 * failed)
    return _verdict(learner, states, learner.response(target, seen, favour))


def learn_measure(learner: Learner, column: pd.Series, favour: Floats) -> Outcome | None:
    if not (encoded := encode(column, learner.classes, learner.good)):
        return None
    number, own = encoded
    assert isinstance(number, Number)
    mechanism = learner.mechanism(number, own, favour)
    if echoes := _find_echoes(learner, mechanism) if learner.ordered else []:
        learner = _with_echoes(learner, echoes)
        mechanism = learner.mechanism(number, own, np.append(favour, np.zeros(len(echoes))))
    return _measure(learner, number, own, mechanism, echoes)


def refit_outcome(learner: Learner, column: pd.Series, name: str, kept: Structure) -> Outcome:
    """`column` holds a measured quality's values, or a verdict's states."""
    learner = _with_echoes(learner, echoes := kept.echoes[name])
    response = kept.equations[name].response(learner.variables)
    if name not in kept.stretches:
        return _verdict(learner, column, response)
    number, own = encode_number(column, learner.classes, learner.good, kept.stretches[name])
    return _measure(learner, number, own, learner.around(number, own, response), echoes)


def _verdict(learner: Learner, states: pd.Series, response: Response) -> Outcome:
    seen, failed = states.notna().to_numpy(), np.where(states == "fail", 1.0, 0.0)
    chance = logistic(response.predict(learner.values, learner.classes.of_batch))
    safest = seen & (chance <= np.median(chance[seen]))
    unforeseen = failed * (chance < _UNFORESEEN_BELOW)
    return Outcome(response, failed, unforeseen, normal=float(failed[safest].mean()))


def _measure(
    learner: Learner,
    number: Number,
    own: Floats,
    mechanism: Mechanism,
    echoes: list[tuple[int, int]],
) -> Outcome:
    surprise, response = mechanism.surprise, mechanism.response
    residuals = own - response.predict(learner.values, learner.classes.of_batch)
    calm = own[learner.calm & np.isfinite(own)]
    return Outcome(
        response,
        own,
        unforeseen=np.sign(surprise) * (mechanism.disturbance.posterior(surprise) > 0.5),
        number=number,
        mechanism=mechanism,
        echoes=echoes,
        normal=float(np.median(calm)) if len(calm) >= 100 else 0.0,
        accounted=1 - float(np.nanvar(residuals) / (np.nanvar(own) + 1e-12)),
    )


def _with_echoes(learner: Learner, echoes: list[tuple[int, int]]) -> Learner:
    if not echoes:
        return learner
    return replace(
        learner,
        variables=[*learner.variables, *(learner.variables[node] for node, _ in echoes)],
        values=np.vstack([learner.values, *(delayed(learner.values[n], d) for n, d in echoes)]),
    )


def _find_echoes(learner: Learner, mechanism: Mechanism) -> list[tuple[int, int]]:
    """The earlier values that foretell what the present ones leave unaccounted for."""
    numbers = [n for n, variable in enumerate(learner.variables) if isinstance(variable, Number)]
    values, strays = learner.values[numbers], mechanism.strays()[None]
    sizes = np.abs(values)
    scores = np.maximum(delay_scores(values, strays), delay_scores(sizes, strays))
    if (excursions := lasting_excursions(sizes)).any():
        scores = np.maximum(scores, delay_scores(excursions, strays, rare=True))
    scores = scores[:, :, 0]
    # A lasting move scores at every later delay too, so the sharpest rise marks the delay itself.
    rises = np.diff(scores, axis=0, prepend=0) * (scores > _CLEAR_DELAY)
    best = np.argsort(-rises, axis=None, kind="stable")[:_MOST_ECHOES]
    places = zip(*np.unravel_index(best[rises.flat[best] > 1], scores.shape), strict=True)
    return sorted((numbers[row], int(lag) + 1) for lag, row in places)
