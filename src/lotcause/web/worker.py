"""The process that does one job. It reads its order from stdin, and reports on stdout."""

import logging
import os
import pickle
import signal
import sys
from typing import Any, BinaryIO

from lotcause.errors import LotcauseError
from lotcause.project import Project
from lotcause.project.base import NEWS, log


class _Channel(logging.Handler):
    def __init__(self, pipe: BinaryIO) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        kind = {logging.INFO: "step", NEWS: "done"}.get(record.levelno, "note")
        self.send(kind, record.getMessage())

    def send(self, kind: str, value: Any) -> None:
        self._pipe.write(pickle.dumps((kind, value)))
        self._pipe.flush()


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Ctrl-C the server ends its jobs itself
    channel = _Channel(os.fdopen(os.dup(1), "wb"))
    os.dup2(2, 1)  # what a library prints must stay out of the reports
    log.setLevel(logging.INFO)
    log.addHandler(channel)
    store, work = pickle.load(sys.stdin.buffer)
    try:
        channel.send("result", work(Project(store)))
    except LotcauseError as error:
        channel.send("failed", str(error))


if __name__ == "__main__":
    main()
