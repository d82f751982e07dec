"""A small invented plant with awkward names, and with something of every kind of node and edge."""

import csv
import json
from dataclasses import replace
from datetime import datetime

import numpy as np
import pandas as pd

from lotcause import Project
from lotcause.ingestion.historian.kept import pack
from lotcause.ingestion.historian.trend import Trend
from lotcause.kg import open_store
from lotcause.kg.causes import write_trace
from lotcause.kg.whole import read_graph
from lotcause.schema import ontology as o
from lotcause.schema.diagnosis import Cause, Diagnosis, Link
from tests.sample_facts import alerts, charts, drivers, models, recipes, rules

ODD_BATCH = '批次 <7>/"a"%20#.'
HEAT = "heat (°C)"
PLANT = f"""
name = "simulated line/1"
batch = "lot"
time = "when"
conditions = ["family", "grade"]
units = {{ "{HEAT}" = "°C", speed = "turns", thickness = "mm" }}

[[steps]]
name = "mix"
equipment = "mixer"
settings = ["{HEAT}", "Batch"]

[[steps]]
name = "press"
readings = ["speed", "id"]

[[qualities]]
name = "thickness"
lower = 1
upper = "thickness_max"

[[qualities]]
name = "surface"
bad = "scratched"
"""
COLUMNS = ["lot", "when", "family", "grade", HEAT, "Batch", "speed", "id"]
COLUMNS += ["thickness", "thickness_max", "surface"]
BATCHES = [
    ["007", "2026-03-01 08:00", "soft", "A", 0.1 + 0.2, "=1+1", 10, 4, 1.5, 2, "clean"],
    ["7", "2026-03-01 09:00", "soft", "B", 1e-7, "@home", 11, "", 2.5, 2, "clean"],
    [
        ODD_BATCH,
        "2026-03-02 08:00",
        "hard",
        "C",
        1e22,
        'a "b"\\\nc',
        12,
        "",
        "<0.5",
        2,
        "scratched",
    ],
    ["=cmd", "2026-03-02 09:30", "hard", "C", "", "<r>x</r>", -13, "", 2, 2, ""],
    ["late", "", "soft", "A", 90, "http://x.example", 14, "", 1, "", "clean"],
]
THICK, THIN = "7/thickness", '批次 <7>%2F"a"%2520#./thickness'
CLAIM_DETAILS = {
    "id": "c1",
    "state": "high",
    "stated_on": datetime(2026, 3, 2),
    "document": "log book",
    "quote": 'It ran "too fast".',
    "value": 0.5,
    "probability": 0.8,
    "model": "forest",
    "read_from": "log.docx",
    "reviewed_by": "lab",
    "reviewed_on": datetime(2026, 3, 4),
    "comment": "+1",
}


def write_files(folder):
    with (folder / "batches.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([COLUMNS, *BATCHES])
    (folder / "plant.toml").write_text(PLANT, encoding="utf-8")
    return folder / "batches.csv", folder / "plant.toml"


def build(location, folder):
    """Fill the store at `location`, from files that it writes in `folder`."""
    project = Project(location)
    project.ingest(*write_files(folder))
    hot = Cause(HEAT, 1, 0.9, 1, 1e-7, 80.0, 95.0, None, 0.8, (HEAT, "speed", "thickness"))
    crew = Cause("Batch", 2, 0.25, 2, "@home", expected_category="=1+1")
    ruled = {"rule": "speed > 3", "rule_batches": 2, "rate": 1.0, "rate_elsewhere": 0.0}
    crew = replace(
        crew, basis="region", together_with=("speed",), standing="lead", check="Try it.", **ruled
    )
    unknown = Cause(o.UNEXPLAINED, 1, 1.0, 1)
    diagnoses = [
        Diagnosis("7", "thickness", "high", 2.5, 1, 2, "explained", (hot, crew), 3, {"grade": "B"}),
        Diagnosis(ODD_BATCH, "thickness", "low", 0.5, 1, 2, "unexplained", (unknown,), 3, {}),
    ]
    network = {"batches": 5, "structure": "{}"}
    links = [Link(HEAT, "speed", 0.5, -2.0), Link("speed", "thickness", 1.5, None)]
    with open_store(location).write() as graph:
        write_trace(graph, diagnoses, links, method="hybrid", version="0.1.0", network=network)
        graph.put_nodes(o.RUN, graph.nodes(o.RUN).assign(at=datetime(2026, 3, 3, 1, 2, 3, 4)))
        graph.replace_edges(o.MADE_FROM, edges(("late", "007")).assign(share=0.5))
        add_records(graph)
        add_claim(graph, "c1", "speed", (o.ABOUT_RESULT, THICK), "day shift")
        add_claim(graph, "c2", HEAT, (o.ABOUT_QUALITY, "surface"), "=manual", under=["grade/C"])
        add_claim(graph, "c3", "Batch", (o.ABOUT_PARAMETER, "speed"), "=manual", stance="refutes")
        graph.put_nodes(o.CLAIM, pd.DataFrame([CLAIM_DETAILS]))
        for facts in (drivers, charts, alerts, models, recipes, rules):
            facts.add(graph)
    return project


def edges(*ends):
    return pd.DataFrame(list(ends), columns=["source", "target"])


def add_records(graph):
    """What a lab, a table of limits and a historian bring."""
    day = datetime(2026, 3, 1)
    test = {"id": "t1", "batch": "7", "name": "thickness", "value": 9.0, "censored": ">"}
    test |= {"text": "=bent", "unit": "mm", "at": day, "sample": "s 1", "status": "void"}
    graph.put_nodes(o.TEST, pd.DataFrame([test | {"arrival": 0}]))
    graph.replace_edges(o.HAS_TEST, edges(("7", "t1")))
    limits = {"id": "s1", "quality": "thickness", "product": "{}", "lower": 1.0, "upper": 2.0}
    limits |= {"since": day, "until": datetime(2026, 4, 1)}
    graph.put_nodes(o.SPECIFICATION, pd.DataFrame([limits]))
    graph.replace_edges(o.LIMITS, edges(("s1", "thickness")))
    graph.put_nodes(o.SAMPLES, pack({"TI 1": Trend(np.array([0, 10**6]), np.ones(2))}, None))


def add_claim(graph, key, cause, about, source, *, stance="supports", status="confirmed", under=()):
    claim = {"id": key, "source": source, "stance": stance, "status": status, "cause": cause}
    if about[0] == o.ABOUT_RESULT:
        claim["batch"], claim["quality"] = about[1].split("/")
    else:
        claim["quality" if about[0] == o.ABOUT_QUALITY else "effect"] = about[1]
    claim["conditions"] = json.dumps(dict(key.split("/") for key in under)) if under else None
    graph.put_nodes(o.CLAIM, pd.DataFrame([claim]))
    graph.put_nodes(o.SOURCE, pd.DataFrame([{"name": source, "credibility": 0.75}]))
    ends = [(o.BLAMES, [cause]), (about[0], [about[1]]), (o.STATED_BY, [source])]
    for edge_type, targets in [*ends, (o.HOLDS_UNDER, under)]:
        graph.replace_edges(edge_type, edges(*((key, target) for target in targets)), [key])


def whole_graph(location):
    with open_store(location).read() as snapshot:
        return read_graph(snapshot)


def assert_same_graph(found, expected):
    for kind in o.KINDS:
        pd.testing.assert_frame_equal(found[kind], expected[kind], check_exact=True)
