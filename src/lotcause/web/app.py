"""Puts the web app together."""

import os

from flask import Flask, abort, send_file, url_for
from flask.logging import default_handler
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader

from lotcause import __version__
from lotcause.project import Project
from lotcause.report.page import ENVIRONMENT, STATIC, plotly_script
from lotcause.web import MAX_UPLOAD_MEGABYTES, answers, failures, forms, security
from lotcause.web.jobs import Jobs
from lotcause.web.security import Access
from lotcause.web.views import (
    alerts,
    batches,
    charts,
    claims,
    data,
    drivers,
    graph,
    models,
    overview,
    progress,
    query,
    recipes,
    rules,
    tables,
)

NAVIGATION = {
    "Explain": {
        "Overview": overview.views,
        "Batches": batches.views,
        "Drivers": drivers.views,
        "Claims": claims.views,
        "Graph": graph.views,
    },
    "Monitor": {"Charts": charts.views, "Alerts": alerts.views},
    "Improve": {"Models": models.views, "Recipes": recipes.views, "Rules": rules.views},
    "Data": {"Load files": data.views, "Query": query.views, "BI tables": tables.views},
}
"""Each entry leads to the `index` view of its blueprint."""


def create_app(
    store: str | os.PathLike[str],
    access: Access | None = None,
    *,
    max_upload: int = MAX_UPLOAD_MEGABYTES,
) -> Flask:
    """The WSGI application. By default it answers only at a loopback address."""
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=max_upload << 20, MAX_FORM_MEMORY_SIZE=2 << 20)
    app.extensions.update(project=Project(store), jobs=Jobs(store), drafts={})
    app.logger.propagate = False  # the `lotcause` logger would drop a fault's traceback
    app.logger.addHandler(default_handler)
    _share_the_report_templates(app)
    app.jinja_env.globals.update(
        navigation=NAVIGATION,
        version=__version__,
        jobs=app.extensions["jobs"],
        contents=answers.contents,
        batch_url=batches.batch_url,
        address=forms.address,
    )
    security.guard(app, access or Access())
    failures.explain(app)
    answers.pass_on_notes(app)
    for views in (progress.views, *(v for group in NAVIGATION.values() for v in group.values())):
        app.register_blueprint(views)
    return app


def first_pages(app: Flask) -> dict[str, str]:
    """The address of each entry of the navigation, and of a batch with a cause."""
    with app.test_request_context():
        pages = {
            label: url_for(f"{views.name}.index")
            for group in NAVIGATION.values()
            for label, views in group.items()
        }
        for latest in answers.project.search(outcome="explained", limit=1).rows:
            pages = {"Batch": batches.batch_url(latest["batch"])} | pages
        return pages


def _share_the_report_templates(app: Flask) -> None:
    loader = ChoiceLoader([PackageLoader("lotcause.web"), PackageLoader("lotcause.report")])
    app.jinja_options = {"loader": loader, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(ENVIRONMENT.filters)
    files = {path.name: path for path in (*STATIC.iterdir(), plotly_script())}

    @app.get("/shared/<name>")
    def shared(name: str) -> ResponseReturnValue:
        return send_file(files.get(name) or abort(404))
