import pytest
from click.testing import CliRunner

from lotcause import Project
from lotcause.cli import main
from tests import sample_plant


@pytest.fixture(scope="session")
def sample_store(tmp_path_factory):
    """The sample plant in an embedded store, which no test may change."""
    folder = tmp_path_factory.mktemp("sample")
    sample_plant.build(folder / "plant.graph", folder)
    return folder / "plant.graph"


@pytest.fixture(scope="session")
def sample(sample_store):
    return Project(sample_store)


@pytest.fixture(scope="session")
def sample_graph(sample_store):
    return sample_plant.whole_graph(sample_store)


@pytest.fixture(scope="session")
def sample_backup(sample, sample_store):
    sample.export(path := sample_store.parent / "plant.zip")
    return path


@pytest.fixture
def lotcause():
    return lambda *words: CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
