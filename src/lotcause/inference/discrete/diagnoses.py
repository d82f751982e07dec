"""Turns a network's posteriors into diagnoses, with a verdict that asks for more than they give."""

from collections.abc import Iterator
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from lotcause.inference.arrays import Floats, Indices, Mask
from lotcause.inference.discrete.network import BLANK, Latent, Network
from lotcause.inference.discrete.subgraph import Observations
from lotcause.inference.discrete.symptoms import may_be_symptom
from lotcause.inference.like_batches import ENOUGH_TO_COMPARE
from lotcause.inference.variables import Category, Number
from lotcause.schema.diagnosis import Cause, Diagnosis, Verdict
from lotcause.schema.ontology import UNEXPLAINED

_LIKELY = 0.5
_FEWEST_CLAIMS = 3  # a defect's own claim, and two more, make a pattern
_FEWEST_GOOD_IN_CLASS = 5  # with fewer, nobody knows what is usual for the class
_TWINS = 0.99  # the correlation above which a forest picks between two parameters at random
_RANGE_SPREADS = 1.96


class Diagnoser:
    def __init__(self, observations: Observations, top: int) -> None:
        self._observations, self._top = observations, top
        self._may_be_symptom = cache(partial(may_be_symptom, observations))

    def diagnose(self, network: Network) -> Iterator[Diagnosis]:
        observations, subgraph = self._observations, network.subgraph
        (quality, state), rows = subgraph.outcome, subgraph.defects
        good = subgraph.rows[observations.in_state[quality, "ok"][subgraph.rows]]
        member = observations.classes.of_batch
        thin = np.bincount(member[good], minlength=member.max() + 1) < _FEWEST_GOOD_IN_CLASS
        defects = observations.in_state[subgraph.outcome][subgraph.rows].sum()
        too_few = len(good) < ENOUGH_TO_COMPARE or (defects <= _FEWEST_CLAIMS)
        names, posteriors = network.causes, network.posteriors(rows)
        evidence = [*(self._evidence(x, rows, quality) for x in network.latents), [{}] * len(rows)]
        sound, twin_of = self._sound(network, posteriors), _twins(network)
        number = (observations.encoded(quality) or (None,))[0]
        results = observations.results[quality].iloc[rows, :3].astype(object)
        for defect, (batch, *limits) in enumerate(
            results.where(results.notna(), None).itertuples()
        ):
            order = np.argsort(-posteriors[:, defect], kind="stable")[: self._top].tolist()
            groups: dict[int, int] = {}
            causes = tuple(
                Cause(
                    *(names[node], rank, float(f"{posteriors[node, defect]:.12g}")),
                    group=groups.setdefault(twin_of[node], rank),
                    **evidence[node][defect],
                )
                for rank, node in enumerate(order, 1)
            )
            own = member[rows[defect]]
            verdict: Verdict = "explained" if sound[order[0], defect] else "unexplained"
            if too_few or thin[own]:
                verdict = "too little history"
            baseline = number.baseline if isinstance(number, Number) else None
            yield Diagnosis(
                *(batch, quality, state, limits[0], limits[1], limits[2]),
                *(verdict, causes, len(good), dict(subgraph.conditions)),
                usual=float(f"{baseline.centre[own]:.6g}") if baseline else None,
                spread=float(f"{baseline.spread[own]:.6g}") if baseline else None,
            )

    def _sound(self, network: Network, posteriors: Floats) -> Mask:
        """Where a cause may be said to explain a defect: causes by defects.

        A posterior is only the chance that such a defect would be given such a claim, and mined
        claims often blame a symptom, or an ordinary value for want of a better one.
        """
        rows, sound = network.subgraph.defects, posteriors >= _LIKELY
        sound[network.causes.index(UNEXPLAINED)] = False
        for node, latent in enumerate(network.latents):
            if sound[node].any():
                name, states = latent.variable.name, latent.states(rows)
                sound[node] &= (states != BLANK) & (latent.claims[states] >= _FEWEST_CLAIMS)
                unusual = self._observations.unusual(name)[rows]
                sound[node] &= unusual | (latent.prior(rows) >= _LIKELY)
                sound[node] &= ~self._may_be_symptom(name)[rows]
        return sound

    def _evidence(self, latent: Latent, rows: Indices, quality: str) -> list[dict[str, Any]]:
        variable, member = latent.variable, self._observations.classes.of_batch[rows]
        expected: list[dict[str, Any]]
        if isinstance(variable, Category):
            levels, usual = [*variable.levels, None], variable.frequency[member].argmax(axis=1)
            expected = [{"expected_category": levels[level]} for level in usual]
        else:
            centre, reach = variable.baseline.centre, _RANGE_SPREADS * variable.baseline.spread
            expected = [
                {"expected_low": float(f"{low:.6g}"), "expected_high": float(f"{high:.6g}")}
                for low, high in zip(
                    (centre - reach)[member], (centre + reach)[member], strict=True
                )
            ]
        recorded = self._observations.history.column(variable.name).iloc[rows].tolist()
        return [
            {"value": None if pd.isna(value) else value, "path": (variable.name, quality), **usual}
            for value, usual in zip(recorded, expected, strict=True)
        ]


def _twins(network: Network) -> list[int]:
    """For each cause, the first one that is all but a copy of it."""
    twin_of = np.arange(len(network.causes))
    numbers = np.flatnonzero([isinstance(x.variable, Number) for x in network.latents])
    if len(numbers):
        rows = network.subgraph.rows
        values = np.nan_to_num([network.latents[node].values[rows] for node in numbers])
        products = values @ values.T
        sizes = np.sqrt(products.diagonal())
        alike = (np.abs(products) > _TWINS * np.outer(sizes, sizes)) | np.eye(
            len(sizes), dtype=bool
        )
        twin_of[numbers] = numbers[alike.argmax(axis=1)]
    return twin_of.tolist()
