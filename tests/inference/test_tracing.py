from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lotcause.errors import InputError
from lotcause.inference.tracing import Tracer
from tests.plants import chain, diagnoses, first, noise, table

UNEXPLAINED = "(unexplained)"


@pytest.fixture(scope="module")
def traced():
    return diagnoses(table(chain()))


def test_the_source_is_blamed_and_neither_its_symptom_nor_a_bystander(traced):
    found = traced["b110"]
    assert (found.verdict, first(found), found.bystanders) == ("explained", "heat", ("hum",))
    assert found.causes[0].probability > 0.9
    assert all(cause.probability < 0.1 for cause in found.causes[1:])
    assert first(traced["b120"]) == "flow"


def test_a_cause_comes_with_its_evidence(traced):
    columns, found = chain(), traced["b110"]
    cause = found.causes[0]
    assert cause.value == columns["heat"][110]
    assert (cause.expected_low, cause.expected_high) == pytest.approx((198.04, 201.96), abs=0.2)
    assert cause.share == pytest.approx(1.3 * (cause.value - 200) / found.value, abs=0.08)
    assert cause.path == ("heat", "flow", "y")
    assert found.compared_with == np.count_nonzero(np.abs(columns["y"]) <= 8)


def test_a_fault_that_nothing_records_is_unexplained(traced):
    found = [traced[f"b{row}"] for row in range(30, 1500, 100) if f"b{row}" in traced]
    assert len(found) > 10
    assert {(each.verdict, first(each)) for each in found} == {("unexplained", UNEXPLAINED)}


def test_the_learned_links_are_the_true_ones():
    links = Tracer(table(chain())).network.links()
    slopes = {(link.source, link.target): link.slope for link in links}
    assert slopes == pytest.approx({("heat", "flow"): 1, ("flow", "y"): 1.3}, abs=0.08)


def test_neither_column_order_nor_the_selection_changes_an_answer(traced):
    backwards = table(dict(reversed(chain().items())))
    assert Tracer(backwards).diagnose(pd.Index(["b110"])) == [traced["b110"]]


def test_ordinary_variation_names_contributors_but_no_likely_cause():
    own = noise(1, a=[], b=[], c=[], y=[])
    own["y"] = own["a"] + own["b"] + own["c"] + 0.3 * own["y"]
    found = diagnoses(table(own, quality={"upper": 4})).values()
    assert np.mean([each.verdict == "ordinary variation" for each in found]) > 0.9
    assert all(each.causes[0].probability < 0.6 and each.causes[0].share > 0.2 for each in found)


@pytest.mark.parametrize(
    "draw", [np.random.Generator.normal, np.random.Generator.lognormal, np.random.Generator.laplace]
)
def test_pure_noise_gets_no_cause(draw):
    rng = np.random.default_rng(2)
    columns = {name: draw(rng, size=800) for name in [*map("x{}".format, range(60)), "y"]}
    found = diagnoses(table(columns, quality={"upper": np.quantile(columns["y"], 0.95)})).values()
    assert {(each.verdict, first(each)) for each in found} == {("unexplained", UNEXPLAINED)}


def test_a_batch_is_compared_with_its_own_class():
    columns = chain()
    hot = np.arange(1500) % 4 == 2
    columns |= {"grade": np.where(hot, "hot", "cold"), "heat": columns["heat"] + 50 * hot}
    found = diagnoses(table(columns, conditions=["grade"]))["b110"]
    assert (first(found), found.conditions) == ("heat", {"grade": "hot"})
    assert found.causes[0].expected_low == pytest.approx(248, abs=0.4)


def test_a_thin_class_relaxes_from_the_last_condition():
    grades = np.array([f"g{row % 9}" for row in range(1500)], object)
    grades[108:112] = "rare"
    family = np.where(np.isin(grades, ["g0", "g1", "rare"]), "soft", "hard")
    columns = {**chain(), "family": family, "grade": grades}
    found = diagnoses(table(columns, conditions=["family", "grade"]))["b110"]
    assert (first(found), found.verdict, found.conditions) == (
        "heat",
        "explained",
        {"family": "soft"},
    )


