"""Runs a command in a forked process, which has the imports loaded, and harms it on the way."""

import os
import signal
import sys
import tempfile
import traceback
from dataclasses import dataclass

from lotcause.cli import main
from lotcause.kg.neo4j import load
from lotcause.kg.neo4j.lease import Lease

_HUNG_SECONDS = 300


@dataclass
class Ending:
    status: int
    """Negative for a signal."""
    printed: str
    """To both streams."""
    seconds: float
    """Of processor time."""


class Victim:
    def __init__(self, work, harm=lambda: None):
        """`work` is a command's arguments, or a function."""
        self._output = tempfile.TemporaryFile("w+")  # noqa: SIM115
        self.pid = os.fork()
        if self.pid:
            return
        status = 1
        try:
            sys.stdout = sys.stderr = self._output
            signal.signal(signal.SIGINT, signal.default_int_handler)
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(_HUNG_SECONDS)
            harm()
            status = work() or 0 if callable(work) else main(work)
        except SystemExit as ending:
            status = ending.code
        except BaseException:
            traceback.print_exc()
        finally:
            try:
                self._output.flush()
            finally:
                os._exit(status)

    def wait(self):
        _, status, usage = os.wait4(self.pid, 0)
        with self._output as output:
            output.seek(0)
            return Ending(
                os.waitstatus_to_exitcode(status), output.read(), usage.ru_utime + usage.ru_stime
            )


def at_each_write(action, *, undoing=True):
    """Call `action` before each change to a store's files, or each transaction of a load.

    This cannot be taken back, so it is for victims only.
    """

    def audit(event, details):
        opens = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if (opens or event in ("os.rename", "os.remove")) and ".graph" in str(details[0]):
            action()

    def write(lease, work):
        if undoing or not is_undoing:
            action()
        return plain_write(lease, work)

    def roll_back(*arguments):
        is_undoing.append(True)
        plain_roll_back(*arguments)
        is_undoing.clear()

    is_undoing, plain_write, plain_roll_back = [], Lease.write, load.roll_back
    Lease.write, load.roll_back = write, roll_back
    sys.addaudithook(audit)


def at_write(number, action, **options):
    """Call `action` at one of the writes that `at_each_write` sees, counting from 0."""
    counter = iter(range(sys.maxsize))
    at_each_write(lambda: next(counter) == number and action(), **options)


def end_in(seconds, *, by_ctrl_c, clock=signal.ITIMER_REAL):
    """With no handler, a timer's signal ends the process on the spot, just as SIGKILL does."""
    for number in (signal.SIGALRM, signal.SIGPROF) if by_ctrl_c else ():
        signal.signal(number, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.setitimer(clock, seconds + 1e-6)
