"""The pages and the JSON beside them, against the file that was loaded."""

import csv
import io

import pandas as pd
import pytest

from lotcause import Project
from lotcause.web.app import NAVIGATION, first_pages
from lotcause.web.cookbook import questions
from lotcause.web.views import tables
from tests.web.kiln import FLOW, FORMULA, HEAT, ODD_BATCH


@pytest.fixture(scope="module")
def visitor(visit, kiln):
    return visit(kiln.store)


def found(visitor, **asked):
    return [row["batch"] for row in visitor.get("/api/batches", **asked).json]


def cells_of(download):
    return list(csv.reader(io.StringIO(download.data.decode("utf-8-sig"))))


def test_every_page_answers_on_either_store_before_and_after_another_writer(
    visit, kiln, store_location
):
    visitor = visit(store_location)
    assert "Nothing has been loaded" in visitor.get("/").text
    assert visitor.get("/api/tables").status_code == 404
    for address in first_pages(visit(kiln.store).app).values():
        assert visitor.get(address).status_code == 200, address
    Project(store_location).ingest(kiln.data, kiln.plant)
    assert "Trace now" in visitor.get("/").text
    Project(store_location).trace()
    assert "Trace now" not in visitor.get("/").text
    pages = first_pages(visitor.app)
    assert len(pages) == 1 + sum(map(len, NAVIGATION.values()))
    for address in (*pages.values(), "/query?question=steps", "/report"):
        answer = visitor.get(address)
        assert answer.status_code == 200, address
        assert FLOW not in answer.text and "<b>kiln" not in answer.text, address
    visitor.post("/batch", {"id": "b10", "cause": HEAT, "verdict": "confirm"})
    assert visitor.get("/api/batches", text="b10").json[0]["confirmed"] is True


def test_search_finds_what_the_file_holds_newest_first(visitor, kiln):
    cells = kiln.cells[::-1]
    failed, march_5 = cells["y"].abs() > 8, cells["made"].dt.day == 5
    assert found(visitor) == list(cells.index)
    assert found(visitor, offset=590, limit=3) == ["b9", "b8", "b7"]
    assert found(visitor, outcome="out of specification") == list(cells.index[failed])
    assert found(visitor, outcome="in specification") == list(cells.index[~failed])
    day = {"since": "2026-03-05", "until": "2026-03-05", "where.grade": "甲"}
    assert found(visitor, **day) == list(cells.index[march_5 & (cells["grade"] == "甲")])
    assert found(visitor, text="b59") == ["b59", *(f"b{n}" for n in range(599, 589, -1))]
    assert found(visitor, text="?&#<I>") == [ODD_BATCH]
    assert found(visitor, text="b.", cause=HEAT) == []
    overheated = ["b510", "b410", "b310", ODD_BATCH, "b110", "b10"]
    assert found(visitor, cause=HEAT, quality="Y") == overheated
    [row] = visitor.get("/api/batches", text="b510").json
    assert (row["made_at"], row["value"]) == ("2026-03-22T06:00:00", cells.at["b510", "y"])


def test_a_long_list_is_shown_a_page_at_a_time(visitor):
    page = visitor.get("/batches", page=2, outcome="in specification").text
    assert "51 to 100 of" in page and "page=3&amp;outcome=in+specification" in page


@pytest.mark.parametrize(
    ("address", "status", "said"),
    [
        ("/?since=yesterday", 400, "is not a date"),
        ("/?where.grade=Z", 400, "No batch has"),
        ("/batches?outcome=bad", 400, "There is no outcome"),
        ("/batches?page=0", 400, "whole number"),
        ("/batch?id=b9999", 400, "has no batch"),
        ("/claims?cause=nothing", 400, "not a parameter"),
        ("/query?cypher=MATCH (b) DELETE b", 400, "can only read"),
        ("/query?cypher=RETURN $a", 400, 'name="param.a"'),
        ("/api/query?cypher=RETURN nothing", 400, "The query failed"),
        ("/api/query?question=none", 404, "no such question"),
        ("/api/tables/result", 404, "Did you mean"),
        ("/api/tables/results?limit=many", 400, "not a number"),
        ("/api/tables/results?format=xml", 400, "json or csv"),
        ("/data/unknown", 404, "Upload them again"),
    ],
)
def test_a_bad_request_is_told_why(visitor, address, status, said):
    answer = visitor.get(address)
    assert (answer.status_code, answer.is_json) == (status, address.startswith("/api/"))
    assert said in answer.text


def test_a_store_that_cannot_be_read_is_said_to_be(visit, write):
    answer = visit(write("store", "not a store")).get("/data")
    assert (answer.status_code, "a store is a folder" in answer.text) == (503, True)


def test_the_tables_are_those_of_the_export(visitor, kiln, tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "_CELLS_AT_A_TIME", 1000)
    Project(kiln.store).export(tmp_path / "tables")
    listed = visitor.get("/api/tables").json
    assert {entry["table"] for entry in listed} == {p.stem for p in tmp_path.glob("*/*.parquet")}
    for entry in listed:
        exported = pd.read_parquet(tmp_path / "tables" / f"{entry['table']}.parquet")
        sent = pd.DataFrame(visitor.get(entry["path"]).json, columns=entry["columns"])
        pd.testing.assert_frame_equal(sent.astype(exported.dtypes), exported, check_exact=True)
        header, *lines = cells_of(visitor.get(entry["path"], format="csv"))
        assert (header, len(lines)) == (list(exported), entry["rows"])


def test_a_download_holds_no_formula(visitor):
    asked = {"cypher": "MATCH (c:Condition) RETURN c.value AS `=x`, -1 AS n ORDER BY c.value"}
    sent = cells_of(visitor.get("/api/query", format="csv", **asked))
    assert sent == [["'=x", "n"], [f"'{FORMULA}", "-1"], ["甲", "-1"]]


@pytest.mark.parametrize("key", ["top-causes", "why-batch", "path"])
def test_a_question_is_filled_in_with_this_plant(visitor, key):
    assert visitor.get("/api/query", question=key).json


def test_every_example_has_a_value_from_this_plant():
    names = {name for question in questions().values() for name in question.parameters}
    assert names == {"since", "before", "kind", "cause", "quality", "batch"}


def test_a_parameter_is_text(visitor):
    assert visitor.get("/api/query?cypher=RETURN $a AS a&param.a=007").json == [{"a": "007"}]


def test_a_rejected_cause_leaves_the_search_and_the_graph(visit, own_store):
    visitor = visit(own_store)
    said = {"id": ODD_BATCH, "quality": "y", "cause": HEAT, "author": "王工", "comment": "<i>no"}
    page = visitor.post("/batch", said | {"verdict": "reject"}).text
    assert "&lt;i&gt;no" in page and 'value="王工"' in page
    [claim] = Project(own_store).claims(batch=ODD_BATCH)
    assert (claim.status, claim.reviewed_by, claim.comment) == ("rejected", "王工", "<i>no")
    assert found(visitor, outcome="cause rejected") == [ODD_BATCH]
    graph = visitor.get("/api/graph").json
    assert {"source": HEAT, "target": "y", "defects": 5} in graph["causes"]
    assert {(link["source"], link["target"]) for link in graph["links"]} == {
        (HEAT, FLOW),
        (FLOW, "y"),
    }
