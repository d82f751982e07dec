"""The picture of the process: its steps and parameters, and what ties them to the qualities."""

from collections import Counter
from dataclasses import asdict

from flask import Blueprint, Response, render_template

from lotcause.web.answers import json_answer, project

views = Blueprint("graph", __name__)


@views.get("/graph")
def index() -> str:
    project.plant()
    ties = project.process_map()
    defects: Counter[str] = Counter()
    for blame in ties.causes:
        defects[blame.source] += blame.defects
    return render_template("graph.html", ties=asdict(ties), defects=defects)


@views.get("/api/graph")
def data() -> Response:
    plant = project.plant()
    steps = [step.model_dump(include={"name", "settings", "readings"}) for step in plant.steps]
    qualities, ties = [quality.name for quality in plant.qualities], project.process_map()
    tied = {tie["source"] for kind in asdict(ties).values() for tie in kind}
    tied.update(link.target for link in ties.links)
    if derived := [name for name in plant.derived if name in tied]:
        steps.insert(0, {"name": "Derived", "settings": [], "readings": derived})
    return json_answer({"steps": steps, "qualities": qualities, **asdict(ties)})
