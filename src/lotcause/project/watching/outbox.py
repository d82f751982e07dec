"""Gets stored alerts out. Each is marked in the graph only after it has gone, so none is lost."""

import threading
import time
from collections.abc import Callable, Iterable

from lotcause.kg.alerts import mark_delivered, read_outbox
from lotcause.kg.process import read_plant
from lotcause.kg.store import GraphStore
from lotcause.project.base import log
from lotcause.project.watching.webhook import UndeliveredError, Webhook
from lotcause.schema.alerts import Alert
from lotcause.schema.names import counted

_FIRST_PAUSE, _LONGEST_PAUSE = 10.0, 300.0


class Outbox:
    def __init__(
        self,
        store: GraphStore,
        on_alert: Callable[[Alert], object] | None,
        webhook: Webhook | None,
        stop: threading.Event,
    ) -> None:
        self._store, self._on_alert, self.webhook, self._stop = store, on_alert, webhook, stop
        self.raised: list[Alert] = []
        # Gone, but not yet marked: the store may be busy.
        self._shown: set[str] = set()
        self._sent: set[str] = set()
        self._due: float | None = 0.0
        self._pause = _FIRST_PAUSE

    def expect(self) -> None:
        """Alerts may be stored now, even by a write that seems to fail."""
        self._due = self._due or 0.0

    def show(self, alerts: Iterable[Alert]) -> None:
        for alert in alerts:
            if self._on_alert:
                self._on_alert(alert)
            self.raised.append(alert)
            self._shown.add(alert.id)
            self._due = 0.0

    def flush(self) -> None:
        self._mark()
        if self._due is None or self._due > time.monotonic():
            return
        with self._store.read() as graph:
            (unshown, unsent), plant = read_outbox(graph), read_plant(graph)
        for alert in unshown:
            log.warning("Alert %s may not have been shown before: %s", alert.id, alert.message)
            self._shown.add(alert.id)
        self._mark()
        if self.webhook and not self._post(self.webhook, unsent, plant.name if plant else None):
            self._due = time.monotonic() + self._pause
            self._pause = min(2 * self._pause, _LONGEST_PAUSE)
        else:
            self._due, self._pause = None, _FIRST_PAUSE

    def _post(self, webhook: Webhook, alerts: list[Alert], plant: str | None) -> bool:
        left, failure = len(alerts), None
        for alert in alerts:
            try:
                webhook.send(alert, plant, self._stop.wait)
            except UndeliveredError as error:
                if (failure := error).is_down:
                    break
            else:
                self._sent.add(alert.id)
                self._mark()
                left -= 1
            if self._stop.is_set():
                break
        if failure:
            kept = counted(left, "alert")
            log.warning("The webhook failed: %s. It will be tried again for %s.", failure, kept)
        return not left

    def _mark(self) -> None:
        if self._shown or self._sent:
            with self._store.write() as graph:
                mark_delivered(graph, self._shown, self._sent)
            self._shown, self._sent = set(), set()
