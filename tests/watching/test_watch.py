import csv
import io
import json
import os
import signal
import threading

import pytest
from click.testing import CliRunner

from lotcause import InputError, Project, StoreBusyError
from lotcause.cli import main
from lotcause.errors import StoreUnreachableError
from lotcause.kg import open_store
from tests import oven

STEADY, SPOILED = oven.batches(320), oven.batches(320, heat=(305, 14, 306))


def revision(site):
    with open_store(site.store).read() as graph:
        return graph.revision


def lotcause(site, *arguments):
    result = CliRunner().invoke(main, [*map(str, arguments), "--store", str(site.store)])
    assert result.exit_code == 0, result.output
    return result


def test_a_defect_is_traced_and_told_once_and_the_alert_outlives_a_correction(site_on_any_store):
    site = site_on_any_store
    assert site.drop("history.csv", SPOILED[:300]) == []
    [alert] = site.drop("today.csv", SPOILED[300:])
    assert (alert.rule, alert.parameter, alert.cause) == ("out of specification", "weight", "heat")
    assert site.project.trace(new=True) == site.watch() == []
    assert site.drop("today.csv", STEADY[300:]) == []
    assert site.project.alerts() == [alert]
    assert site.project.alerts(until="2026-01-05") == []
    assert site.project.check() == []


def test_a_file_that_is_touched_or_renamed_is_not_loaded_over_a_later_one(site):
    site.drop("a.csv", SPOILED[300:])
    site.drop("b.csv", STEADY[300:])
    before = revision(site)
    (site.inbox / "a.csv").touch()
    site.watch()
    assert revision(site) == before
    (site.inbox / "a.csv").rename(site.inbox / "old.csv")
    assert site.watch() == site.project.trace() == []


def test_a_bad_file_is_reported_once_and_the_rest_are_loaded_with_the_later_standing(site):
    SPOILED[300:].to_csv(site.inbox / "a.csv")
    (site.inbox / os.fsdecode(b"b\xff.csv")).write_text("batch,heat\nB1,2OO\nB2,201\n")
    STEADY[300:].to_csv(site.inbox / "c.csv")
    [alert] = site.watch()
    assert alert.kind == "file" and '.csv, row 2, column "heat": "2OO"' in alert.message
    before = revision(site)
    assert site.watch() == site.project.trace() == []
    assert revision(site) == before