def test_too_little_history_is_said():
    short = diagnoses(table(chain(batches=25)))
    assert {(each.verdict, first(each)) for each in short.values()} == {
        ("too little history", UNEXPLAINED)
    }
    columns = {**chain(), "grade": ["new" if row == 110 else "old" for row in range(1500)]}
    unknown = diagnoses(table(columns, conditions=["grade"]))["b110"]
    assert unknown.verdict == "too little history"
    assert unknown.causes[0].probability < 0.5


def test_a_blank_is_filled_from_its_effects_and_never_passed_off_as_seen():
    columns = chain()
    columns["flow"][110] = np.nan
    columns["heat"][210] = np.nan
    found = diagnoses(table(columns))
    assert (first(found["b110"]), found["b110"].verdict) == ("heat", "explained")
    filled = next(cause for cause in found["b210"].causes if cause.name == "heat")
    assert filled.value is None
    assert 0.1 < filled.probability < 0.6


def test_a_rare_category_among_hundreds_is_found():
    own = noise(3, 3000, y=[])
    lots = np.array([f"lot {row % 200}" for row in range(3000)])
    found = diagnoses(table({"lot": lots, "y": own["y"] + 10 * (lots == "lot 7")}))
    cause = found["b207"].causes[0]
    assert (cause.name, cause.value, cause.path) == ("lot", "lot 7", ("lot", "y"))
    assert cause.probability > 0.9


@pytest.mark.parametrize("skipped", [("no", "yes"), (0.0, 1.0)])
def test_a_common_setting_that_does_harm_is_a_cause(skipped):
    own, skip = noise(4, a=[], y=[]), np.random.default_rng(4).random(1500) < 0.35
    columns = {"a": own["a"], "skipped": np.where(skip, skipped[1], skipped[0])}
    found = diagnoses(table({**columns, "y": own["y"] + own["a"] + 5 * skip}, quality={"upper": 6}))
    assert (
        np.mean([(first(f), f.verdict) == ("skipped", "explained") for f in found.values()]) > 0.9
    )


def test_constant_and_empty_columns_do_no_harm_and_a_held_setting_can_be_the_cause():
    own, moved = noise(5, y=[]), np.arange(1500) % 150 == 0
    columns = {"flat": 1.0, "empty": np.nan, "mode": 3.0 - moved, "y": own["y"] + 12 * moved}
    assert {first(found) for found in diagnoses(table(columns)).values()} == {"mode"}


def test_a_setting_at_its_optimum_is_found_on_both_sides():
    own = noise(6, dose=range(0, 1500, 50), y=[])
    own["dose"][::100] -= 20
    own["y"] -= 0.15 * own["dose"] ** 2
    found = diagnoses(table(own))
    assert (first(found["b50"]), first(found["b100"])) == ("dose", "dose")


def test_one_wild_value_does_not_spoil_the_rest(traced):
    columns = chain()
    columns["flow"][5] = columns["heat"][7] = -9999
    found = diagnoses(table(columns))
    assert [first(found[batch]) for batch in ("b110", "b120", "b130")] == [
        "heat",
        "flow",
        UNEXPLAINED,
    ]


@pytest.mark.parametrize("blur", [0, 0.02, 0.3])
def test_parameters_that_cannot_be_told_apart_share_a_group(blur):
    columns, jitter = chain(), noise(7, a=[], b=[])
    columns["twin"] = 2 * (columns["heat"] + blur * jitter["a"])
    columns["heat"] = columns["heat"] + blur * jitter["b"]
    one, other = diagnoses(table(columns))["b110"].causes[:2]
    assert {one.name, other.name} == {"heat", "twin"}
    assert one.group == other.group
    assert one.probability == other.probability < 0.6
    for cause in (one, other):
        scale = 2 if cause.name == "twin" else 1
        expected = (cause.expected_low / scale, cause.expected_high / scale)
        assert expected == pytest.approx((198, 202), abs=0.4)
        assert cause.path == (cause.name, "flow", "y")


def test_an_unrecorded_cause_is_laid_on_the_earliest_reading_that_shows_it():
    columns = chain()
    del columns["heat"]
    columns["later"] = columns["flow"] + noise(8, a=[])["a"]
    found = diagnoses(table(columns, steps=[{"readings": ["flow"]}, {"readings": ["later"]}]))
    assert first(found["b110"]) == "flow"


