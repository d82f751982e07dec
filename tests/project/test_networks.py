"""When a stored network is used again, and that this never changes an answer unannounced."""

import numpy as np
import pandas as pd
import pytest

from lotcause import InputError, Project, StoreError
from lotcause.inference.learning import refit, structure_of
from lotcause.inference.packing import pack, unpack
from lotcause.inference.tracing import Tracer
from lotcause.kg import open_store
from lotcause.kg.claims import put_claims
from lotcause.project import networks
from lotcause.schema.claims import Claim
from lotcause.schema.ontology import INFLUENCES_PARAMETER
from lotcause.simulate import cases
from tests.plants import chain, first, table

PLANT = """name = "kiln"
batch = "lot"
conditions = ["grade"]
steps = [{name = "fire", settings = ["heat", "door"], readings = ["flow", "hum"]}]
qualities = [{name = "y", upper = 8}]
"""


@pytest.fixture
def lots():
    rows = pd.DataFrame(chain(batches=1200)).round(4).assign(grade="a", door=1.0)
    return rows.rename(index="b{}".format).rename_axis("lot")


@pytest.fixture
def learned(monkeypatch):
    """The size of each history that was learned whole. Every history counts as large."""
    sizes, learn = [], networks.learn
    monkeypatch.setattr("lotcause.inference.structure._QUICK_TO_LEARN", 0)
    monkeypatch.setattr(networks, "learn", lambda h, k: sizes.append(len(h)) or learn(h, k))
    return sizes


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def load(write, folder):
    def load_rows(rows, location=folder):
        project = Project(location)
        project.ingest(write("lots.csv", rows.to_csv()), write("plant.toml", PLANT))
        return project

    return load_rows


def with_lag_and_supplier():
    columns = chain()
    supplier = np.where(np.arange(1500) % 97 == 5, "south", "north")
    late = np.roll(columns["hum"], 4) / 9
    columns["y"] = columns["y"] + 12 * (supplier == "south") + late
    columns["flow"][::31] = np.nan
    return table({**columns, "supplier": pd.array(supplier, "str")})


@pytest.mark.parametrize(
    "make",
    [with_lag_and_supplier, lambda: cases.as_verdicts(cases.mill(3, 800)).table],
    ids=["measured", "verdicts"],
)
def test_stored_links_and_cached_bytes_give_the_very_same_diagnoses(make):
    tracer = Tracer(history := make())
    kept = networks._STRUCTURE.validate_json(
        networks._STRUCTURE.dump_json(structure_of(tracer.network))
    )
    cached = unpack(memoryview(b"".join(pack(tracer.network))))
    expected = tracer.diagnose()
    assert len(expected) > 10
    assert Tracer(history, network=lambda h, k: refit(h, k, kept)).diagnose() == expected
    assert Tracer(history, network=lambda *_: cached).diagnose() == expected


def test_a_second_command_learns_nothing(load, store_location, lots, learned, caplog):
    found = load(lots, store_location).trace()
    assert Project(store_location).trace() == found
    Project(store_location).what_if("b10", normal="heat")
    assert (learned, caplog.text) == ([1200], "")


@pytest.mark.parametrize("damage", [lambda content: content[:-9], lambda content: content[::-1]])
def test_a_damaged_cache_changes_nothing(load, folder, lots, learned, damage):
    found = load(lots).trace()
    [cached] = folder.glob("cache/*.network")
    cached.write_bytes(damage(cached.read_bytes()))
    assert (Project(folder).trace(), learned) == (found, [1200])


def test_a_day_more_keeps_the_links_and_says_so(load, lots, learned, caplog):
    load(lots[:1100]).trace()
    lots.loc["b1150":, "grade"] = "b"
    lots.loc["b1150":, "heat"] += 50  # normal for the new grade, which the links never saw
    project = load(lots)
    found = project.trace(new=True)
    assert {each.batch: first(each) for each in found} == {
        "b1110": "heat",
        "b1120": "flow",
        "b1130": "(unexplained)",
    }
    assert learned == [1100]
    assert "learned when the store held 1,100 batches. It now holds 1,200" in caplog.text
    assert "links learned from 1,100 batches" in project.report_html(batch="b1110")
    assert project.trace(new=True) == []
    caplog.clear()
    project.trace(relearn=True)
    assert (learned, caplog.text) == ([1100, 1200], "")


def test_late_results_keep_the_links_and_a_correction_does_not(load, lots, learned):
    load(lots.assign(y=lots.y[:1150])).trace()
    load(lots).trace()
    assert learned == [1200]
    load(lots.assign(hum=lots.hum + 1e-3)).trace()
    assert learned == [1200, 1200]


def much_more(lots):
    return pd.concat([lots, lots[:200].rename(index="again {}".format)])


def a_new_kind_of_fault(lots):
    """Hum was always harmless, and now drags y along."""
    lots.loc["b1100":, "y"] += lots.hum["b1100":]
    return lots


def a_constant_moves(lots):
    lots.loc["b1150", "door"] = 0.0
    return lots


@pytest.mark.parametrize("change", [much_more, a_new_kind_of_fault, a_constant_moves])
def test_links_are_learned_anew_when_the_data_outgrows_them(load, lots, learned, change, caplog):
    load(lots[:1100]).trace()
    load(lots := change(lots)).trace()
    assert (learned, caplog.text) == ([1100, len(lots)], "")


def test_a_small_history_is_always_learned_whole(load, lots, tmp_path):
    load(lots[:1150]).trace()
    assert load(lots).trace() == load(lots, tmp_path / "at once").trace()


def test_a_forbidden_link_is_dropped_at_once(load, folder, lots):
    (project := load(lots)).trace()
    with open_store(folder).write() as graph:
        assert graph.edges(INFLUENCES_PARAMETER).target.tolist() == ["flow"]
        forbidden = {"stance": "refutes", "status": "confirmed", "source": "manual"}
        put_claims(graph, [Claim(cause="heat", effect="flow", **forbidden)])
    project.trace()
    with open_store(folder).read() as graph:
        assert "flow" not in graph.edges(INFLUENCES_PARAMETER).target.tolist()


def test_check_reads_the_files_again_in_a_project_that_remembers_them(load, folder, lots):
    project = load(lots[:50])
    assert project.check() == []
    [batches] = folder.glob("tables/Batch-0*")
    batches.write_bytes(batches.read_bytes()[::-1])
    with pytest.raises(StoreError, match="damaged"):
        project.check()


def test_a_run_that_fails_late_loads_nothing(load, write, lots):
    project = load(lots[:600])
    with pytest.raises(InputError, match=r"(?s)No batch has.*Nothing was loaded"):
        project.run(write("more.csv", lots.to_csv()), where={"grade": "z"})
    assert project.ingest(write("more.csv", lots.to_csv()), dry_run=True).added == 600


def test_a_cache_spares_reading_neo4j_but_follows_its_writes(
    load, lots, neo4j_location, neo4j_server, tmp_path, monkeypatch
):
    load(lots[:300], neo4j_location)
    monkeypatch.setenv("LOTCAUSE_CACHE", str(tmp_path / "cache"))
    assert Project(neo4j_location).trace() == load(lots[:300]).trace()
    with monkeypatch.context() as colleague:
        colleague.delenv("LOTCAUSE_CACHE")
        load(lots[:600], neo4j_location)
    expected = load(lots[:600]).trace()
    assert Project(neo4j_location).trace() == expected
    neo4j_server.run("MATCH (b:Batch {id: 'b10'}) SET b.y = 0.0")
    assert Project(neo4j_location).trace() == expected
    assert Project(neo4j_location).check()
