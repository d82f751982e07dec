import gc
import html
import os
import re
import tempfile
import time
import tomllib
from functools import partial
from operator import methodcaller

import pytest

from lotcause import Project
from lotcause.kg import open_store
from lotcause.schema.plant import Plant
from lotcause.web.jobs import start_job


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    """Where uploads go."""
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def test_bad_files_are_named_as_their_sender_knows_them_and_not_kept(
    visit, own_store, write, temporary
):
    before = Project(own_store).contents()
    page = visit(own_store).post("/data", {"files": write("四月.csv", "batch,y\nb1,oops\n")})
    assert (page.request.path, Project(own_store).contents()) == ("/data", before)
    assert re.search(r'role="alert">四月.csv, row 2, column &#34;y&#34;', page.text)
    gc.collect()
    assert list(temporary.glob("lotcause-*")) == []


def test_the_stored_description_can_be_edited_and_tried(visit, kiln, own_store):
    visitor, before = visit(own_store), Project(own_store).contents()
    page = visitor.post("/data", {"files": kiln.data, "edit": "yes"})
    text = html.unescape(re.search("<textarea[^>]*>(.*)</textarea>", page.text, re.S)[1])
    assert Plant(**tomllib.loads(text)) == before.plant
    draft = page.request.path
    assert "not valid TOML" in visitor.post(draft, {"action": "run", "description": "a ="}).text
    wider = {"description": text.replace("8.0", "800.0")}
    assert "600 batches with 0 defects" in visitor.post(draft, wider | {"action": "try"}).text
    assert visitor.post(draft, wider | {"action": "download"}).text == wider["description"]
    assert Project(own_store).contents() == before


def test_pages_answer_while_a_job_waits_to_write_and_the_job_can_be_stopped(visit, kiln, own_store):
    visitor = visit(own_store)
    key = {"form_key": visitor.app.jinja_env.globals["form_key"]}
    with open_store(own_store).write():
        first, second = (visitor.client.post("/trace", data=key).location for _ in range(2))
        jobs = visitor.app.extensions["jobs"].unfinished
        while not (process := jobs[0].process):
            time.sleep(0.01)
        assert "See its progress" in visitor.get("/batches").text
        assert [visitor.get(f"/api{job}").json["state"] for job in (first, second)] == [
            "running",
            "waiting",
        ]
        for job in (second, first):
            assert "The job was stopped" in visitor.post(f"{job}/stop").text
        assert process.wait() != 0
    assert Project(own_store).contents() == Project(kiln.store).contents()


def test_a_job_that_crashes_is_said_to_and_the_next_one_runs(visit, kiln):
    visitor = visit(kiln.store)
    for name, work in (("crash", os._exit), ("next", methodcaller("plant"))):
        view = partial(start_job, name, work, then="/data")
        visitor.app.add_url_rule(f"/{name}", name, view, methods=["POST"])
    crashed = visitor.post("/crash").text
    assert "The job crashed" in crashed and "Traceback" not in crashed
    assert "The job crashed" not in visitor.post("/next").text
