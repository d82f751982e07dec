"""Plants that are not ours: the main job, from their files to the graph."""

import csv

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
