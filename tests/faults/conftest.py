import sys
from contextlib import chdir

import pytest

from tests.faults import scenes

collect_ignore_glob = ["*"] if sys.platform == "win32" else []  # it has no fork


@pytest.fixture(scope="session")
def scene_folder(tmp_path_factory):
    scenes.write_files(folder := tmp_path_factory.mktemp("faults"))
    return folder


@pytest.fixture(autouse=True)
def in_the_scene(scene_folder):
    with chdir(scene_folder):
        yield
