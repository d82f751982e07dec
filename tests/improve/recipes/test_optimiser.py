"""Small plants whose best settings are known."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.recipes import closed_loop
from lotcause.errors import InputError
from lotcause.improve.recipes.goals import read_goals
from lotcause.improve.recipes.optimiser import optimise
from tests.plants import table

N = 400


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def heat(rng):
    return rng.uniform(150, 200, N)


def plant(columns, steps=None, quality=None, **more):
    named = ("y", "kind", "when")
    steps = steps or [{"settings": [name for name in columns if name not in named]}]
    return table(columns, steps, quality or {"lower": None}, **more)


def advise(history, target=None, *, low=(), high=(), bounds=None, hold=None, **fix):
    targets = {"y": target} if target else {}
    goals = read_goals(history, targets, low, high, fix.items(), bounds or {}, hold or {}, 0.9)
    return optimise(history, goals)


def test_in_closed_loop_hits_double_and_the_chance_is_right():
    runs = pd.DataFrame([closed_loop(seed, 800) for seed in (9001, 9011)])
    assert (runs["observed"] >= 2 * runs["before"]).all()
    assert runs["observed"].tolist() == pytest.approx(runs["predicted"].tolist(), abs=0.1)
    assert runs["loose"].tolist() == pytest.approx(runs["predicted loose"].tolist(), abs=0.1)


def test_a_peak_is_found_and_an_idle_setting_stays(rng, heat):
    idle = rng.uniform(0, 10, N)
    y = 90 - ((heat - 182) / 5) ** 2 + rng.normal(0, 1, N)
    advice = advise(plant({"heat": heat, "idle": idle, "y": y}), high="y")
    best = advice.recipes[0]
    assert advice.matter == ["heat"]
    assert best.settings == pytest.approx({"heat": 182, "idle": np.median(idle)}, abs=1)
    assert best.outcome("y") == pytest.approx(90, abs=0.5)


def test_each_side_of_a_peak_gives_a_recipe_whose_window_holds(rng, heat):
    def make(heat):
        return 90 - ((heat - 175) / 3) ** 2 + rng.normal(0, 1, len(heat))

    recipes = advise(plant({"heat": heat, "y": make(heat)}), "60+-5%").recipes
    aims = sorted(recipe.settings["heat"] for recipe in recipes)
    assert aims == pytest.approx([158.6, 191.4], abs=0.5)
    for recipe in recipes:
        hits = np.abs(make(rng.uniform(*recipe.windows["heat"], 2000)) - 60) <= 3
        assert hits.mean() == pytest.approx(recipe.chance, abs=0.05)


def test_a_setting_that_is_badly_held_lowers_the_chance(rng, heat):
    history = plant({"heat": heat, "y": heat + rng.normal(0, 1, N)})
    best = advise(history, "170..176", hold={"heat": 8}).recipes[0]
    assert best.chance == pytest.approx(0.53, abs=0.05)  # within 3 of the aim, at a spread of 4.1
    assert np.ptp(best.windows["heat"]) == pytest.approx(16)


def test_incoming_material_is_allowed_for_and_a_symptom_is_not(rng):
    wet = rng.normal(0, 1, N)
    drying = wet + rng.normal(0, 0.5, N)
    y = drying - 2 * wet + rng.normal(0, 0.2, N)  # so drying goes with a low y, and raises it
    steps = [{"readings": ["wet"]}, {"settings": ["drying"], "readings": ["torque"]}]
    columns = {"wet": wet, "drying": drying, "torque": y + rng.normal(0, 0.02, N), "y": y}
    history = plant(columns, steps)
    assert advise(history, high="y").recipes[0].settings["drying"] > 1.5
    given = advise(history, "-1..0", wet=1).recipes[0]
    assert given.settings["drying"] == pytest.approx(1.5, abs=0.15)
    with pytest.raises(InputError, match='"torque" is a reading that follows'):
        advise(history, "-1..0", torque=0)


def test_a_controller_does_not_turn_an_effect_round(rng):
    hard = rng.normal(0, 1, N)
    first = rng.normal(0, 0.5, N)
    force = hard + first
    gap = -0.8 * force + rng.normal(0, 0.3, N)
    y = gap + 2 * hard + 0.8 * first + rng.normal(0, 0.1, N)  # thick strip goes with a small gap
    steps = [{"settings": ["first"], "readings": ["force"]}, {"settings": ["gap"]}]
    columns = {"first": first, "force": force, "gap": gap, "y": y - 0.9 * hard}
    advice = advise(plant(columns, steps), high="y")
    best = advice.recipes[0]
    assert best.outcome("y") == pytest.approx(best.settings["gap"], abs=0.15)
    assert best.settings["gap"] > 0.4
    assert '"gap" follows "force"' in " ".join(advice.notes)


def test_a_category_is_chosen_for_its_level_and_its_steadiness(rng, heat):
    supplier = rng.choice(list("PQR"), N)
    y = heat + rng.normal(0, 1, N) * np.where(supplier == "R", 1, 5) - 60 * (supplier == "Q")
    best = advise(plant({"heat": heat, "supplier": supplier, "y": y}), "170..174").recipes[0]
    assert best.settings == {"heat": pytest.approx(172, abs=1), "supplier": "R"}


def test_a_verdict_is_aimed_at_a_pass(rng, heat):
    y = np.where((heat > 180) | (rng.random(N) < 0.1), "fine", "cracked")
    best = advise(plant({"heat": heat, "y": y}, quality={"bad": "cracked"})).recipes[0]
    assert best.windows["heat"][0] > 179
    assert best.chance > 0.9


def test_bounds_hold_from_the_plant_and_the_command(rng, heat):
    columns = {"heat": heat, "idle": np.arange(N) % 11.0, "y": heat + rng.normal(0, 1, N)}
    history = plant(columns, bounds={"heat": (0, 190), "idle": (8, np.inf)})
    assert advise(history, high="y").recipes[0].settings == {"heat": 190, "idle": 8}
    best = advise(history, high="y", bounds={"heat": "..170"}).recipes[0]
    assert best.settings["heat"] == best.windows["heat"][1] == 170
    assert "heat is 300" in advise(history, high="y", bounds={"heat": "300.."}).statement


def test_settings_that_always_moved_together_are_not_parted(rng, heat):
    twin = heat + rng.normal(0, 1, N)
    history = plant({"heat": heat, "twin": twin, "y": heat - twin + rng.normal(0, 0.1, N)})
    advice = advise(history, "10..12")
    assert (advice.verdict, advice.recipes) == ("out of reach", ())
    history = plant({"heat": heat, "twin": twin, "y": heat + rng.normal(0, 1, N)})
    assert advise(history, "190..195").recipes[0].settings["twin"] == pytest.approx(192.5, abs=3)


@pytest.mark.parametrize("drifting", [False, True])
def test_settings_that_predict_nothing_give_no_recipe(rng, drifting):
    for _ in range(4):
        series = rng.normal(size=(N, 6))
        columns = dict(zip("abcdey", (series.cumsum(0) if drifting else series).T, strict=True))
        advice = advise(plant(columns), (np.median(columns["y"]), None))
        assert (advice.verdict, advice.recipes) == ("not predictable", ())


def test_too_few_batches_and_constant_settings_are_said(rng, heat):
    assert "has 5 batches" in advise(plant({"heat": heat[:5], "y": heat[:5]}), "1..2").statement
    assert advise(plant({"heat": heat * 0, "y": heat}), "1..2").verdict == "not predictable"


def test_another_quality_is_kept_in_specification_or_said_not_to_be(rng, heat):
    time = rng.uniform(0, 50, N)
    columns = {"heat": heat, "time": time, "y": heat + time + rng.normal(0, 1, N)}
    history = plant(columns)
    history.values["scorch"] = heat + rng.normal(0, 1, N)
    scorch = history.plant.qualities[0].model_copy(update={"name": "scorch", "upper": 185.0})
    both = history.plant.model_copy(update={"qualities": (*history.plant.qualities, scorch)})
    history = type(history)(both, history.values)
    best = advise(history, "220..226").recipes[0]
    assert best.settings["heat"] < 183 and best.others_in_spec > 0.9
    assert "will not stay in specification" in " ".join(advise(history, "236..242").notes)


def test_conflicting_goals_give_the_front(rng):
    cement, water = rng.uniform(100, 400, N), rng.uniform(150, 200, N)
    y = 3 * np.sqrt(cement) - ((water - 170) / 8) ** 2 + rng.normal(0, 0.5, N)
    front = advise(
        plant({"cement": cement, "water": water, "y": y}), high="y", low="cement"
    ).recipes
    used = [recipe.settings["cement"] for recipe in front]
    assert len(front) >= 8 and used == sorted(used, reverse=True) and np.ptp(used) > 250
    assert [r.outcome("y") for r in front] == pytest.approx(3 * np.sqrt(used), abs=1.2)


def test_the_least_of_a_setting_still_meets_the_target(rng, heat):
    best = advise(plant({"heat": heat, "y": heat + rng.normal(0, 2, N)}), "170..", low="heat")
    assert 172.5 <= best.recipes[0].settings["heat"] <= 176  # 1.28 spreads above, and a margin


def test_products_that_differ_are_not_mixed(rng):
    kind = rng.choice(["thin", "thick"], N, p=[0.7, 0.3])
    hours = np.where(kind == "thin", 3, 6) + rng.uniform(-0.5, 0.5, N)
    columns = {"kind": kind, "hours": hours, "y": 10 * hours + rng.normal(0, 0.3, N)}
    history = plant(columns, conditions=["kind"])
    assert advise(history, "61..63").product == {"kind": "thick"}
    assert advise(history, "61..63", kind="THIN").verdict == "out of reach"


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"target": "5"}, "is no range"),
        ({"target": "1...2"}, "is no range"),
        ({"target": "1,5..2"}, "needs a number"),
        ({"target": "nan..2"}, "needs a number"),
        ({"target": "3..2"}, "start with its low end"),
        ({}, "No result has a limit"),
        ({"low": "y", "high": "y"}, "both minimised and maximised"),
        ({"low": "heat", "heat": 160}, "is fixed"),
        ({"low": "haet"}, 'Did you mean "heat"'),
        ({"low": "y", "y": 1}, '"y" is a quality'),
        ({"low": "y", "heat": 160, "bounds": {"heat": "170.."}}, "outside its bounds"),
    ],
)
def test_a_goal_that_makes_no_sense_is_refused(heat, asked, message):
    with pytest.raises(InputError, match=message):
        advise(plant({"heat": heat, "y": heat}), **asked)


def test_a_valve_that_helps_is_not_pinned(rng):
    feed = rng.normal(0, 1, N) + 7 * (rng.random(N) < 0.06)
    valve = feed + rng.normal(0, 0.5, N)
    y = 1.4 * feed - 0.6 * valve + rng.normal(0, 0.4, N)
    steps = [{"settings": ["valve"], "readings": ["feed"]}]
    advice = advise(plant({"feed": feed, "valve": valve, "y": y}, steps), "-3..3")
    assert advice.recipes[0].chance == pytest.approx(advice.chance_today, abs=0.04)
    assert "valve" not in advice.recipes[0].windows
    assert "Leave those corrections as they are" in " ".join(advice.notes)


def test_the_nearest_never_falls_as_a_target_rises_out_of_reach(rng, heat):
    time = rng.uniform(10, 30, N)
    y = heat + 2 * time + rng.normal(0, 1, N) * (1 + (200 - heat) / 5)
    history = plant({"heat": heat, "time": time, "y": y})
    found = [advise(history, target) for target in ("290..300", "400..420", "900+-5%")]
    nearest = [float(re.search(r"nearest is y at ([\d.]+)", own.statement)[1]) for own in found]
    assert nearest == sorted(nearest)
    assert nearest[0] > 240


def test_todays_own_settings_are_credited_with_no_gain(rng):
    heat = rng.choice([170.0, 175, 180], N, p=[0.1, 0.8, 0.1])
    advice = advise(plant({"heat": heat, "y": heat + rng.normal(0, 1, N)}), "173..177")
    assert advice.recipes[0].settings == {"heat": 175}
    assert advice.statement.startswith("No other aims do better than today's.")
