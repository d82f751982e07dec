"""Recipes from the command line and from Python, through the store."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from lotcause import InputError, Project
from lotcause.cli import main
from lotcause.schema.plant import Plant
from tests.docs.conftest import new_user  # noqa: F401
from tests.docs.pages import examples

PLANT = """
name = "oven"
batch = "lot"
steps = [{ name = "bake", settings = ["heat (°C)", "<b>chance"] }]
qualities = [{ name = "colour", lower = 40, upper = 60 }]
"""


def lotcause(command, status=0):
    result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def bake(project, folder, first, heat, plant=PLANT):
    rng = np.random.default_rng(first + 7)
    columns = {"heat (°C)": heat, "<b>chance": rng.uniform(0, 1, len(heat))}
    made = pd.DataFrame(columns).assign(colour=heat / 4 + rng.normal(0, 0.5, len(heat)))
    made.set_axis(made.index + first).to_csv(folder / "made.csv", index_label="lot")
    (folder / "plant.toml").write_text(plant, encoding="utf-8")
    project.ingest(folder / "made.csv", folder / "plant.toml")


def test_the_manual_prints_what_it_shows(new_user):  # noqa: F811
    names = {}
    for _, language, code in examples("recipes.md", "python", "sh", "text"):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            lines = code.replace("\\\n", "").splitlines()
            printed = "".join(lotcause(line.removeprefix("lotcause")).stdout for line in lines)
        else:
            assert code in printed
    rows = json.loads(lotcause("optimise --target viscosity=12500+-5% --format json").stdout)
    assert rows[0]["product"] == "thin" and set(Project().plant().settings) < set(rows[0])
    assert "stir_torque" not in rows[0]
    assert [row["chance"] for row in rows] == sorted((r["chance"] for r in rows), reverse=True)
    assert "viscosity" in lotcause("optimise --where viscosity=12000", status=1).stderr
    lotcause("report page.html")
    assert "Recipe stiffer" in open("page.html", encoding="utf-8").read()  # noqa: PTH123, SIM115


def test_an_adopted_recipe_is_judged_by_the_batches_that_follow_it(store_location, tmp_path):
    project, rng = Project(store_location), np.random.default_rng(0)
    bake(project, tmp_path, 0, rng.uniform(160, 240, 200))
    advice = project.optimise({"colour": (53, 57)}, plot=tmp_path / "plot.html")
    assert "<b>chance" not in (tmp_path / "plot.html").read_text(encoding="utf-8")
    assert project.adopt(advice).settings == {"heat (°C)": pytest.approx(220, abs=1.5)}
    assert project.recipes()[0].verdict == "too early"
    bake(project, tmp_path, 200, rng.uniform(160, 200, 30))
    assert project.recipes()[0].verdict == "not followed"
    bake(project, tmp_path, 230, rng.uniform(*advice.recipes[0].windows["heat (°C)"], 40))
    (review,) = Project(store_location).recipes("R1")
    assert (review.verdict, review.later, review.followed) == ("better", 70, 40)
    assert review.comparisons[0].before.ppk < 0 < 0.5 < review.comparisons[0].following.ppk
    stored = project.query("MATCH (:Recipe)-[:SETS]->(p:Parameter) RETURN p.name AS name")
    assert list(stored) == [{"name": "heat (°C)"}]

    bake(project, tmp_path, 270, np.full(2, 200.0), PLANT.replace('"heat (°C)", ', ""))
    assert project.recipes()[0].later == 72 and not project.check()
    project.withdraw_recipe("R1")
    assert project.recipes() == []


def test_tablets_whose_settings_predict_nothing_get_no_recipe(reference_data, tmp_path):
    folder, project = reference_data / "pharma", Project(tmp_path / "store")
    project.ingest(folder.glob("*.csv"), folder / "plant.toml")
    answer = lotcause(
        f"optimise --target dissolution_av=92.. --store {tmp_path}/store --format json"
    )
    assert json.loads(answer.stdout) == [] and "do not predict" in answer.stderr


def test_concrete_trades_strength_against_cement(reference_data, tmp_path):
    file, project = reference_data / "concrete" / "Concrete_Data.xls", Project(tmp_path / "store")
    mixes = pd.read_excel(file, engine="calamine").rename(columns=lambda name: name.strip())
    cement, *_, age, strength = mixes.columns
    steps = [{"name": "mix", "settings": list(mixes.columns[:-1])}]
    project.ingest(
        file, Plant(name="concrete", batch="(row)", steps=steps, qualities=[{"name": strength}])
    )
    with pytest.raises(InputError, match=r"Did you mean .Concrete compressive strength"):
        project.optimise(maximise="strength")
    front = project.optimise(maximise=strength, minimise="cement", fix={"age": 28}).recipes
    used, reached = (np.array([r.outcome(name) for r in front]) for name in (cement, strength))
    assert len(front) >= 5 and (np.diff(used) < 0).all() and (np.diff(reached) < 0).all()
    real = mixes[mixes[age] == 28]
    for amount, predicted in zip(used, reached, strict=True):
        like = real[strength][(real[cement] - amount).abs() < 40]
        assert like.median() < predicted < 1.2 * like.max()


def test_the_reactors_torque_is_no_lever(reference_data, tmp_path):
    folder, project = reference_data / "reactor", Project(tmp_path / "store")
    project.ingest(folder / "batches.csv", folder / "plant.toml")
    advice = project.optimise({"viscosity": (20_900, 23_100)}, where={"product": "V20"})
    best = advice.recipes[0]
    assert best.settings.keys() <= set(project.plant().settings)
    assert best.chance > 1.5 * advice.chance_today
    with pytest.raises(InputError, match="stirrer_torque"):
        project.optimise({"viscosity": (20_900, 23_100)}, fix={"stirrer_torque": 50})
