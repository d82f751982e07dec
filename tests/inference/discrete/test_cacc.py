import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lotcause.inference.discrete.cacc import cuts


def test_the_papers_example():
    ages = np.array([3, 5, 6, 15, 17, 21, 35, 45, 46, 51, 56, 57, 66, 70, 71, np.nan])
    found = dict(cuts(ages, np.array(list("AAABBBCCCBBBAAAC"))))
    assert list(found) == [10.5, 61.5, 28, 48.5]
    assert list(found.values()) == pytest.approx([0.5045, 0.6473, 0.6612, 0.7263], abs=1e-4)


def test_a_constant_or_a_single_class_is_not_cut():
    assert not list(cuts(np.ones(4), np.array([0, 1, 0, 1])))
    assert not list(cuts(np.arange(4.0), np.zeros(4, int)))


@given(st.lists(st.tuples(st.integers(0, 8), st.integers(0, 2)), min_size=2, max_size=30))
def test_each_cut_is_the_best_of_all_by_the_definition(pairs):
    values, labels = np.array(pairs).T

    def cacc(edges):
        q = np.zeros((3, len(edges) + 1))
        np.add.at(q, (pd.factorize(labels)[0], np.searchsorted(sorted(edges), values)), 1)
        q = q[q.any(axis=1)]
        y = len(values) * ((q**2 / np.outer(q.sum(1), q.sum(0))).sum() - 1) / np.log(len(edges) + 2)
        return np.sqrt(max(y, 0) / (y + len(values)))

    levels, made = np.unique(values), []
    for cut, score in cuts(values.astype(float), labels):
        others = set((levels[1:] + levels[:-1]) / 2) - set(made)
        assert score == pytest.approx(max(cacc([*made, other]) for other in others), abs=1e-7)
        made.append(cut)
        assert score == pytest.approx(cacc(made), abs=1e-7)
