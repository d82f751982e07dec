import pytest

from lotcause.inference.evaluation import calibration_error, score, score_diagnoses
from lotcause.schema.diagnosis import Cause, Diagnosis

U = "(unexplained)"


def test_scores_match_a_count_by_hand():
    cases = [
        (["a", "b"], {"a"}),
        (["c", "b"], {"a", "b"}),
        ([U, "b", "c", "a"], {"a"}),
        (["b"], {"a"}),
        ([U], {U}),
        (["a", U], {U}),
        (["a"], set()),
    ]
    keyed = {(str(number), "y"): case for number, case in enumerate(cases)}
    found = score(*({key: case[part] for key, case in keyed.items()} for part in (0, 1)))
    assert (found.hits_at_1, found.hits_at_3, found.hits_at_10) == (0.25, 0.5, 0.75)
    assert found.mrr == (1 + 1 / 2 + 1 / 4) / 4
    assert (found.defects, found.wrongly_unexplained) == (4, 0.25)
    assert (found.unrecorded_defects, found.unrecorded_found) == (2, 0.5)


@pytest.mark.parametrize(("probability", "hit"), [(0.01, 0), (0.2, 1)])
def test_a_cause_at_almost_no_probability_is_no_hit(probability, hit):
    causes = Cause(U, 1, 0.7, 1), Cause("a", 2, probability, 2)
    found = Diagnosis("b", "y", "high", 9, None, 5, "unexplained", causes, 50, {})
    assert score_diagnoses([found], {("b", "y"): {"a"}}).hits_at_3 == hit


def test_the_calibration_error_matches_a_count_by_hand():
    said = [(0.95, True), (0.95, False), (0.25, False), (0.25, True)]
    assert calibration_error(said) == pytest.approx((2 * 0.45 + 2 * 0.25) / 4)
