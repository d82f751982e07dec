"""Turns what a person typed into the store's own spelling, or says what comes nearest."""

import json
import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeVar

import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion.claims.prose.mentions import NameFinder
from lotcause.ingestion.claims.prose.words import normalised
from lotcause.schema.batches import DEFECT_STATES, BatchTable, fold_category
from lotcause.schema.names import did_you_mean, fold, listing, quoted
from lotcause.schema.ontology import UNEXPLAINED

Meant = TypeVar("Meant")

_ASSIGNMENT = re.compile(r"\s*(?:[;,\uff1b\uff0c\n&]|\band\b)\s*(?=[^=:;,]+[=:])|\s*;\s*")


class Vocabulary:
    """Each method raises an InputError about the one text that it was given."""

    def __init__(self, history: BatchTable) -> None:
        self.history, plant = history, history.plant
        self.qualities = {quality.name: quality for quality in plant.qualities}
        spellings = {name: (name,) for name in plant.derived} | plant.spellings
        self._names = {fold(s): name for name, known in spellings.items() for s in known}
        self._names |= {name: name for name in spellings} | {UNEXPLAINED: UNEXPLAINED}
        self._values = {
            kind: {fold_category(value): value for value in history.column(kind).dropna().unique()}
            for kind in plant.conditions
        }

    def cause(self, text: str) -> str:
        return self._name(text, [*self.history.plant.causes, UNEXPLAINED], "a parameter")

    def quality(self, text: str) -> str:
        return self._name(text, self.qualities, "a quality")

    def effect(self, text: str) -> str:
        return self._name(text, self.history.plant.spellings, "a quality or a parameter")

    def batch(self, text: str) -> str:
        batches = self.history.values.index
        if text in batches:
            return text
        alike = [batch for batch in batches if batch.casefold().lstrip("0") == text.casefold()]
        hint = f" Did you mean {quoted(alike[0])}?" if alike else ""
        raise InputError(f"{quoted(text)} is not a batch in the store.{hint}")

    def defects(self, batch: str) -> dict[str, str]:
        """The state of each quality that this batch has out of specification."""
        states = {name: results[batch] for name, results in self._states.items()}
        return {name: state for name, state in states.items() if state in DEFECT_STATES}

    def condition(self, kind: str, text: str) -> tuple[str, str]:
        kinds = {fold(known): known for known in self._values}
        if (found := kinds.get(fold(kind))) is None:
            hint = (
                did_you_mean(kind, self._values)
                or f" It has {listing(list(self._values)) or 'none'}."
            )
            raise InputError(f"{quoted(kind)} is not a condition of this plant.{hint}")
        values = self._values[found]
        if (value := values.get(fold_category(text))) is None:
            hint = (
                did_you_mean(text, values.values())
                or f" It holds {listing(sorted(values.values()))}."
            )
            raise InputError(f"no batch has {quoted(text)} as its {found}.{hint}")
        return found, value

    def conditions(self, text: str) -> list[tuple[str, str]]:
        """From `GRADE=G3; TEMP_CLASS=hot`. A value that only one kind has may stand alone."""
        if text.startswith("{"):  # as the graph holds them
            try:
                return [
                    self.condition(kind, str(value)) for kind, value in json.loads(text).items()
                ]
            except ValueError:
                raise InputError(f"{quoted(text)} should look like KIND=VALUE.") from None
        found = []
        for part in filter(None, _ASSIGNMENT.split(text)):
            kinds = [kind for kind, values in self._values.items() if fold_category(part) in values]
            pair = [kinds[0], part] if len(kinds) == 1 else re.split("[=:\uff1a]", part, maxsplit=1)
            if len(pair) != 2:
                raise InputError(f"{quoted(part)} should look like KIND=VALUE.")
            found.append(self.condition(pair[0].strip(), pair[1].strip()))
        return found

    @cached_property
    def _states(self) -> dict[str, pd.Series]:
        return {name: self.history.results(q)["state"] for name, q in self.qualities.items()}

    @cached_property
    def _finder(self) -> NameFinder:
        return NameFinder(self.history.plant)

    def _name(self, text: str, allowed: Iterable[str], what: str) -> str:
        choices = list(allowed)
        name = self._names.get(text) or self._names.get(fold(text))
        if name in choices:
            return name
        # What is confirmed at once must not rest on a guess, so a loose spelling is only offered.
        loose = [n for found in self._finder.find(normalised(text[:200])) for n in found.names]
        offered = next((n for n in loose if n in choices), text)
        hint = "" if name else did_you_mean(offered, choices)
        raise InputError(f"{quoted(text)} is not {what} of this plant.{hint}")


def one_of(text: str, meanings: Mapping[str, Meant], usual: Iterable[str]) -> Meant:
    if fold(text) not in meanings:
        raise InputError(f"{quoted(text)} is not one of {listing(list(usual))}.")
    return meanings[fold(text)]
