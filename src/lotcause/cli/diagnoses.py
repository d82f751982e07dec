"""Diagnoses on a terminal: a few in full, or many at a line each."""

import shlex
from collections.abc import Sequence

import click

from lotcause.cli.messages import printable, say
from lotcause.cli.output import print_lines, print_rows, table_lines
from lotcause.project import Project
from lotcause.report.driver_wording import driver_table, foremost, tally_drivers
from lotcause.report.explanation import Units, commonest_causes, defect_rows, explain, tally
from lotcause.schema.diagnosis import Diagnosis, cause_rows
from lotcause.schema.drivers import Driver

_MOST_IN_FULL = 5


def print_diagnoses(
    project: Project, diagnoses: Sequence[Diagnosis], output_format: str, *, in_full: bool = False
) -> None:
    if not diagnoses:
        say("No defects to trace.")
    if output_format != "table":
        print_rows(cause_rows(diagnoses), output_format)
    elif diagnoses:
        units = project.plant().all_units
        if in_full or len(diagnoses) <= _MOST_IN_FULL:
            print_lines(
                [line for found in diagnoses for line in [*full_lines(found, units), ""]][:-1]
            )
        else:
            print_lines(
                [*table_lines(defect_rows(diagnoses, units)), "", *summary_lines(diagnoses)]
            )
            say(f"For the evidence on one: lotcause trace {shlex.quote(diagnoses[0].batch)}")


def full_lines(diagnosis: Diagnosis, units: Units) -> list[str]:
    headline, *lines = map(printable, explain(diagnosis, units))
    return [click.style(headline, bold=True), *lines]


def driver_lines(drivers: Sequence[Driver], most: int = 5) -> list[str]:
    more = " `lotcause drivers` lists them all." * (len(drivers) > most)
    return [*table_lines(driver_table(foremost(drivers)[:most])), "", tally_drivers(drivers) + more]


def summary_lines(diagnoses: Sequence[Diagnosis], most: int = 10) -> list[str]:
    causes = commonest_causes(diagnoses, most)
    return [*([*table_lines(causes), ""] if causes else []), tally(diagnoses)]
