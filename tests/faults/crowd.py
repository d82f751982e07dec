"""Two writers among several readers."""

from functools import partial
from pathlib import Path

from lotcause import Project, StoreBusyError
from lotcause.kg import open_store
from lotcause.schema import ontology as o
from tests import oven
from tests.faults.victim import Victim

_PER_FILE = 5
_COUNTS = "MATCH (b:Batch) OPTIONAL MATCH (b)-[:HAS_RESULT]->(r:Result) RETURN count(b), count(r)"


def crowd(store, files_each, readers):
    """Each file must land whole and none be lost. Returns the reads, and the waits in vain."""
    batches, done = oven.batches((2 * files_each + 1) * _PER_FILE), Path("done")
    files = [f"part{start}.csv" for start in range(0, len(batches), _PER_FILE)]
    for place, name in enumerate(files):
        batches[place * _PER_FILE :][:_PER_FILE].to_csv(name)
    Project(store).ingest(files.pop(), "plant.toml")
    done.unlink(missing_ok=True)

    def write(names):
        for name in names:
            _patiently(partial(Project(store).ingest, name))

    def read(count):
        seen = 0
        while not done.exists():
            now, results = _patiently(partial(count, store))
            assert now == results >= seen and now % _PER_FILE == 0
            seen = now
            print("read")

    reading = [Victim(partial(read, _by_query if n == 1 else _by_frames)) for n in range(readers)]
    writing = [Victim(partial(write, files[first::2])) for first in (0, 1)]
    endings = [writer.wait() for writer in writing]
    done.touch()
    endings += [reader.wait() for reader in reading]
    assert not [ending for ending in endings if ending.status]
    assert _by_frames(store) == (len(batches), len(batches))
    assert Project(store).check() == []
    lines = [line for ending in endings for line in ending.printed.splitlines()]
    return {"writes": len(files), "reads": lines.count("read"), "told busy": lines.count("busy")}


def _patiently(work):
    while True:
        try:
            return work()
        except StoreBusyError:
            print("busy")


def _by_frames(store):
    with open_store(store).read() as graph:
        batches = len(graph.nodes(o.BATCH))
        assert batches == graph.revision * _PER_FILE == len(graph.edges(o.HAS_RESULT))
        return batches, len(graph.nodes(o.RESULT))


def _by_query(store):
    return tuple(Project(store).query(_COUNTS).values[0])
