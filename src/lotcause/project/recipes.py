"""The commands that find, adopt and review recipes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING

from lotcause.errors import InputError
from lotcause.project.base import NEWS, FilePath, OnStore, log, warn
from lotcause.schema.names import did_you_mean, quoted
from lotcause.schema.recipes import NEEDED_CHANCE, Adopted, Advice, Review, Value, Window

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot


class Recipes(OnStore):
    def optimise(
        self,
        targets: Mapping[str, str | Window | None] | None = None,
        *,
        minimise: str | Iterable[str] = (),
        maximise: str | Iterable[str] = (),
        fix: Mapping[str, Value] | None = None,
        bounds: Mapping[str, str | Window] | None = None,
        hold: Mapping[str, Value] | None = None,
        chance: float = NEEDED_CHANCE,
        top: int | None = None,
        where: Mapping[str, str] | None = None,
        since: str | date | None = None,
        until: str | date | None = None,
        plot: FilePath | None = None,
    ) -> Advice:
        """Find settings that put qualities in their target windows. Nothing is stored.

        A window is (low, high), text such as "10..12" or "11+-5%", or None for the specification.
        """
        from lotcause.improve.recipes.goals import read_goals, split_selection
        from lotcause.improve.recipes.optimiser import optimise
        from lotcause.project.pages import page_path, write_page
        from lotcause.schema.selection import select

        page = plot and page_path(plot)
        with self._store.read() as graph:
            history = self._history(graph)
            features = self._tracer(graph).features if history.count_defects() else None
        given, filters = split_selection(history.plant, where or {})
        goals = read_goals(
            history,
            targets or {},
            minimise,
            maximise,
            [*given.items(), *(fix or {}).items()],
            bounds or {},
            hold or {},
            chance,
        )
        if filters or since or until:
            chosen = select(history, (), filters, since, until)
            history = replace(history, values=history.values.loc[chosen])
        advice = optimise(history, goals, top, features)
        warn(advice.notes)
        if page:
            from lotcause.report.recipes import advice_section

            section = advice_section(advice, history.plant, with_notes=True)
            write_page(page, "Recipes", [section], history.plant.name)
        return advice

    def adopt(
        self,
        advice: Advice,
        number: int = 1,
        *,
        name: str | None = None,
        starts: str | date | None = None,
    ) -> Adopted:
        """Store a recipe. Batches made from `starts`, by default all new ones, are judged by it."""
        from lotcause.improve.recipes.adoption import adopted
        from lotcause.kg.recipes import read_recipes, write_recipe

        with self._store.write() as graph:
            taken = [recipe.name for recipe in read_recipes(graph)]
            now = datetime.now(UTC).replace(tzinfo=None)
            recipe = adopted(advice, number, self._history(graph), name, taken, starts, now)
            write_recipe(graph, recipe)
        log.log(NEWS, "Recipe %d is adopted, as %s.", number, quoted(recipe.name))
        return recipe

    def recipes(self, name: str | None = None) -> list[Review]:
        """How the batches since each adopted recipe, or the one named, compare with earlier."""
        with self._store.read() as graph:
            if name is not None:
                self._check_adopted(graph, name)
            return [each for each in self._reviews(graph) if name in (None, each.recipe.name)]

    def withdraw_recipe(self, name: str) -> None:
        """Remove an adopted recipe from the graph."""
        from lotcause.schema.ontology.recipes import RECIPE

        with self._store.write() as graph:
            self._check_adopted(graph, name)
            graph.remove_nodes(RECIPE, [name])
        log.log(NEWS, "%s is withdrawn.", quoted(name))

    def _reviews(self, graph: Snapshot) -> list[Review]:
        from lotcause.improve.recipes.adoption import review_all
        from lotcause.kg.recipes import read_recipes

        self._plant(graph)
        if not (recipes := read_recipes(graph)):
            return []
        return self._remembered(graph, "reviews", lambda: review_all(recipes, self._history(graph)))

    def _check_adopted(self, graph: Snapshot, name: str) -> None:
        from lotcause.kg.recipes import read_recipes

        self._plant(graph)
        if name not in (names := [recipe.name for recipe in read_recipes(graph)]):
            raise InputError(f"No recipe {quoted(name)} is adopted.{did_you_mean(name, names)}")
