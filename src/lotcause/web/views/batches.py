"""The search for batches, and one batch's page, where its causes are confirmed or rejected."""

from typing import Any

from flask import Blueprint, Response, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from markupsafe import Markup

from lotcause.report.ledger import FAILED
from lotcause.report.register import OUTCOMES
from lotcause.web import forms
from lotcause.web.answers import attempt, notify, project, rows_answer
from lotcause.web.views.claims import review

views = Blueprint("batches", __name__)


def batch_url(batch: str) -> str:
    """An id may hold anything, `/` and `..` too, so it is no part of the path."""
    return url_for("batches.show", id=batch)


@views.get("/batches")
def index() -> str:
    part = forms.page_of_rows()
    found = attempt(lambda: project.search(**_asked(), offset=part.start, limit=len(part)))
    causes = sorted({blame.source for blame in project.process_map().causes})
    return render_template("batches.html", found=found, part=part, causes=causes, outcomes=OUTCOMES)


@views.get("/api/batches")
def data() -> Response:
    return rows_answer([project.search(**_asked(), **forms.window()).rows], "batches")


@views.get("/batch")
def show() -> str:
    batch = forms.exact("id") or ""
    sections = project.batch_sections(batch)
    defects = project.search(batch, outcome=FAILED, limit=len(project.plant().qualities)).rows
    qualities = [row["quality"] for row in defects if row["batch"] == batch]

    def verdict(batch: str, quality: str, cause: str) -> Markup:
        """Only a defect's causes can be settled."""
        about = {"id": batch, "quality": quality, "cause": cause}
        return Markup(render_template("verdict.html", about=about) if quality in qualities else "")

    return render_template(
        "batch.html", batch=batch, qualities=qualities, sections=sections, beside_cause=verdict
    )


@views.post("/batch")
def settle() -> ResponseReturnValue:
    batch, quality, cause = map(forms.exact, ("id", "quality", "cause"))
    [claim] = review(batch=batch, quality=quality, cause=cause)
    notify(f"{claim.cause} is {claim.status} as a cause of {claim.quality} in this batch.")
    return redirect(batch_url(claim.batch or ""), 303)


def _asked() -> dict[str, Any]:
    tests = {name: forms.text(name) for name in ("text", "outcome", "quality", "cause")}
    return tests | forms.selection()
