"""The commands that fit quality models and predict with them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, log, warn
from lotcause.project.pages import page_path, write_page
from lotcause.schema.models import BUDGET_SECONDS, COVERAGE, Prediction, QualityModel, Request
from lotcause.schema.names import listing, quoted, spelled
from lotcause.schema.ontology import BATCH, COLUMN, PLANT
from lotcause.schema.ontology.models import PREDICTS, QUALITY_MODEL

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot
    from lotcause.schema.plant import Plant


class Models(OnStore):
    def model(
        self,
        qualities: str | Iterable[str] = (),
        *,
        settings_only: bool = False,
        budget: float | None = None,
        where: Mapping[str, str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        plot: FilePath | None = None,
    ) -> list[QualityModel]:
        """Compare models of each quality (by default, of all), and keep the best in the graph.

        `budget` is the seconds for them all; by default, each quality gets its own.
        """
        from lotcause.kg.models import write_models
        from lotcause.learn.comparison import compare
        from lotcause.learn.examples import NothingToLearnError, examples_of
        from lotcause.report.models import model_section

        page = plot and page_path(plot)
        with self._store.read() as graph:
            screened, revision = self._screened(graph), graph.revision
        history = screened.history
        named = _named(history.plant, qualities)
        if not (names := named or [quality.name for quality in history.plant.qualities]):
            raise InputError("The plant has no quality to model. Name one in plant.toml.")
        seconds = BUDGET_SECONDS if budget is None else budget / len(names)
        selection = {name: str(value) for name, value in (where or {}).items()}
        period = [each.isoformat() if isinstance(each, date) else each for each in (since, until)]
        asked = []
        for name in names:
            request = Request(name, settings_only, seconds, selection, *period)
            try:
                asked.append((examples_of(history, request), request))
            except NothingToLearnError as error:
                if named or (name == names[-1] and not asked):
                    raise
                log.warning("%s", error)
        models = [replace(compare(*each), revision=revision) for each in asked]
        models = [replace(model, notes=[*screened.notes, *model.notes]) for model in models]
        warn(dict.fromkeys(note for model in models for note in model.notes))
        if page:
            sections = [model_section(model, history.plant) for model in models]
            write_page(page, "Quality models", sections, history.plant.name)
        with self._store.write() as graph:
            write_models(graph, models)
        return models

    def models(self) -> list[QualityModel]:
        """The kept models, with no fitting. One is `outdated` if its data has changed since."""
        with self._store.read() as graph:
            return self._models(graph)

    def predict(
        self,
        file: FilePath,
        qualities: str | Iterable[str] = (),
        *,
        coverage: float = COVERAGE,
        plot: FilePath | None = None,
    ) -> list[Prediction]:
        """Predict each row of a file with the kept models (by default, all). Nothing is stored."""
        from lotcause.ingestion.new_rows import read_new_rows
        from lotcause.learn.examples import examples_of
        from lotcause.learn.prediction import Predictor
        from lotcause.report.model_wording import caution
        from lotcause.report.predictions import prediction_sections

        page, path = plot and page_path(plot), Path(file)
        if not 0 < coverage < 1:
            raise InputError(f"The coverage should be between 0 and 1, as 0.9 is, not {coverage}.")
        with self._store.read() as graph:
            history = self._screened(graph).history
            kept = {model.quality: model for model in self._models(graph)}
        plant = history.plant
        names = _named(plant, qualities) or list(kept)
        if (lacking := [name for name in names if name not in kept]) or not names:
            of = f" of {listing(lacking)}" if lacking else ""
            raise InputError(f"The store has no model{of}. Run `lotcause model` first.")
        examples = {name: examples_of(history, kept[name].request) for name in names}
        columns = dict.fromkeys(name for each in examples.values() for name in each.inputs)
        new = read_new_rows(path, plant, history.values[list(columns)])
        warn(new.notes)
        predictions = []
        for name in names:
            log.info("Refitting the model of %s", name)
            predictor = Predictor(kept[name], examples[name])
            if absent := [column for column in predictor.needs if column not in new.values]:
                raise InputError(_lacks(path, name, absent, plant))
            predictions += predictor.predict(new.values, new.batches, coverage)
            if warning := caution(kept[name]):
                log.warning("%s: %s", name, warning)
        if page:
            write_page(page, "Predictions", prediction_sections(predictions, plant), path.name)
        return sorted(predictions, key=lambda prediction: prediction.row)

    def _models(self, graph: Snapshot) -> list[QualityModel]:
        from lotcause.kg.models import read_models
        from lotcause.learn.examples import is_outdated

        def read() -> list[QualityModel]:
            kept = read_models(graph)
            return [
                replace(model, outdated=is_outdated(model, self._screened(graph).history))
                for quality in self._plant(graph).qualities
                if (model := kept.get(quality.name))
            ]

        kinds = (PLANT, COLUMN, BATCH, QUALITY_MODEL, PREDICTS)
        return list(self._remembered(graph, "models", read, kinds))


def _named(plant: Plant, qualities: str | Iterable[str]) -> list[str]:
    known = [quality.name for quality in plant.qualities]
    given = [qualities] if isinstance(qualities, str) else qualities
    return list(dict.fromkeys(spelled(name, known, "quality") for name in given))


def _lacks(path: Path, quality: str, columns: list[str], plant: Plant) -> str:
    message = (
        f"{path} has no column {listing(columns)}, which the model of {quoted(quality)} needs."
    )
    settings = {name for step in plant.steps for name in step.settings}
    if settings and set(columns).isdisjoint({*settings, *plant.conditions}):
        return f"{message} `lotcause model --settings-only` keeps one that needs no readings."
    return message
