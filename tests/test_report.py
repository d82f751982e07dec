"""The report, on a plant whose faults are planted and whose names try to be markup."""

import html
import json
import re
import shutil

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from click.testing import CliRunner
from markupsafe import Markup

from lotcause import Project
from lotcause.cli import main
from lotcause.errors import InputError, StoreError
from lotcause.schema.plant import Plant
from tests.browser import show

HEAT = "<b>温度</b> %{x}"
COUNT = 900
PLANT = Plant(
    name="</title>热轧",
    batch="id",
    time="made",
    timezone="Asia/Shanghai",
    conditions="grade",
    weight="tonnes",
    units={"width": "mm", "tonnes": "t"},
    steps=[
        {"name": "furnace", "settings": "supplier", "readings": HEAT},
        {"name": "stand", "readings": ["force", "echo", "flow"]},
    ],
    qualities=[{"name": "width", "lower": 92, "upper": 108}, {"name": "skin", "bad": "fail"}],
)
HOT, FORCED, DRY, STRAY = range(10, COUNT, 60), range(40, COUNT, 100), [860, 875, 895], [77, 377]
POOR = [*range(5, COUNT, 35), 10]


def batches():
    rng = np.random.default_rng(0)
    heat, force, flow, own = rng.normal(size=(4, COUNT)).clip(-1.8, 1.8)
    heat[HOT] += 15
    force[FORCED] += 15
    flow[DRY] -= 15
    own[STRAY] += 30
    heat[333], force[333], flow[333] = 7, -1, -1  # disturbed, and yet in specification
    supplier = rng.choice(["east", "west"], COUNT)
    supplier[POOR] = "007"
    return pd.DataFrame(
        {
            "id": [f"b/{n}" for n in range(COUNT)],
            "made": pd.date_range("2026-03-01", periods=COUNT, freq="h"),
            "grade": np.where(
                np.isin(range(COUNT), [*FORCED, *range(1, COUNT, 30)]), "hard", "soft"
            ),
            "tonnes": np.where(np.isin(range(COUNT), DRY), 1_000, 2),
            "supplier": supplier,
            HEAT: 900 + heat,
            "force": force,
            "echo": force + rng.normal(0, 0.005, COUNT),
            "flow": flow,
            "width": 100 + heat + force + flow + own / 2,
            "skin": np.where(np.isin(range(COUNT), POOR), "fail", "pass"),
        }
    ).round(dict.fromkeys([HEAT, "force", "echo", "flow", "width"], 3))


def loaded(folder, frame, plant=PLANT, store=None):
    frame.to_csv(folder / "batches.csv", index=False)
    project = Project(store or folder / "store")
    project.ingest(folder / "batches.csv", plant)
    return project


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    loaded(folder, batches()).trace()
    return folder


@pytest.fixture(scope="module")
def traced(folder):
    return Project(folder / "store")


@pytest.fixture
def copy(folder, tmp_path):
    return Project(shutil.copytree(folder / "store", tmp_path / "store"))


def read(sections):
    """The words of each section, by its title."""
    shown = {s.title: re.sub(r"(?s)<script.*?</script>|<.*?>", " ", s.render()) for s in sections}
    return {title: " ".join(html.unescape(text).split()) for title, text in shown.items()}


def specs(sections):
    page = "".join(section.render() for section in sections)
    return list(map(json.loads, re.findall(r'json">(.*?)</script>', page)))


def paretos(project, **selection):
    drawn = [spec["data"][0] for spec in specs(project.overview_sections(**selection))[1:]]
    return [dict(zip(map(html.unescape, d["customdata"]), d["x"], strict=True)) for d in drawn]


def contained(project, batch, **selection):
    return set(
        re.findall(r"\bb/(\d+)", read(project.batch_sections(batch, **selection))["Containment"])
    )


def test_the_paretos_hold_the_planted_faults_by_count_and_by_weight(traced):
    by_count, by_weight = paretos(traced)
    planted = {"supplier": 27, HEAT: 15, "echo or force": 9, "flow": 3, "Unexplained": 2}
    assert list(by_count.items()) == list(planted.items())
    assert list(by_weight.items())[:2] == [("flow", 3_000), ("supplier", 54)]


def test_the_overview_tells_new_causes_from_recurring_ones(traced):
    said = read(traced.overview_sections(since="2026-04-01"))
    assert "flow new 3" in said["New and recurring causes"]
    assert "1 new cause and 3 recurring" in said["New and recurring causes"]
    assert "b/895 2026-04-07 07:00 width" in said["Latest defects"]
    assert "grade=hard 39 9 23.1%" in read(traced.overview_sections())["Where defects gather"]


def test_a_selection_narrows_the_overview(traced):
    counts = paretos(traced, where={"grade": "hard"}, until="2026-03-07")[0]
    assert counts == {"echo or force": 2, "supplier": 1}
    assert "No batch" in read(traced.overview_sections(since="2030-01-01"))["At a glance"]


def test_a_batch_page_has_each_defect_with_the_stored_evidence(traced):
    said = read(traced.batch_sections("b/10"))
    width, heat = batches().loc[10, ["width", HEAT]]
    assert f"It is {width:g} mm , over its upper limit of 108 mm." in said["width is too high"]
    assert f"furnace {HEAT} {heat:g} Quality width" in said["width is too high"]
    assert "It was 007" in said["skin failed"]
    assert "width: hybrid method" in said["Data, method and version"]
    assert "Unexplained: no" in read(traced.batch_sections("b/77"))["width is too high"]
    assert "alone in a trial" in read(traced.batch_sections("b/140"))["width is too high"]
    assert "Every result of this batch is in" in read(traced.batch_sections("b/0"))["Summary"]


