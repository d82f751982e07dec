"""Drivers and derived parameters, from files to the graph, the pages and the advice."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from lotcause import InputError, Project
from lotcause.cli import main
from lotcause.simulate.situations import SITUATIONS
from lotcause.web.app import create_app
from tests.browser import show

HEAT = "<b>heat"
PLANT = f"""name = "press"
batch = "batch"
time = "at"
conditions = ["product"]
steps = [
  {{name = "mix", settings = ["{HEAT}", "machine"]}},
  {{name = "cure", readings = ["damp"]}},
]
qualities = [{{name = "y", bad = ["fail"]}}]
"""


def batches(count=1500):
    rng = np.random.default_rng(0)
    columns = {
        "at": pd.date_range("2026", periods=count, freq="h"),
        "product": rng.choice(list("abc"), count),
        HEAT: rng.normal(80, 2, count).round(2),
        "machine": rng.choice(["M1", "M2", "M3", "M4"], count),
        "damp": rng.normal(5, 0.5, count).round(3),
    }
    return pd.DataFrame(columns).rename(index="b{}".format).rename_axis("batch")


def judged(rows, failed):
    return rows.assign(y=np.where(failed, "fail", "pass")).to_csv()


@pytest.fixture
def files(write):
    rows = batches()
    failed = (rows[HEAT] > 81) & (rows.damp < 4.6) | (rows.machine == "M2") & (
        rows["product"] == "b"
    )
    return write("b.csv", judged(rows, failed)), write("plant.toml", PLANT)


@pytest.fixture
def folder(files, tmp_path):
    Project(tmp_path / "store").run(*files)
    return tmp_path / "store"


def test_run_records_the_drivers_and_a_correction_withdraws_them(files, store_location, write):
    project = Project(store_location)
    project.run(*files)
    revision = project.contents().revision
    found = project.drivers()
    assert found == Project(store_location).stored_drivers()
    assert project.contents().revision == revision
    involved = project.query(
        "MATCH (p:Parameter)<-[:INVOLVES]-(d:Driver {standing: 'established'})-[:RAISES]->"
        "(:Quality {name: 'y'}) RETURN d.rank AS rank, p.name AS name ORDER BY rank, name"
    )
    assert list(map(tuple, involved.values)) == [(1, "machine"), (2, HEAT), (2, "damp")]
    bases = project.query("MATCH ()-[c:LIKELY_CAUSE {rank: 1}]->() RETURN DISTINCT c.basis")
    assert [row[0] for row in bases.values] == ["region"]
    assert project.tables()["drivers"]["rule"].tolist() == [driver.rule for driver in found]
    assert project.check() == []
    project.ingest(write("fix.csv", "batch,damp\nb3,5.5\n"))
    assert project.stored_drivers() is None


def test_the_command_prints_rows_for_scripts_and_stores_no_selection(folder):
    def rows(*arguments):
        done = CliRunner().invoke(
            main, ["drivers", *arguments, "--store", folder, "--format", "csv"]
        )
        assert done.exit_code == 0
        return list(csv.DictReader(io.StringIO(done.stdout)))

    found = rows("Y")
    assert list(found[0])[:9] == [
        *("quality", "rank", "parameters", "rule", "batches", "rate", "rate_elsewhere"),
        *("excess_defects", "standing"),
    ]
    assert [row["parameters"] for row in found] == ["machine", f"{HEAT} + damp"]
    assert [row["parameters"] for row in rows("--where", "product=a")] == [f"{HEAT} + damp"]
    assert len(Project(folder).stored_drivers()) == 2
    with pytest.raises(InputError, match='no quality "z"'):
        Project(folder).drivers("z")


def test_each_driver_is_drawn_in_a_browser_and_on_the_8d_page(folder, page, tmp_path):
    project = Project(folder)
    found = project.drivers(plot=tmp_path / "drivers.html")
    show(page, tmp_path / "drivers.html")
    assert page.locator("h3").all_inner_texts() == [driver.rule for driver in found]
    assert page.locator(".plot:has(svg .hm)").count() == 2
    batch = next(d.batch for d in project.trace() if d.causes[0].together_with == ("product",))
    show(page, project.report(tmp_path / "8d.html", batch=batch))
    text = page.locator("body").inner_text()
    assert "only together with product" in text
    assert f"Where {found[0].rule}: {found[0].batches - 1} other batches" in text
    assert found[0].rule in project.report_html()


def test_the_web_app_lists_them_and_searches_a_selection(folder, files, tmp_path):
    client = create_app(folder).test_client()
    assert "machine is M2 and product is b" in client.get("/drivers").text
    assert client.get("/api/drivers?where.product=b").json[0]["rule"] == "machine is M2"
    Project(tmp_path / "untraced").ingest(*files)
    untraced = create_app(tmp_path / "untraced").test_client().get("/drivers").text
    assert "Trace now" in untraced and "No rule separates" not in untraced


def test_a_recipe_keeps_out_of_the_regions(folder):
    advice = Project(folder).optimise({"y": None}, where={"product": "b"})
    best = advice.recipes[0]
    assert best.settings["machine"] != "M2"
    assert best.settings[HEAT] < 80.5
    assert best.chance > 0.95 > 0.8 > advice.chance_today


def test_an_alert_names_the_rule(folder, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    new = batches(1503)[1500:].assign(product="b", machine="M2", damp=5.0)
    (inbox / "day.csv").write_text(judged(new, True))
    alerts = Project(folder).watch(inbox, once=True, settle=0)
    assert {alert.cause for alert in alerts} == {"machine"}
    assert "machine is M2 and product is b" in alerts[0].message


@pytest.mark.parametrize(
    ("situation", "cause"), [("waiting", "react_wait"), ("changeover", "previous_product")]
)
def test_a_derived_parameter_needs_no_setting_and_can_be_confirmed(
    situation, cause, store_location, tmp_path
):
    SITUATIONS[situation](512).write(tmp_path)
    project = Project(store_location)
    found = project.run(tmp_path / "batches.csv", tmp_path / "plant.toml")
    assert project.evaluate(tmp_path / "truth.csv").hits_at_1 > 0.9
    batch = next(each.batch for each in found if each.causes[0].name == cause)
    assert project.what_if(batch, normal=cause)[0].chance_in_specification > 0.6
    assert cause in project.report_html(batch=batch)
    project.confirm(batch=batch, cause=cause, author="lab")
    assert Project(store_location).trace(batch)[0].causes[0].basis == "confirmed"
    assert project.check() == []
    roles = project.query("MATCH (p:Parameter {role: 'derived'}) RETURN p.name")
    assert cause in [row[0] for row in roles.values]


def test_init_finds_the_steps_that_a_wait_lies_between(tmp_path):
    SITUATIONS["waiting"](512).write(tmp_path)
    project, plant = Project(tmp_path / "store"), tmp_path / "draft.toml"
    project.init(tmp_path / "batches.csv", plant)
    plant.write_text(plant.read_text().replace('name = "result"', 'name = "result"\nupper = 54.5'))
    project.run(tmp_path / "batches.csv", plant)
    assert project.drivers()[0].parameters == ("react_wait",)


def test_init_takes_every_word_but_the_good_one_for_a_defect_code(write, tmp_path):
    rows = batches(200).assign(y=(["OK"] * 7 + ["burn", "flash", "scratch"]) * 20)
    Project(tmp_path / "store").init(write("b.csv", rows.to_csv()), tmp_path / "draft.toml")
    assert 'bad = ["burn", "flash", "scratch"]' in (tmp_path / "draft.toml").read_text()


def test_a_step_time_that_is_no_time_is_left_out_with_a_note(write, tmp_path, caplog):
    rows = batches(100).assign(mix_end="soon", cure_start=lambda own: own["at"])
    project = Project(tmp_path / "store")
    assert project.ingest(write("b.csv", judged(rows, False)), write("p.toml", PLANT)).added == 100
    assert 'No wait is worked out from "mix_end"' in caplog.text and "row 2" in caplog.text


@pytest.mark.parametrize("blended", [False, True])
def test_a_parent_lot_in_the_genealogy_is_a_cause(blended, write, tmp_path):
    rows, number = batches(), np.arange(1500)
    uses = [number // 12, 200 + (number + 3) // 17][: 1 + blended]
    links = pd.concat(pd.DataFrame({"resin": [f"R{n}" for n in own]}, rows.index) for own in uses)
    bad = links.index[links.resin.isin(["R20", "R71", "R230"])]
    plant = write("plant.toml", PLANT + 'parents = [{kind = "drum", key = "resin"}]')
    project = Project(tmp_path / "store")
    files = [write("b.csv", judged(rows, rows.index.isin(bad))), write("uses.csv", links.to_csv())]
    found = project.run(files, plant)
    assert {(d.verdict, d.causes[0].name, d.causes[0].basis) for d in found} == {
        ("explained", "resin", "lot")
    }
    assert found[0].causes[0].rule == "resin is R20"
    held = [r.batch for r in project.related("b240") if r.relation == "same cause"]
    assert held == [f"b{n}" for n in range(241, 252)]
    assert project.check() == []
