import numpy as np

from lotcause.schema.plant_file import read_plant
from lotcause.simulate.line import random_line
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.model import Process, Variable
from lotcause.simulate.process import simulate


def test_the_truth_names_sources_and_never_symptoms_or_bystanders():
    variables = [
        Variable("source", "setting", lambda *_: 10.0, 1, 0.02, "step"),
        Variable("bystander", "setting", lambda *_: 10.0, 1, 0.2, "step"),
        Variable("symptom", "reading", lambda v, _: v["source"], 0.1, 0, "step"),
        Variable("y", "quality", lambda v, _: v["symptom"], 0.8, 0.02),
    ]
    made = simulate(Process("p", {"grade": {"a": 1}}, variables), 3000, seed=0)
    assert set().union(*made.truth.values()) == {"source", "(unexplained)"}
    for (batch, _), causes in made.truth.items():
        row = made.table.values.loc[batch]
        assert not row.y_min <= row.y <= row.y_max
        assert "source" not in causes or abs(row.source - 10) > 1.5


def test_the_mill_rolls_to_its_classes_and_cold_steel_comes_out_thick():
    values = simulate(hot_strip_mill(), 3000, seed=0).table.values
    medians = values.groupby("THICKNESS_CLASS").EXIT_THICKNESS.median()
    assert np.allclose(medians, [2.5, 4, 6], atol=0.005)
    like = values.query("THICKNESS_CLASS == '4 mm' and TEMP_CLASS == 'normal'")
    assert like.ENTRY_TEMP.corr(like.EXIT_THICKNESS) < -0.2


def test_a_seed_gives_the_same_files_and_they_describe_the_plant(tmp_path):
    for name in "ab":
        made = simulate(random_line(3), 300, seed=3, blanks=0.02)
        made.write(tmp_path / name)
    for file in ("batches.csv", "plant.toml", "truth.csv"):
        assert (tmp_path / "a" / file).read_bytes() == (tmp_path / "b" / file).read_bytes()
    plant = read_plant(tmp_path / "a" / "plant.toml")
    assert (plant, len(plant.steps), len(plant.parameters)) == (made.table.plant, 10, 140)
    assert 0.015 < made.table.values[list(plant.parameters)].isna().to_numpy().mean() < 0.025
