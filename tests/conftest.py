import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("LOTCAUSE_TEST_DATA")
    if not folder:
        pytest.skip("LOTCAUSE_TEST_DATA is not set")
    return Path(folder)


@pytest.fixture
def store_location(tmp_path):
    """Where an empty store is. Whatever uses this fixture must hold for every kind of store."""
    return str(tmp_path / "plant.graph")


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write_file
