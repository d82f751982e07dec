"""Takes arrived files in one write: their batches, their causes, their alerts and their record."""

from collections.abc import Sequence
from dataclasses import replace

from lotcause.errors import InputError, StoreError
from lotcause.inference.alerting.findings import Review
from lotcause.inference.alerting.incidents import group
from lotcause.inference.derivation import in_order_of_time
from lotcause.ingestion.inbox import has_changed
from lotcause.kg import alerts
from lotcause.kg.charts import read_limits
from lotcause.kg.observations import read_as_stored
from lotcause.kg.store import Transaction
from lotcause.project import Project
from lotcause.project.base import NEWS, log
from lotcause.report.alert_wording import file_incident, incident
from lotcause.report.explanation import tally
from lotcause.report.wording import describe_ingest
from lotcause.schema.alerts import Alert, Arrival, Incident, storable
from lotcause.schema.batches import BatchTable
from lotcause.schema.names import listing
from lotcause.schema.ontology import KINDS, RESULT
from lotcause.schema.plant import Plant


class ChangedMeanwhileError(Exception):
    """These files were written to while they were read, so nothing of this intake is kept."""


class Intake:
    def __init__(self, project: Project, plant: Plant | None) -> None:
        """`project` is one whose writes land together."""
        self._project, self._plant = project, plant
        self.has_loaded = self.has_new_columns = False

    def take(self, arrivals: Sequence[Arrival], *, to_post: bool) -> list[Alert]:
        with self._project._store.write() as graph:
            stored = alerts.read_files(graph)
            before = read_as_stored(graph, self._plant or self._project._plant(graph))
            fresh = _unseen(arrivals, stored)
            if 0 < len(refused := self._load(graph, fresh)) < len(fresh):
                refused = self._load(graph, refused)  # they may have needed the others' columns
            if torn := [file.path for file in fresh if has_changed(file)]:
                raise ChangedMeanwhileError(*torn)
            outcomes = {file.key: file for file in (*arrivals, *refused)}.values()
            alerts.write_files(graph, [file for file in outcomes if _differs(file, stored)])
            incidents = []
            for file in refused:
                if file.key not in stored or stored[file.key].problem != file.problem:
                    log.warning("%s was not loaded.", file.key)
                    incidents.append(file_incident(file))
            if self.has_loaded:
                incidents += self._review(graph, before)
            return alerts.write_incidents(graph, incidents, to_post=to_post)

    def _load(self, graph: Transaction, files: Sequence[Arrival]) -> list[Arrival]:
        """At once if they can be, or else by halves, oldest first. Returns the refused."""
        if not files:
            return []
        edition = graph.edition(KINDS)
        try:
            ingested = self._project.ingest([file.path for file in files], self._plant)
        except Exception as error:  # no file, however odd, may stop the others
            if isinstance(error, StoreError) or graph.edition(KINDS) != edition:
                raise
            if half := len(files) // 2:
                return self._load(graph, files[:half]) + self._load(graph, files[half:])
            return [replace(files[0], problem=_problem(files[0], error))]
        names = listing([file.path.name for file in files], 3)
        log.log(NEWS, "Read %s. %s", names, describe_ingest(ingested))
        self.has_loaded = True
        self.has_new_columns |= bool(ingested.new_columns)
        return []

    def _review(self, graph: Transaction, before: BatchTable) -> list[Incident]:
        if graph.nodes(RESULT)["state"].isna().all():
            return []
        if diagnoses := self._project.trace(new=True):
            log.log(NEWS, "Traced %s", tally(diagnoses))
        tracer = self._project._tracer(graph)
        history = in_order_of_time(self._project._as_stored(graph))
        earlier, frozen = alerts.read_incidents(graph), alerts.read_columns(graph)
        log.info("Charting")
        review = Review(before, history, tracer, frozen, earlier, read_limits(graph))
        alerts.write_columns(graph, [c for c in review.frozen.values() if c != frozen.get(c.name)])
        if first := [name for name in review.frozen if name not in frozen]:
            log.log(NEWS, "Froze limits for %s.", listing(first, 20))
        findings = review.findings(diagnoses)
        if diagnoses and not any(found.diagnosis for found in findings):
            log.log(NEWS, "Those defects are history, and raise no alerts.")
        ids = history.values.index
        groups = group(findings, earlier, ids, tracer.network)
        return [each.grown(ids) or incident(each, review) for each in groups]


def _unseen(arrivals: Sequence[Arrival], stored: dict[str, Arrival]) -> list[Arrival]:
    """Not those that were only touched, nor a loaded file under a new name."""
    loaded = {key: file.digest for key, file in stored.items() if not file.problem}
    digests = set(loaded.values())
    return [
        file
        for file in arrivals
        if (file.digest != loaded[file.key] if file.key in loaded else file.digest not in digests)
    ]


def _differs(file: Arrival, stored: dict[str, Arrival]) -> bool:
    old = stored.get(file.key)
    return not old or (old.digest, old.problem) != (file.digest, file.problem)


def _problem(file: Arrival, error: Exception) -> str:
    text = str(error) if isinstance(error, InputError) else f"It could not be read: {error!r}"
    return storable(text if file.path.name in text else f"{file.path}: {text}")
