"""`model` and `predict`, from a plant's files to the graph and back."""

import csv
import json
import shutil
from dataclasses import replace

import pandas as pd
import pytest
from click.testing import CliRunner
from plotly.graph_objects import Figure

from lotcause import Project
from lotcause.cli import main
from lotcause.errors import InputError
from lotcause.ingestion.new_rows import read_new_rows
from lotcause.report.models import model_section
from lotcause.schema.plant import Plant
from tests.learn.plants import columns, shorten_the_search

HEAT = "<b>heat</b> (°C)"
PLANT = f"""
name = "simulated"
batch = "lot"
conditions = ["grade"]
steps = [{{ name = "press", settings = ["{HEAT}", "speed"], readings = ["torque"] }}]
qualities = [{{ name = "depth", upper = 9 }}, {{ name = "finish", bad = "rough" }}]
"""
NEW = f"lot,grade,{HEAT},speed,torque\n007,soft,0.5,0,0\n8,hard,40,0,0\n9,new,,0,0\n"


def run(store, *arguments):
    return CliRunner().invoke(main, [*map(str, arguments), "--store", str(store)])


@pytest.fixture(scope="module", autouse=True)
def few_families():
    with pytest.MonkeyPatch.context() as patch:
        shorten_the_search(patch)
        yield


@pytest.fixture(scope="module")
def modelled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    frame = columns(90).set_axis([HEAT, "speed", "torque", "finish", "depth"], axis="columns")
    frame["depth"] = 2 * frame[HEAT] + frame.torque + [0, 5] * 45 + 0.2 * frame.depth
    frame["finish"] = (frame.finish > 1).map({True: "rough", False: "fine"})
    frame.assign(grade=["soft", "hard"] * 45).to_csv(folder / "batches.csv", index_label="lot")
    (folder / "plant.toml").write_text(PLANT, encoding="utf-8")
    Project(folder / "store").ingest(folder / "batches.csv", folder / "plant.toml")
    return folder, run(folder / "store", "model", "--budget", 12, "--plot", folder / "page.html")


@pytest.fixture
def store(modelled, tmp_path):
    return shutil.copytree(modelled[0] / "store", tmp_path / "store")


def test_every_quality_is_modelled_and_told_plainly(modelled):
    folder, result = modelled
    assert "depth: linear, R² 0.99" in result.stdout
    assert "Telling products apart gives" in result.stdout
    assert "No model beats the mean" in result.stdout.partition("finish: mean")[2]
    page = (folder / "page.html").read_text(encoding="utf-8")
    assert "Model of depth" in page
    assert HEAT not in page
    project = Project(folder / "store")
    for model in project.models():
        drawn = model_section(model, project.plant()).context
        assert all(Figure(each.spec()) for each in (drawn["fit"], *drawn["effects"]))


def test_the_same_data_gives_the_same_model_and_scripts_can_read_it(store):
    before = Project(store).models()[0]
    record = json.loads(run(store, "model", "DEPTH", "--budget", 6, "--format", "json").stdout)
    assert (record["best"], record["beats_mean"]) == ("linear", True)
    assert record["r2_interval"][0] < record["r2"] < record["r2_interval"][1]
    assert record["mae"] ** 2 < record["mse"] < 0.1
    assert replace(Project(store).models()[0], revision=before.revision) == before


def test_predictions_have_intervals_and_reasons(store, write, tmp_path):
    asked = ("--quality", "depth", "--format", "csv", "--plot", tmp_path / "new.html")
    result = run(store, "predict", write("new.csv", NEW), *asked)
    usual, hot, strange = csv.DictReader(result.stdout.splitlines())
    assert (usual["row"], usual["batch"], usual["outside"]) == ("2", "007", "False")
    assert 0.4 < float(usual["lower"]) < 1 < float(usual["upper"]) < 1.6
    assert hot["reason"].startswith(f"{HEAT} is 40, and the data has")
    assert strange["reason"] == f'{HEAT} is blank; grade "new" is not in the data'
    assert "changed" not in result.stderr
    assert "Predicted depth" in (tmp_path / "new.html").read_text(encoding="utf-8")


def test_a_file_as_people_save_it_gives_the_same_predictions(store, write):
    saved = f"Plan for Monday\n\nTorque;LOT;Grade;{HEAT};speed\n0;007;SOFT;0,5;0\n"
    clean, found = (
        Project(store).predict(write("new.csv", text), "depth")[0] for text in (NEW, saved)
    )
    assert found == replace(clean, row=4)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (NEW.replace("torque", "other"), r'no column "torque".*--settings-only'),
        (NEW.replace("0.5", "warm"), r'row 2, column .* "warm"'),
        ("a,b\n1,2\n", "has no column"),
    ],
)
def test_a_file_that_cannot_be_predicted_is_refused(store, write, text, said):
    with pytest.raises(InputError, match=said):
        Project(store).predict(write("new.csv", text))


def test_a_plant_with_no_batch_key_is_predicted_by_row(write):
    plant = Plant(name="keyless", batch="(row)")
    new = read_new_rows(write("new.csv", "speed\n3\n"), plant, pd.DataFrame({"speed": [1.0]}))
    assert (new.values.to_dict(), new.batches) == ({"speed": {2: 3.0}}, [None])


def test_a_model_whose_data_has_changed_is_never_used_in_silence(store, write):
    project, new = Project(store), write("new.csv", NEW)
    project.ingest(new)
    assert not any(model.outdated for model in project.models())  # those have no results yet
    project.ingest(write("retest.csv", "lot,depth\nB3,30\n"))
    assert [model.outdated for model in project.models()] == [True, False]
    result = run(store, "predict", new, "--quality", "depth", "--format", "json")
    assert "has changed since its model was chosen" in result.stderr
    assert len(json.loads(result.stdout)) == 3
    assert "The data has changed" in project.report_html()


def test_a_model_is_kept_in_the_graph_and_survives_a_changed_plant(modelled, store_location, write):
    project, batches = Project(store_location), modelled[0] / "batches.csv"
    project.ingest(batches, modelled[0] / "plant.toml")
    with pytest.raises(InputError, match="Run `lotcause model` first"):
        project.predict(batches)
    [model] = project.model("depth", budget=1, where={"grade": "soft"})
    assert (model.batches, Project(store_location).models()) == (45, [model])
    project.ingest(batches, write("plant.toml", PLANT.replace(', readings = ["torque"]', "")))
    assert project.models()[0].outdated
    assert len(project.predict(batches)) == 90
    project.ingest(
        batches, write("plant.toml", PLANT.replace('{ name = "depth", upper = 9 },', ""))
    )
    assert project.models() == []
    assert not project.check()


def test_real_welds_get_their_honest_figure_beside_the_shuffled_one(
    reference_data, tmp_path, write
):
    plant = 'name = "welds"\nbatch = "(row)"\nqualities = [{ name = "Depth" }]\n'
    plant += 'steps = [{ name = "weld", settings = ["IW", "IF", "VW", "FP"] }]'
    project = Project(tmp_path / "store")
    project.ingest(reference_data / "welds" / "ebw_data.csv", write("plant.toml", plant))
    [model] = project.model(budget=8)
    assert (model.batches, model.distinct_settings) == (72, 15)
    assert 0.5 < model.score.r2 < model.shuffled_r2 - 0.05
