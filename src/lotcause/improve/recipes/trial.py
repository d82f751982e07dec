"""Tries recipes on scenarios: recent batches, made again with other settings.

Each scenario has its own incoming material, errors in holding the settings and plausible surface.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from lotcause.improve.recipes.hazards import Hazards
from lotcause.improve.recipes.inputs import CLASS, TIME, Inputs
from lotcause.improve.recipes.response import Response
from lotcause.improve.recipes.space import Space
from lotcause.inference.arrays import Floats
from lotcause.schema.recipes import Forecast, Goals

FORECAST_RANGE = (0.05, 0.95)


@dataclass(frozen=True)
class Outlook:
    """Each array has an entry for each point."""

    chance: Floats
    others_in_spec: Floats
    scenes: dict[str, tuple[Floats, Floats]]
    """For each quality, its centre and spread in each scenario."""


class Trial:
    def __init__(
        self,
        inputs: Inputs,
        responses: Mapping[str, Response],
        goals: Goals,
        space: Space,
        hazards: Hazards,
        scenarios: int,
    ) -> None:
        self.responses, self.goals, self.space = responses, goals, space
        rng = np.random.default_rng(scenarios)
        # Stratified, and in mirrored pairs, so that a few scenarios do not tilt the search.
        half = scenarios // 2
        rows = np.tile(inputs.recent[np.linspace(0, len(inputs.recent) - 1, half).astype(int)], 2)
        self._hazards, self._rows = hazards, rows
        self._ranks = rng.permutation((np.arange(scenarios) + 0.5) / scenarios)

        def normal(count: int) -> Floats:
            even = np.tile(ndtri((np.arange(half) + 0.5) / half), (count, 1))
            drawn = rng.permuted(even, axis=1).T
            return np.vstack([drawn, -drawn])

        self._errors = normal(len(space.levers))
        self._draws = {name: normal(len(r.surface.weights) + 1) for name, r in responses.items()}
        used = {name for response in responses.values() for name in response.inputs}
        self._given = {name: inputs.values[name][rows] for name in used}
        if TIME in used:
            self._given[TIME] = inputs.values[TIME][-1:]
        self._todays_errors = np.column_stack(
            [inputs.values[lever.name][rows] - lever.today for lever in space.levers]
        )
        self._limits = {}
        for quality in (q for q in inputs.batches.plant.qualities if q.name in responses):
            window = (None, 0.0) if quality.bad else goals.targets.get(quality.name)
            if window is None:
                limits = inputs.batches.results(quality)[["lower", "upper"]].iloc[inputs.recent]
                classes = inputs.values.get(CLASS, np.zeros(len(inputs.own)))
                latest = limits.groupby(classes[inputs.recent]).last()
                ends = latest.loc[classes[rows]].to_numpy(float).T
            else:
                ends = np.array(window, float)[:, None]
            if quality.name in goals.targets or quality.name not in goals.directions:
                self._limits[quality.name] = np.where(np.isnan(ends), [[-np.inf], [np.inf]], ends)

    def run(self, points: Floats, scatter: Floats) -> Outlook:
        """`scatter` is the standard deviation of each lever: for all points, or a row for each."""
        return self._run(points, scatter[..., None, :] * self._errors)

    def run_at_todays_scatter(self, points: Floats, scatter: Floats) -> Outlook:
        """As if all the variation of a setting were error, where it cannot be told from choice."""
        unknown = [not lever.holding_is_known and lever.is_dial for lever in self.space.levers]
        return self._run(points, np.where(unknown, self._todays_errors, scatter * self._errors))

    def run_as_made(self) -> Outlook:
        """With every setting as it was in the recent batches."""
        return self._run(self.space.today[None], self._todays_errors[None])

    def chance_between(self, name: str, low: Floats, high: Floats, outlook: Outlook) -> Floats:
        """For each point and scenario."""
        under, scene = self.responses[name].chance_under, outlook.scenes[name]
        return under(high, *scene) - under(low, *scene)

    def cautious(self, name: str, outlook: Outlook, direction: int) -> Floats:
        """What most scenarios reach, so that a point gains nothing by being little known."""
        results = self.responses[name].results(*outlook.scenes[name], 0.5)
        return direction * results.mean(axis=1) - results.std(axis=1)

    def forecast(self, name: str, outlook: Outlook) -> Forecast:
        """For the first point."""
        results = self.responses[name].results(*outlook.scenes[name], self._ranks)[0]
        return Forecast(*np.quantile(results, [0.5, *FORECAST_RANGE]).tolist())

    def _run(self, points: Floats, errors: Floats) -> Outlook:
        values = dict(self._given)
        for place, lever in enumerate(self.space.levers):
            own = errors[..., place]
            values[lever.name] = points[:, [place]] + (own if own.any() else 0)
        blank = np.zeros((len(points), len(self._ranks)))
        scenes = {}
        for name, response in self.responses.items():
            centre, spread = response.expect(values, self._draws[name])
            scenes[name] = centre + blank, spread + blank
        outlook = Outlook(blank + 1, blank + 1, scenes)
        settings = {name: values[name] for name in self.space.names}
        for name, (low, high) in self._limits.items():
            joint = outlook.chance if name in self.goals.targets else outlook.others_in_spec
            joint *= self.chance_between(name, low, high, outlook)
            joint *= self._hazards.spared(name, self._rows, settings)
        return Outlook(outlook.chance.mean(axis=1), outlook.others_in_spec.mean(axis=1), scenes)
