"""The claims commands, and what becomes of claims as the store changes."""

import csv
import json
import shutil
from dataclasses import replace
from datetime import date

import pytest
from click.testing import CliRunner

from lotcause import InputError, Project, StoreError
from lotcause.cli import main
from lotcause.kg import open_store
from lotcause.kg.claims import read_claims, replace_mined
from lotcause.schema.claims import SHAP, Claim
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate

PLANT = """name = "kiln"
batch = "lot"
conditions = ["grade"]
[[steps]]
name = "fire"
settings = ["heat", "draught"]
readings = ["soot"]
[[qualities]]
name = "mass"
upper = 20
[[qualities]]
name = "look"
bad = "fail"
"""
LOTS = (
    "lot,grade,heat,draught,soot,mass,look\n1,a,1,1,1,25,ok\n2,a,2,1,2,30,fail\n3,b,3,2,3,10,ok\n"
)
SHEET = (
    "cause,quality,conditions,author\nheat,mass,grade=b,firing team\ndraught,soot,,firing team\n"
)


@pytest.fixture(scope="module")
def kiln(tmp_path_factory):
    """The plant's files, and a store of them that no test may change."""
    folder = tmp_path_factory.mktemp("kiln")
    (folder / "lots.csv").write_text(LOTS)
    (folder / "plant.toml").write_text(PLANT)
    filled(folder / "store", folder)
    return folder


@pytest.fixture
def location(kiln, tmp_path):
    return str(shutil.copytree(kiln / "store", tmp_path / "store"))


@pytest.fixture
def project(location):
    return Project(location)


def filled(location, kiln):
    project = Project(location)
    project.ingest(kiln / "lots.csv", kiln / "plant.toml")
    return project


def revision(location):
    with open_store(location).read() as graph:
        return graph.revision


def in_force(location):
    with open_store(location).read() as graph:
        return {(claim.cause, claim.batch, claim.status) for claim in read_claims(graph)}


def mine(location, *found, **scope):
    claims = [
        Claim(cause, SHAP, "mass", batch=lot, state="high", value=1.5) for cause, lot in found
    ]
    with open_store(location).write() as graph:
        replace_mined(graph, claims, **scope)
    return claims


def test_claims_are_nodes_with_edges_to_what_they_name(store_location, kiln, write):
    project = filled(store_location, kiln)
    stored = project.import_claims(write("known.csv", SHEET))
    stored += project.confirm(batch="1", cause="Heat", author="lab", comment='=1 "a"\n批')
    assert sorted(project.claims(), key=lambda c: c.id) == sorted(stored, key=lambda c: c.id)
    edges = project.query(
        "MATCH (s:Source)<-[:STATED_BY]-(c:Claim)-[:BLAMES]->(p:Parameter), (c)-[:ABOUT]->(x) "
        "OPTIONAL MATCH (c)-[:HOLDS_UNDER]->(u:Condition) "
        "RETURN s.name AS source, p.name AS cause, coalesce(x.name, x.id) AS about, u.id AS under, "
        "s.credibility AS trust ORDER BY about"
    )
    assert list(map(tuple, edges.values)) == [
        ("lab", "heat", "1/mass", None, 0.7),
        ("firing team", "heat", "mass", "grade/b", 0.7),
        ("firing team", "draught", "soot", None, 0.7),
    ]


@pytest.mark.parametrize(
    ("lots", "plant", "dormant"),
    [
        ("lot,mass\n1,\n", PLANT, {("heat", "1", "rejected")}),
        ("lot,grade\n3,a\n", PLANT, {("heat", None, "confirmed")}),
        (LOTS, PLANT.replace('conditions = ["grade"]', ""), {("heat", None, "confirmed")}),
        (LOTS, PLANT.replace(', "draught"', ""), {("draught", None, "confirmed")}),
        (
            LOTS,
            PLANT.replace('name = "mass"\nupper = 20\n[[qualities]]\n', ""),
            {("heat", "1", "rejected"), ("heat", None, "confirmed")},
        ),
    ],
    ids=["result", "condition", "kind of condition", "parameter", "quality"],
)
def test_a_claim_outlasts_what_it_names(
    kiln, project, location, write, caplog, lots, plant, dormant
):
    project.import_claims(write("known.csv", SHEET))
    project.reject(batch="1", cause="heat")
    claims, before = project.claims(), in_force(location)
    project.ingest(write("later.csv", lots), write("later.toml", plant))
    assert in_force(location) == before - dormant
    assert project.claims() == claims
    assert "Dormant" in caplog.text
    assert project.check() == []
    filled(location, kiln)
    assert in_force(location) == before
    assert project.check() == []


