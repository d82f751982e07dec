"""The page of operator rules: learn them from a log, and get advice on a state."""

from operator import methodcaller

from flask import Blueprint, Response, render_template, url_for
from flask.typing import ResponseReturnValue

from lotcause.report.rule_sections import advice_section, rules_section
from lotcause.report.rules import advice_rows, rules_record
from lotcause.schema.rules import RuleSet
from lotcause.web import forms
from lotcause.web.answers import attempt, json_answer, project
from lotcause.web.jobs import job_result, start_job
from lotcause.web.uploads import uploaded

views = Blueprint("rules", __name__)


@views.get("/rules")
def index() -> str:
    stored, state = project.rule_sets(), forms.named("state")
    advice = attempt(lambda: list(project.advise(state))) if state else None
    sections = [advice_section(advice)] if advice else []
    if isinstance(learned := job_result(), RuleSet) and not learned.rules:
        sections.append(rules_section(learned))
    fields = {name: s.categories.get(name) for s in stored for name in s.needed}
    sections += map(rules_section, stored)
    return render_template("rules.html", sections=sections, fields=fields)


@views.post("/rules")
def learn() -> ResponseReturnValue:
    work = methodcaller(
        "rules",
        uploaded("log")[0],
        forms.text("setting") or "",
        time=forms.text("time"),
        products=list(filter(None, [forms.text("product")])),
        gap=forms.whole_number("gap", 1) or 1,
        keep=True,
    )
    return start_job("Learning operator rules", work, then=url_for(".index"))


@views.get("/api/rules")
def stored_rules() -> Response:
    return json_answer([rules_record(learned) for learned in project.rule_sets()])


@views.get("/api/advice")
def advice() -> Response:
    return json_answer(advice_rows(project.advise(forms.named("state"))))
