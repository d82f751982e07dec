"""Refits a kept model, and predicts new rows with it."""

import logging
import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.learn import conformal
from lotcause.learn.arrays import Floats
from lotcause.learn.budget import Budget
from lotcause.learn.examples import Examples
from lotcause.learn.families import FAMILIES
from lotcause.learn.scores import r2
from lotcause.learn.support import Support, unseen_values
from lotcause.learn.training import Training, repeatable
from lotcause.learn.validation import trial_for
from lotcause.schema.models import Prediction, QualityModel
from lotcause.schema.names import quoted

log = logging.getLogger("lotcause")

_FAR_OUTSIDE = 0.5  # of its range: a column found to be idle may not be idle that far out


class Predictor:
    def __init__(self, model: QualityModel, examples: Examples) -> None:
        self.model, self.examples = model, examples
        for candidate, _ in model.blend:
            if candidate.family in FAMILIES and (why := FAMILIES[candidate.family].absence()):
                raise InputError(
                    f"The model of {quoted(model.quality)} needs {candidate.family}, and {why}. "
                    "Or run `lotcause model` again, to choose among the other families."
                )
        budget = Budget(model.request.budget)
        with repeatable():
            self._training = Training(examples, np.arange(len(examples)), budget)
            self._tested = examples.inputs.index.get_indexer(pd.Index(model.held_out.batches))
            self._held_out = np.array(model.held_out.predicted)
            if model.outdated:
                trial = trial_for(examples, budget)[1]
                self._tested, self._held_out = trial.rows, trial.predict(model.blend)
                log.warning(
                    "The data of %s has changed since its model was chosen, at revision %d. It "
                    "was refitted and its intervals measured again: R² is %.2f, and was %.2f. Run "
                    "`lotcause model` to choose anew.",
                    *(quoted(model.quality), model.revision),
                    *(r2(trial.actual, self._held_out), model.score.r2),
                )
        self.needs = self._training.inputs(model.blend)

    def predict(
        self, rows: pd.DataFrame, batches: Sequence[str | None], coverage: float
    ) -> list[Prediction]:
        """`rows` is indexed by row number, and has at least the columns that the model `needs`."""
        model, history = self.model, self.examples.inputs
        coverage = self._attainable(coverage)
        whole = rows.reindex(columns=history.columns).astype(history.dtypes)
        with repeatable():
            predicted = self._training.predict(model.blend, self._training.prepare(whole))
            ranges, reasons = self._ranges(whole, predicted, coverage), self._reasons(rows)
        return [
            Prediction(
                row, batch, model.quality, value, *ends, coverage, bool(why), why, model.best
            )
            for row, batch, value, ends, why in zip(
                rows.index.tolist(), batches, predicted.tolist(), ranges, reasons, strict=True
            )
        ]

    def _ranges(
        self, inputs: pd.DataFrame, predicted: Floats, coverage: float
    ) -> list[tuple[float | None, float | None, str | None]]:
        """For each row, the ends of its interval or else its outcome."""
        tested, groups = self.examples.take(self._tested), self.examples.groups[self._tested]
        if tested.pass_fail:
            found = conformal.outcomes(tested.actual, self._held_out, groups, predicted, coverage)
            return [(None, None, outcome) for outcome in found]
        clues = self._clues(tested.inputs, self._held_out), self._clues(inputs, predicted)
        reach = conformal.half_widths(tested.actual - self._held_out, groups, *clues, coverage)
        ends = np.column_stack([predicted - reach, predicted + reach]).tolist()
        return [(lower, upper, None) for lower, upper in ends]

    def _clues(self, inputs: pd.DataFrame, predicted: Floats) -> Floats:
        """What the size of an error may depend on."""
        training = self._training
        table = training.table(training.prepare(inputs), training.width(self.model.blend))
        return np.column_stack([predicted, table])

    def _reasons(self, rows: pd.DataFrame) -> list[str]:
        history, conditions = self.examples.inputs, self.examples.conditions
        reasons = Support(history[self.needs], conditions).reasons(rows[self.needs])
        idle = [name for name in history.columns if name in rows and name not in self.needs]
        for row, reason in unseen_values(history[idle], rows, _FAR_OUTSIDE):
            reasons[row].append(reason)
        # A column may have been passed over only because another always moved with it.
        close = {column.source for column in self._training.prepare.columns}.union(conditions)
        if passed_over := [name for name in idle if name in close]:
            wider = Support(history[self.needs + passed_over], conditions)
            for row, reason in wider.new_combinations(rows):
                reasons[row] = reasons[row] or [reason]
        return ["; ".join(each) for each in reasons]

    def _attainable(self, coverage: float) -> float:
        """With too few settings, the largest error seen is all that there is to go on."""
        count = len(np.unique(self.examples.groups[self._tested]))
        if self.examples.pass_fail or coverage <= count / (count + 1):
            return coverage
        most = math.floor(1000 * count / (count + 1)) / 1000
        log.warning(
            "The intervals of %s cover only %g: %d distinct settings were tested, too few for %g.",
            *(quoted(self.model.quality), most, count, coverage),
        )
        return most
