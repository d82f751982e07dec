"""What every GraphStore must do."""

import os
import random
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime

import pandas as pd
import pytest

from lotcause.errors import QueryError, StoreBusyError, StoreError
from lotcause.kg import open_store
from lotcause.schema import ontology as o

AWKWARD = ["007", "7", "a'b", 'a"b', "a\\b", "a`b", "}) DELETE n //", "批次", "a\nb", "$x", "NULL"]


@pytest.fixture
def store(store_location):
    return open_store(store_location)


def batches(ids, **columns):
    return pd.DataFrame({"id": ids, "kind": "product", "arrival": range(len(ids)), **columns})


def pairs(*ends):
    return pd.DataFrame(list(ends), columns=["source", "target"])


def put(store, node_type, frame):
    with store.write() as graph:
        graph.put_nodes(node_type, frame)


def cells(store, column):
    with store.read() as graph:
        nodes = graph.nodes(o.BATCH)
    return {key: None if pd.isna(v) else v for key, v in zip(nodes.id, nodes[column], strict=True)}


def ends(graph, edge_type):
    return list(graph.edges(edge_type)[["source", "target"]].itertuples(index=False, name=None))


@pytest.fixture
def filled(store):
    with store.write() as graph:
        graph.put_nodes(o.BATCH, batches(["a", "b", "c"], heat=[1.0, None, 3.0]))
        graph.replace_edges(o.MADE_FROM, pairs(("a", "b"), ("a", "c"), ("b", "c")))
    return store


def test_a_new_store_is_empty_at_revision_zero(store):
    with store.read() as graph:
        assert graph.revision == 0
        assert all(graph.nodes(kind).empty for kind in o.NODE_TYPES)
        assert all(graph.edges(kind).empty for kind in o.EDGE_TYPES)
    with pytest.raises(StoreError, match="no store"):
        store.query("RETURN 1", {}, 30)


def test_every_declared_type_and_property_comes_back(store):
    samples = {
        "text": "é",
        "number": 0.1,
        "integer": 2**40,
        "time": datetime(2026, 3, 1, 2, 3, 4, 5),
    }

    def row(kind):
        return {declared.name: samples[declared.type] for declared in kind.properties}

    with store.write() as graph:
        for kind in o.NODE_TYPES:
            graph.put_nodes(kind, pd.DataFrame([row(kind)]))
        for kind in o.EDGE_TYPES:
            graph.replace_edges(kind, pairs(("é", "é")).assign(**row(kind)))
    with store.read() as graph:
        for kind in o.NODE_TYPES:
            assert graph.nodes(kind).to_dict("records") == [row(kind)]
        for kind in o.EDGE_TYPES:
            assert graph.edges(kind).to_dict("records") == [
                {"source": "é", "target": "é", **row(kind)}
            ]


def test_text_stays_text(store):
    put(store, o.BATCH, batches(AWKWARD, **{"a b.c'd\"(温度)": AWKWARD}))
    assert cells(store, "a b.c'd\"(温度)") == {text: text for text in AWKWARD}
    for text in AWKWARD[:3]:
        found = store.query("MATCH (b:Batch {id: $id}) RETURN b.id AS id", {"id": text}, 30)
        assert list(found) == [{"id": text}]


def test_blanks_are_nulls(filled):
    found = filled.query("MATCH (b:Batch) RETURN avg(b.heat) AS m, count(b.heat) AS n", {}, 30)
    assert list(found) == [{"m": 2.0, "n": 2}]


def test_putting_overwrites_the_given_properties_and_keeps_the_rest(filled):
    put(filled, o.BATCH, pd.DataFrame({"id": ["a", "b"], "crew": ["x", "y"]}))
    put(filled, o.BATCH, pd.DataFrame({"id": ["b", "c"], "heat": [2.0, None]}))
    assert cells(filled, "heat") == {"a": 1.0, "b": 2.0, "c": None}
    assert cells(filled, "crew") == {"a": "x", "b": "y", "c": None}
    with filled.read() as graph:
        assert ends(graph, o.MADE_FROM) == [("a", "b"), ("a", "c"), ("b", "c")]


