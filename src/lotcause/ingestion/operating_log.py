"""Reads a time-stamped log that nothing describes: finds its time, and what each column holds."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from lotcause.errors import InputError
from lotcause.ingestion import headings
from lotcause.ingestion.categories import one_spelling
from lotcause.ingestion.drafting.survey import Survey, survey_file
from lotcause.ingestion.numbers import holds_numbers
from lotcause.ingestion.problems import Problems
from lotcause.ingestion.tables.header import spelled_in
from lotcause.schema.names import quoted

_ELAPSED = (
    r"((elapsed|log) )?(time|timestamp|time stamp|elapsed|seconds?|secs?|zeit|时间|시간|время)"
    r" ?[(\[]?(s|sec|seconds|ms|min|minutes|h)?[)\]]?"
)
_COUNTER = r"(t|ts|sample|step|tick|index|minutes?|min|ms|hours?)( .*)?"
_PRODUCT = (
    rf"{headings.CONDITION}|{headings.BATCH}"
    r"|(pass|order|job|campaign|trip|produkt|sorte|auftrag|产品|道次)( (id|no|nr|number))?"
)
_CLOCK = r"\d+:\d\d(:\d\d)?(\.\d+)?"
_DAY_SECONDS = 86_400


class OperatingLog:
    def __init__(self, path: Path, setting: str) -> None:
        surveys = survey_file(path, whole=True)
        self._survey: Survey = max(surveys, key=lambda survey: survey.header.has(setting))
        self.setting = self.spelled(setting)
        self.notes = list(self._survey.sheet.notes)
        """What was skipped or guessed, for the caller to log after `read`."""

    def spelled(self, name: str) -> str:
        return spelled_in(self._survey.header, name)

    def likely_products(self) -> list[str]:
        return [name for name in self._survey.columns if headings.sounds_like(name, _PRODUCT)]

    def read(self, time: str | None = None, ignore: Sequence[str] = ()) -> pd.DataFrame:
        """Numbers and text, indexed by time, or failing that by row number."""
        survey, path = self._survey, self._survey.sheet.path
        time = self.spelled(time) if time else self._likely_time()
        time = {c: day for day, c in survey.sheet.layout.time_of_day.items()}.get(time or "", time)
        if time == self.setting:
            raise InputError(f"{quoted(time)} cannot be both the time and the setting.")
        left_out = {time, self.setting, *map(self.spelled, ignore)}
        columns = {self.setting: self._setting()} | {
            name: column
            for name, column in survey.columns.items()
            if name not in left_out and column.dtype.kind != "M"
        }
        self.notes += [
            f"{path}: {remark}"
            for key, (_, remark) in survey.settings.items()
            if remark and key not in ("encoding", "columns")
        ]
        self.notes += [
            f"{path}: left out {quoted(name)}, {reason}."
            for name, reason in survey.unusable.items()
            if name not in left_out
        ]
        log = pd.DataFrame(
            {n: one_spelling(c) if c.dtype == "str" else c for n, c in columns.items()}
        )
        if time is None:
            self.notes.append(
                f"{path}: no column holds the time, so the rows are taken to be in order. "
                "If one does, name it with --time."
            )
            return log
        log = log.set_axis(pd.Index(self._times(time), name=time))
        if not log[self.setting].dropna().index.notna().any():
            raise InputError(f"{path} has no row with both {quoted(time)} and the setting.")
        return log

    def _setting(self) -> pd.Series:
        sheet = self._survey.sheet
        if (numeric := holds_numbers(sheet.cells[self.setting], sheet.layout.missing)) is None:
            raise InputError(f"{sheet.path}, column {quoted(self.setting)}: every cell is blank.")
        return self._numbers(self.setting) if numeric else sheet.text(self.setting)

    def _numbers(self, name: str) -> pd.Series:
        values = self._survey.sheet.numbers([name], problems := Problems())[name]
        problems.raise_if_any()
        return values

    def _likely_time(self) -> str | None:
        """Dates; else what is named like a time; else a counter that runs in order or evenly."""
        columns = {n: c for n, c in self._survey.columns.items() if n != self.setting}
        timed = [n for n, column in columns.items() if column.dtype.kind == "M" or _clocks(column)]
        finest = max(timed, key=lambda name: columns[name].nunique(), default=None)
        for place, name in enumerate([*self._survey.columns, *self._survey.unusable]):
            if finest and 2 * columns[finest].nunique() > len(columns[finest]):
                break
            if name != self.setting and headings.sounds_like(name, _ELAPSED):
                return name if name not in timed else finest
            counts = not place or headings.sounds_like(name, _COUNTER)
            if counts and name in columns and not finest and _ticks(columns[name]):
                finest = name
        return finest

    def _times(self, name: str) -> pd.Series:
        sheet, column = self._survey.sheet, self._survey.columns.get(name)
        if column is not None and column.dtype != "str":
            return column
        if _clocks(cells := sheet.text(name)):
            parts = cells.str.split(":", expand=True).astype(float).reindex(columns=range(3))
            seconds = 3_600 * parts[0] + 60 * parts[1] + parts[2].fillna(0)
            steps = seconds.ffill().diff()
            in_order = (steps < 0).sum() <= 1 + len(steps) / 20  # then a long step back is midnight
            return seconds + _DAY_SECONDS * ((steps < -_DAY_SECONDS / 2) & in_order).cumsum()
        if holds_numbers(cells, sheet.layout.missing):
            return self._numbers(name)
        times = sheet.times(name, problems := Problems())
        problems.raise_if_any()
        return times


def _clocks(column: pd.Series) -> bool:
    """Whether it holds times of day, with no dates."""
    filled = column.dropna()
    return column.dtype == "str" and len(filled) > 0 and bool(filled.str.fullmatch(_CLOCK).all())


def _ticks(column: pd.Series) -> bool:
    if column.dtype.kind != "f" or 2 * column.nunique() < max(len(column), 4):
        return False
    steps = np.diff(np.sort(column.dropna()))
    even = column.nunique() == column.count() and np.isclose(steps, np.median(steps)).mean() > 0.8
    return bool(column.dropna().is_monotonic_increasing or even)
