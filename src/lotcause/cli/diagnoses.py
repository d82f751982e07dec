"""Diagnoses on a terminal: a few in full, or many at a line each."""

from collections.abc import Sequence

from lotcause.cli.output import print_rows
from lotcause.schema.diagnosis import Diagnosis, cause_rows


def print_diagnoses(
    diagnoses: Sequence[Diagnosis], output_format: str, *, in_full: bool = False
) -> None:
    print_rows(cause_rows(diagnoses), output_format)