def test_a_single_coincidence_is_never_a_confident_answer():
    own = noise(9, odd=[700], calm=[], y=[700])
    found = diagnoses(
        table({**own, "y": own["y"] + 2 * own["calm"] + 8 * (np.arange(1500) == 700)})
    )["b700"]
    suspect = next(cause for cause in found.causes if cause.name == "odd")
    assert 0.2 < suspect.probability < 0.75
    assert suspect.path == ()


def test_things_that_merely_drift_together_are_not_linked():
    own, time = noise(10, ambient=[], y=[]), np.linspace(0, 1, 1500)
    tracer = Tracer(table({"ambient": own["ambient"] + 12 * time, "y": own["y"] + 9 * time}))
    assert tracer.network.links() == []
    assert {first(found) for found in tracer.diagnose()} == {UNEXPLAINED}


def test_a_level_shift_is_a_lasting_cause_even_when_most_batches_have_it():
    own = noise(11, wear=[], y=[])
    wear = own["wear"] + 6 * (np.arange(1500) > 500)
    found = diagnoses(table({"wear": wear, "y": own["y"] + wear})).values()
    assert np.mean([(first(f), f.causes[0].lasting) == ("wear", True) for f in found]) > 0.9


def test_a_late_effect_names_the_earlier_batch_in_order_of_time():
    own = noise(12, feed=range(10, 1500, 100), y=[])
    columns = {**own, "y": own["y"] + 1.2 * np.roll(own["feed"], 4)}
    history = table({**columns, "at": pd.date_range("2026", periods=1500, freq="h")}, time="at")
    shuffled = replace(history, values=history.values.sample(frac=1, random_state=0))
    cause = diagnoses(shuffled)["b114"].causes[0]
    assert (cause.name, cause.batches_earlier, cause.value) == ("feed", 4, own["feed"][110])


def test_in_a_control_loop_whichever_moved_first_is_blamed():
    """The valve is trimmed against the load. Its reading saturates, so its link is never exact."""
    stuck, loaded = (
        [start + n for start in at for n in range(40)] for at in ((300, 1500), (700, 2200))
    )
    own = noise(4, 3000, valve=stuck, load=loaded, level=[], y=[])
    trim = pd.Series(own["load"]).shift(fill_value=0).ewm(alpha=0.25, adjust=False).mean()
    valve = own["valve"] - trim.to_numpy()
    level = valve + 4 * np.tanh(valve / 3) + own["load"]
    columns = {"valve": valve, "level": level, "y": own["y"] + 1.2 * valve}
    found = diagnoses(table(columns, steps=[{"settings": ["valve"], "readings": ["level"]}]))
    for rows, cause in ((stuck, "valve"), (loaded, "level")):
        blamed = [first(found[f"b{row}"]) for row in rows if f"b{row}" in found]
        assert len(blamed) > 50
        assert blamed.count(cause) >= 0.95 * len(blamed)


def test_a_complaint_about_a_good_batch_is_traced_on_request():
    tracer = Tracer(table(chain(), quality={"upper": 30}))
    assert tracer.diagnose(pd.Index(["b110"])) == []
    odd, plain = tracer.diagnose(pd.Index(["b110", "b111"]), complaints=True)
    assert (odd.state, odd.verdict, first(odd)) == ("ok", "explained", "heat")
    assert plain.verdict == "ordinary variation"


def test_a_history_with_no_results_is_refused():
    with pytest.raises(InputError, match="nothing to trace"):
        Tracer(table({**chain(), "y": np.nan}))


KINDS = {
    "normal": lambda rng, n: rng.normal(size=n),
    "huge": lambda rng, n: rng.standard_cauchy(n) * 1e30,
    "tiny": lambda rng, n: 1 + rng.normal(size=n) * 1e-14,
    "constant": lambda rng, n: np.ones(n),
    "binary": lambda rng, n: rng.integers(2, size=n) * 1.0,
    "held": lambda rng, n: (rng.random(n) < 0.03) * 1.0,
    "ramp": lambda rng, n: np.arange(n) * 1.0,
    "sparse": lambda rng, n: np.where(rng.random(n) < 0.9, np.nan, rng.normal(size=n)),
    "category": lambda rng, n: pd.array(rng.choice(["a", "b", None], n), "str"),
    "serial": lambda rng, n: [f"s{row}" for row in range(n)],
}


