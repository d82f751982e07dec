"""How fast a plant loads into Neo4j, beside the usual row-by-row MERGE script.

python3 scripts/dev.py bench neo4j_load [--data FOLDER] [--large BATCHES]

It starts a server of its own, so it needs Java and Maven. Every loader starts from an empty
database that has its constraints, reads the same file, and must leave the same nodes and edges.
"""

import argparse
import os
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import pandas as pd

from lotcause import Project
from lotcause.schema.plant_file import read_plant
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate
from tests.neo4j_server import LocalServer

HEAP = "2g"
MILL_BATCHES = 8_484
WARM_UP_ROWS = 1_000
ROUNDS = 3

BATCH = "MERGE (b:Batch {id: $id}) SET b += $cells"
CONDITION = """
    MATCH (b:Batch {id: $id})
    MERGE (c:Condition {id: $condition.id}) ON CREATE SET c += $condition
    MERGE (b)-[:MADE_UNDER]->(c)
"""
RESULT = """
    MATCH (b:Batch {id: $id})
    MERGE (q:Quality {name: $quality})
    MERGE (r:Result {id: $result.id}) SET r += $result
    MERGE (b)-[:HAS_RESULT]->(r) MERGE (r)-[:MEASURES]->(q)
"""
WHOLE_ROW = f"""
    {BATCH}
    FOREACH (condition IN $conditions |
        MERGE (c:Condition {{id: condition.id}}) ON CREATE SET c += condition
        MERGE (b)-[:MADE_UNDER]->(c))
    FOREACH (test IN $tests |
        MERGE (q:Quality {{name: test.quality}})
        MERGE (r:Result {{id: test.result.id}}) SET r += test.result
        MERGE (b)-[:HAS_RESULT]->(r) MERGE (r)-[:MEASURES]->(q))
"""
COUNTED = (
    *(f"(:{label})" for label in ("Batch", "Condition", "Result {state: 'ok'}", "Result")),
    *(f"()-[:{name}]->()" for name in ("MADE_UNDER", "HAS_RESULT", "MEASURES")),
)


def read_rows(folder, most):
    plant = read_plant(folder / "plant.toml")
    frame = pd.read_csv(folder / "batches.csv", nrows=most, dtype={plant.batch[0]: str})
    for cells in frame.to_dict("records"):
        batch = cells.pop(plant.batch[0])
        conditions = [
            {"id": f"{kind}/{cells[kind]}", "kind": kind, "value": cells[kind]}
            for kind in plant.conditions
        ]
        tests = []
        for quality in plant.qualities:
            value = cells[quality.name]
            lower, upper = (cells.get(limit, limit) for limit in (quality.lower, quality.upper))
            state = "low" if value < lower else "high" if value > upper else "ok"
            result = {"value": value, "lower": lower, "upper": upper, "state": state}
            result["id"] = f"{batch}/{quality.name}"
            tests.append({"quality": quality.name, "result": result})
        yield batch, cells, conditions, tests


def merge_each_fact(server, folder, most=None):
    """The usual script: for each row, a statement for its batch, each condition and each result."""
    with server.driver.session(database="neo4j") as session:
        for batch, cells, conditions, tests in read_rows(folder, most):
            session.run(BATCH, id=batch, cells=cells).consume()
            for condition in conditions:
                session.run(CONDITION, id=batch, condition=condition).consume()
            for test in tests:
                session.run(RESULT, id=batch, **test).consume()


def merge_each_row(server, folder, most=None):
    """The best that a row-by-row script can do: the whole row in one statement."""
    with server.driver.session(database="neo4j") as session:
        for batch, cells, conditions, tests in read_rows(folder, most):
            row = {"id": batch, "cells": cells, "conditions": conditions, "tests": tests}
            session.run(WHOLE_ROW, row).consume()


def ingest(server, folder):
    return Project(server.url).ingest(folder / "batches.csv", folder / "plant.toml")


def timed(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def timed_load(server, load):
    server.empty()
    seconds = timed(load)
    return seconds, [server.run(f"MATCH {pattern} RETURN count(*)")[0][0] for pattern in COUNTED]


def compare(server, folder):
    peers = {"MERGE for each fact": merge_each_fact, "MERGE for each row": merge_each_row}
    own = partial(ingest, server, folder)
    print(f"First ingest on a server just started: {timed(own):.1f} s")
    runs = [timed_load(server, own) for _ in range(ROUNDS + 1)][1:]
    ours, counts = statistics.median(seconds for seconds, _ in runs), runs[0][1]
    each = ", ".join(f"{seconds:.1f}" for seconds, _ in runs)
    print(f"lotcause ingest, {counts[0]:,} batches: {ours:.1f} s (median of {each})")

    server.empty()
    server.drop_schema()
    for label, key in (("Batch", "id"), ("Condition", "id"), ("Result", "id"), ("Quality", "name")):
        server.run(f"CREATE CONSTRAINT FOR (n:{label}) REQUIRE n.{key} IS UNIQUE")
    for name, peer in peers.items():
        timed_load(server, partial(peer, server, folder, WARM_UP_ROWS))
        seconds, left = timed_load(server, partial(peer, server, folder))
        if left != counts:
            raise SystemExit(f"{name} left {left} of {COUNTED}, and lotcause {counts}.")
        print(f"{name}: {seconds:.1f} s, {seconds / ours:.1f} times as long")
    server.empty()
    server.drop_schema()


def load_large(server, folder):
    seconds, counts = timed_load(server, partial(ingest, server, folder))
    print(f"lotcause ingest, {counts[0]:,} batches, {HEAP} heap: {seconds:.0f} s")
    start, again = time.perf_counter(), ingest(server, folder)
    print(
        f"The same file again: {time.perf_counter() - start:.0f} s, {again.unchanged:,} unchanged"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--data", type=Path, help="a folder with batches.csv and plant.toml")
    parser.add_argument("--large", type=int, default=100_000, help="0 leaves the large load out")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        if not options.data:
            simulate(hot_strip_mill(), MILL_BATCHES, seed=1).write(scratch / "mill")
        with LocalServer(scratch / "server", HEAP) as server:
            os.environ.update(server.environment)
            compare(server, options.data or scratch / "mill")
            if options.large:
                simulate(hot_strip_mill(), options.large, seed=2).write(scratch / "large")
                load_large(server, scratch / "large")


if __name__ == "__main__":
    main()
