"""Ends a command that fails, or is interrupted, with a message and no traceback."""

import errno
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

import click

from lotcause.cli.messages import printable
from lotcause.errors import LotcauseError

_REPEAT_SECONDS = 0.01


@contextmanager
def failing_plainly() -> Iterator[None]:
    interrupted = []

    def interrupt(*_: object) -> None:
        interrupted.append(True)
        raise KeyboardInterrupt

    try:
        with handling(signal.SIGINT, interrupt), _repeating_lost_interrupts():
            yield
    except (Exception, KeyboardInterrupt) as error:
        # A library that is interrupted may turn that into an error of any kind.
        if interrupted or isinstance(error, KeyboardInterrupt):
            click.echo("\nInterrupted. Nothing was half written.", err=True)
            raise click.exceptions.Exit(128 + signal.SIGINT) from None
        if message := _explain(error):
            raise click.ClickException("\n".join(map(printable, message.split("\n")))) from None
        raise


@contextmanager
def handling(number: int, handler: Callable[[int, object], None]) -> Iterator[None]:
    """Only the main thread can handle a signal."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, number, signal.signal(number, handler))
        yield


@contextmanager
def _repeating_lost_interrupts() -> Iterator[None]:
    """Python prints and drops an interrupt that falls in a finaliser, and the command goes on."""
    plain_hook, timers = sys.unraisablehook, []

    def repeat(lost: "sys.UnraisableHookArgs") -> None:
        if lost.exc_type is KeyboardInterrupt:
            timers.append(threading.Timer(_REPEAT_SECONDS, signal.raise_signal, [signal.SIGINT]))
            timers[-1].start()
        else:
            plain_hook(lost)

    sys.unraisablehook = repeat
    try:
        yield
    finally:
        sys.unraisablehook = plain_hook
        for timer in timers:
            timer.cancel()


def _explain(error: BaseException) -> str | None:
    if isinstance(error, LotcauseError):
        return str(error)
    if isinstance(error, MemoryError):
        return "Out of memory. Nothing was half written."
    if isinstance(error, OSError) and error.strerror and error.errno != errno.EPIPE:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return None
