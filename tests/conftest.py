import os
from pathlib import Path

import pytest
from hypothesis import settings

from tests.browser import browser, page  # noqa: F401
from tests.neo4j_server import LocalServer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In parallel, one worker has the one Neo4j, and a module's fixtures are built once."""
    for item in items:
        on_neo4j = "neo4j" in item.nodeid or "neo4j_server" in item.fixturenames
        item.add_marker(pytest.mark.xdist_group("neo4j" if on_neo4j else item.path.stem))


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("LOTCAUSE_TEST_DATA")
    if not folder:
        pytest.skip("LOTCAUSE_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def neo4j_server(tmp_path_factory):
    """A real server. If it cannot be fetched or started, the tests that need it fail."""
    # A short-lived server spends more time on Java's optimising compiler than it gets back.
    light = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
    with LocalServer(tmp_path_factory.mktemp("neo4j"), "768m", light) as server:
        yield server


@pytest.fixture
def neo4j_location(neo4j_server, monkeypatch):
    """The URL of an empty Neo4j database, with its credentials in the environment."""
    for name, value in neo4j_server.environment.items():
        monkeypatch.setenv(name, value)
    neo4j_server.empty()
    return neo4j_server.url


@pytest.fixture(params=["embedded", "neo4j"])
def store_location(request, tmp_path):
    """Where an empty store is. Whatever uses this fixture must hold for every kind of store."""
    if request.param == "neo4j":
        return request.getfixturevalue("neo4j_location")
    return str(tmp_path / "plant.graph")


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
