import pytest

from lotcause.ingestion.delivery import read_delivery
from lotcause.ingestion.planning import plan_ingest
from lotcause.ingestion.update import standing_types
from lotcause.kg import observations, process
from lotcause.kg.frames import conform
from lotcause.kg.pending import PendingChanges
from lotcause.schema.plant import Plant

PLANT = {
    "name": "kiln",
    "batch": "lot",
    "time": "made",
    "steps": [{"name": "fire", "settings": ["heat", "crew"]}],
    "qualities": [{"name": "mass", "upper": 2000}],
}


def as_files(write, contents):
    """Each of `contents` is a path, or the text or bytes of a file."""
    return [
        write(f"{name}.csv", content) if isinstance(content, str | bytes) else content
        for name, content in zip("abcdef", contents, strict=False)
    ]


class History:
    """Ingests into a graph that is held in memory."""

    def __init__(self, write, description):
        self.graph = PendingChanges(0, lambda kind: conform(kind, None))
        self._write, self._description = write, description

    def ingest(self, *contents, **settings):
        self._description = {**self._description, **settings}
        plant, before = Plant.model_validate(self._description), process.read_plant(self.graph)
        paths = as_files(self._write, contents)
        types = standing_types(observations.read_types(self.graph), before, plant)
        stored = observations.read_observed(self.graph, plant)
        self.update, _, notes = plan_ingest(stored, before, read_delivery(paths, plant, types))
        observations.write_update(self.graph, self.update)
        self.table = observations.read_as_stored(self.graph, process.read_plant(self.graph))
        self.values, self.notes = self.table.values, "\n".join(notes)
        return self

    def states(self, quality=0):
        return self.table.results(self.table.plant.qualities[quality])["state"].fillna("").to_dict()


@pytest.fixture
def history(write):
    return lambda **settings: History(write, {**PLANT, **settings})


@pytest.fixture
def load(write):
    """Reads files into an empty history. Gives their values, and the notes as one text."""

    def load_files(*contents, **settings):
        plant = Plant.model_validate({**PLANT, **settings})
        delivery = read_delivery(as_files(write, contents), plant, {})
        update, _, notes = plan_ingest(observations.nothing_observed(plant), None, delivery)
        return update.table.values, "\n".join(notes)

    return load_files