def test_mining_again_keeps_what_a_person_has_reviewed(project, location):
    right, wrong, _ = mine(location, ("heat", "1"), ("soot", "1"), ("soot", "2"))
    project.confirm(right.id)
    project.reject(wrong.id[:6].upper())
    mine(location, ("soot", "1"), ("draught", "2"))
    expected = {("heat", "1", "confirmed"), ("soot", "1", "rejected"), ("draught", "2", "proposed")}
    assert in_force(location) == expected
    mine(location, qualities=["look"])
    assert in_force(location) == expected


def test_an_ingest_withdraws_the_mined_claims_that_it_outdates(project, location, write):
    reviewed, *_ = mine(location, ("heat", "1"), ("soot", "1"), ("soot", "2"))
    project.confirm(reviewed.id)
    project.ingest(write("later.csv", "lot,heat\n1,9\n4,9\n"))
    assert in_force(location) == {("heat", "1", "confirmed"), ("soot", "2", "proposed")}
    project.ingest(write("lots.csv", "lot\n1\n"), write("new.toml", PLANT.replace("20", "21")))
    assert in_force(location) == {("heat", "1", "confirmed")}


def test_new_aliases_withdraw_nothing_and_are_used(project, location, write):
    project.trace()
    mine(location, ("soot", "2"))
    traced = "MATCH ()-[c:LIKELY_CAUSE]->() RETURN count(c)"
    [[causes]] = project.query(traced).values
    aliased = write("new.toml", f'{PLANT}[aliases]\ndraught = "flue damper"\n')
    notes = write("notes.txt", "The high mass was due to the flue damper.")
    assert project.read_claims(notes) == []
    assert [claim.cause for claim in project.read_claims(notes, plant=aliased)] == ["draught"]
    project.ingest(write("lots.csv", LOTS), aliased)
    assert [claim.cause for claim in project.read_claims(notes)] == ["draught"]
    assert project.query(traced).values[0][0] == causes > 0
    assert ("soot", "2", "proposed") in in_force(location)


@pytest.mark.parametrize(
    ("aliases", "message"),
    [('hat = "x"', 'Did you mean "heat"'), ('heat = "Soot"', '"Soot" already means "soot"')],
)
def test_an_alias_names_one_thing_of_the_plant(project, write, aliases, message):
    with pytest.raises(InputError, match=message):
        project.ingest(write("lots.csv", LOTS), write("new.toml", f"{PLANT}[aliases]\n{aliases}"))


def test_saying_the_same_again_changes_nothing(project, location, write):
    sheet, notes = write("known.csv", SHEET), write("notes.md", "Soot caused the high mass.")
    revisions = []
    for _ in range(2):
        project.import_claims(sheet)
        project.confirm([claim.id for claim in project.read_claims(notes)])
        project.reject(batch="1", cause="heat", author="lab")
        mine(location, ("soot", "2"))
        project.reject(project.claims(cause="draught")[0].id)
        revisions.append(revision(location))
    assert revisions[0] == revisions[1]
    assert [c.status for c in project.claims(source="notes.md")] == ["confirmed"]
    assert [c.status for c in project.claims(cause="draught")] == ["rejected"]


def test_a_corrected_sheet(project, write, caplog):
    def held(rows, **how):
        project.import_claims(write("known.csv", f"cause,quality,stance,document\n{rows}"), **how)
        return [(claim.cause, claim.stance, claim.document) for claim in project.claims()]

    held("heat,mass,,old\nsoot,mass,,\ndraught,mass,,\n")
    project.import_claims(write("other.csv", "cause,quality\ndraught,look\n"))
    corrected = [("heat", "supports", "new"), ("soot", "refutes", None)]
    other = ("draught", "supports", None)
    assert held("heat,mass,,new\nsoot,mass,refutes,\n") == [other, other, *corrected]
    assert "Kept 1 claim" in caplog.text
    assert held("heat,mass,,new\nsoot,mass,refutes,\n", replacing=True) == [other, *corrected]


def test_nothing_is_half_loaded(project, write):
    good = write("good.csv", "cause,effect\nheat,draught\n")
    for text in ("cause,quality\nhat,mass\n", "cause,effect\ndraught,heat\n"):
        with pytest.raises(InputError):
            project.import_claims([good, write("bad.csv", text)])
    assert project.claims() == []


def test_confirming_a_link_cannot_close_a_cycle(project, write):
    [first] = project.import_claims(write("a.csv", "cause,effect\nheat,draught\n"))
    project.reject(first.id)
    project.import_claims(write("b.csv", "cause,effect\ndraught,heat\n"))
    with pytest.raises(InputError, match="cycle: draught -> heat -> draught"):
        project.confirm(first.id)


