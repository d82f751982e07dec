import os
import subprocess
import sys
from datetime import datetime
from urllib.parse import unquote

import pandas as pd
import pyshacl
import pytest
import rdflib
from hypothesis import example, given, settings
from hypothesis import strategies as st
from rdflib import OWL, RDF, RDFS, Literal, URIRef
from rdflib.compare import isomorphic

from lotcause import Project
from lotcause.kg.frames import conform
from lotcause.schema import ontology as o
from lotcause.schema.rdf import files, terms
from lotcause.schema.rdf.terms import LC
from tests.sample_plant import BATCHES, HEAT, ODD_BATCH

NODE = "urn:lotcause:plant:simulated%20line%2F1:"

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")


@pytest.fixture(scope="module")
def exported(sample, tmp_path_factory):
    sample.export(path := tmp_path_factory.mktemp("rdf") / "graph.ttl")
    return rdflib.Graph().parse(path)


def ask(graph, query):
    rows = graph.query(query, initNs=terms.PREFIXES)
    return {tuple(value.toPython() for value in row) for row in rows}


def test_pyshacl_accepts_an_export_and_finds_its_shapes_well_formed(exported):
    conforms, _, report = pyshacl.validate(exported + rdflib.Graph(), meta_shacl=True)
    assert conforms, report


def test_pyshacl_rejects_an_export_with_a_value_of_the_wrong_type(exported):
    broken = exported + rdflib.Graph()
    broken.set((URIRef(NODE + "Batch:7"), LC["Batch.made_at"], Literal("yesterday")))
    conforms, _, report = pyshacl.validate(broken, shacl_graph=files.vocabulary())
    assert not conforms
    assert "Batch.made_at" in report


def test_json_ld_says_what_turtle_says(sample, exported, tmp_path):
    sample.export(tmp_path / "graph.jsonld")
    assert isomorphic(rdflib.Graph().parse(tmp_path / "graph.jsonld"), exported)


def test_every_node_and_edge_is_there(exported, sample_graph):
    for kind in o.NODE_TYPES:
        keys = {str(key) for key in exported.objects(None, LC[f"{kind.label}.{kind.key}"])}
        assert keys == set(sample_graph[kind][kind.key]) != set()
    for kind in o.EDGE_TYPES:
        pairs = {
            tuple(unquote(end.rpartition(":")[2]) for end in ends)
            for ends in exported.subject_objects(LC[kind.name])
            if (ends[1], RDF.type, LC[kind.target.label]) in exported
        }
        assert pairs == set(map(tuple, sample_graph[kind][["source", "target"]].values)) != set()


def test_cells_come_back_exactly_under_the_name_of_their_column(exported):
    cells = ask(
        exported,
        "SELECT ?id ?name ?v { ?b lc:Batch.id ?id ; ?column ?v . ?column lc:Column.name ?name }",
    )
    expected = {(row[0], HEAT, row[4]) for row in BATCHES if row[4] != ""}
    expected |= {(row[0], "Batch", row[5]) for row in BATCHES}
    assert {cell for cell in cells if cell[1] in (HEAT, "Batch")} == expected


def test_sosa_and_qudt_terms_answer_with_no_reasoner(exported):
    assert ask(
        exported,
        """SELECT ?id ?value { ?o a sosa:Observation ; sosa:hasSimpleResult ?value ;
           sosa:observedProperty/qudt:hasUnit unit:MilliM ; sosa:hasFeatureOfInterest ?b .
           ?b a sosa:FeatureOfInterest ; lc:Batch.id ?id }""",
    ) == {(row[0], float(str(row[8]).lstrip("<"))) for row in BATCHES}
    units = ask(exported, "SELECT ?name ?u { ?p lc:Parameter.name ?name ; qudt:hasUnit ?u }")
    assert units == {(HEAT, "http://qudt.org/vocab/unit/DEG_C")}