def test_a_file_that_breaks_the_reader_stops_nothing(site, monkeypatch):
    monkeypatch.setattr("lotcause.ingestion.delivery.read_delivery", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in site.drop("a.csv", STEADY[:9])[0].message
    monkeypatch.undo()
    site.watch()
    assert site.project.plant().name == "oven"


def test_a_result_before_its_batch_is_told_at_once_and_again_with_its_cause(site):
    site.drop("history.csv", SPOILED[:300])
    [first] = site.drop("lab.csv", SPOILED[300:][["weight"]])
    [second] = site.drop("line.csv", SPOILED[300:].drop(columns="weight"))
    assert first.cause is None and "have not arrived" in first.message
    assert (second.batch, second.cause) == ("B305", "heat")


def test_a_chart_that_someone_froze_takes_the_place_of_its_own(site, tmp_path):
    batches = oven.batches(400, hum=(300, 1.5), weight=(300, 4))
    site.drop("history.csv", batches[:300])
    lotcause(site, "chart", "hum", "--kind", "xbar", "--subgroup", 5, "--rules", 2, "--freeze")
    lotcause(
        site, "chart", "weight", "--kind", "individuals", "--center", 104, "--sigma", 4, "--freeze"
    )
    [alert] = site.drop("today.csv", batches[300:])
    assert (alert.parameter, alert.cause) == ("hum", "hum")
    assert alert.rule == "rule 2 (mean): 9 in a row on one side of the centre"
    assert site.project.alerts(plot=tmp_path / "alerts.html") == [alert]


def test_nothing_is_kept_of_a_file_that_changes_while_it_is_read(site, monkeypatch):
    ingest = Project.ingest

    def while_rewritten(*arguments):
        monkeypatch.undo()
        ingested = ingest(*arguments)
        STEADY[10:20].to_csv(site.inbox / "a.csv")
        return ingested

    monkeypatch.setattr(Project, "ingest", while_rewritten)
    site.drop("a.csv", STEADY[:5])
    assert site.project.ingest(site.inbox / "a.csv", dry_run=True).batches == 10


def test_an_alert_waits_in_the_graph_for_the_webhook(site, hook, caplog):
    hook.answers += [400, 500, 500, 500]
    for name in "ab":
        (site.inbox / f"{name}.csv").write_text("nonsense\n")
    raised = site.watch(webhook=hook.url)
    assert "it answered 500. It will be tried again for 2 alerts" in caplog.text
    hook.got.clear()
    assert site.watch(webhook=hook.url) == site.watch(webhook=hook.url) == []
    assert [body["id"] for _, _, body in hook.got] == [alert.id for alert in raised]
    stored = b"".join(path.read_bytes() for path in site.store.rglob("*") if path.is_file())
    assert "s3cret" not in caplog.text and b"s3cret" not in stored


def test_an_alert_that_was_stored_but_not_shown_is_noted_at_the_next_start(site, caplog):
    (site.inbox / "a.csv").write_text("nonsense\n")
    with pytest.raises(ZeroDivisionError):
        site.watch(on_alert=lambda _: 1 / 0)
    assert site.watch() == site.watch() == []
    assert caplog.text.count(f"{site.project.alerts()[0].id} may not have been shown") == 1


def test_a_busy_or_absent_store_is_waited_out_and_said_to_be_once(site, monkeypatch, caplog):
    project, stop = site.project, threading.Event()
    write, troubles = (
        project._store.write,
        [StoreBusyError("Busy."), *[StoreUnreachableError("Away.")] * 2],
    )

    def troubled():
        if troubles:
            raise troubles.pop()
        return write()

    monkeypatch.setattr(project._store, "write", troubled)
    (site.inbox / "a.csv").write_text("nonsense\n")
    options = {"interval": 0.01, "settle": 0, "stop": stop, "on_alert": lambda _: stop.set()}
    assert len(project.watch(site.inbox, site.plant, **options)) == 1
    assert [caplog.text.count(word) for word in ("Away.", "Busy.", "Watching again")] == [1, 1, 1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_lets_the_step_in_hand_finish(site, monkeypatch, number):
    ingest = Project.ingest
    monkeypatch.setattr(Project, "ingest", lambda *a: signal.raise_signal(number) or ingest(*a))
    STEADY[:9].to_csv(site.inbox / "a.csv")
    result = lotcause(site, "watch", site.inbox, "--plant", site.plant, "--settle", 0)
    assert result.stderr.endswith("Stopped: 0 new alerts.\n") and revision(site) == 1


def test_what_cannot_work_is_refused_at_the_start(site):
    with pytest.raises(InputError, match="is not a folder"):
        site.project.watch(site.plant)
    with pytest.raises(InputError, match="give --plant"):
        site.project.watch(site.inbox)
    site.drop("a.csv", STEADY[:9])
    site.plant.write_text(oven.PLANT.replace("oven", "kiln"))
    with pytest.raises(InputError, match="A store holds one plant"):
        site.watch()


def test_alerts_print_as_json_csv_and_tables_and_show_on_pages(site, tmp_path):
    site.drop("history.csv", STEADY[:300])
    oven.batches(320, flow=(300, 3))[300:].rename(index="=<b>{}".format).to_csv(
        site.inbox / "a.csv"
    )
    printed = lotcause(site, "watch", site.inbox, "--once", "--settle", 0, "--format", "json")
    [record] = json.loads(printed.stdout)
    assert json.loads(lotcause(site, "alerts", "--format", "json").stdout) == [record]
    assert (
        "EWMA beyond its limit  flow"
        in lotcause(site, "alerts", "--plot", tmp_path / "a.html").stdout
    )
    site.project.report(tmp_path / "b.html")
    for page in ((tmp_path / name).read_text(encoding="utf-8") for name in ("a.html", "b.html")):
        assert record["id"] in page and "flow around batch" in page and "=<b>" not in page

    (site.inbox / "b.csv").write_text("nonsense\n")
    printed = lotcause(site, "watch", site.inbox, "--once", "--settle", 0, "--format", "csv")
    [row] = csv.DictReader(io.StringIO(printed.stdout))
    assert list(row) == list(record) and row["kind"] == "file"
