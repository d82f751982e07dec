import re
import shutil
import time
from types import SimpleNamespace

import pytest

from lotcause import Project
from lotcause.web.app import create_app
from tests.web.kiln import write_kiln


class Visitor:
    """Uses the app as a browser without scripts would."""

    def __init__(self, store, *access, **options):
        self.app = create_app(store, *access, **options)
        self.app.testing = True
        self.client = self.app.test_client()

    def get(self, address, **query):
        return self.client.get(address, query_string=query or None, follow_redirects=True)

    def post(self, address, fields=None):
        """Send a form, and wait for any job that it starts. Give a file as a Path."""
        sent = {name: _opened(value) for name, value in (fields or {}).items()}
        key = {"form_key": self.app.jinja_env.globals["form_key"]}
        answer = self.client.post(address, data=key | sent, follow_redirects=True)
        while re.fullmatch(r"/jobs/\w+", answer.request.path) and "data-job" in answer.text:
            time.sleep(0.05)
            answer = self.get(answer.request.path)
        return answer


def _opened(value):
    if isinstance(value, list):
        return list(map(_opened, value))
    return (value.open("rb"), value.name) if hasattr(value, "open") else value


@pytest.fixture(scope="session")
def visit():
    return Visitor


@pytest.fixture(scope="session")
def kiln(tmp_path_factory):
    """The files of a small plant whose names are awkward, and a store of it that no test writes."""
    folder = tmp_path_factory.mktemp("kiln")
    cells = write_kiln(folder)
    project = Project(folder / "store")
    project.ingest(folder / "批次.csv", folder / "plant.toml")
    project.trace()
    return SimpleNamespace(
        cells=cells, data=folder / "批次.csv", plant=folder / "plant.toml", store=folder / "store"
    )


@pytest.fixture
def own_store(kiln, tmp_path):
    return shutil.copytree(kiln.store, tmp_path / "store")
