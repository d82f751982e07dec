"""Columns and files that would mislead: what is left out, and what people are told."""

import numpy as np
import pandas as pd
import pytest

from lotcause import InputError, Project
from lotcause.inference.screening import for_tracing, warnings_about, without_hindsight
from tests.plants import noise, table

AIMS = {"heat": [10.0, 20, 30, 40], "speed": [3.0, 1, 4, 2], "pressure": [7.0, 9, 5, 6]}
PLANT = """
name = "oven"
batch = "lot"
steps = [
  { name = "bake", settings = ["speed"], readings = ["heat"] },
  { name = "pack", readings = ["minutes"] },
]
qualities = [{ name = "y", upper = 4 }]
"""


def oven(batches=900):
    """`minutes` is spent on a batch only once it is known to have failed."""
    own = noise(5, batches, heat=range(7, batches, 40), speed=[], y=[])
    y = 0.5 * own["heat"] + 1.2 * own["y"] + 0.5 * own["speed"]
    return {**own, "y": y, "minutes": np.where(y > 4, 20 + np.arange(batches) % 30, 0.0)}


@pytest.fixture
def project(tmp_path, write):
    pd.DataFrame(oven()).to_csv(tmp_path / "oven.csv", index_label="lot")
    project = Project(tmp_path / "store")
    project.ingest(tmp_path / "oven.csv", write("plant.toml", PLANT))
    return project


def test_whatever_learns_leaves_out_a_column_that_follows_the_result(project, caplog):
    def tells(answer):
        assert 'Left out "minutes"' in caplog.text
        caplog.clear()
        return answer

    found = tells(project.trace())
    assert "minutes" not in {cause.name for each in found for cause in each.causes}
    assert {each.causes[0].name for each in found if int(each.batch) % 40 == 7} == {"heat"}
    assert tells(project.drivers())[0].parameters == ("heat",)
    assert "minutes" not in {claim.cause for claim in tells(project.mine()).claims}
    assert "minutes" not in tells(project.model(budget=3))[0].inputs
    assert not project.models()[0].outdated
    tells(project.optimise())
    assert "filled in after the result" in project.report_html()
    with pytest.raises(InputError, match="before_result"):
        project.what_if(found[0].batch, normal="minutes")


def test_plant_toml_overrules_it(project, tmp_path, write, caplog):
    project.ingest(tmp_path / "oven.csv", write("plant.toml", f'before_result = "minutes"{PLANT}'))
    assert "minutes" in {claim.cause for claim in project.mine().claims}
    assert project.what_if(project.trace()[0].batch, normal="minutes")
    assert "Left out" not in caplog.text


@pytest.mark.parametrize("name", ["bypass", "rework_added"])
def test_a_switch_that_does_harm_stays_in(name):
    own = noise(6, 2000, hum=[], y=[])
    on = np.arange(2000) % 25 == 3
    columns = {name: 1.0 * on, **own, "y": own["y"] + 4 * on}
    steps = [{"settings": [name]}, {"readings": ["hum"]}]
    assert without_hindsight(table(columns, steps, {"upper": 4})).left_out == ()


def test_set_points_that_move_only_together_become_a_condition():
    product = np.random.default_rng(0).integers(4, size=900)
    aims = {name: np.array(own)[product] for name, own in AIMS.items()}
    screened = for_tracing(table({**aims, **noise(0, 900, hum=[], y=[])}))
    assert screened.history.column("(set points)").nunique() == 4
    assert "move only together" in screened.notes[0]
    apart = {name: np.random.default_rng(len(name)).permutation(own) for name, own in aims.items()}
    assert for_tracing(table({**apart, **noise(0, 900, hum=[], y=[])})).notes == ()


def test_a_plain_history_gets_no_warning():
    assert warnings_about(table(noise(0, heat=[], y=range(9, 1500, 50)))) == []


def test_a_time_of_only_defects_and_a_stuck_sensor_are_named():
    own = noise(0, heat=[], y=range(700, 760))
    own["heat"][100:180] = 0.5
    defects, stuck = warnings_about(table(own, quality={"upper": 5}))
    assert defects.startswith('All 60 batches from b700 to b759 fail "y"')
    assert stuck.startswith('"heat" reads 0.5 for 80 batches in a row from b100')


def test_init_and_the_report_warn_of_a_file_that_is_sorted_by_outcome(tmp_path):
    made = pd.DataFrame(noise(0, 400, heat=[], hum=[]))
    made["result"] = np.where(np.arange(400) < 300, "pass", "fail")
    made.to_csv(file := tmp_path / "lenses.csv", index=False)
    project, plant = Project(tmp_path / "store"), tmp_path / "plant.toml"
    assert any("sorted by" in warning for warning in project.init(file, plant).warnings)
    project.run(file, plant)
    assert "The rows are sorted by" in project.report_html()


def test_readings_that_scatter_widely_in_their_faults_are_no_set_points():
    rng = np.random.default_rng(0)
    regime, size = rng.choice(3, 1500, p=[0.8, 0.12, 0.08]), rng.uniform(0.7, 1.3, 1500)
    readings = {
        name: np.choose(regime, [0, own[0], 9 * own[0] * size]) for name, own in AIMS.items()
    }
    assert for_tracing(table({**readings, **noise(0, hum=[], y=[])})).notes == ()
