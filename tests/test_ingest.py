"""Project.ingest, seen through the graph."""

import pytest
from click.testing import CliRunner

from lotcause import InputError, Project
from lotcause.cli import main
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


SOURCES = """name = "kiln"
batch = "lot"
time = "fire_start"
conditions = "grade"
parents = [{ kind = "clay", key = "clay", share = "kg" }]
steps = [{ name = "dig", on = "clay", readings = "water" }, { name = "fire", tags = "T" }]
qualities = [{ name = "lead" }]
lab = { time = "at" }
historian = { gap = "1d" }
specifications = { product = "grade", since = "from", upper = "most" }
"""
EXPORTS = {
    "lab": "lot,test,value,at\n1,lead,9,2026-03-02\n1,lead,<0.01,2026-03-03\n2,lead,>7,2026-03-03",
    "historian": "tag,time,value\nT,2026-03-01 09:00,900\nT,2026-03-01 12:30,1000",
    "limits": "grade,quality,from,most\nA,lead,2026-01-01,0.05",
    "clay": "clay,water\n1,10\n2,20",
    "recipes": "lot,clay,kg\n1,1,3\n1,2,1\n2,2,4",
    "lots": "lot,grade,fire_start,fire_end\n1,A,2026-03-01 10:00,2026-03-01 11:00\n"
    "2,A,2026-03-01 12:00,2026-03-01 13:00",
}


def test_every_source_meets_in_the_graph_and_a_change_to_any_withdraws_the_diagnosis(
    project, write, ask, store_location
):
    plant = write("plant.toml", SOURCES)
    files = [write(f"{name}.csv", text) for name, text in EXPORTS.items()]
    project.ingest(files[:3], plant)
    loaded = project.ingest(files[3:])
    assert (loaded.batches, loaded.defects) == (2, 1)
    assert project.ingest(files).revision == loaded.revision
    assert ask(
        "MATCH (b:Batch)-[:HAS_RESULT]->(r:Result)-[:MEASURES]->()<-[:LIMITS]-(s:Specification) "
        "RETURN b.id, b.water, b.fire_T_mean, r.censored, r.value, r.state, s.upper"
    ) == [("1", 12.5, 900, "<", 0.01, "ok", 0.05), ("2", 20, 950, ">", 7, "high", 0.05)]
    assert not project.check()

    for change in (
        "clay,water\n2,21",
        "tag,time,value\nT,2026-03-01 12:45,0",
        "grade,quality,from,most\nA,lead,2026-02-01,0.04",
    ):
        assert [diagnosis.batch for diagnosis in project.trace()] == ["2"]
        project.ingest(write("change.csv", change))
        with open_store(store_location).read() as graph:
            assert graph.edges(ontology.LIKELY_CAUSE).empty


def test_a_dry_run_shows_what_would_change_and_writes_nothing(write, tmp_path):
    store = ["--store", str(tmp_path / "store"), "--plant", str(write("plant.toml", PLANT))]

    def ingest(text, *options):
        return CliRunner().invoke(main, ["ingest", str(write("a.csv", text)), *store, *options])

    assert "3 new" in ingest(HEADER + ROWS, "--dry-run").stdout
    assert not (tmp_path / "store").exists()
    ingest(HEADER + ROWS)
    shown = ingest("lot,heat,crew\n8,4,z\n9,1,x", "--dry-run").stdout
    assert '"8": heat blank -> 4, crew "x" -> "z".' in shown
    assert 'New: "9".' in shown
    assert "0 changed, 3 unchanged" in ingest(HEADER + ROWS).stdout
