"""Recognises lab, historian, specification and step tables, and drafts their sections."""

from collections.abc import Sequence

import pandas as pd

from lotcause.ingestion import headings
from lotcause.ingestion.drafting.document import Document, Section
from lotcause.ingestion.drafting.keys import Arrangement
from lotcause.ingestion.drafting.survey import Survey
from lotcause.ingestion.numbers import holds_numbers, split_censored, unreadable
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables import read_blocks
from lotcause.schema.batches import value_type
from lotcause.schema.names import fold, listing, quoted
from lotcause.schema.sources import PRODUCT, Lab

_COLUMNS = {
    "historian": {"tag": headings.TAG, "value": headings.VALUE, "status": headings.STATUS},
    "lab": {
        **{"test": headings.TEST, "value": headings.VALUE, "unit": headings.UNIT},
        **{"sample": headings.SAMPLE, "status": headings.STATUS},
    },
    "specifications": {
        **{"quality": headings.QUALITY, "lower": headings.LOWER, "upper": headings.UPPER},
        **{"since": headings.SINCE, "until": headings.UNTIL},
    },
    "step_log": {"step": headings.STEP, "start": headings.START, "end": headings.END},
}
_TITLES = {
    "historian": "a historian's samples",
    "lab": "lab results",
    "specifications": "limits by product and date",
    "step_log": "a log of steps",
}
_INTERVALS_HELD = 5


def source_of(survey: Survey) -> str | None:
    for source in _COLUMNS:
        found = set(_found(survey, source))
        if {
            "historian": found >= {"tag", "value"} and _time(survey),
            "lab": found >= {"test", "value"},
            "specifications": "quality" in found and found & {"lower", "upper"},
            "step_log": found >= {"step", "start", "end"},
        }[source]:
            return source
    return None


