"""Long work, done one job at a time in another process, so that pages keep answering."""

import os
import pickle
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

from flask import abort, current_app, g, redirect, request, url_for
from flask.typing import ResponseReturnValue

from lotcause.project import Project
from lotcause.web.uploads import Folder, without_folders

Work = Callable[[Project], Any]

_MOST_KEPT = 20
_MOST_UNFINISHED = 5
_CRASHED = (
    "The job crashed or ran out of memory. Nothing was half written. "
    "The terminal that runs `lotcause serve` has the details."
)


@dataclass
class Job:
    title: str
    then: str
    """The page that shows what came of it."""
    back: str
    """The page to try again from."""
    folders: list[Folder]
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    state: Literal["waiting", "running", "done", "failed", "stopped"] = "waiting"
    step: str = "Waiting for an earlier job"
    messages: list[tuple[str, str]] = field(default_factory=list)
    """Each is `done`, for the summary of a finished step, or `note`; and then its text."""
    result: Any = None
    problem: str | None = None
    started: float = field(default_factory=time.monotonic)
    process: subprocess.Popen[bytes] | None = None

    @property
    def is_over(self) -> bool:
        return self.state not in ("waiting", "running")

    @property
    def seconds(self) -> int:
        return round(time.monotonic() - self.started)

    def stop(self) -> None:
        """A write lands whole or not at all, so a job can be ended at any moment."""
        if not self.is_over:
            self.problem = "The job was stopped. Nothing was half written."
            self.state = "stopped"
            if self.process:
                self.process.kill()


class Jobs:
    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._store = store
        self._jobs: list[Job] = []
        self._turns = ThreadPoolExecutor(1)
        self._adding = threading.Lock()

    def add(self, job: Job, work: Work) -> None:
        order = pickle.dumps((self._store, work))
        with self._adding:
            if len(self.unfinished) >= _MOST_UNFINISHED:
                abort(429, "Several jobs are waiting already. Try again when they are done.")
            self._jobs = [*self._jobs[1 - _MOST_KEPT :], job]
        self._turns.submit(_run, job, order)

    def find(self, key: str | None) -> Job | None:
        return next((job for job in self._jobs if job.id == key), None)

    @property
    def unfinished(self) -> list[Job]:
        return [job for job in self._jobs if not job.is_over]

    def stop(self) -> None:
        for job in reversed(self.unfinished):
            job.stop()


def start_job(title: str, work: Work, *, then: str, back: str | None = None) -> ResponseReturnValue:
    """Show the progress of `work(project)`, and then the page `then`. `work` must pickle."""
    job = Job(title, then, back or then, list(g.get("folders", ())))
    current_app.extensions["jobs"].add(job, work)
    return redirect(url_for("progress.show", key=job.id), 303)


def job_result() -> Any:
    """On the page that follows a job, what its work returned. Otherwise None."""
    job = current_app.extensions["jobs"].find(request.args.get("job"))
    return job.result if job and job.then.partition("?")[0] == request.path else None


def _run(job: Job, order: bytes) -> None:
    outcome, value = "failed", _CRASHED
    try:
        if not job.is_over:
            job.state, job.step = "running", "Starting"
            outcome, value = _follow(job, order)
    finally:
        job.folders, job.process = [], None
        if outcome == "result":
            job.result, job.problem, job.state = value, None, "done"
        elif not job.is_over:
            job.problem, job.state = without_folders(value), "failed"


def _follow(job: Job, order: bytes) -> tuple[str, Any]:
    # -P: a file in the working folder must not stand in for a module.
    command = [sys.executable, "-P", "-m", "lotcause.web.worker"]
    worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    with suppress(EOFError, OSError, pickle.UnpicklingError), worker:
        assert worker.stdin and worker.stdout
        job.process = worker
        if job.is_over:  # stopped while the process was starting
            worker.kill()
        worker.stdin.write(order)
        worker.stdin.close()
        while True:
            kind, value = pickle.load(worker.stdout)
            if kind in ("result", "failed"):
                return kind, value
            if kind == "step":
                job.step = without_folders(value)
            else:
                job.messages.append((kind, without_folders(value)))
    return "failed", _CRASHED
