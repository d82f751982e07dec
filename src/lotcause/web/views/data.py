"""From uploaded files to a drafted plant description, and from that to a run."""

import secrets
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import methodcaller
from pathlib import Path

import tomli_w
from flask import Blueprint, abort, current_app, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from lotcause.errors import InputError
from lotcause.project import Project
from lotcause.project.base import NEWS, log
from lotcause.project.drafting import DEFAULT_PLANT
from lotcause.report.ledger import FAILED, NOT_TRACED
from lotcause.report.page import Headline, cell
from lotcause.report.wording import describe_ingest
from lotcause.schema.names import counted
from lotcause.schema.plant import Plant
from lotcause.schema.plant_file import read_plant
from lotcause.web import forms
from lotcause.web.answers import attempt, download, project
from lotcause.web.jobs import job_result, start_job
from lotcause.web.uploads import Folder, scratch, uploaded

views = Blueprint("data", __name__)

_MOST_DRAFTS = 3
_MOST_CHANGES = 20


@dataclass
class Draft:
    """Uploaded files that wait for someone to check their description."""

    files: list[Path]
    plant: Path
    folders: list[Folder]
    guesses: list[str] = field(default_factory=list)
    key: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def url(self) -> str:
        return url_for("data.check", key=self.key)

    @property
    def text(self) -> str:
        return self.plant.read_text("utf-8-sig", "replace") if self.plant.exists() else ""


@views.get("/data")
def index() -> str:
    stored = project.contents()
    held = _headlines(stored.plant) if stored else []
    return render_template("data.html", held=held, drafts=list(_drafts().values())[::-1])


@views.post("/data")
def upload() -> ResponseReturnValue:
    sent, stored = uploaded(), project.contents()
    files = [path for path in sent if path.suffix.lower() != ".toml"]
    described = [path for path in sent if path not in files]
    if not files or len(described) > 1:
        raise InputError("Choose the plant's data files, and at most one .toml description.")
    if stored and not described and not forms.text("edit"):
        return _start_run(files, None, url_for(".index"))
    draft = Draft(files, scratch() / DEFAULT_PLANT, g.folders)
    kept = list(_drafts().items())[1 - _MOST_DRAFTS :]
    current_app.extensions["drafts"] = dict([*kept, (draft.key, draft)])
    if described:
        described[0].replace(draft.plant)
    elif stored:
        text = tomli_w.dumps(stored.plant.model_dump(exclude_defaults=True))
        draft.plant.write_text(text, encoding="utf-8")
    else:
        return _start_drafting(draft)
    return redirect(draft.url, 303)


@views.get("/data/<key>")
def check(key: str) -> str:
    draft, refusal = _draft(key), None
    if drafted := job_result():
        draft.guesses, refusal = drafted.guesses, drafted.refusal
    plant = attempt(lambda: read_plant(draft.plant)) if draft.plant.exists() else None
    return render_template("draft.html", draft=draft, plant=plant, refusal=refusal)


@views.post("/data/<key>")
def act(key: str) -> ResponseReturnValue:
    draft, action = _draft(key), forms.text("action")
    g.folders = draft.folders
    if action == "draft":
        return _start_drafting(draft)
    text = _with_limits(request.form.get("description", "").replace("\r\n", "\n"))
    draft.plant.write_text(text, encoding="utf-8")
    if action == "download":
        return download(text.encode(), DEFAULT_PLANT)
    with suppress(InputError):  # the draft's page says what is wrong with it
        plant = read_plant(draft.plant)
        if action == "run":
            return _start_run(draft.files, plant, draft.url)
        work = partial(_try, files=draft.files, plant=plant)
        return start_job("Trying the description", work, then=draft.url)
    return redirect(draft.url, 303)


@views.post("/trace")
def trace() -> ResponseReturnValue:
    return start_job("Tracing every defect", _trace, then=url_for("overview.index"))


@views.app_template_global()
def untraced() -> int:
    return project.search(outcome=NOT_TRACED, limit=0).total


def _headlines(plant: Plant) -> list[Headline]:
    every, defects = project.search(limit=1), project.search(outcome=FAILED, limit=0)
    latest = "".join(f"latest {cell(row['made_at']) or row['batch']}" for row in every.rows)
    return [
        Headline("Batches", f"{every.batches:,}", latest),
        Headline("Defects", f"{defects.total:,}", f"in {counted(defects.batches, 'batch')}"),
        Headline("Parameters", len(plant.parameters), f"at {counted(len(plant.steps), 'step')}"),
        Headline("Qualities", len(plant.qualities)),
    ]


def _drafts() -> dict[str, Draft]:
    return current_app.extensions["drafts"]


def _draft(key: str) -> Draft:
    return _drafts().get(key) or abort(404, "Those files are no longer kept. Upload them again.")


def _with_limits(text: str) -> str:
    """The description, with any limits that were typed beside it."""
    typed = [(side, name) for side in ("lower", "upper") for name in forms.named(side)]
    # A description that cannot be read stays as it is, and its page says why.
    with suppress(tomllib.TOMLDecodeError, KeyError, TypeError):
        document = tomllib.loads(text)
        qualities = {quality["name"]: quality for quality in document["qualities"]}
        for side, name in (pair for pair in typed if pair[1] in qualities):
            qualities[name][side] = forms.number(f"{side}.{name}")
        return tomli_w.dumps(document) if typed else text
    return text


def _start_drafting(draft: Draft) -> ResponseReturnValue:
    named = {
        name: [part.strip() for part in (forms.text(name) or "").split(";") if part.strip()]
        for name in ("qualities", "batch")
    }
    name = forms.text("name") or draft.files[0].stem
    work = methodcaller("init", draft.files, draft.plant, name=name, force=True, **named)
    return start_job("Drafting the plant description", work, then=draft.url)


def _start_run(files: list[Path], plant: Plant | None, back: str) -> ResponseReturnValue:
    work = partial(_run, files=files, plant=plant)
    return start_job("Loading and tracing", work, then=url_for("overview.index"), back=back)


def _try(project: Project, files: list[Path], plant: Plant) -> None:
    would = project.ingest(files, plant, dry_run=True)
    log.log(
        NEWS, "The files load. Nothing was written, but after a run: %s", describe_ingest(would)
    )
    for change in would.changes[:_MOST_CHANGES]:
        log.warning("%s", change)


def _run(project: Project, files: list[Path], plant: Plant | None) -> None:
    log.log(NEWS, "Traced %s.", counted(len(project.run(files, plant)), "defect"))


def _trace(project: Project) -> None:
    log.log(NEWS, "Traced %s.", counted(len(project.trace()), "defect"))
