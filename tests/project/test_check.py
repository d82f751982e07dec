import json
from itertools import product

import pandas as pd
import pyshacl
import pytest
import rdflib

from lotcause import Project, StoreError
from lotcause.kg import open_store
from lotcause.kg.check import check_graph
from lotcause.kg.check.declared import declared_violations
from lotcause.kg.frames import conform
from lotcause.schema import ontology as o
from lotcause.schema.rdf import files
from lotcause.schema.violations import violation_rows
from tests import sample_plant
from tests.sample_plant import HEAT, THICK, edges

GOOD, CAUSE = "007/thickness", f"{THICK} -> {HEAT}"


def changed(kind, key, **values):
    def change(graph):
        frame = graph[kind].copy()
        keys = frame.iloc[:, 0] if kind in o.NODE_TYPES else frame.source + " -> " + frame.target
        assert (keys == key).any()
        for name, value in values.items():
            frame.loc[keys == key, name] = value
        return graph | {kind: frame}

    return change


def without(kind, **values):
    [(name, value)] = values.items()
    return lambda graph: graph | {kind: graph[kind][graph[kind][name] != value]}


def added(kind, *ends):
    return lambda graph: graph | {kind: conform(kind, pd.concat([graph[kind], edges(ends)]))}


def problems(violations):
    return [" ".join(row.values()) for row in violation_rows(violations)]


AGAINST_THE_ONTOLOGY = [
    (changed(o.CLAIM, "c1", source=None), "Claim c1 source is missing"),
    (changed(o.CLAIM, "c1", stance="unsure"), 'c1 stance is not one of "supports", "refutes"'),
    (changed(o.SOURCE, "=manual", credibility=1.5), "=manual credibility is not from 0 to 1"),
    (changed(o.STEP, "mix", position=0), "Step mix position is not 1 or more"),
    (changed(o.RESULT, THICK, lower=2.25), f"{THICK} lower is above upper"),
    (changed(o.RESULT, GOOD, state="high"), f"{GOOD} state contradicts the limits"),
    (changed(o.RESULT, GOOD, value=0.0), f"{GOOD} state contradicts the limits"),
    (changed(o.RESULT, GOOD, state=None), f"{GOOD} state contradicts the limits"),
    (changed(o.RESULT, "7/surface", state="low"), "7/surface state contradicts the limits"),
    (changed(o.RESULT, THICK, value=1.5, state="ok"), f"{THICK} has causes, but is no defect"),
    (without(o.HAS_RESULT, target=GOOD), f"{GOOD} has no HAS_RESULT edge from any Batch"),
    (without(o.MEASURES, source=GOOD), f"{GOOD} has no MEASURES edge to any Quality"),
    (added(o.HAS_RESULT, "7", GOOD), f"{GOOD} has more than one HAS_RESULT edge"),
    (added(o.ABOUT_QUALITY, "c1", "surface"), "Claim c1 has more than one ABOUT edge"),
    (added(o.STATED_BY, "c1", "=manual"), "Claim c1 has more than one STATED_BY edge"),
    (changed(o.LIKELY_CAUSE, CAUSE, rank=2), f"{THICK} rank is not unique"),
    (changed(o.LIKELY_CAUSE, CAUSE, verdict="unexplained"), f"{THICK} verdict is not the same"),
    (changed(o.LIKELY_CAUSE, CAUSE, probability=-0.1), f"{CAUSE} probability is not from 0 to 1"),
    (changed(o.LIKELY_CAUSE, CAUSE, run="gone"), f"{CAUSE} run names a Run that does not exist"),
]
AGAINST_THE_BATCHES = [
    (without(o.BLAMES, source="c1"), "BLAMES c1 -> speed is missing, going by what the claims"),
    (changed(o.CLAIM, "c2", conditions=None), "HOLDS_UNDER c2 -> grade/C does not follow"),
    (changed(o.CLAIM, "c2", conditions="grade C"), "Claim c2 conditions is not a JSON object"),
    (changed(o.CLAIM, "c1", effect="id"), "c1 should have either a quality or an effect"),
    (changed(o.BATCH, "007", thickness=1.75), f"Result {GOOD} value does not follow"),
    (changed(o.BATCH, "007", grade="B"), "MADE_UNDER 007 -> grade/B is missing"),
    (changed(o.BATCH, "007", arrival=1), "Batch 7 arrival is that of another Batch"),
    (changed(o.RESULT, GOOD, upper=3.0), f"Result {GOOD} upper does not follow"),
    (changed(o.PARAMETER, "speed", role="setting"), "Parameter speed role does not follow"),
    (added(o.MADE_UNDER, "7", "grade/C"), "MADE_UNDER 7 -> grade/C does not follow"),
    (added(o.MADE_FROM, "late", "007"), "MADE_FROM late -> 007 is there twice"),
    (without(o.COLUMN, name="speed"), "Batch 7 has a property `speed` that no Column names"),
    (changed(o.COLUMN, "speed", type="text"), "Column speed type is not what the batches hold"),
    (changed(o.PLANT, "simulated line/1", description="{"), "is not a plant description"),
    (without(o.PLANT, name="simulated line/1"), "Plant (none) a store holds exactly one"),
]


