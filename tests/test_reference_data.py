"""Plants that are not ours: the main job, from their files to the graph."""

import csv
import random
from collections import defaultdict
from operator import itemgetter
from statistics import fmean

import pytest

from lotcause import Project


@pytest.mark.parametrize(("name", "target"), [("mill", 0.97), ("reactor", 0.95), ("chamber", 0.95)])
def test_the_known_cause_comes_first(reference_data, tmp_path, name, target):
    folder, project = reference_data / name, Project(tmp_path / "store")
    project.run(folder / "batches.csv", folder / "plant.toml")
    score = project.evaluate(folder / "truth.csv")
    assert score.hits_at_1 >= target
    assert score.wrongly_unexplained <= 0.02
    if name == "mill":
        assert (score.defects, score.unrecorded_defects) == (250, 102)
        assert score.unrecorded_found >= 0.95


def test_real_tablet_batches_get_no_false_confidence(reference_data, tmp_path):
    folder, project = reference_data / "pharma", Project(tmp_path / "store")
    found = project.run([folder / "Laboratory.csv", folder / "Process.csv"], folder / "plant.toml")
    with (folder / "Laboratory.csv").open() as file:
        rows = list(csv.DictReader(file, delimiter=";"))
    low = {row["batch"] for row in rows if float(row["dissolution_av"]) < 85}
    assert (len(rows), len(low)) == (1005, 31)
    assert {diagnosis.batch for diagnosis in found} == low
    # No model predicts dissolution from these columns for batches that it has not seen.
    assert {diagnosis.verdict for diagnosis in found} == {"unexplained"}
    stored = project.query(
        "MATCH (b:Batch)-[:HAS_RESULT]->(:Result)-[:LIKELY_CAUSE {rank: 1}]->(p:Parameter) "
        "RETURN b.id, p.name"
    )
    assert dict(stored.values) == {each.batch: each.causes[0].name for each in found}


def known_causes(folder):
    truth = defaultdict(set)
    with (folder / "truth.csv").open() as file:
        for row in filter(itemgetter("cause"), csv.DictReader(file)):
            truth[row["batch"]].add(row["cause"])
    return truth


def explained_rightly(found, folder):
    truth = known_causes(folder)
    scored = [each for each in found if each.batch in truth]
    return fmean(d.verdict == "explained" and d.causes[0].name in truth[d.batch] for d in scored)


@pytest.mark.parametrize(
    "name",
    [
        *("interaction", "cliff", "machine-and-product", "chamber", "cavity", "small-lots"),
        *("waiting", "changeover", "carry-over"),
    ],
)
def test_regions_lots_and_derived_parameters_are_found(reference_data, tmp_path, name):
    folder = reference_data / "traps" / name
    found = Project(tmp_path / "store").run(folder / "batches.csv", folder / "plant.toml")
    assert explained_rightly(found, folder) >= 0.9


@pytest.mark.parametrize(
    "name",
    [
        *("traps/controller", "traps/operator", "traps/disposition", "traps/rework"),
        *("traps/alarm-flags", "traps/unnamed-product", "traps/lab-shift", "line", "eastman"),
    ],
)
def test_no_lure_is_taken(reference_data, tmp_path, name):
    folder, truth = reference_data / name, known_causes(reference_data / name)
    found = Project(tmp_path / "store").run(folder / "batches.csv", folder / "plant.toml")
    firsts = [(d.causes[0], truth[d.batch]) for d in found if d.batch in truth]
    right = fmean(cause.name in known for cause, known in firsts)
    assert right >= {"line": 0.85, "eastman": 0.65}.get(name, 0.9)
    wrong = (c.probability >= 0.8 and c.name not in {"(unexplained)", *own} for c, own in firsts)
    assert fmean(wrong) <= 0.02


def test_a_stand_in_carries_its_sentence(reference_data, tmp_path):
    folder = reference_data / "traps" / "stand-in"
    found = Project(tmp_path / "store").run(folder / "batches.csv", folder / "plant.toml")
    checks = [each.causes[0].check for each in found if each.verdict == "explained"]
    assert len(checks) > 20
    assert all("may only stand in" in check for check in checks)


def test_milling_is_explained_in_either_order_of_its_rows(reference_data, tmp_path):
    folder = reference_data / "milling"
    header, *rows = (folder / "batches.csv").read_text().splitlines()
    random.Random(0).shuffle(rows)
    (shuffled := tmp_path / "shuffled.csv").write_text("\n".join([header, *rows]))
    found = Project(tmp_path / "one").run(folder / "batches.csv", folder / "plant.toml")
    assert explained_rightly(found, folder) >= 0.95
    assert Project(tmp_path / "other").run(shuffled, folder / "plant.toml") == found


def top_drivers(project, files, plant):
    project.ingest(files, plant)
    return {name for driver in project.drivers()[:3] for name in driver.parameters}


def test_the_drivers_of_real_plants(reference_data, tmp_path):
    secom, bands = reference_data / "secom", reference_data / "bands" / "bands.data"
    assert "s59" in top_drivers(Project(tmp_path / "s"), secom / "secom.csv", secom / "plant.toml")

    (project := Project(tmp_path / "b")).init(bands, plant := tmp_path / "bands.toml")
    assert top_drivers(project, bands, plant) >= {"column_16", "column_29"}  # press, and its speed

    files, plant = sorted((reference_data / "pharma").glob("*.csv")), tmp_path / "pharma.toml"
    (project := Project(tmp_path / "p")).init(files, plant, qualities="dissolution_av")
    quality = 'name = "dissolution_av"'
    plant.write_text(plant.read_text().replace(quality, f"{quality}\nlower = 85"))
    assert "api_batch" in top_drivers(project, files, plant)