@settings(max_examples=120)
@given(
    batches=st.sampled_from([1, 12, 45, 300]),
    kinds=st.lists(st.sampled_from(list(KINDS)), max_size=5),
    result=st.sampled_from([*list(KINDS)[:8], "category"]),
    condition=st.sampled_from([None, "category", "serial"]),
    seed=st.integers(0, 2),
)
def test_any_table_gives_well_formed_diagnoses(batches, kinds, result, condition, seed):
    rng = np.random.default_rng(seed)
    columns = {f"x{place}": KINDS[kind](rng, batches) for place, kind in enumerate(kinds)}
    columns["y"] = KINDS[result](rng, batches)
    if condition:
        columns["grade"] = KINDS[condition](rng, batches)
    seen = pd.Series(columns["y"]).dropna()
    if seen.empty:
        return
    quality = {"bad": "a"} if result == "category" else {"upper": seen.quantile(0.8) - 1e-15}
    history = table(columns, quality=quality, conditions=["grade"] if condition else [])
    found = diagnoses(history).values()
    assert len(found) == history.count_defects()
    for each in found:
        assert [cause.rank for cause in each.causes] == list(range(1, len(each.causes) + 1))
        numbers = [(c.probability, c.share, c.expected_low, c.expected_high) for c in each.causes]
        assert np.isfinite([n for row in numbers for n in row if n is not None]).all()
        assert all(0 <= cause.probability <= 1 for cause in each.causes)


def test_a_verdict_that_fails_on_either_side_is_traced():
    columns = chain(batches=3000)
    for name in ("heat", "flow", "y"):  # every other fault goes the other way
        centre = 200 if name == "heat" else 0
        columns[name][1500:] = 2 * centre - columns[name][1500:]
    columns["y"] = np.where(np.abs(columns["y"]) > 8, "Fail", "pass")
    found = diagnoses(table(columns, quality={"bad": ["fail"]}))
    firsts = [first(found[batch]) for batch in ("b110", "b1610", "b120", "b1620", "b130")]
    assert firsts == ["heat", "heat", "flow", "flow", UNEXPLAINED]


@pytest.mark.parametrize("seed", range(4))
def test_one_stray_failure_does_not_make_a_link(seed):
    """The supplier accounts for every other failure, so this one is all the more surprising."""
    own = {
        name: column.clip(-1.8, 1.8) for name, column in noise(seed, 900, heat=[], hum=[]).items()
    }
    own["heat"][10::60] += 15
    poor = np.arange(900) % 35 == 5
    supplier = pd.array(np.where(poor, "south", ["east", "west"] * 450), "str")
    failed = pd.array(np.where(poor | (np.arange(900) == 10), "fail", "pass"), "str")
    found = diagnoses(table({**own, "supplier": supplier, "y": failed}, quality={"bad": "fail"}))
    assert (first(found["b5"]), first(found["b10"])) == ("supplier", UNEXPLAINED)


def test_a_verdict_is_not_blamed_on_what_merely_drifts_with_it():
    own, time = noise(13, ambient=[], y=[]), np.linspace(0, 1, 1500)
    failed = np.where(own["y"] + 3 * time > 3, "fail", "pass")
    history = table({"ambient": own["ambient"] + 12 * time, "y": failed}, quality={"bad": "fail"})
    assert {first(found) for found in diagnoses(history).values()} == {UNEXPLAINED}


def test_a_new_grade_borrows_from_the_neighbour_that_is_named():
    grades = np.array(["soft", "hard", "mild"] * 500, object)
    grades[110] = "new"
    columns = {**chain(), "grade": grades}
    columns["heat"] = columns["heat"] + 50 * np.isin(grades, ["hard", "new"])
    history = table(columns, conditions=["grade"], alike={"grade": [["Hard", "new"]]})
    found = diagnoses(history)
    assert (first(found["b110"]), found["b110"].verdict) == ("heat", "explained")
    assert found["b110"].conditions == {"grade": "Hard or new"}
    assert found["b110"].causes[0].expected_low == pytest.approx(248, abs=0.5)
    assert found["b10"].conditions == {"grade": "hard"}
