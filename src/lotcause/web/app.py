"""Puts the web app together."""

import os

from flask import Flask, abort, send_file
from flask.logging import default_handler
from flask.typing import ResponseReturnValue
from jinja2 import ChoiceLoader, PackageLoader

from lotcause import __version__
from lotcause.project import Project
from lotcause.report.page import ENVIRONMENT, STATIC, plotly_script
from lotcause.web import answers, failures, security
from lotcause.web.jobs import Jobs
from lotcause.web.security import Access
from lotcause.web.views import alerts, charts, models, overview, progress, recipes, rules

MAX_UPLOAD_MEGABYTES = 1024

NAVIGATION = {
    "Explain": {"Overview": overview.views},
    "Monitor": {"Charts": charts.views, "Alerts": alerts.views},
    "Improve": {"Models": models.views, "Recipes": recipes.views, "Rules": rules.views},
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
    app.extensions.update(project=Project(store), jobs=Jobs(store))
    app.logger.propagate = False  # the `lotcause` logger would drop a fault's traceback
    app.logger.addHandler(default_handler)
    _share_the_report_templates(app)
    app.jinja_env.globals.update(
        navigation=NAVIGATION,
        version=__version__,
        jobs=app.extensions["jobs"],
        contents=answers.contents,
        batch_url=None,
    )
    security.guard(app, access or Access())
    failures.explain(app)
    answers.pass_on_notes(app)
    for views in (progress.views, *(v for group in NAVIGATION.values() for v in group.values())):
        app.register_blueprint(views)
    return app


def _share_the_report_templates(app: Flask) -> None:
    loader = ChoiceLoader([PackageLoader("lotcause.web"), PackageLoader("lotcause.report")])
    app.jinja_options = {"loader": loader, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_env.filters.update(ENVIRONMENT.filters)
    files = {path.name: path for path in (*STATIC.iterdir(), plotly_script())}

    @app.get("/shared/<name>")
    def shared(name: str) -> ResponseReturnValue:
        return send_file(files.get(name) or abort(404))
