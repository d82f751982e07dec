from lotcause.inference.evaluation import score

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