def test_a_property_can_change_type(filled):
    put(filled, o.BATCH, pd.DataFrame({"id": ["a", "b", "c"], "heat": ["hot", None, "3"]}))
    assert cells(filled, "heat") == {"a": "hot", "b": None, "c": "3"}


def test_a_property_that_is_blank_throughout_is_still_there(filled):
    put(filled, o.BATCH, pd.DataFrame({"id": ["a"], "crew": pd.array([None], "str")}))
    with filled.read() as graph:
        assert graph.nodes(o.BATCH).crew.dtype == "str"


def test_times_keep_their_value_whatever_their_precision(store):
    times = [datetime(2026, 3, 1), datetime(1969, 1, 2, 3, 4), datetime(2026, 3, 1, 0, 0, 1, 500)]
    put(store, o.BATCH, batches(["", "a", "b", "c"], made_at=[*times, None]))
    assert list(cells(store, "made_at").values()) == [*times, None]


def test_removing_a_node_removes_its_edges(filled):
    with filled.write() as graph:
        graph.remove_nodes(o.BATCH, ["b", "unknown"])
    with filled.read() as graph:
        assert graph.nodes(o.BATCH).id.tolist() == ["a", "c"]
        assert ends(graph, o.MADE_FROM) == [("a", "c")]


def test_edges_are_replaced_within_their_scope(filled):
    with filled.write() as graph:
        graph.replace_edges(o.MADE_FROM, pairs(("a", "a")), ["a"])
        assert ends(graph, o.MADE_FROM) == [("a", "a"), ("b", "c")]
    with filled.write() as graph:
        graph.replace_edges(o.MADE_FROM, None)
    with filled.read() as graph:
        assert ends(graph, o.MADE_FROM) == []


def test_edge_types_that_share_a_name_are_kept_apart(store):
    link = pairs(("x", "x")).assign(strength=1.0, run="r")
    with store.write() as graph:
        graph.put_nodes(o.PARAMETER, pd.DataFrame({"name": ["x"], "role": "setting"}))
        graph.put_nodes(o.QUALITY, pd.DataFrame({"name": ["x"]}))
        graph.replace_edges(o.INFLUENCES_PARAMETER, link)
        graph.replace_edges(o.INFLUENCES_QUALITY, link)
    with store.write() as graph:
        graph.replace_edges(o.INFLUENCES_PARAMETER, None)
    with store.read() as graph:
        assert ends(graph, o.INFLUENCES_PARAMETER) == []
        assert ends(graph, o.INFLUENCES_QUALITY) == [("x", "x")]


def test_no_row_of_a_long_table_is_lost(store):
    ids = [f"b{number:05d}" for number in range(5000)]
    with store.write() as graph:
        graph.put_nodes(o.BATCH, batches(ids))
        graph.replace_edges(o.MADE_FROM, pairs(*zip(ids, reversed(ids), strict=True)))
    with store.read() as graph:
        assert ends(graph, o.MADE_FROM) == list(zip(ids, reversed(ids), strict=True))


def test_only_a_change_raises_the_revision(filled):
    with filled.write() as graph:
        assert graph.revision == 1
    put(filled, o.BATCH, batches(["d"]))
    with filled.read() as graph:
        assert graph.revision == 2


@pytest.mark.parametrize(
    "mistake",
    [
        lambda graph: graph.replace_edges(o.MADE_FROM, pairs(("a", "nowhere"))),
        lambda graph: graph.put_nodes(o.BATCH, batches(["twice", "twice"])),
        lambda graph: graph.put_nodes(o.STEP, pd.DataFrame({"name": ["s"], "undeclared": [1]})),
    ],
)
def test_a_write_that_fails_leaves_nothing(filled, mistake):
    with pytest.raises(ValueError), filled.write() as graph:
        graph.remove_nodes(o.BATCH, ["c"])
        mistake(graph)
    assert cells(filled, "heat") == {"a": 1.0, "b": None, "c": 3.0}
    with filled.read() as graph:
        assert graph.revision == 1


