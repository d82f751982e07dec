import numpy as np
import pandas as pd
import pytest
from pytest import approx

from lotcause.schema.charts import KINDS
from lotcause.spc.subgroups import number_subgroups
from tests.spc.processes import noise


def signalled(chart):
    return [signal["point"] for signal in chart["signals"]]


def test_unequal_subgroups_get_limits_of_their_own(answer, data):
    file = data(x=[1, 3, 2, 4, 6, 5, 2, 4], lot=list("aabbbcdd"))
    chart = answer("chart", "x", *file, "--subgroup", "lot", "--points")
    sigma = (2 / 1.1284 + 4 / 1.6926 + 2 / 1.1284) / 3
    limits = [27 / 8 + 3 * sigma / size**0.5 for size in (2, 3, 1, 2)]
    assert [point["upper"] for point in chart["points"]] == approx(limits, rel=1e-4)
    assert chart["upper"] == chart["points"][0]["upper"]


def test_xbar_with_s_uses_the_tabled_factors(answer, data):
    values = noise(125).reshape(25, 5)
    chart = answer("chart", "x", *data(x=values.ravel()), "--kind", "xbar-s", "--subgroup", 5)
    mean_sd = values.std(axis=1, ddof=1).mean()
    assert chart["upper"] - chart["center"] == approx(1.427 * mean_sd, rel=1e-3)
    assert chart["spread"]["upper"] == approx(2.089 * mean_sd, rel=1e-3)


def test_cusum_is_the_tabular_one(answer, data):
    values, above, below, sums = noise(60) + np.repeat([0, 1.5, -2], 20), 0, 0, []
    for value in values:
        above, below = max(0, above + value - 0.5), min(0, below + value + 0.5)
        sums += [above, below]
    known = ("--kind", "cusum", "--center", 0, "--sigma", 1, "--points")
    chart = answer("chart", "x", *data(x=values), *known)
    assert [point[side] for point in chart["points"] for side in ("above", "below")] == approx(sums)
    assert signalled(chart) == sorted({n // 2 + 1 for n, at in enumerate(sums) if abs(at) > 5})


@pytest.mark.parametrize("kind", ["individuals", "ewma", "cusum"])
def test_blanks_keep_their_numbers_and_change_no_limit(answer, data, kind):
    values = [*noise(30), 20]
    full = answer("chart", "x", *data(x=values), "--kind", kind, "--baseline", 30)
    gapped = data(x=[None, None, *values[:9], None, *values[9:]])
    chart = answer("chart", "x", *gapped, "--kind", kind, "--baseline", 33)
    assert (chart["upper"], signalled(chart)) == (approx(full["upper"]), [34])


@pytest.mark.parametrize("kind", [kind for kind in KINDS if kind != "p"])
def test_a_constant_column_is_quiet_until_it_moves(answer, data, kind):
    chart = answer("chart", "x", *data(x=[0.1] * 147 + [0.2] * 3), "--kind", kind, "--baseline", 25)
    assert signalled(chart) == ([30] if chart["subgroup"] else [148, 149, 150])
    assert "no spread" in chart["notes"][0]


def test_subgroups_of_one_fall_back_on_the_moving_range(answer, data):
    file = data(x=noise(30))
    single = answer("chart", "x", *file, "--kind", "xbar", "--subgroup", "n")
    assert single["upper"] == answer("chart", "x", *file)["upper"]


def test_labels_that_keep_coming_back_start_new_subgroups():
    def numbers(labels):
        return "".join(map(str, number_subgroups(len(labels), pd.Series(list(labels)))))

    assert numbers("aabbaabb") == "11223344"
    assert numbers("abcabc") == "123123"
    assert numbers("aabbcca") == "1122331"


def test_cleaning_goes_on_until_stable_and_lists_what_it_removed(run, answer, data):
    values = noise(40, 1).clip(-2, 2)
    values[[4, 20]] = 500, 7
    options = ("chart", "x", *data(x=values), "--clean")
    chart = answer(*options)
    assert chart["removed"] == signalled(chart) == [5, 21]
    assert chart["center"] == approx(np.delete(values, [4, 20]).mean())
    assert "Removed from the baseline: point 5, 21." in run(*options).stdout


def test_products_with_different_targets_never_share_limits(answer, data):
    product = np.repeat(["a", "b", "a", "b"], 25)
    values = noise(100, 1) + 50 * (product == "b")
    values[60] += 8
    options = ("chart", "x", *data(x=values, product=product))
    chart = answer(*options)
    assert (chart["standardised"], chart["upper"], signalled(chart)) == (True, 3, [61])
    assert [part["center"] for part in chart["charts"]] == approx([0, 50], abs=0.5)
    assert answer(*options, "--where", "product=B")["center"] == chart["charts"][1]["center"]
    assert answer(*options, "--by", "none")["center"] == approx(values.mean())


def test_verdicts_are_counted_by_the_day(answer, data):
    days = np.repeat(["14.03.2026", "13.03.2026"], 4)
    file = data(check=["ok", "NG", "ng", None, "ok", "ok", "ok", "ng"], date=days)
    chart = answer("chart", "check", *file, "--bad", "NG", "--subgroup", "day", "--points")
    found = [(point["subgroup"], point["value"]) for point in chart["points"]]
    assert found == [("2026-03-13", 0.25), ("2026-03-14", approx(2 / 3))]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("word", '"a" is not a number'),
        ("x --kind p", "--bad"),
        ("x --size 3", 'Row 5, column "x": 4 out of 3'),
        ("word --bad z", 'never says "z"'),
        ("late --baseline 2", "The next with a value is point 3"),
        ("x --subgroup 0", "at least 1"),
        ("x --kind ewma --rules 2", "only rule 1"),
        ("x --kind ewma --lambda 0", "Lambda"),
        ("x --sigma nan", "Sigma"),
        ("x --since 2026-01-01", "--time"),
        ("x --freeze", "store"),
        ("x --plot data.csv", ".html"),
    ],
)
def test_what_cannot_be_charted_is_refused_with_the_reason(run, data, options, message):
    file = data(x=[1, 2, 3, 4], word=list("abab"), late=[None, None, 1, 2])
    assert message in run("chart", *options.split(), *file, status=1).stderr
