"""Project.ingest, seen through the graph."""

import pytest

from lotcause import InputError, Project
from lotcause.kg import open_store
from lotcause.schema import ontology

PLANT = """name = "kiln"
batch = ["lot"]
conditions = ["family", "grade"]
[[steps]]
name = "fire"
equipment = "kiln 2"
settings = ["heat", "crew"]
[[steps]]
name = "cool"
[[qualities]]
name = "mass"
lower = "least"
upper = 20
[[qualities]]
name = "look"
bad = ["fail"]
"""
HEADER = "lot,family,grade,heat,crew,mass,least,look\n"
ROWS = "007,f,a,1,x,20,10,pass\n7,f,b,2,y,9.5,10,FAIL\n8,g,c,,x,21,10,\n"


@pytest.fixture
def project(store_location):
    return Project(store_location)


@pytest.fixture
def ingest(project, write):
    def ingest_text(text, plant=PLANT):
        return project.ingest(write("lots.csv", text), plant and write("plant.toml", plant))

    ingest_text(HEADER + ROWS)
    return ingest_text


@pytest.fixture
def ask(project):
    return lambda cypher: sorted(map(tuple, project.query(cypher).values), key=str)


@pytest.fixture
def states(store_location):
    def read_states():
        with open_store(store_location).read() as graph:
            results = graph.nodes(ontology.RESULT).fillna({"state": ""})
        return dict(zip(results.id, results.state, strict=True))

    return read_states


def test_the_graph_has_the_declared_shape(ingest, ask):
    assert ask(
        "MATCH (b:Batch)-[:HAS_RESULT]->(r:Result)-[:MEASURES]->(q:Quality) "
        "RETURN b.id, q.name, r.value, r.lower, r.upper, r.state"
    ) == [
        ("007", "look", None, None, None, "ok"),
        ("007", "mass", 20, 10, 20, "ok"),
        ("7", "look", None, None, None, "fail"),
        ("7", "mass", 9.5, 10, 20, "low"),
        ("8", "mass", 21, 10, 20, "high"),
    ]
    assert ask(
        "MATCH (b:Batch)-[:MADE_UNDER]->(c:Condition)-[:KIND_OF]->(f:Condition) "
        "RETURN b.id, b.heat, c.value, f.value"
    ) == [("007", 1, "a", "f"), ("7", 2, "b", "f"), ("8", None, "c", "g")]
    assert ask(
        "MATCH (p:Parameter)-[:AT_STEP]->(s:Step)-[:NEXT]->(n:Step), (s)-[:RUNS_ON]->(e:Equipment) "
        "RETURN p.name, p.role, n.name, e.name"
    ) == [("crew", "setting", "cool", "kiln 2"), ("heat", "setting", "cool", "kiln 2")]


def test_loading_again_changes_nothing(ingest):
    again = ingest(HEADER + ROWS)
    assert (again.added, again.changed, again.unchanged, again.revision) == (0, 0, 3, 1)


def test_a_corrected_row_replaces_the_old_one_and_other_batches_stay(ingest, ask, states):
    summary = ingest(HEADER + "7,f,a,,y,15,10,\n9,f,a,4,X,1,10,pass\n", plant=None)
    assert (summary.added, summary.changed, summary.batches, summary.defects) == (1, 1, 4, 2)
    assert states() == {
        **{"007/look": "ok", "007/mass": "ok", "7/mass": "ok", "8/mass": "high"},
        **{"9/look": "ok", "9/mass": "low"},
    }
    assert ask(
        "MATCH (b:Batch)-[:MADE_UNDER]->(c:Condition {kind: 'grade'}) "
        "RETURN b.arrival, b.heat, b.crew, c.value"
    ) == [(0, 1, "x", "a"), (1, None, "y", "a"), (2, None, "x", "c"), (3, 4, "x", "a")]


def test_a_new_column_extends_the_graph(ingest, ask):
    wider = PLANT.replace('name = "cool"', 'name = "cool"\nreadings = ["draught"]')
    assert ingest("lot,draught\n7,0.5\n", wider).new_columns == 1
    assert ask("MATCH (b:Batch) WHERE b.draught > 0 RETURN b.id, b.heat") == [("7", 2)]


def test_a_new_limit_judges_stored_batches_again(ingest, states):
    ingest("lot,heat\n7,2\n", PLANT.replace("upper = 20", "upper = 25"))
    assert states()["8/mass"] == "ok"


def test_a_column_that_leaves_the_description_and_returns_has_lost_nothing(ingest, states):
    before = states()
    ingest("lot,heat\n7,2\n", PLANT.partition('[[qualities]]\nname = "look"')[0])
    assert "7/look" not in states()
    ingest("lot,heat\n7,2\n")
    assert states() == before


def test_a_number_can_become_a_category_and_back(ingest, ask):
    ingest("lot,heat\n8,03\n", 'categories = ["heat"]\n' + PLANT)
    assert ask("MATCH (b:Batch) RETURN b.heat") == [("03",), ("1",), ("2",)]
    ingest("lot,heat\n8,3\n")
    assert ask("MATCH (b:Batch) RETURN sum(b.heat)") == [(6,)]


def test_a_result_with_no_limit_is_not_called_good(ingest, states, caplog):
    ingest("lot,mass,least\n9,1,\n", PLANT.replace("upper = 20", ""))
    assert states()["9/mass"] == ""
    assert '"mass" has no limit, and so no state, for 1 batch: "9"' in caplog.text


def test_names_that_a_store_cannot_take_are_mapped_and_shown(project, write, ask, caplog):
    names = ["Temp", "temp", "_id", "kind", "a`b", "温度 (°C)"]
    plant = f'name = "p"\nbatch = "lot"\n[[steps]]\nname = "s"\nsettings = {names}'
    project.ingest(write("a.csv", f"lot,{','.join(names)}\nx,1,2,3,4,5,6"), write("p.toml", plant))
    assert 'column "temp" is the Batch property `temp_2`' in caplog.text
    assert ask(
        "MATCH (b:Batch) RETURN b.id, b.Temp, b.temp_2, b.id_2, b.kind_2, b.a_b, b.`温度 (°C)`"
    ) == [("x", 1, 2, 3, 4, 5, 6)]


@pytest.mark.parametrize(
    ("text", "plant", "message"),
    [
        (HEADER + "9,f,a,1,x,15,10,pass\n10,f,a,hot,x,15,10,pass\n", PLANT, "row 3"),
        (HEADER + ROWS, PLANT.replace('"kiln"', '"oven"'), "holds one plant"),
        (HEADER + ROWS, PLANT.replace('["lot"]', '["lot", "crew"]'), "keyed by"),
    ],
    ids=["bad cell", "other plant", "other key"],
)
def test_a_refused_load_leaves_the_store_as_it_was(ingest, text, plant, message):
    with pytest.raises(InputError, match=message):
        ingest(text, plant)
    assert ingest(HEADER + ROWS).revision == 1
