import sys
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import mean_absolute_error, mean_squared_error, r2_score

from lotcause.errors import InputError
from lotcause.learn.budget import Budget
from lotcause.learn.choice import Choice
from lotcause.learn.estimators import WeightedForest
from lotcause.learn.examples import examples_of
from lotcause.learn.families import FAMILIES
from lotcause.learn.folds import FOLDS
from lotcause.learn.screening import screen
from lotcause.learn.training import Training
from lotcause.schema.models import Candidate, Request
from tests.learn.plants import columns, fit, table_of


@pytest.fixture(scope="module")
def straight():
    frame = columns(150)
    return fit(frame.assign(y=3 * frame.x0 + frame.x1 + frame.y), budget=12)[0]


def test_every_family_is_compared_and_a_straight_law_keeps_the_straight_model(straight):
    assert [each.family for each in straight.compared] == [
        *("mean", "linear", "quadratic", "random forest", "weighted forest", "gradient boosting"),
        *("xgboost", "adaboost", "support vector machine", "neural network", "stacking"),
    ]
    assert min(each.score.r2 for each in straight.compared[1:]) > 0.7
    assert (straight.best, straight.verdict) == ("linear", "predictive")
    assert [factor.name for factor in straight.factors[:2]] == ["x0", "x1"]
    effect = straight.effects[0]
    assert np.polyfit(effect.values, effect.predicted, 1)[0] == pytest.approx(3, abs=0.2)


def test_the_figures_are_those_of_the_held_out_predictions(straight):
    held, score = (straight.held_out.actual, straight.held_out.predicted), straight.score
    expected = r2_score(*held), mean_absolute_error(*held), mean_squared_error(*held)
    assert (score.r2, score.mae, score.mse) == pytest.approx(expected)
    assert score.r2_interval[0] < 10 / 11 < score.r2_interval[1]
    assert score.mse_interval[0] < 1 < score.mse_interval[1]


def test_noise_beats_no_mean_and_what_overfits_it_is_tuned_further(few_families, straight):
    model, _ = fit(columns(80, 200), budget=12)
    assert (model.best, model.verdict) == ("mean", "no better than the mean")
    assert model.score.r2 <= 0
    assert not model.factors
    assert model.compared[1].tuned_further
    assert not straight.compared[1].tuned_further


def test_the_luckiest_of_many_equal_candidates_is_not_flattered():
    rng, claimed, luckiest = np.random.default_rng(0), [], []
    candidates = [Candidate(f"family {n // 10}", {"n": n}) for n in range(30)]
    for _ in range(12):
        guesses = dict(zip(candidates, rng.normal(size=(30, 50)), strict=True))

        def predict(blend, guesses=guesses):
            return guesses[blend[0][0]] if blend else np.ones(50)

        trial = SimpleNamespace(actual=np.zeros(50), folds=np.arange(50) % 5, tests=range(5))
        trial.predict, trial.errors = predict, lambda blend, guess=predict: guess(blend) ** 2
        claimed.append(np.mean(Choice(trial, candidates, np.arange(50)).winners_held_out() ** 2))
        luckiest.append(min(np.mean(each**2) for each in guesses.values()))
    assert np.mean(luckiest) < 0.7
    assert np.mean(claimed) == pytest.approx(1, abs=0.15)


def test_repeats_do_not_give_each_other_away_even_when_a_reading_differs(few_families):
    frame = columns(120).assign(reading=lambda frame: frame.y)
    frame.iloc[:, :5] = np.repeat(columns(20, seed=1).to_numpy(), 6, axis=0)
    model, _ = fit(frame)
    assert (model.distinct_settings, model.best) == (20, "mean")
    assert model.shuffled_r2 > 0.8


@pytest.mark.parametrize("timed", [True, False])
def test_a_column_that_only_dates_the_batch_explains_no_drift(few_families, timed):
    frame = columns(400, 2)
    lots = np.repeat(columns(25, 1, seed=2).to_numpy(), 16, axis=0)
    frame = frame.assign(x0=lots[:, 0], y=lots[:, 1] + 0.2 * frame.y)
    if timed:
        frame = frame.assign(time=pd.date_range("2026-01-01", periods=400, freq="h"))
        frame = frame.sample(frac=1, random_state=0)
    model, _ = fit(frame)
    assert model.validation == ("time order" if timed else "stretches of the file")
    assert (model.best, model.shuffled_r2 > 0.4) == ("mean", True)


