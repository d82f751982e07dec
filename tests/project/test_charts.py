"""Charts, capability and gauge checks on a store, and their pages."""

import numpy as np
import pandas as pd
import pytest
from plotly.graph_objects import Figure as Checked
from pytest import approx

from lotcause import Project
from lotcause.kg.charts import read_limits
from lotcause.report.capability import study_section, table_section
from lotcause.report.charts import chart_section
from lotcause.report.figures import Figure
from lotcause.report.gauge import gauge_section
from lotcause.schema.charts import KINDS
from lotcause.spc.monitoring import frozen_charts
from tests.spc.processes import noise

PLANT = """
name = "simulated filler"
batch = "lot"
time = "made"
conditions = ["size"]
steps = [{ name = "fill", readings = ["online"] }]
qualities = [
  { name = "weight", lower = "least", upper = "most" },
  { name = "dust", upper = 9 },
  { name = "seal", bad = ["leaks"] },
]
"""


def load(project, folder, start, shift=0):
    """120 batches, two to a day, saved with the newest first."""
    numbers = np.arange(start, start + 120)
    target = np.where(numbers % 2, 500, 100)
    weight = target + noise(120, start) + shift
    columns = {
        "lot": numbers,
        "made": pd.Timestamp("2026-01-01") + pd.to_timedelta(12 * numbers, "h"),
        "size": np.where(numbers % 2, "<b>large", "small"),
        "online": weight + 0.1 * noise(120, 7),
        "weight": weight,
        "least": target - 4,
        "most": target + 4,
        "dust": np.where(numbers == 50, -9, 5 + noise(120, 8)),
        "seal": np.where(numbers % 10 == 0, "leaks", "tight"),
    }
    pd.DataFrame(columns)[::-1].to_csv(folder / "lots.csv", index=False)
    (folder / "plant.toml").write_text(PLANT)
    project.ingest(folder / "lots.csv", folder / "plant.toml")
    return project


@pytest.fixture(scope="module")
def filler(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filler")
    return load(Project(folder / "store"), folder, 0)


def test_frozen_limits_hold_until_someone_refreezes_them(store_location, tmp_path):
    project = load(Project(store_location), tmp_path, 0)
    first = project.chart("weight", "median", subgroup=3, baseline=20)
    assert project.frozen_limits() and first.frozen_at
    load(project, tmp_path, 120, shift=10)

    later = Project(store_location).chart("WEIGHT")
    assert [part.limits for part in later.charts] == [part.limits for part in first.charts]
    assert set(later.whole.signals["point"]) >= set(range(41, 81))
    small = project.chart("weight", where={"size": "SMALL"}, since="2026-03-02")
    assert (small.whole.lines, small.frozen_at) == (first.charts[1].lines, first.frozen_at)
    with project._store.read() as graph:
        [watched] = frozen_charts(project._history(graph), read_limits(graph))
    assert watched.record() == later.record()

    assert "trial" in project.chart("weight", baseline=30).notes[-1]
    assert project.chart("weight", freeze=False).frozen_at is None
    assert project.chart("weight").record() == later.record()
    project.chart("weight", since="2026-03-02", freeze=True)
    assert [part.lines.center for part in project.chart("weight").charts] == approx(
        [510, 110], 0.01
    )


def test_limits_and_gauge_checks_outlive_their_column(tmp_path):
    project = load(Project(tmp_path / "store"), tmp_path, 0)
    project.chart("online", baseline=30)
    project.gauge("online", "weight", tolerance=0.3, keep=True)
    report = project.report_html()
    for shown in ("chart of online", "frozen on", "Capability of weight", "The gauge agrees"):
        assert shown in report
    (tmp_path / "plant.toml").write_text(PLANT.replace('"online"', ""))
    project.ingest(tmp_path / "lots.csv", tmp_path / "plant.toml")
    assert not project.check()
    assert "of online" not in project.report_html()


def test_a_smaller_is_better_quality_has_only_an_upper_limit(filler):
    chart = filler.chart("dust", by=())
    assert (chart.whole.lines.lower, len(chart.whole.signals)) == (None, 0)
    assert filler.chart("dust", by=(), side="both").signal_rows().to_frame()["batch"][0] == "50"


def test_a_verdict_gets_a_p_chart(filler):
    chart = filler.chart("seal", subgroup="month", by=())
    assert (chart.design.kind, chart.whole.lines.center) == ("p", approx(0.1))


def test_the_table_has_each_quality_product_and_month(filler):
    table = filler.capability_table().to_frame().set_index(["quality", "condition", "month"])
    assert len(table) == 3 * 2 * 3
    february = {"where": {"size": "small"}, "since": "2026-02-01", "until": "2026-02-28"}
    alone = filler.capability("weight", **february).whole
    assert table.loc[("weight", "size=small", "2026-02"), "ppk"] == alone.ppk.value
    assert table.loc[("seal", "size=small", "2026-01"), "observed_ppm"] == approx(7e6 / 31)


def test_every_section_draws_and_keeps_names_as_text(filler, tmp_path):
    sections = [
        *(chart_section(filler.chart("weight", kind, by=())) for kind in KINDS),
        chart_section(filler.chart("weight", plot=tmp_path / "chart.html")),
        study_section(filler.capability("weight", split="2026-02-01")),
        table_section(filler.capability_table()),
        gauge_section(filler.gauge("online", "weight", tolerance=1)),
    ]
    for section in sections:
        figures = [part for part in section.context["parts"] if isinstance(part, Figure)]
        assert figures and all(Checked(figure.spec()).data for figure in figures)
        assert "<b>large" not in section.render()
    assert "&lt;b&gt;large" in (tmp_path / "chart.html").read_text(encoding="utf-8")