def test_containment_lists_what_related_does_and_a_batch_that_passed(traced):
    related = {r.batch[2:] for r in traced.related("b/70") if r.relation == "same cause"}
    assert contained(traced, "b/70") == related >= {"333", *map(str, HOT)} - {"70"}
    assert contained(traced, "b/70", until="2026-03-02") == {"10"}


@pytest.mark.parametrize("twin", ["force", "echo"])
def test_confirming_either_twin_names_it_and_contains_the_others(copy, twin):
    copy.confirm(batch="b/140", cause=twin, author="王工", comment="<i>worn")
    said = read(copy.batch_sections("b/140"))
    assert f"Cause: {twin} confirmed" in said["Summary"]
    assert re.search(r"by 王工 on [\d-]+: <i>worn", said["width is too high"])
    assert "since this was traced" in said["width is too high"]
    assert contained(copy, "b/140") >= set(map(str, FORCED)) - {"140"}
    assert paretos(copy)[0][twin] == 1


def test_a_persons_verdict_beats_the_tracers(copy):
    copy.reject(batch="b/70", cause=HEAT)
    copy.confirm(batch="b/77", cause="supplier")
    counts = paretos(copy)[0]
    assert [counts[name] for name in (HEAT, "Cause rejected", "supplier")] == [14, 1, 28]
    assert not contained(copy, "b/70")
    assert "Unexplained" not in read(copy.batch_sections("b/77"))["width is too high"]
    copy.trace()
    assert "since this was traced" not in read(copy.batch_sections("b/70"))["width is too high"]


def test_defects_that_are_not_traced_are_counted_and_said(copy, tmp_path):
    batches()[10:11].assign(id="late").to_csv(tmp_path / "late.csv", index=False)
    copy.ingest(tmp_path / "late.csv")
    assert paretos(copy)[0]["Not traced yet"] == 2
    assert "Not traced yet: 2 defects" in read(copy.overview_sections())["At a glance"]
    assert "not traced yet" in read(copy.batch_sections("late"))["skin failed"]


@pytest.mark.parametrize("method", ["hybrid", "discrete"])
def test_a_short_history_with_no_times_is_said_to_be_too_little(store_location, tmp_path, method):
    plant = PLANT.model_copy(update={"ordered_by": None})
    project = loaded(tmp_path, batches()[:12], plant, store_location)
    project.trace(method=method)
    assert "Too little history 100%" in read(project.overview_sections())["At a glance"]
    assert "Too little history to say" in read(project.batch_sections("b/10"))["width is too high"]


def test_batches_that_are_not_tested_are_not_called_good(tmp_path):
    project = loaded(tmp_path, batches()[:3].drop(columns=["width", "skin"]))
    assert "None of these batches has a result" in read(project.overview_sections())["At a glance"]
    assert "not fully tested" in read(project.batch_sections("b/1"))["Summary"]


def test_batches_from_the_same_lot_are_contained(tmp_path):
    plant = Plant(**PLANT.model_dump() | {"parents": [{"kind": "slab", "key": "slab"}]})
    project = loaded(tmp_path, batches()[:12].assign(slab=np.arange(12) // 3), plant)
    assert contained(project, "b/10") == {"9", "11"}


def test_the_web_app_can_put_a_form_beside_each_cause(traced):
    section = traced.batch_sections("b/140")[1]
    page = section.render(
        beside_cause=lambda *names: Markup("<form>{} {} {}</form>").format(*names)
    )
    assert "<form>b/140 width force</form>" in page and "<form>b/140 width echo</form>" in page


def test_plotly_accepts_every_figure(traced):
    pages = [traced.overview_sections(), traced.batch_sections("b/10")]
    figures = [go.Figure(spec) for sections in pages for spec in specs(sections)]
    assert len(figures) == 8
    assert all(figure.layout.xaxis.title.text for figure in figures)


@pytest.mark.parametrize(("options", "figures"), [([], 10), (["--batch", "b/10"], 5)])
def test_the_file_opens_offline_with_names_as_text(folder, page, tmp_path, options, figures):
    path = tmp_path / "new" / "report.html"
    done = CliRunner().invoke(main, ["report", str(path), "--store", f"{folder}/store", *options])
    assert (done.exit_code, done.stdout) == (0, "")
    assert path.stat().st_size < 10_000_000
    show(page, path)
    assert page.locator(".plot:has(svg .trace)").count() == figures
    assert HEAT in page.locator("svg text").all_text_contents()
    assert PLANT.name in page.locator("header.title").inner_text()
    assert page.locator("b, a[href]").count() == 0
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("[...document.querySelectorAll('.plot')].every(p => p.scrollWidth < 920)")


def test_bad_requests_write_nothing(traced, folder, tmp_path):
    with pytest.raises(InputError, match='no batch "b/-1"'):
        traced.report(tmp_path / "page.html", batch="b/-1")
    with pytest.raises(StoreError, match="no store"):
        Project(tmp_path / "none").report(tmp_path / "page.html")
    with pytest.raises(InputError, match=r"should end in \.html"):
        Project(tmp_path / "none").run(folder / "batches.csv", PLANT, report=tmp_path / "page.csv")
    assert not list(tmp_path.iterdir())


def test_run_writes_the_report_of_its_selection(tmp_path):
    loaded(tmp_path, batches()[:12])
    arguments = ["run", f"{tmp_path}/batches.csv", "--store", f"{tmp_path}/store"]
    selection = ["--where", "grade=soft", "--report", f"{tmp_path}/page.html"]
    assert CliRunner().invoke(main, arguments + selection).exit_code == 0
    assert "Batches selected: grade=soft." in (tmp_path / "page.html").read_text(encoding="utf-8")
