import pytest

from tests.learn.plants import shorten_the_search


@pytest.fixture
def few_families(monkeypatch):
    shorten_the_search(monkeypatch)
