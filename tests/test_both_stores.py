"""The same files give the same answers, and the same graph, on both stores."""

import json
from datetime import datetime

import pytest
from click.testing import CliRunner

from lotcause import Project
from lotcause.cli import main
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate

STORED_CAUSES = """
    MATCH (b:Batch)-[:HAS_RESULT]->(r:Result)-[c:LIKELY_CAUSE]->(p:Parameter)
    RETURN b.id AS batch, r AS result, c AS evidence, p.name AS cause, r.id AS id, c.rank AS rank
    ORDER BY id, rank
"""


def lotcause(store, *arguments):
    arguments = [*map(str, arguments), "--store", str(store), "--format", "json"]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)


def answers(store, files, plant):
    return {
        "ingest": lotcause(store, "ingest", *files, "--plant", plant),
        "trace": lotcause(store, "trace"),
        "stored causes": lotcause(store, "query", STORED_CAUSES),
        "ingest again": lotcause(store, "ingest", *files),
    }


@pytest.mark.parametrize("name", ["simulated", "mill", "pharma"])
def test_both_stores_give_the_same_rankings(name, neo4j_location, tmp_path, request):
    if name == "simulated":
        simulate(hot_strip_mill(), 1000, seed=1).write(folder := tmp_path / name)
    else:
        folder = request.getfixturevalue("reference_data") / name
    files = sorted(path for path in folder.glob("*.csv") if path.name != "truth.csv")
    embedded = answers(tmp_path / "plant.graph", files, folder / "plant.toml")
    assert len(embedded["trace"]) == len(embedded["stored causes"]) > 30
    shared = answers(neo4j_location, files, folder / "plant.toml")
    for command, expected in embedded.items():
        assert shared[command] == expected, command


def test_a_time_given_with_an_offset_is_compared_in_utc(store_location, write):
    plant = write("plant.toml", 'name = "line"\nbatch = "batch"\ntime = "at"\n')
    file = write("batches.csv", "batch,at\nearly,2026-03-01T05:00Z\nlate,2026-03-01T07:00Z\n")
    lotcause(store_location, "ingest", file, "--plant", plant)
    cypher = "MATCH (b:Batch) WHERE b.made_at >= $since RETURN b.id AS id"
    found = lotcause(store_location, "query", cypher, "--param", "since=2026-03-01T08:00:00+02:00")
    since = datetime.fromisoformat("2026-03-01T08:00:00+02:00")
    assert list(Project(store_location).query(cypher, {"since": since})) == found
    assert found == [{"id": "late"}]
