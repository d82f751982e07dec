"""Progress and warnings, which go to stderr."""

import io
import logging
import re
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from lotcause.project.base import NEWS

_QUIET_SECONDS = 5.0
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Text from a user's file must not steer the terminal."""
    return _CONTROL.sub(lambda match: ascii(match.group())[1:-1], text)


def say(text: str) -> None:
    logging.getLogger("lotcause").log(NEWS, "%s", text)


def end_progress() -> None:
    """Clear the progress line, before something else is printed."""
    if sys.stderr.isatty():
        click.echo("\r\x1b[K", nl=False, err=True)


class _Reporter(logging.Handler):
    """On a terminal, progress is one changing line; in a log, a line every few seconds."""

    def __init__(self) -> None:
        super().__init__()
        self._last_shown = time.monotonic()

    def emit(self, record: logging.LogRecord) -> None:
        text = printable(record.getMessage())
        end_progress()
        if record.levelno >= logging.WARNING:
            click.echo(f"{click.style('Note:', fg='yellow')} {text}", err=True)
        elif record.levelno == NEWS:
            click.echo(text, err=True)
        elif sys.stderr.isatty():
            click.secho(f"{text[:75]}...", dim=True, nl=False, err=True)
        elif time.monotonic() - self._last_shown > _QUIET_SECONDS:
            click.echo(f"{text}...", err=True)
            self._last_shown = time.monotonic()


@contextmanager
def reporting() -> Iterator[None]:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # the same bytes in every locale
    log, reporter = logging.getLogger("lotcause"), _Reporter()
    level = log.level
    log.setLevel(logging.INFO)
    log.addHandler(reporter)
    try:
        yield
    finally:
        log.removeHandler(reporter)
        log.setLevel(level)
        end_progress()
