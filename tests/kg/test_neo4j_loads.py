"""Loads that take many transactions, and are overlapped, stalled or cut short at set places."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pandas as pd
import pytest

from lotcause import Project
from lotcause.errors import StoreBusyError, StoreError
from lotcause.kg import open_store
from lotcause.kg.neo4j import connection, lease, patches, query, undo
from lotcause.schema import ontology as o
from lotcause.schema.ontology import KINDS

PLANT = """
name = "line"
batch = "batch"
conditions = ["grade"]
steps = [{ name = "oven", settings = ["heat", "speed"] }]
qualities = [{ name = "width", upper = 5 }]
"""
MARKER = "MATCH (s:LotcauseStore) RETURN s.loading, s.revision"
COUNT = "MATCH (b:Batch) RETURN count(b) AS n"


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(patches, "MOST_ROWS", 20)


@contextmanager
def after_piece(number, action):
    """Call `action` once that many pieces of a load are committed."""
    apply, applied = patches.Patch.apply, []

    def counted(patch, transaction):
        applied.append(patch)
        if len(applied) == number + 1:
            action()
        apply(patch, transaction)

    with pytest.MonkeyPatch.context() as patched:
        patched.setattr(patches.Patch, "apply", counted)
        yield


def kill():
    raise Killed


def put_batches(location, count, **columns):
    with open_store(location).write() as graph:
        graph.put_nodes(o.BATCH, pd.DataFrame({"id": list(map(str, range(count))), **columns}))


def contents(location):
    with open_store(location).read() as graph:
        read = {True: graph.nodes, False: graph.edges}
        return [graph.revision, *(read[kind in o.NODE_TYPES](kind).to_csv() for kind in KINDS)]


def test_an_ingest_cut_short_counts_for_nothing_and_running_again_completes_it(
    neo4j_location, neo4j_server, write, tmp_path
):
    plant, embedded = write("plant.toml", PLANT), tmp_path / "plant.graph"
    old = "".join(f"{n},g{n % 2},{n},{n % 9}\n" for n in range(30))
    # Changes batches, blanks results, replaces the grades, and brings new batches and a new column.
    new = "".join(f"{n},h{n % 3},{n + 1},{n % 7 or ''},1\n" for n in range(10, 60))
    for name, text in (("old", f"width\n{old}"), ("new", f"width,speed\n{new}")):
        file = write(f"{name}.csv", f"batch,grade,heat,{text}")
        for piece in (1, 6):
            with after_piece(piece, kill), pytest.raises(Killed):
                Project(neo4j_location).ingest(file, plant)
            assert contents(neo4j_location) == contents(embedded)
            assert neo4j_server.run(MARKER) == [[True, int(name == "new")]]
        assert Project(neo4j_location).ingest(file, plant) == Project(embedded).ingest(file, plant)
        assert contents(neo4j_location) == contents(embedded)
    assert neo4j_server.run(MARKER) == [[False, 2]]
    assert list(Project(neo4j_location).query(COUNT)) == [{"n": 60}]


def test_a_write_that_changes_nothing_still_clears_away_half_a_load(neo4j_location, neo4j_server):
    put_batches(neo4j_location, 30, heat=1.0)
    with after_piece(3, kill), pytest.raises(Killed):
        put_batches(neo4j_location, 90, heat="hot", crew="night")
    raw = "MATCH (b:Batch) RETURN count(b), collect(DISTINCT b.heat), count(b.crew)"
    assert neo4j_server.run(raw) != [[30, [1.0], 0]]
    with open_store(neo4j_location).write():
        pass
    assert neo4j_server.run(raw) == [[30, [1.0], 0]]
    assert neo4j_server.run(MARKER) == [[False, 1]]


def test_a_load_that_the_server_refuses_is_undone_at_once(neo4j_location):
    put_batches(neo4j_location, 1)
    too_long_to_index = "z" * 10_000
    with pytest.raises(StoreError, match="too large"), open_store(neo4j_location).write() as graph:
        graph.put_nodes(o.BATCH, pd.DataFrame({"id": [*map(str, range(50)), too_long_to_index]}))
    assert list(open_store(neo4j_location).query(COUNT, {}, 30)) == [{"n": 1}]


def test_during_a_load_reads_see_the_old_graph_and_a_query_waits(neo4j_location, neo4j_server):
    put_batches(neo4j_location, 10)
    before, waiting = contents(neo4j_location), []

    def look():
        assert neo4j_server.run(MARKER) == [[True, 1]]
        assert 10 < neo4j_server.run(COUNT)[0][0] < 90
        assert contents(neo4j_location) == before
        with pytest.raises(StoreBusyError, match="being written by"):
            open_store(neo4j_location, patience=0).query(COUNT, {}, 30)
        waiting.append(pool.submit(open_store(neo4j_location).query, COUNT, {}, 30))
        time.sleep(0.5)

    with ThreadPoolExecutor() as pool, after_piece(2, look):
        put_batches(neo4j_location, 90)
    assert list(waiting[0].result()) == [{"n": 90}]


def test_a_query_is_not_answered_from_a_load_that_began_under_it(neo4j_location, monkeypatch):
    put_batches(neo4j_location, 10)
    check_plan = query._check_plan

    def overtaken(*arguments):
        monkeypatch.setattr(query, "_check_plan", check_plan)
        with after_piece(2, kill), pytest.raises(Killed):
            put_batches(neo4j_location, 90)
        check_plan(*arguments)

    monkeypatch.setattr(query, "_check_plan", overtaken)
    assert list(open_store(neo4j_location, patience=60).query(COUNT, {}, 30)) == [{"n": 10}]


def test_undo_records_are_swept_and_a_reader_that_needed_them_is_told(neo4j_location, neo4j_server):
    put_batches(neo4j_location, 1, heat=0.0)
    with open_store(neo4j_location).read() as reader:
        for heat in range(1, undo.KEPT_REVISIONS + 3):
            put_batches(neo4j_location, 1, heat=float(heat))
        with pytest.raises(StoreBusyError, match="written many times"):
            reader.nodes(o.BATCH)
    assert neo4j_server.run("MATCH (u:LotcauseUndo) RETURN count(u)") == [[undo.KEPT_REVISIONS + 1]]


def test_a_slow_writer_keeps_the_store(neo4j_location):
    second = open_store(neo4j_location, patience=lease.LEASE_SECONDS + 1)
    with open_store(neo4j_location).write(), pytest.raises(StoreBusyError), second.write():
        pass


def test_a_writer_that_slept_through_its_lease_changes_nothing(neo4j_location, neo4j_server):
    def overtake():
        neo4j_server.run("MATCH (s:LotcauseStore) REMOVE s.writer, s.held_until")
        put_batches(neo4j_location, 5, heat=2.0)

    put_batches(neo4j_location, 5, heat=0.0)
    with after_piece(2, overtake), pytest.raises(StoreBusyError, match="lost its hold"):
        put_batches(neo4j_location, 90, heat=1.0)
    assert neo4j_server.run("MATCH (b:Batch) RETURN b.heat, count(*)") == [[2.0, 5]]
    assert neo4j_server.run(MARKER) == [[False, 2]]


def test_a_killed_server_loses_nothing_that_was_committed(
    neo4j_location, neo4j_server, monkeypatch
):
    monkeypatch.setattr(connection, "_RETRY_SECONDS", 0)
    put_batches(neo4j_location, 30, heat=1.0)
    before = contents(neo4j_location)
    try:
        with (
            after_piece(3, neo4j_server.kill),
            pytest.raises(StoreError, match=r"connection .* was lost"),
        ):
            put_batches(neo4j_location, 90, heat=2.0)
    finally:
        neo4j_server.start()
    assert neo4j_server.run(MARKER) == [[True, 1]]
    assert contents(neo4j_location) == before
    put_batches(neo4j_location, 90, heat=2.0)
    assert neo4j_server.run("MATCH (b:Batch) RETURN b.heat, count(*)") == [[2.0, 90]]