def test_a_reader_never_sees_half_a_write(filled):
    with filled.write() as graph:
        graph.remove_nodes(o.BATCH, ["a"])
        assert list(cells(filled, "heat")) == ["a", "b", "c"]
    assert list(cells(filled, "heat")) == ["b", "c"]


def test_later_writes_do_not_show_through_an_open_reader(filled):
    with filled.read() as reader:
        with filled.write() as graph:
            graph.remove_nodes(o.BATCH, ["b"])
            graph.put_nodes(o.BATCH, batches(["a", "c", "d"], heat=["x", "y", "z"], crew="night"))
        with filled.write() as graph:
            graph.put_nodes(o.BATCH, batches(["a", "b"], heat=["p", "q"]))
            graph.replace_edges(o.MADE_FROM, pairs(("d", "a")))
        assert ends(reader, o.MADE_FROM) == [("a", "b"), ("a", "c"), ("b", "c")]
        nodes = reader.nodes(o.BATCH)
    assert "crew" not in nodes
    assert nodes.set_index("id").heat.fillna(-1).to_dict() == {"a": 1.0, "b": -1, "c": 3.0}


def test_two_writers_take_turns(store_location):
    def add(name):
        with open_store(store_location).write() as graph:
            seen = len(graph.nodes(o.BATCH))
            time.sleep(0.2)
            graph.put_nodes(o.BATCH, batches([name], seen=float(seen)))

    with ThreadPoolExecutor() as pool:
        list(pool.map(add, ["a", "b"]))
    assert sorted(cells(open_store(store_location), "seen").values()) == [0, 1]


def test_a_second_writer_is_told_who_holds_the_store(filled, store_location):
    second = open_store(store_location, patience=0.2)
    holder = f"process {os.getpid()}"
    with filled.write(), pytest.raises(StoreBusyError, match=holder), second.write():
        pass


def test_random_changes_match_a_plain_model(store):
    rng, nodes, edges = random.Random(1), {}, set()
    for _ in range(12):
        with store.write() as graph:
            for _ in range(3):
                keys = rng.sample(AWKWARD, 4)
                action = rng.random()
                if action < 0.4:
                    heats = [rng.random() for _ in keys]
                    graph.put_nodes(o.BATCH, batches(keys, heat=heats))
                    nodes.update(zip(keys, heats, strict=True))
                elif action < 0.55:
                    graph.remove_nodes(o.BATCH, keys)
                    nodes = {key: heat for key, heat in nodes.items() if key not in keys}
                    edges = {edge for edge in edges if not set(edge) & set(keys)}
                else:
                    new = {(key, rng.choice(sorted(nodes))) for key in keys if key in nodes}
                    graph.replace_edges(o.MADE_FROM, pairs(*new), keys)
                    edges = {edge for edge in edges if edge[0] not in keys} | new
        with store.read() as graph:
            assert ends(graph, o.MADE_FROM) == sorted(edges)
        assert not nodes or cells(store, "heat") == nodes


@pytest.mark.parametrize(
    "cypher",
    [
        "CREATE (:Step {name: 'x'})",
        "MATCH (b:Batch) SET b.heat = 0",
        "MATCH (b:Batch) DETACH DELETE b",
        "RETURN 1; MATCH (b:Batch) DETACH DELETE b",
        "LOAD FROM 'FILE' RETURN *",
        "WITH 1 AS x LOAD FROM 'FILE' RETURN *",
        "WITH 1 AS x /* */ load csv FROM 'file://FILE' AS row RETURN row",
        "COPY (MATCH (b:Batch) RETURN b.id) TO 'FILE'",
        "EXPORT DATABASE 'FILE.d'",
        "WITH 1 AS x CALL read_csv_serial('FILE') RETURN *",
    ],
)
def test_a_query_can_neither_write_nor_reach_files(filled, write, cypher):
    file = write("private.csv", "secret\n1\n")
    with pytest.raises(QueryError, match=r"only read|one query"):
        filled.query(cypher.replace("FILE", str(file)), {}, 30)
    assert file.read_text() == "secret\n1\n"
    assert cells(filled, "heat") == {"a": 1.0, "b": None, "c": 3.0}