class Sources:
    """Drafts the sections, and holds what the rest of the draft needs of them."""

    def __init__(
        self, surveys: Sequence[tuple[Survey, str]], plan: Arrangement, document: Document
    ) -> None:
        self.tests: dict[str, pd.Series] = {}
        self.units: dict[str, str] = {}
        self.dated: list[str] = []
        self.product_columns: list[str] = []
        self.logged_steps: list[str] = []
        self.tags: list[str] = []
        self._plan, self._document = plan, document
        self._wide: list[Survey] = plan.trends
        self._long: list[Survey] = []
        drafters = {"lab": self._lab, "specifications": self._limits, "step_log": self._steps}
        for survey, source in surveys:
            if source == "historian":
                self._long.append(survey)
                self._tags(survey)
            else:
                drafters[source](survey, self._section(survey, source, _found(survey, source)))
        for survey in self._wide:
            self.tags += [n for n, held in survey.columns.items() if value_type(held) == "number"]
        self.tags = list(dict.fromkeys(self.tags))

    def draft_historian(self) -> None:
        intervals = []
        for survey in (*self._long, *self._wide):
            found = _found(survey, "historian") if source_of(survey) else {}
            times = survey.columns[time := _time(survey) or ""]
            section = self._section(survey, "historian", {"time": time, **found})
            tags = survey.sheet.cells[found["tag"]] if found else pd.Series(0, times.index)
            steps = times.sort_values().groupby(tags).diff().dt.total_seconds()
            intervals.append(steps[steps > 0].groupby(tags).median().max())
        if intervals:
            gap = max(1, round(_INTERVALS_HELD * pd.Series(intervals).fillna(60).max()))
            remark = f"Took {gap} s as the longest that a sample holds; raise it for slow tags."
            section.set("gap", f"{gap}s", self._document.guess(remark))

    def _section(self, survey: Survey, source: str, columns: dict[str, str]) -> Section:
        """A second file of a source is renamed to fit the first."""
        self._document.guess(f"Took {quoted(survey.name)} for {_TITLES[source]}.")
        section = self._document.section(f"[{source}]")
        for key, name in columns.items():
            self._name(survey, section, key, name)
        return section

    def _name(self, survey: Survey, section: Section, key: str, name: str) -> None:
        if (first := section.keys.setdefault(key, (name, ""))[0]) != name:
            renamed = survey.settings.get("rename", ({}, ""))[0]
            survey.settings["rename"] = (renamed | {name: first}, "")

    def _batch(self, survey: Survey, section: Section) -> None:
        if found := self._plan.key_in(survey):
            section.set("batch", found)
        else:
            self._document.warnings.append(f"No column of {quoted(survey.name)} holds the key.")

    def _lab(self, survey: Survey, section: Section) -> None:
        found, sheet = _found(survey, "lab"), survey.sheet
        self._batch(survey, section)
        if time := _time(survey):
            self._name(survey, section, "time", time)
        for name, rows in sheet.cells.groupby(_spelled_once(sheet.cells[found["test"]])):
            own = sheet.rows(pd.Series(sheet.cells.index.isin(rows.index), sheet.cells.index))
            values = own.text(found["value"])
            if holds_numbers(values, ()):
                bare = own.uncensored([found["value"]])[0]
                values = bare.numbers([found["value"]], Problems())[found["value"]]
            self.tests[str(name)] = values
            units = own.text(found.get("unit")).dropna()
            if len(units) and value_type(values) == "number":
                usual = self.units[str(name)] = units.mode().iloc[0]
                self.tests[str(name)] = values[units.index[units == usual]]
        if "status" in found:
            listed = {fold(word) for word in (*Lab().valid, *Lab().void)}
            written = sheet.text(found["status"]).dropna().unique().tolist()
            if unknown := [word for word in written if fold(word) not in listed]:
                remark = (
                    f"Took the statuses {listing(unknown)} for valid. CHECK: any may be `void`."
                )
                section.merge("valid", [*Lab().valid, *unknown], self._document.guess(remark))

    def _limits(self, survey: Survey, section: Section) -> None:
        found = _found(survey, "specifications")
        self.dated += survey.sheet.text(found["quality"]).dropna().unique().tolist()
        known = {fold(name): name for name in self._plan.columns[PRODUCT]}
        others = [name for name in survey.sheet.cells.columns if name not in found.values()]
        self.product_columns = [known[fold(name)] for name in others if fold(name) in known]
        section.set("product", self.product_columns, "The conditions that the limits go by.")

    def _steps(self, survey: Survey, section: Section) -> None:
        found = _found(survey, "step_log")
        self._batch(survey, section)
        names = _spelled_once(survey.sheet.text(found["step"]))
        starts = survey.columns.get(found["start"], pd.Series(0, names.index))
        self.logged_steps += starts.groupby(names).min().sort_values(kind="stable").index.tolist()

    def _tags(self, survey: Survey) -> None:
        """Tags that hold states or messages cannot be averaged."""
        found = _found(survey, "historian")
        tag, value = found["tag"], found["value"]
        numeric: dict[str, bool] = {}
        for sheet in read_blocks(survey.header, [tag, value]):
            cells = sheet.cells.dropna().groupby(tag, sort=False).head(100)
            readable = ~unreadable(split_censored(cells[value], ())[0], ())
            for name, share in readable.groupby(cells[tag], sort=False).mean().items():
                numeric[str(name)] = numeric.get(str(name), False) or share > 0.5
        for name, is_numeric in numeric.items():
            if is_numeric:
                self.tags.append(name)
            else:
                self._document.leave_out(name, "as tags that hold no numbers")


def _found(survey: Survey, source: str) -> dict[str, str]:
    names = list(survey.sheet.cells.columns)
    found = {key: headings.first_like(names, pattern) for key, pattern in _COLUMNS[source].items()}
    return {key: name for key, name in found.items() if name}


def _time(survey: Survey) -> str | None:
    return next((n for n, held in survey.columns.items() if value_type(held) == "time"), None)


def _spelled_once(names: pd.Series) -> pd.Series:
    usual: dict[str, str] = {}
    spellings = names.value_counts().index
    return names.map({name: usual.setdefault(fold(name), name) for name in spellings})
