"""The Cypher box, and the cookbook's questions."""

from datetime import timedelta

from flask import Blueprint, Response, abort, render_template

from lotcause.errors import InputError
from lotcause.project.browsing import parameter_names
from lotcause.report.ledger import FAILED
from lotcause.schema.ontology import EDGE_TYPES
from lotcause.schema.rows import Rows
from lotcause.web import forms
from lotcause.web.answers import attempt, project, rows_answer
from lotcause.web.cookbook import Question, questions

views = Blueprint("query", __name__)


@views.get("/query")
def index() -> str:
    project.plant()
    question, cypher, parameters = _asked()
    return render_template(
        "query.html",
        questions=questions().values(),
        question=question,
        patterns=[f"(:{e.source.label})-[:{e.name}]->(:{e.target.label})" for e in EDGE_TYPES],
        cypher=cypher,
        parameters=parameters,
        rows=attempt(lambda: _answer(cypher, parameters)) if cypher else None,
    )


@views.get("/api/query")
def data() -> Response:
    question, cypher, parameters = _asked()
    return rows_answer([_answer(cypher, parameters)], question.key if question else "answer")


def _asked() -> tuple[Question | None, str, dict[str, str]]:
    """A parameter is always text, so that batch 23 is not taken for a number."""
    key = forms.text("question")
    question = questions().get(key) or abort(404, "There is no such question.") if key else None
    cypher = forms.text("cypher") or (question.cypher if question else "")
    given = (_examples(question) if question else {}) | forms.named("param")
    return question, cypher, {name: given.get(name, "") for name in parameter_names(cypher)}


def _answer(cypher: str, parameters: dict[str, str]) -> Rows:
    if blank := [f"${name}" for name, value in parameters.items() if not value]:
        raise InputError(f"Give a value for {', '.join(blank)}.")
    return project.query(cypher, parameters)


def _examples(question: Question) -> dict[str, str]:
    """Values that fit this plant, in place of the cookbook's."""
    examples, stored = dict(question.parameters), project.contents()
    if stored and stored.plant.conditions:
        examples["kind"] = stored.plant.conditions[-1]
    for row in project.search(outcome=FAILED, limit=1).rows:
        examples["batch"] = row["batch"]
        if row["made_at"]:
            last, monthly = row["made_at"].date(), "before" in question.parameters
            examples["since"] = str(last.replace(day=1) if monthly else last - timedelta(days=6))
            examples["before"] = str(last + timedelta(days=1))
    for blame in project.process_map().causes[:1]:
        examples |= {"cause": blame.source, "quality": blame.target}
    return examples
