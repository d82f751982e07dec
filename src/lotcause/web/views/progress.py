"""The page that follows a job."""

from flask import Blueprint, abort, current_app, redirect, render_template, url_for
from flask.typing import ResponseReturnValue

from lotcause.web.answers import json_answer
from lotcause.web.jobs import Job

views = Blueprint("progress", __name__)


@views.get("/jobs/<key>")
def show(key: str) -> ResponseReturnValue:
    job = _job(key)
    if not job.is_over:
        return render_template("progress.html", job=job)
    page = job.then if job.state == "done" else job.back
    return redirect(f"{page}{'&' if '?' in page else '?'}job={job.id}", 303)


@views.get("/api/jobs/<key>")
def state(key: str) -> ResponseReturnValue:
    job = _job(key)
    facts = ("title", "state", "is_over", "step", "seconds", "messages", "problem")
    return json_answer({name: getattr(job, name) for name in facts})


@views.post("/jobs/<key>/stop")
def stop(key: str) -> ResponseReturnValue:
    _job(key).stop()
    return redirect(url_for(".show", key=key), 303)


def _job(key: str) -> Job:
    return current_app.extensions["jobs"].find(key) or abort(404, "That job is no longer kept.")
