import importlib
import json

import pytest
from click.testing import CliRunner

from lotcause import Project
from lotcause.cli import mining as commands
from lotcause.errors import InputError, StoreError
from lotcause.inference import discrete
from lotcause.inference.evaluation import score_diagnoses
from lotcause.inference.mining import forest
from lotcause.ingestion.truth import read_truth
from lotcause.schema.mining import ForestUnavailableError
from tests.small_plants import history_of, ordinary, plant_fault

CLAIMS = """
MATCH (p:Parameter)<-[:BLAMES]-(c:Claim {source: 'shap'})-[:ABOUT]->(:Result)<-[:HAS_RESULT]-(b)
RETURN b.id AS batch, p.name AS cause, c.value AS value, c.probability AS chance, c.model AS model
"""


@pytest.fixture
def faulty(store_location, tmp_path):
    frame = ordinary(200)
    batches = plant_fault(frame, "x1", slice(0, None, 10), 12)
    frame.to_csv(tmp_path / "batches.csv", index_label="batch")
    Project(store_location).ingest(tmp_path / "batches.csv", history_of(frame).plant)
    return batches


def invoke(command, store, *arguments):
    arguments = [*map(str, arguments), "--store", store]
    return CliRunner().invoke(command, arguments, catch_exceptions=False).stdout


def test_mining_replaces_the_claims_in_the_graph(store_location, faulty):
    project = Project(store_location)
    mined = project.mine()
    stored = project.query(CLAIMS).values
    assert sorted(map(tuple, stored)) == sorted(
        (c.batch, "x1", c.value, c.probability, c.model) for c in mined.claims
    )
    assert len(stored) == len(faulty)
    assert project.mine(p=0.999).reports[0].note.endswith("a probability above 0.999.")
    assert not project.query(CLAIMS).values


def test_the_commands_print_figures_and_write_their_files(store_location, faulty, tmp_path):
    plot, bif = tmp_path / "shap.html", tmp_path / "defect.bif"
    printed = invoke(commands.mine, store_location, "-n", 1, "--plot", plot, "--format", "json")
    (row,) = json.loads(printed)
    assert (row["quality"], row["claims"], row["sensitivity"], row["n"]) == ("y", 20, 1, 1)
    assert "leans most on x1" in plot.read_text(encoding="utf-8")
    nodes = json.loads(invoke(commands.network, store_location, "B0", bif, "--format", "json"))
    assert [node["node"] for node in nodes] == ["unexplained", "x1", "cause_x1", "y"]
    assert nodes[2]["posterior"] > 0.9
    assert f"({nodes[1]['evidence']}) " in bif.read_text()
    table = invoke(commands.mine, store_location, "-p", 0.999, "--tune")
    assert "g_mean" in table and "y: No recorded value" in table


def test_a_file_that_cannot_be_written_changes_nothing(store_location, faulty, tmp_path):
    (tmp_path / "folder.html").mkdir()
    for name, message in (
        ("batches.csv", "should end in .html"),
        ("batches.csv/shap.html", "could not be written"),
        ("folder.html", "is not a file"),
    ):
        with pytest.raises(InputError, match=message):
            Project(store_location).mine(plot=tmp_path / name)
    assert not Project(store_location).query(CLAIMS).values


def test_mining_needs_a_store(store_location):
    with pytest.raises(StoreError, match="no store"):
        Project(store_location).mine()


def test_without_openmp_mining_says_so_and_run_does_not_need_it(
    store_location, faulty, monkeypatch, tmp_path
):
    def import_module(name, *others, real=importlib.import_module):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file")
        return real(name, *others)

    forest.load_lightgbm.cache_clear()
    monkeypatch.setattr(importlib, "import_module", import_module)
    with pytest.raises(ForestUnavailableError, match="apt install libgomp1"):
        Project(store_location).mine()
    traced = Project(store_location).run(tmp_path / "batches.csv")
    assert {found.batch for found in traced} == set(faulty)


def test_the_discrete_method_on_the_mill(reference_data, tmp_path):
    folder, project = reference_data / "mill", Project(tmp_path / "store")
    project.ingest(folder / "batches.csv", folder / "plant.toml")
    claims = Project(tmp_path / "store").mine().claims
    with project._store.read() as graph:
        history = project._history(graph)
    truth = read_truth(folder / "truth.csv", history.plant)
    diagnoses = discrete.trace(history, history.values.index, claims, top=10)
    assert score_diagnoses(diagnoses, truth).hits_at_1 >= 0.45
    explained = [found for found in diagnoses if found.verdict == "explained"]
    right = [d for d in explained if d.causes[0].name in truth.get((d.batch, d.quality), ())]
    assert len(right) > 0.85 * len(explained) > 50


def test_the_tablet_plant_gets_no_claims(reference_data, tmp_path):
    folder = reference_data / "pharma"
    Project(tmp_path / "store").ingest(sorted(folder.glob("*.csv")), folder / "plant.toml")
    mined = Project(tmp_path / "store").mine()
    assert not mined.claims and "does not beat chance" in mined.reports[0].note
