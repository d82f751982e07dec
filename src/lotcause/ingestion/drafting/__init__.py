"""Drafts plant.toml from a plant's files, and says what it guessed."""

from collections.abc import Sequence
from pathlib import Path

from lotcause.errors import InputError
from lotcause.ingestion.drafting import long_tables, roles
from lotcause.ingestion.drafting.document import Document
from lotcause.ingestion.drafting.keys import arrange
from lotcause.ingestion.drafting.steps import draft_steps
from lotcause.ingestion.drafting.survey import Survey, survey_file
from lotcause.schema.layout import ROW_KEY
from lotcause.schema.names import listing, quoted
from lotcause.schema.sources import PRODUCT


def draft_plant(
    paths: Sequence[Path], name: str, qualities: Sequence[str] = (), key: Sequence[str] = ()
) -> Document:
    document = Document()
    document.top.set("name", name, "A store holds one plant, under this name.")
    surveys = [survey for path in dict.fromkeys(paths) for survey in survey_file(path)]
    long = [(survey, long_tables.source_of(survey)) for survey in surveys]
    if not (wide := [survey for survey, source in long if source is None]):
        raise InputError("None of the files has a row for each batch. Name that one as well.")
    plan = arrange(wide, key, document)
    if plan.key == [ROW_KEY]:
        remark = "No column tells the rows apart, so each goes by its file's name and its place."
    else:
        remark = f"Took {listing(plan.key)} for the key, which names each batch."
    document.top.set("batch", plan.key, document.guess(remark))

    products = plan.columns[PRODUCT]
    sources = long_tables.Sources([(s, kind) for s, kind in long if kind], plan, document)
    time = roles.draft_time(products, document)
    classes = roles.draft_conditions(products, sources.product_columns, document)
    judged = roles.draft_qualities(
        products, sources.tests, sources.dated, qualities, classes, document
    )
    for quality in judged:
        if unit := sources.units.get(quality):
            remark = "Lab results in other units are converted to these."
            document.section("[units]", remark).set(quality, unit)
    draft_steps(plan, sources, time, document)
    for survey in surveys:
        _draft_layout(survey, document)
    return document


def _draft_layout(survey: Survey, document: Document) -> None:
    if survey.settings:
        section = document.file_section(survey.file.name)
        for key, (value, remark) in survey.settings.items():
            section.merge(key, value, remark and document.guess(f"{quoted(survey.name)}: {remark}"))