def test_the_last_verdict_on_a_cause_counts(project):
    project.confirm(batch="1", cause="soot")
    [first] = project.confirm(batch="1", cause="heat", author="day shift", comment="seen")
    assert (first.quality, first.state, first.reviewed_on) == ("mass", "high", date.today())
    project.reject(batch="1", cause="heat", author="lab")
    assert project.claims(source="day shift") == [
        replace(first, status="rejected", reviewed_by="lab")
    ]
    assert [claim.cause for claim in project.claims(status="confirmed")] == ["soot"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Name either"),
        ({"ids": "abcd", "batch": "1"}, "Name either"),
        ({"ids": "abcd"}, 'no claim "abcd"'),
        ({"batch": "9", "cause": "heat"}, "not a batch"),
        ({"batch": "1", "cause": "hat"}, 'Did you mean "heat"'),
        ({"batch": "2", "cause": "heat"}, "Name one with --quality"),
        ({"batch": "3", "cause": "heat"}, "has no defect"),
        ({"batch": "1", "cause": "heat", "quality": "look"}, "not out of specification"),
        ({"batch": "1", "cause": "heat", "author": "SHAP"}, "source of mined claims"),
    ],
)
def test_a_verdict_that_cannot_be_given(project, arguments, message):
    with pytest.raises(InputError, match=message):
        project.confirm(**arguments)


def test_a_missing_store_is_not_created(tmp_path, write):
    project = Project(tmp_path / "none")
    sheet = write("known.csv", SHEET)
    for command in (project.import_claims, project.read_claims, project.confirm):
        with pytest.raises(StoreError, match="no store"):
            command(str(sheet))
    assert not (tmp_path / "none").exists()


@pytest.mark.parametrize("kind", ["csv", "ttl"])
def test_claims_move_to_another_store(kiln, project, location, write, tmp_path, kind):
    project.import_claims(write("known.csv", SHEET))
    project.reject(batch="2", cause="(unexplained)", quality="look", comment="found later")
    project.read_claims(write("notes.md", "Soot caused the high mass."))
    people = [(claim.id, claim.status, claim.quote, claim.comment) for claim in project.claims()]
    mine(location, ("soot", "2"))
    if kind == "ttl":
        project.export(path := tmp_path / "all.ttl")
    else:
        path = write("all.csv", run(location, "list", "--format", "csv").stdout)
    other = Project(shutil.copytree(kiln / "store", tmp_path / "other"))
    other.import_claims(path)
    assert [(c.id, c.status, c.quote, c.comment) for c in other.claims()] == people


def run(location, *words):
    words = ["claims", *map(str, words), "--store", location]
    return CliRunner().invoke(main, words, catch_exceptions=False)


def test_from_minutes_to_a_confirmed_claim_on_the_command_line(project, location, write):
    notes = write("notes.md", "Soot caused the high mass. Heat was ruled out.")
    read = run(location, "read", notes, "--author", "firing team", "--format", "json")
    soot, heat = json.loads(read.stdout)
    assert list(soot)[:7] == ["id", "cause", "quality", "state", "stance", "status", "quote"]
    assert "2 proposals to review" in read.stderr
    assert run(location, "confirm", "--batch", "1").exit_code == 2
    assert run(location, "confirm", soot["id"]).exit_code == 0
    assert run(location, "reject", heat["id"], "--comment", "=wrong").exit_code == 0
    assert run(location, "confirm", "--batch", "1", "--cause", "soot").exit_code == 0
    listed = run(location, "list", "--source", "firing team", "--format", "csv").stdout
    rows = [
        (r["cause"], r["status"], r["comment"], r["credibility"])
        for r in csv.DictReader(listed.splitlines())
    ]
    assert rows == [("heat", "rejected", "'=wrong", "0.76"), ("soot", "confirmed", "", "0.76")]
    table = run(location, "list", "--stance", "refutes", "--quality", "MASS").stdout.splitlines()
    assert [table[0].split()[-1], table[1].split()[0], len(table)] == ["quote", heat["id"], 2]
    mistyped = run(location, "list", "--source", "firing tem")
    assert (mistyped.exit_code, 'Did you mean "firing team"' in mistyped.stderr) == (1, True)


def test_run_mines_for_the_discrete_method_and_keeps_a_verdict_on_a_mined_claim(tmp_path):
    simulate(hot_strip_mill(), 2_000, seed=1).write(tmp_path)
    project, files = (
        Project(tmp_path / "store"),
        (tmp_path / "batches.csv", tmp_path / "plant.toml"),
    )
    project.run(*files)
    assert project.claims() == []
    unstored = project.trace(method="discrete")
    assert project.run(*files, method="discrete") == unstored
    first, *rest = project.claims(source=SHAP)
    [rejected] = project.reject(first.id, author="lab")
    project.run(*files, method="discrete")
    assert project.claims(source=SHAP) == [rejected, *rest]
