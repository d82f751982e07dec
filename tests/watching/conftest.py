import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from lotcause import Project
from lotcause.project.watching import webhook
from tests import oven


class Site:
    """A store, and the folder that is watched for it."""

    def __init__(self, folder, store):
        self.inbox, self.plant, self.store = folder / "inbox", folder / "plant.toml", store
        self.inbox.mkdir()
        self.plant.write_text(oven.PLANT)

    @property
    def project(self):
        """A new one each time, as after a restart."""
        return Project(self.store)

    def drop(self, name, batches, **options):
        batches.to_csv(self.inbox / name)
        return self.watch(**options)

    def watch(self, **options):
        return self.project.watch(self.inbox, self.plant, once=True, settle=0, **options)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path, tmp_path / "store")


@pytest.fixture
def site_on_any_store(tmp_path, store_location):
    return Site(tmp_path, store_location)


@pytest.fixture
def hook(monkeypatch):
    """A server that gives its `answers` in turn and then 200, and keeps what it `got`."""
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr(webhook, "RETRY_PAUSES", (0.01, 0.01))

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            server.got.append((self.path, self.headers, body))
            status = server.answers.pop(0) if server.answers else 200
            if status is None:
                self.rfile.read(1)  # until the sender gives up
                return
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.answers = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/s3cret"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
