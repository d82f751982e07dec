"""Runs docs/cookbook.md on the demo's simulated mill, against answers worked out with no Cypher."""

import re
from collections import Counter
from dataclasses import replace
from types import SimpleNamespace

import pandas as pd
import pytest

from lotcause import Project
from lotcause.kg import open_store
from lotcause.kg.backup import write_backup
from lotcause.kg.causes import write_trace
from lotcause.schema import ontology as o
from lotcause.schema.diagnosis import Link
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate
from scripts import write_cookbook_page
from tests.docs.pages import examples
from tests.sample_plant import add_claim, whole_graph

TEMP = "EXIT_TEMP"


@pytest.fixture(scope="module")
def mill(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mill")
    simulation = simulate(hot_strip_mill(), 5_000, seed=1)
    simulation.write(folder)
    project = Project(folder / "store")
    diagnoses = project.run(folder / "batches.csv", folder / "plant.toml")
    learned = whole_graph(folder / "store")
    links = [
        Link(*edge[:4])
        for kind in (o.INFLUENCES_PARAMETER, o.INFLUENCES_QUALITY)
        for edge in learned[kind].itertuples(index=False)
    ]
    # The mill has no twin sensors, so one defect is given a rival.
    tied = next(place for place, found in enumerate(diagnoses) if len(found.causes) > 1)
    first, second, *rest = diagnoses[tied].causes
    rival = replace(second, group=first.group)
    diagnoses[tied] = replace(diagnoses[tied], causes=(first, rival, *rest))
    explained = [found for found in diagnoses if found.verdict == "explained"]
    agreed, doubted = explained[:2]
    with open_store(folder / "store").write() as graph:
        write_trace(graph, diagnoses, links, method="hybrid", version="test")
        for key, cause, stance, more in (
            ("idle", "CREW", "supports", {}),
            ("guilty", "FURNACE", "refutes", {}),
            ("agrees", "FURNACE", "supports", {}),
            ("agrees too", "CREW", "refutes", {}),
            ("unreviewed", "CREW", "supports", {"status": "proposed"}),
            ("narrow", "CREW", "supports", {"under": ["GRADE/X60"]}),
        ):
            add_claim(graph, key, cause, (o.ABOUT_QUALITY, TEMP), "log", stance=stance, **more)
        add_claim(graph, "mined", "CREW", (o.ABOUT_QUALITY, TEMP), "shap")
        for key, found, cause, stance in (
            ("same", agreed, agreed.causes[0].name, "supports"),
            ("cleared", agreed, "CREW", "refutes"),
            ("other", doubted, "CREW", "supports"),
        ):
            about = (o.ABOUT_RESULT, f"{found.batch}/{found.quality}")
            add_claim(graph, key, cause, about, "log", stance=stance)
    # No query reads a batch's cells, and they are most of the time that a load takes.
    whole = whole_graph(folder / "store")
    write_backup(
        whole | {o.BATCH: whole[o.BATCH].iloc[:, : len(o.BATCH.properties)]}, folder / "mill.zip"
    )
    cells = pd.read_csv(folder / "batches.csv", index_col="batch", parse_dates=["made_at"])
    return SimpleNamespace(
        backup=folder / "mill.zip",
        plant=simulation.table.plant,
        cells=cells,
        made={batch: time.isoformat() for batch, time in cells["made_at"].items()},
        diagnoses=diagnoses,
        explained=[(found, found.causes[0]) for found in explained],
        doubted=doubted,
        links=links,
        drivers=project.stored_drivers(),
    )


def tally(keys, order=None):
    return sorted(((*key, count) for key, count in Counter(keys).items()), key=order)


def top_causes(mill, since, before, kind):
    month = [(d, c) for d, c in mill.explained if since <= mill.made[d.batch] < before]
    pairs = ((mill.cells.at[d.batch, kind], c.name) for d, c in month)
    return tally(pairs, lambda row: (row[0], -row[2], row[1]))


def new_causes(mill, since):
    times = {}
    for found, cause in mill.explained:
        times.setdefault(cause.name, []).append(mill.made[found.batch])
    new = [(name, len(seen), min(seen)) for name, seen in times.items() if min(seen) >= since]
    return sorted(new, key=lambda row: (row[2], row[0]))


def sharing(mill, cause):
    return sorted(
        (d.batch, d.quality, d.state, c.probability)
        for d in mill.diagnoses
        for c in d.causes
        if c.name == cause and c.probability >= 0.5
    )


def why(mill, batch):
    def number(value):
        return None if isinstance(value, str) else value

    return sorted(
        (d.quality, c.rank, c.name, c.probability, number(c.value), c.expected_low, c.expected_high)
        for d in mill.diagnoses
        for c in d.causes[:3]
        if d.batch == batch
    )


def rivals(mill):
    ranked = [found.causes for found in mill.diagnoses]
    pairs = ((one.name, c.name) for one, *rest in ranked for c in rest if c.group == one.group)
    return tally(pairs, lambda row: (-row[2], row))


def drivers(mill):
    return sorted(
        (d.quality, d.rank, name, d.rule, d.rate, d.rate_elsewhere)
        for d in mill.drivers
        for name in d.parameters
        if d.standing == "established"
    )


def paths(mill, cause, quality):
    taken = [c.path for d, c in mill.explained if (c.name, d.quality) == (cause, quality)]
    return tally(((" -> ".join(path),) for path in taken), lambda row: (-row[1], row))


def downstream(mill, cause):
    distances, reached = {}, {cause}
    for links in (1, 2, 3):
        reached = {link.target for link in mill.links if link.source in reached}
        distances = dict.fromkeys(reached, links) | distances
    return sorted(distances.items(), key=lambda row: row[::-1])


def steps(mill):
    return tally(
        (position, step.name)
        for position, step in enumerate(mill.plant.steps, 1)
        for _, cause in mill.explained
        if cause.name in (*step.settings, *step.readings)
    )


def rates(mill, kind):
    rows = []
    for grade, cells in mill.cells.groupby(kind):
        for quality in mill.plant.qualities:
            good = cells[quality.name].between(cells[quality.lower], cells[quality.upper])
            rows.append((grade, quality.name, len(good), pytest.approx(100 * (~good).mean())))
    return sorted(rows, key=lambda row: row[:2])


def unexplained(mill):
    found = [d for d in mill.diagnoses if d.verdict == "unexplained"]
    return sorted((mill.made[d.batch], d.batch, d.quality, d.state) for d in found)


def disagreements(mill):
    defects = sum((c.name, d.quality) == ("FURNACE", TEMP) for d, c in mill.explained)
    return [
        ("guilty", "log", "refutes", "FURNACE", TEMP, defects),
        ("idle", "log", "supports", "CREW", TEMP, 0),
    ]


def misses(mill):
    return [(f"{mill.doubted.batch}/{mill.doubted.quality}", "CREW", mill.doubted.causes[0].name)]


ANSWERS = {
    "Top causes this month, by grade": top_causes,
    "Causes that are new this week": new_causes,
    "All batches that share a cause": sharing,
    "Why one batch failed": why,
    "Causes that the data cannot tell apart": rivals,
    "The established drivers, and the parameters that they test": drivers,
    "The path from a cause to a quality": paths,
    "What else moves when a parameter moves": downstream,
    "The steps where defects start": steps,
    "The defect rate of each grade": rates,
    "Defects that nothing recorded explains": unexplained,
    "Where experts and data disagree": disagreements,
    "Confirmed causes that the tracer did not put first": misses,
}


def test_each_query_gives_the_answer_that_the_tables_give(mill, store_location):
    project, found, expected = Project(store_location), {}, {}
    project.import_(mill.backup)
    for question, _, cypher in examples("cookbook.md", "cypher"):
        parameters = dict(re.findall(r"--param (\w+)=(\S+)", cypher))
        found[question] = list(map(tuple, project.query(cypher, parameters).values))
        expected[question] = ANSWERS[question](mill, **parameters)
    assert [question for question in ANSWERS if not expected.get(question)] == []
    for question in ANSWERS:
        assert found[question] == expected[question], question


def test_the_page_has_the_questions_of_the_web_app():
    written = write_cookbook_page.PAGE.read_text(encoding="utf-8")
    assert written == write_cookbook_page.page(), "run: python scripts/write_cookbook_page.py"
