"""Runs the examples of the exchange, operating, BI and cookbook pages on the sample plant."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from lotcause.report.star import star_schema
from tests import sample_plant
from tests.docs.pages import DOCS, examples


@pytest.fixture
def project(tmp_path, new_user):
    return sample_plant.build("lotcause.graph", tmp_path)


def run_examples(page):
    shells = {"sh": ["sh", "-ec"], "python": [sys.executable, "-c"]}
    return "".join(
        subprocess.check_output([*shells[language], code], encoding="utf-8")
        for _, language, code in examples(page, *shells)
    )


def test_the_exchange_page(project):
    assert run_examples("exchange.md").endswith("\n7 2.5\n")


def test_a_backup_goes_to_neo4j_and_back(project, neo4j_location, monkeypatch):
    monkeypatch.setenv("SHARED", neo4j_location)
    run_examples("operating.md")
    assert Path("shared.zip").read_bytes() == Path("plant.zip").read_bytes()


def test_the_bi_page_and_the_cookbook_command(project):
    assert re.search(r"^mix +1$", run_examples("bi.md"), re.M)
    [(_, _, cypher)] = examples("bi.md", "cypher")
    assert len(project.query(cypher)) == 2
    assert run_examples("cookbook.md") == "batch\n"


def test_the_bi_page_lists_each_table_with_a_key_that_is_one(project):
    tables = star_schema(sample_plant.whole_graph("lotcause.graph"))
    page = (DOCS / "bi.md").read_text(encoding="utf-8")
    listed = re.findall(r"^\| `(\w+)` \|[^|]+\|([^|]+)\|([^|]+)\|$", page, re.M)
    assert [name for name, _, _ in listed] == list(tables)[: list(tables).index("runs") + 1]
    assert {"alert", "quality_model"} < set(tables)
    assert list(tables["alert_covers_batch"]) == ["source", "target"]
    for name, key, others in listed:
        assert not tables[name].duplicated(re.findall(r"`(\w+)`", key)).any()
        assert set(re.findall(r"`(\w+)`", others)) <= set(tables[name].columns)