def test_telling_products_apart_does_not_pass_for_understanding(few_families):
    frame, size = columns(200), np.arange(200) % 4
    frame = frame.assign(product=size.astype(str), x0=frame.x0 + 9 * size, y=frame.y + 9 * size)
    model, _ = fit(frame)
    assert (model.best, model.verdict) == ("product means", "products only")
    assert model.score.r2 > 0.95
    assert model.r2_within_products <= 0


def test_nor_does_it_when_every_product_is_too_rare_to_have_a_mean(few_families):
    frame, size = columns(60), np.arange(60) % 20
    model, _ = fit(frame.assign(product=size.astype(str), x0=size * 1.0, y=frame.y + size))
    assert (model.verdict, model.score.r2 > 0.9) == ("products only", True)


def test_one_wild_value_does_not_blind_the_model_to_its_column():
    frame = columns(100).assign(y=lambda frame: frame.x0)
    frame.iloc[5, 0] = 9999
    prepare = Training(
        examples_of(table_of(frame), Request("y")), np.arange(100), Budget(5)
    ).prepare
    assert np.corrcoef(prepare.training.x[:, 0], frame.y)[0, 1] > 0.95


def test_settings_only_finds_a_peak_and_a_category_through_blanks(few_families):
    frame, supplier = columns(300, 60), np.tile(["a", "b", "c"], 100)
    y = 3 * (supplier == "c") - 2 * frame.x7**2 + 0.3 * frame.y
    frame = frame.assign(supplier=supplier, y=y, reading=y, x3=frame.x3.where(frame.x3 < 1))
    model, _ = fit(frame, settings_only=True)
    assert [factor.name for factor in model.factors[:2]] == ["x7", "supplier"]
    assert model.score.r2 > 0.95
    assert "reading" not in model.inputs
    peak = model.effects[0]
    assert abs(peak.values[np.argmax(peak.predicted)]) < 0.3


def test_screening_sees_past_copies_and_finds_columns_that_act_only_together():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1500, 200))
    x[:, 100:] = x[:, :1] + 0.01 * x[:, 100:]
    kept, telling = screen(x, 5 * x[:, 0] + 0.5 * x[:, 1] + x[:, 2] * x[:, 3])
    assert {1, 2, 3} < set(kept[:telling])
    assert telling < 10


def test_nothing_is_learned_from_batches_outside_the_training_rows():
    frame = columns(100, 40).assign(product=np.tile(["a", "b"], 50))
    other = frame.copy()
    other.iloc[70:, :41] = other.iloc[70:, [0]].to_numpy() * np.full(41, 100)
    first, second = (
        Training(examples_of(table_of(each), Request("y")), np.arange(70), Budget(5)).prepare(frame)
        for each in (frame, other)
    )
    np.testing.assert_array_equal(np.column_stack(first), np.column_stack(second))


def test_trees_are_weighted_by_their_inverse_out_of_bag_error():
    x, y = np.hsplit(columns(40).to_numpy(), [4])
    forest, y = RandomForestRegressor(5, random_state=0).fit(x, y[:, 0]), y[:, 0]
    weights = []
    for tree, drawn in zip(forest.estimators_, forest.estimators_samples_, strict=True):
        unseen = np.setdiff1d(np.arange(40), drawn)
        weights.append(1 / mean_squared_error(y[unseen], tree.predict(x[unseen])))
    expected = np.average([tree.predict(x) for tree in forest.estimators_], 0, weights)
    assert WeightedForest(forest).fit(x, y).predict(x) == pytest.approx(expected)


@pytest.mark.parametrize("seconds", [10, 30, 300])
def test_the_plan_for_a_large_plant_has_every_family_and_fits_the_budget(seconds):
    widths = {True: 48, False: 48}
    planned = Budget(seconds).search(list(FAMILIES.values()), 100_000, widths)
    assert {each.family for each in planned} == set(FAMILIES)
    costs = (FAMILIES[c.family].seconds([(True,)], widths, min(c.most_rows, 1e5)) for c in planned)
    assert seconds / 10 < FOLDS * sum(costs) < seconds / 2


def test_without_xgboost_the_rest_is_compared_and_that_is_said(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    model, _ = fit(columns(20), budget=1)
    assert len(model.compared) == 10
    assert "lotcause[xgboost]" in model.notes[0]


@pytest.mark.parametrize(
    ("frame", "said"),
    [(columns(9), "needs 10 batches"), (columns(30).assign(y=1.0), "the same in every batch")],
)
def test_too_little_to_learn_from_is_refused(frame, said):
    with pytest.raises(InputError, match=said):
        fit(frame)