def test_a_slow_query_is_stopped(filled):
    slow = (
        "UNWIND range(1, 9000) AS a UNWIND range(1, 9000) AS b UNWIND range(1, 9000) AS c "
        "RETURN max(a + b * c)"
    )
    with pytest.raises(QueryError, match="stopped after 1 s"):
        filled.query(slow, {}, 1)


def test_a_query_returns_plain_values(filled):
    put(filled, o.BATCH, pd.DataFrame({"id": ["a"], "made_at": [datetime(2026, 3, 1, 8)]}))
    found = filled.query(
        "MATCH (b:Batch {id: 'a'}) RETURN b, b.made_at AS at, sum(b.arrival) AS total", {}, 30
    )
    at = "2026-03-01T08:00:00"
    node = {"id": "a", "kind": "product", "made_at": at, "arrival": 0, "heat": 1.0}
    assert list(found) == [{"b": node, "at": at, "total": 0}]


def test_a_query_returns_paths_and_edges_as_plain_values(filled):
    query = "MATCH p = (:Batch {id: 'b'})-[e:MADE_FROM]->(:Batch) RETURN p, e, [1.5, 2.0] AS xs"
    b = {"id": "b", "kind": "product", "arrival": 1}
    c = {"id": "c", "kind": "product", "arrival": 2, "heat": 3.0}
    path = {"nodes": [b, c], "edges": [{}]}
    assert list(filled.query(query, {}, 30)) == [{"p": path, "e": {}, "xs": [1.5, 2.0]}]


def test_a_value_takes_the_type_of_what_it_is_compared_with(store):
    times = [datetime(2026, 2, 28, 23), datetime(2026, 3, 1), datetime(2026, 3, 2, 8, 30)]
    ids = ["12", "2026-03-01", "late"]
    put(store, o.BATCH, batches(ids, made_at=times, grade=["5", "6", "7"], heat=[1.0, 2.0, 3.0]))
    for match, value, expected in [
        ("(b:Batch) WHERE b.made_at >= $p", "2026-03-01", ids[1:]),
        ("(b:Batch) WHERE b.made_at >= $p", date(2026, 3, 1), ids[1:]),
        ("(b:Batch) WHERE b.made_at >= date($p)", "2026-03-01", ids[1:]),
        ("(b:Batch) WHERE $p > b.made_at", "2026-02-28T23:30:00", ids[:1]),
        ("(b:Batch) WHERE b.made_at = '2026-03-01' AND b.heat = $p", "2", ids[1:2]),
        ("(b:Batch) WITH b, b.made_at AS at WHERE at < $p", "2026-03-01", ids[:1]),
        ("(b:Batch) WHERE b.id = $p", "2026-03-01", ids[1:2]),
        ("(b:Batch {id: $p})", 12, ids[:1]),
        ("(b:Batch) WHERE b.grade = $p", 7, ids[2:]),
    ]:
        found = store.query(f"MATCH {match} RETURN b.id AS id ORDER BY id", {"p": value}, 30)
        assert [row["id"] for row in found] == expected, match
    with pytest.raises(QueryError, match="yesterday"):
        store.query("MATCH (b:Batch) WHERE b.made_at > $p RETURN b.id", {"p": "yesterday"}, 30)


def test_a_wrong_query_gets_a_query_error(filled):
    with pytest.raises(QueryError, match="failed"):
        filled.query("MATCH (b:Batch RETURN b", {}, 30)
