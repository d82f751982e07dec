"""The loop: looks at the folder, takes what is ready, and waits out whatever is away."""

import threading

from lotcause.errors import InputError, StoreBusyError, StoreError, StoreUnreachableError
from lotcause.ingestion.inbox import CHANGING, OPEN, UNENDED_WAIT, FolderError, Inbox
from lotcause.ingestion.update import check_same_plant
from lotcause.kg.alerts import read_files
from lotcause.kg.process import read_plant
from lotcause.project import Project
from lotcause.project.base import NEWS, log
from lotcause.project.watching.intake import ChangedMeanwhileError, Intake
from lotcause.project.watching.outbox import Outbox
from lotcause.schema.plant import Plant

_QUICKEST_LOOK = 0.05


class Watcher:
    def __init__(self, project: Project, inbox: Inbox, outbox: Outbox, plant: Plant | None) -> None:
        self._project, self._inbox, self._outbox, self._plant = project, inbox, outbox, plant
        self._taken: dict[str, str] | None = None
        self._trouble: str | None = None
        self._pause = max(inbox.settle, _QUICKEST_LOOK)

    def follow(self, stop: threading.Event, interval: float) -> None:
        log.log(NEWS, "Watching %s. Ctrl-C stops it.", self._inbox.folder)
        while not stop.is_set():
            self._try_round(patient=True)
            for path, reason in self._inbox.newly_overdue().items():
                log.warning("%s has not been taken yet: %s.", path, reason)
            stop.wait(min(self._pause, interval) if self._inbox.waiting else interval)

    def take_what_is_there(self, stop: threading.Event) -> None:
        """Waits for files that are about to be finished, but for no longer than that takes."""
        for _ in range(UNENDED_WAIT + 2):
            while not (self._try_round(patient=False) or stop.wait(self._pause)):
                pass
            if set(self._inbox.waiting.values()) <= {OPEN} or stop.wait(self._pause):
                break
        for path, reason in self._inbox.waiting.items():
            log.warning("%s was left for next time: %s.", path, reason)

    def _try_round(self, *, patient: bool) -> bool:
        """A busy store is always waited for. The `patient` also wait for what has gone away."""
        trouble = None
        try:
            self._round()
        except ChangedMeanwhileError as error:
            self._inbox.waiting |= dict.fromkeys(error.args, CHANGING)
        except (StoreError, FolderError) as error:
            # What has worked may work again. What is wrong from the start needs a person.
            is_away = self._taken is not None or isinstance(error, StoreUnreachableError)
            if not (isinstance(error, StoreBusyError) or (patient and is_away)):
                raise
            trouble = str(error)
        if trouble != self._trouble:
            log.warning(f"{trouble} Waiting, and trying again." if trouble else "Watching again.")
        self._trouble = trouble
        return not trouble

    def _round(self) -> None:
        if self._taken is None:
            self._taken = self._taken_before()
        if arrivals := self._inbox.look(self._taken):
            self._outbox.expect()
            with self._project._in_one_write() as joined:
                intake = Intake(joined, self._plant)
                raised = intake.take(arrivals, to_post=bool(self._outbox.webhook))
            self._outbox.show(raised)
            if intake.has_loaded:
                self._plant = None  # the store has it now, and may be given a newer one
            if intake.has_new_columns:
                self._taken = self._taken_before()
            self._taken |= {file.key: file.stamp for file in arrivals}
        self._outbox.flush()

    def _taken_before(self) -> dict[str, str]:
        """The loaded files. The refused are tried again, since the plant may have changed."""
        with self._project._store.read() as graph:
            stored, files = read_plant(graph), read_files(graph)
        if self._plant:
            check_same_plant(stored, self._plant)
        elif not stored:
            raise InputError(
                "A new store needs a plant description: give --plant. `lotcause init` drafts one."
            )
        return {key: file.stamp for key, file in files.items() if not file.problem}
