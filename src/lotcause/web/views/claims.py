"""The review of claims, and the notes and sheets that they come from."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from lotcause.errors import InputError
from lotcause.project import Project
from lotcause.project.base import NEWS, log
from lotcause.schema.claims import Claim, claim_rows
from lotcause.schema.names import counted
from lotcause.web import forms
from lotcause.web.answers import notify, project, rows_answer
from lotcause.web.jobs import start_job
from lotcause.web.security import local_address
from lotcause.web.uploads import uploaded

views = Blueprint("claims", __name__)

_PILES = ("proposed", "mined", "confirmed", "rejected")
_LONGEST_NAME = 100  # it is remembered in a cookie


@views.get("/claims")
def index() -> str:
    piles: dict[str, list[Claim]] = {name: [] for name in _PILES}
    cause, quality = forms.text("cause"), forms.text("quality")
    for claim in project.claims(cause=cause, quality=quality):
        piles["mined" if claim.is_mined else claim.status].append(claim)
    shown = forms.text("show") or "proposed"
    return render_template(
        "claims.html",
        piles=piles,
        shown=shown if shown in piles else abort(404),
        part=forms.page_of_rows(),
        credibility=project.credibility(),
    )


@views.get("/api/claims")
def data() -> Response:
    names = ("status", "stance", "source", "cause", "quality", "batch")
    tests: dict[str, Any] = {name: forms.text(name) for name in names}
    return rows_answer([claim_rows(project.claims(**tests), project.credibility())], "claims")


@views.post("/claims")
def settle() -> ResponseReturnValue:
    if ids := request.form.getlist("id"):
        claims = review(ids)
        notify(f"{claims[0].status.capitalize()} {counted(len(claims), 'claim')}.")
    else:
        notify("Tick the claims to confirm or reject.", "note")
    return redirect(local_address(forms.text("next")), 303)


@views.post("/claims/read")
def read() -> ResponseReturnValue:
    sheets = forms.text("kind") == "sheets"
    work = partial(_bring_in, files=uploaded(), author=forms.text("source"), sheets=sheets)
    then = url_for(".index", show="confirmed" if sheets else "proposed")
    return start_job("Reading claims", work, then=then)


def review(ids: Sequence[str] = (), **about: str | None) -> list[Claim]:
    """Confirm or reject, as the button that was pressed says."""
    verdicts = {"confirm": project.confirm, "reject": project.reject}
    if not (settle := verdicts.get(forms.text("verdict") or "")):
        raise InputError("Choose to confirm or to reject.")
    author = forms.text("author")
    session["author"] = (author or "")[:_LONGEST_NAME]
    return settle(ids, **about, author=author, comment=forms.text("comment"))


def _bring_in(project: Project, files: list[Path], author: str | None, sheets: bool) -> None:
    claims = (project.import_claims if sheets else project.read_claims)(files, author=author)
    log.log(NEWS, "Read %s.", counted(len(claims), "claim"))
