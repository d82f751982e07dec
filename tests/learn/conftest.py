import pytest

from lotcause.learn.families import FAMILIES


@pytest.fixture
def few_families(monkeypatch):
    """For tests of what surrounds the search, which need not wait for all of it."""
    for name in list(FAMILIES)[3:]:
        monkeypatch.delitem(FAMILIES, name)