@pytest.mark.parametrize(("damage", "problem"), AGAINST_THE_ONTOLOGY)
def test_check_and_shacl_blame_the_same_node(sample_graph, tmp_path, damage, problem):
    broken = damage(sample_graph)
    [violation] = [found for found in declared_violations(broken) if found.keys]
    [line] = problems([violation])
    assert problem in line
    files.write_turtle(broken, tmp_path / "broken.ttl")
    graph = rdflib.Graph().parse(tmp_path / "broken.ttl")
    conforms, report, _ = pyshacl.validate(graph, shacl_graph=graph)
    [focus] = set(report.objects(None, rdflib.SH.focusNode))
    assert not conforms
    assert all(files.terms.escaped(end) in focus for end in violation.keys[0].split(" -> "))


def test_check_and_shacl_agree_on_every_mix_of_value_limits_and_state(sample_graph, tmp_path):
    mixes = list(product([None, 0, 1, 2, 3, 4], [None, 1], [None, 3], [None, *o.STATES]))
    results = pd.DataFrame(mixes, columns=["value", "lower", "upper", "state"])
    results = conform(o.RESULT, results.assign(id=results.index.astype("str")))
    broken = sample_graph | {o.RESULT: results}
    [keys] = [v.keys for v in declared_violations(broken) if "contradicts" in v.problem]
    files.write_turtle(broken, tmp_path / "broken.ttl")
    graph = rdflib.Graph().parse(tmp_path / "broken.ttl")
    _, report, _ = pyshacl.validate(graph, shacl_graph=graph)
    faults = report.subjects(rdflib.SH.sourceShape, files.terms.SHAPE.Judgement)
    blamed = {report.value(fault, rdflib.SH.focusNode).rpartition(":")[2] for fault in faults}
    assert blamed == set(keys)
    # One state fits each measured result, and two fit each verdict.
    assert len(mixes) - len(keys) == 5 * 4 + 2 * 4


@pytest.mark.parametrize(("damage", "problem"), AGAINST_THE_BATCHES)
def test_check_finds_what_contradicts_the_rest(sample_graph, damage, problem):
    assert any(problem in line for line in problems(check_graph(damage(sample_graph))))


def test_the_command_passes_a_sound_store_and_fails_a_broken_one(
    lotcause, store_location, tmp_path
):
    sample_plant.build(store_location, tmp_path)
    sound = lotcause("check", "--store", store_location)
    assert (sound.exit_code, sound.stdout) == (0, "The store obeys the ontology.\n")
    with open_store(store_location).write() as graph:
        graph.put_nodes(o.CLAIM, graph.nodes(o.CLAIM)[:2].assign(status=None))
    broken = lotcause("check", "--store", store_location)
    assert broken.stdout == 'Claim "c1", "c2": status is missing\n'
    assert (broken.exit_code, broken.stderr) == (1, "Error: The store has 2 problems.\n")
    listed = lotcause("check", "--store", store_location, "--format", "json")
    assert [row["key"] for row in json.loads(listed.stdout)] == ["c1", "c2"]


def test_updates_leave_nothing_to_find(tmp_path, write):
    project = sample_plant.build(tmp_path / "plant.graph", tmp_path)
    project.ingest(write("more.csv", "lot,grade,thickness\n007,D,\nnew,B,9\n"))
    assert project.check() == []
    project.ingest(tmp_path / "more.csv", write("p.toml", sample_plant.PLANT.replace("= 1", "= 0")))
    assert project.check() == []


def test_a_missing_store_does_not_pass(store_location):
    with pytest.raises(StoreError, match="no store"):
        Project(store_location).check()


@pytest.mark.parametrize(
    "edits",
    [
        {
            "MATCH (r:Result {id: '007/thickness'}) SET r.state = 'low'": "state contradicts",
            "MATCH (b:Batch {id: 'late'}) DETACH DELETE b": "late/surface has no HAS_RESULT",
            "MATCH (r:Run) DELETE r": f"{CAUSE} run names a Run that does not exist",
            "MATCH (b:Batch {id: '7'}) SET b.speed = '11'": "Batch 7 speed is not of type number",
            "MATCH (c:Claim {id: 'c1'}) SET c.note = 'x'": "c1 note is not declared",
            "MATCH ()-[e:NEXT]->() SET e.wait = 1": "mix -> press wait is not declared",
            "MATCH (c:Claim {id: 'c2'}) REMOVE c:Claim": "has lost its label or its key",
            "MATCH (c:Claim {id: 'c3'}) REMOVE c.id": "has lost its label or its key",
            "MATCH (c:Claim {id: 'c1'}), (s:Step {name: 'mix'}) CREATE (c)-[:BLAMES]->(s)": (
                "BLAMES c1 -> mix is not declared between such nodes"
            ),
            "MATCH (p:Parameter {name: 'id'}) CREATE (:Claim {id: 'c9'})-[:BLAMES]->(p)": (
                "BLAMES c9 -> id is not declared between such nodes"
            ),
        },
        {"MATCH ()-[e:LIKELY_CAUSE]->() SET e.rank = 'top'": f"{CAUSE} rank is not of type"},
    ],
    ids=["readable", "unreadable"],
)
def test_edits_by_another_neo4j_client_are_named(
    neo4j_server, neo4j_location, sample_backup, edits
):
    project = Project(neo4j_location)
    project.import_(sample_backup)
    neo4j_server.run("MATCH (b:Batch) CREATE (:Step {wet: true})-[:SHIPS {by: 'sea'}]->(b)")
    assert project.check() == []
    for cypher in edits:
        neo4j_server.run(cypher)
    found = problems(project.check())
    assert [problem for problem in edits.values() if problem not in "\n".join(found)] == []
