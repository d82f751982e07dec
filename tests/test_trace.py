"""Project.trace and what it leaves in the graph."""

import pandas as pd
import pytest

from lotcause import InputError, Project, StoreError
from lotcause.kg import open_store
from lotcause.schema import ontology
from tests.plants import chain

PLANT = """name = "kiln"
batch = "lot"
time = "made"
conditions = ["grade"]
[[steps]]
name = "fire"
settings = ["heat"]
readings = ["flow", "hum"]
[[qualities]]
name = "y"
upper = 8
"""


@pytest.fixture
def lots():
    made = pd.date_range("2026-03-01", periods=600, freq="h")
    rows = pd.DataFrame(chain(batches=600)).round(4).assign(made=made, grade=["a", "a", "b"] * 200)
    return rows.rename(index="b{}".format).rename_axis("lot")


@pytest.fixture
def load(write):
    def load_into(location, rows, plant=PLANT):
        project = Project(location)
        project.ingest(write("lots.csv", rows.to_csv()), write("plant.toml", plant))
        return project

    return load_into


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


def derived(location):
    with open_store(location).read() as graph:
        causes, links = graph.edges(ontology.LIKELY_CAUSE), graph.edges(ontology.INFLUENCES_QUALITY)
        return set(causes.source), links.source.tolist(), graph.nodes(ontology.RUN).id.tolist()


def test_causes_and_links_are_written_with_their_run(load, store_location, lots):
    project = load(store_location, lots)
    project.trace()
    found = project.trace(top=2)
    stored = project.query(
        "MATCH (b:Batch)-[:HAS_RESULT]->(:Result)-[c:LIKELY_CAUSE]->(p:Parameter), (run:Run) "
        "WHERE run.id = c.run RETURN b.id, c.rank, p.name, c.probability, c.value, c.verdict, "
        "run.method, run.revision"
    )
    assert sorted(stored.values) == sorted(
        [each.batch, c.rank, c.name, c.probability, c.value, each.verdict, "hybrid", 2]
        for each in found
        for c in each.causes
    )
    links = project.query("MATCH (a:Parameter)-[:INFLUENCES]->(b) RETURN a.name, b.name")
    assert sorted(links.values) == [["flow", "y"], ["heat", "flow"]]
    assert derived(store_location)[2] == ["hybrid-1", "hybrid-2"]  # the first learned the links


def test_a_correction_withdraws_its_batchs_causes_and_new_batches_withdraw_nothing(
    load, folder, lots
):
    load(folder, lots[:550]).trace()
    before = derived(folder)
    load(folder, lots)
    assert derived(folder) == before
    load(folder, lots.loc[["b110"]].assign(heat=200.0))
    assert derived(folder) == (before[0] - {"b110/y"}, [], before[2])
    load(folder, lots, PLANT.replace("upper = 8", "upper = 9"))
    assert derived(folder) == (set(), [], [])


def test_a_selection_chooses_what_is_traced_and_leaves_other_causes(load, folder, lots):
    project = load(folder, lots)
    project.trace("b10")
    found = project.trace(where={"GRADE": "B"}, since="2026-03-05", until="2026-03-18")
    chosen = lots.query("y > 8 and grade == 'b' and '2026-03-05' <= made < '2026-03-19'").index
    assert [each.batch for each in found] == chosen.tolist()
    assert "b410" in chosen  # made at 02:00 on the last day
    assert derived(folder)[0] == {f"{batch}/y" for batch in ["b10", *chosen]}


def test_as_of_uses_nothing_later_and_stores_nothing(load, tmp_path, lots):
    early = load(tmp_path / "early", lots[:300]).trace()
    spoiled = lots.assign(heat=lots.heat.where(lots.made < lots.made.iloc[300], 0))
    project = load(tmp_path / "whole", spoiled)
    assert project.trace(as_of=lots.made.iloc[299]) == early
    assert derived(tmp_path / "whole") == (set(), [], [])
    with pytest.raises(InputError, match='"b310" had not been made'):
        project.trace("b310", as_of="2026-03-02")


def test_a_good_batch_is_traced_but_gets_no_causes_in_the_graph(load, folder, lots):
    [found] = load(folder, lots).trace("b11")
    assert (found.state, found.verdict) == ("ok", "ordinary variation")
    assert derived(folder)[0] == set()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"batches": ["b10", "b9999"]}, 'no batch "b9999"'),
        ({"where": {"grad": "a"}}, 'Did you mean "grade"'),
        ({"where": {"grade": "c"}}, 'It holds "a", "b"'),
        ({"since": "03/04/2026"}, "not a date like"),
        ({"until": "2026-W09"}, "not a date like"),
        ({"since": "0001-01-01"}, "not a date like"),
        ({"method": "magic"}, "no method"),
    ],
)
def test_a_mistaken_request_is_refused(load, folder, lots, asked, message):
    with pytest.raises(InputError, match=message):
        load(folder, lots).trace(**asked)


def test_a_mistyped_store_is_not_created(folder):
    with pytest.raises(StoreError, match="no store"):
        Project(folder).trace()
    assert not folder.exists()


def test_as_of_takes_back_later_lab_tests(write, folder, lots):
    tests = pd.DataFrame({"test": "y", "value": lots.y, "at": lots.made + pd.Timedelta(hours=5)})
    retest = tests.loc[["b110"]].assign(value=0.0, at=pd.Timestamp("2026-04-01"))
    files = [
        write("lots.csv", lots.drop(columns="y").to_csv()),
        write("lab.csv", pd.concat([tests, retest]).to_csv()),
    ]
    project = Project(folder)
    project.ingest(files, write("plant.toml", PLANT + '[lab]\ntime = "at"\n'))
    assert "b110" not in {found.batch for found in project.trace()}
    then = {found.batch: found.value for found in project.trace(as_of=lots.made["b312"])}
    assert then == lots.y[:308][lots.y > 8].to_dict()
    assert "b110" in then and lots.y["b310"] > 8


def test_a_day_is_a_day_on_the_plants_clocks(load, folder, lots):
    project = load(folder, lots, 'timezone = "Asia/Seoul"\n' + PLANT)
    found = project.trace(since="2026-03-18", until="2026-03-18")
    assert [each.batch for each in found] == lots.query(
        "y > 8 and made.dt.day == 18"
    ).index.tolist()
    assert found[0].batch == "b410"  # 02:00 there, which is the day before in UTC