def test_a_cause_keeps_its_evidence_and_its_provenance(exported):
    assert ask(
        exported,
        """SELECT ?batch ?cause ?p ?at { ?c lc:LikelyCause.rank 1 ; lc:LikelyCause.probability ?p ;
           lc:LikelyCause.source/^lc:HAS_RESULT/lc:Batch.id ?batch ;
           lc:LikelyCause.target/lc:Parameter.name ?cause ;
           prov:wasGeneratedBy/prov:endedAtTime ?at }""",
    ) == {
        ("7", HEAT, 0.9, at := datetime(2026, 3, 3, 1, 2, 3, 4)),
        (ODD_BATCH, o.UNEXPLAINED, 1.0, at),
    }


def test_each_term_in_use_is_declared_and_each_borrowed_term_exists(exported):
    used = {*exported.predicates(), *exported.objects(None, RDF.type)}
    sorts = {OWL.Class, OWL.ObjectProperty, OWL.DatatypeProperty}
    for term in (term for term in used if term.startswith("urn:")):
        assert len(sorts & set(exported.objects(term, RDF.type))) == 1, term
    borrowed = {*exported.objects(None, RDFS.subClassOf), *exported.objects(None, OWL.inverseOf)}
    borrowed |= {t for t in exported.objects(None, RDFS.subPropertyOf) if isinstance(t, URIRef)}
    vocabularies = (rdflib.SOSA, rdflib.SSN, rdflib.PROV, rdflib.SKOS)
    assert borrowed <= {term for known in vocabularies for term in dir(known)}
    assert borrowed <= used
    assert rdflib.SOSA.Observation in borrowed


def test_the_ontology_alone_needs_no_store(tmp_path):
    Project(tmp_path / "none").export(tmp_path / "ontology.ttl", ontology_only=True)
    assert isomorphic(rdflib.Graph().parse(tmp_path / "ontology.ttl"), files.vocabulary())
    assert [path.name for path in tmp_path.iterdir()] == ["ontology.ttl"]


def test_another_process_writes_the_same_bytes(sample, sample_store, tmp_path):
    names = ["g.ttl", "g.jsonld", "g.xlsx", "g.zip"]
    script = "import sys, lotcause; [lotcause.Project(sys.argv[1]).export(p) for p in sys.argv[2:]]"
    environment = {**os.environ, "PYTHONHASHSEED": "1", "TZ": "Asia/Tokyo"}
    command = [sys.executable, "-c", script, sample_store, *names]
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    for name in names:
        first = (tmp_path / name).read_bytes()
        sample.export(tmp_path / name)
        assert (tmp_path / name).read_bytes() == first, name


@settings(max_examples=25)
@example(name='.a> "\\ \r\n\u2028%', number=float("-inf"))
@given(name=st.text(min_size=1), number=st.floats(allow_nan=False))
def test_any_text_and_any_number_survive(tmp_path_factory, name, number):
    graph = {kind: conform(kind, None) for kind in (o.PLANT, o.COLUMN, o.BATCH)}
    for kind, row in (
        (o.PLANT, {"name": name}),
        (o.COLUMN, {"name": name, "property": "x", "type": "number"}),
        (o.BATCH, {"id": name, "x": number}),
    ):
        graph[kind] = conform(kind, pd.DataFrame([row]))
    for write, file in ((files.write_turtle, "any.ttl"), (files.write_json_ld, "any.jsonld")):
        with pytest.MonkeyPatch.context() as patch:
            # The whole vocabulary is slow to parse, and not at issue.
            brief = rdflib.Graph().add((LC.Batch, RDF.type, OWL.Class))
            patch.setattr(files, "vocabulary", lambda brief=brief: brief)
            write(graph, path := tmp_path_factory.getbasetemp() / file)
        read = rdflib.Graph().parse(path)
        [(batch, key)] = read.subject_objects(LC["Batch.id"])
        [column] = read.subjects(RDF.type, LC.Column)
        assert str(key) == unquote(batch.rpartition(":")[2]) == name
        assert read.value(batch, column).toPython() == number


def test_no_row_is_lost_between_chunks(sample, exported, tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_CELLS_AT_A_TIME", 7)
    sample.export(tmp_path / "graph.ttl")
    assert isomorphic(rdflib.Graph().parse(tmp_path / "graph.ttl"), exported)
