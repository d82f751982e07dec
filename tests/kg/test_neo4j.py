"""What is particular to a server: its address, its other users, and what a query may reach."""

import logging
import subprocess
import sys

import pandas as pd
import pytest

from lotcause.errors import QueryError, StoreError, StoreUnreachableError
from lotcause.kg import open_store
from lotcause.kg.neo4j.address import read_address
from lotcause.kg.neo4j.connection import connect
from lotcause.kg.neo4j.query import run_query
from lotcause.schema import ontology as o
from tests.neo4j_server import free_port


def add_batch(location, name="a", **columns):
    with open_store(location).write() as graph:
        graph.put_nodes(o.PLANT, pd.DataFrame({"name": ["mill"]}))
        graph.put_nodes(o.BATCH, pd.DataFrame({"id": [name], **columns}))


def batch_ids(location):
    with open_store(location).read() as graph:
        return graph.nodes(o.BATCH).id.tolist()


def refusal(location):
    """What a query says on stderr, in a process of its own, where no logging is set up."""
    command = [sys.executable, "-m", "lotcause", "query", "RETURN 1", "--store", location]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    [line] = done.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    "url",
    [
        "neo4j://neo4j:hunter2@localhost",
        "neo4j://neo4j:hunter2/#?@localhost",
        "neo4j://neo4j:hunter2",
        "neo4j://localhost?password=hunter2",
        "neo4j://[hunter2",
        "hunter2://localhost",
        "neo4j://localhost/hunter2/more",
        "neo4j://",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(StoreError, match="URL") as raised:
        open_store(url)
    assert "hunter2" not in str(raised.value)


def test_the_database_comes_from_the_url_or_else_the_environment(monkeypatch):
    monkeypatch.setenv("NEO4J_DATABASE", "plants")
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2")
    address = read_address("neo4j+s://graph.example:7688/mill")
    assert (address.server, address.database) == ("neo4j+s://graph.example:7688", "mill")
    assert read_address("bolt://graph.example/").database == "plants"
    assert "hunter2" not in repr(address) + str(address)


def test_routed_and_direct_urls_reach_the_same_database(neo4j_location):
    add_batch(neo4j_location)
    assert batch_ids(neo4j_location.replace("neo4j://", "bolt://") + "/neo4j") == ["a"]
    with pytest.raises(StoreError, match='no database "other"'):
        batch_ids(f"{neo4j_location}/other")


def test_an_encrypted_url_never_falls_back_to_plain_text(neo4j_location):
    with pytest.raises(StoreError, match="certificate"):
        batch_ids(neo4j_location.replace("neo4j://", "neo4j+s://"))


def test_a_wrong_or_missing_password_gets_one_line(neo4j_location, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2-hunter2")
    line = refusal(neo4j_location)
    assert "refused the user or password" in line
    assert "hunter2" not in line
    monkeypatch.delenv("NEO4J_PASSWORD")
    assert "needs a password" in refusal(neo4j_location)


def test_a_server_that_is_down_gets_one_line():
    url = f"neo4j://127.0.0.1:{free_port()}"
    assert "does not answer" in refusal(url)
    with pytest.raises(StoreUnreachableError), open_store(url).read():  # which `watch` waits out
        pass


def test_the_password_reaches_no_log(neo4j_location, neo4j_server, caplog):
    with caplog.at_level(logging.DEBUG):
        add_batch(neo4j_location)
    assert "LOGON" in caplog.text
    logs = [path.read_text() for path in neo4j_server.folder.rglob("*.log")]
    secret = neo4j_server.password.split()[0]
    assert not any(secret in log for log in (caplog.text, *logs))


def test_a_database_of_format_1_is_read_as_it_stands_and_marked_when_written(
    neo4j_location, neo4j_server
):
    add_batch(neo4j_location)
    before, written_in = batch_ids(neo4j_location), "MATCH (s:LotcauseStore) RETURN s.format"
    neo4j_server.run("MATCH (s:LotcauseStore) SET s.format = 1")
    old = neo4j_server.run(written_in)
    assert batch_ids(neo4j_location) == before
    assert neo4j_server.run(written_in) == old
    add_batch(neo4j_location, "another")
    assert neo4j_server.run(written_in) != old


@pytest.mark.parametrize(
    ("meddling", "message"),
    [
        ("MATCH (s:LotcauseStore) SET s.format = 99", r"format 99.*Upgrade"),
        ("MATCH (s:LotcauseStore) SET s.format = 0", "older format 0"),
        ("MATCH (s:LotcauseStore) DELETE s", "damaged"),
        ("CREATE (:Batch {id: 'theirs'})", "Batch nodes that lotcause did not write"),
    ],
)
def test_a_database_that_is_not_safe_to_use_is_refused_and_left_alone(
    neo4j_location, neo4j_server, meddling, message
):
    add_batch(neo4j_location)
    neo4j_server.run(meddling)
    everything = "MATCH (n) RETURN properties(n) ORDER BY elementId(n)"
    before = neo4j_server.run(everything)
    for use in (batch_ids, add_batch, lambda url: open_store(url).query("RETURN 1", {}, 30)):
        with pytest.raises(StoreError, match=message):
            use(neo4j_location)
    assert neo4j_server.run(everything) == before


def test_a_property_of_the_wrong_type_gets_a_store_error(neo4j_location, neo4j_server):
    add_batch(neo4j_location, heat=[1.0])
    neo4j_server.run("MATCH (b:Batch) SET b.heat = 'hot'")
    with pytest.raises(StoreError, match=r"wrong type.*hot"):
        batch_ids(neo4j_location)


def test_others_nodes_edges_and_properties_are_neither_read_nor_changed(
    neo4j_location, neo4j_server
):
    add_batch(neo4j_location, heat=[1.0])
    neo4j_server.run(
        "MATCH (b:Batch) SET b.tags = ['x'] "
        "CREATE (b)-[:HAS_RESULT]->(:Result {id: 'r'}), "
        "(:Step {name: 'F1', owner: 'them'})-[:NEXT]->(:Step {name: 'F1', owner: 'them'})"
    )
    store = open_store(neo4j_location)
    with store.write() as graph:
        assert graph.nodes(o.STEP).empty
        assert graph.edges(o.HAS_RESULT).empty
        assert "tags" not in graph.nodes(o.BATCH)
        graph.put_nodes(o.STEP, pd.DataFrame({"name": ["F1"]}))
        graph.replace_edges(o.NEXT, pd.DataFrame({"source": ["F1"], "target": ["F1"]}))
        graph.put_nodes(o.RESULT, pd.DataFrame({"id": ["r"]}))
        graph.replace_edges(o.HAS_RESULT, pd.DataFrame({"source": ["a"], "target": ["r"]}))
    with store.write() as graph:
        graph.remove_nodes(o.STEP, ["F1"])
        graph.remove_nodes(o.RESULT, ["r"])
        graph.put_nodes(o.BATCH, pd.DataFrame({"id": ["a"], "heat": [2.0]}))
    theirs = "MATCH (a:Step)-[:NEXT]->(b:Step) RETURN a.owner, b.owner"
    assert neo4j_server.run(theirs) == [["them", "them"]]
    ours = "MATCH (b:Batch)-[:HAS_RESULT]->(r) RETURN b.heat, b.tags, labels(r)"
    assert neo4j_server.run(ours) == [[2.0, ["x"], ["Result"]]]


def test_every_kind_of_node_has_a_unique_key_and_times_are_indexed(neo4j_location, neo4j_server):
    add_batch(neo4j_location)
    unique = neo4j_server.run("SHOW UNIQUENESS CONSTRAINTS YIELD labelsOrTypes, properties")
    keys = {label.removeprefix("Lotcause"): key for [label], [key] in unique}
    assert keys == {kind.label: kind.key for kind in o.NODE_TYPES} | {"Store": "id"}
    indexes = neo4j_server.run("SHOW RANGE INDEXES YIELD labelsOrTypes, properties")
    assert [["Batch"], ["made_at"]] in indexes
    assert neo4j_server.run("MATCH (p:Plant) RETURN labels(p)[0]") == [["Plant"]]


def test_a_column_name_is_never_read_as_cypher(neo4j_location):
    name = "x\\u0060: 1}) DETACH DELETE n //"
    add_batch(neo4j_location, **{name: [1.0]})
    with open_store(neo4j_location).read() as graph:
        assert graph.nodes(o.BATCH)[name].tolist() == [1.0]


@pytest.mark.parametrize(
    "cypher",
    ["LOAD CSV FROM 'FILE' AS row RETURN row", "CALL dbms.listConfig()", "MATCH (n) SET n.x = 1"],
)
def test_what_slipped_past_the_guard_would_still_not_run(neo4j_location, write, cypher):
    add_batch(neo4j_location)
    cypher = cypher.replace("FILE", write("private.csv", "secret\n").as_uri())
    with (
        pytest.raises(QueryError, match="do more"),
        connect(read_address(neo4j_location)) as server,
    ):
        run_query(server, cypher, {}, timeout=30, patience=0, undo_abandoned_load=pytest.fail)
