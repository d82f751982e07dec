from itertools import permutations

import pytest

from lotcause.errors import InputError
from lotcause.schema.ontology import BATCH, MADE_FROM

PARENTS = [
    {"kind": "slab", "key": "slab", "share": "kg"},
    {"kind": "melt", "key": "melt", "of": "slab"},
]
STEPS = [
    {"name": "melting", "on": "melt", "readings": ["carbon"]},
    {"name": "casting", "on": "slab", "settings": ["speed", "mould"]},
    {"name": "rolling", "settings": ["heat"]},
]
COILS = "lot,slab,heat,mass\n1,1,900,5\n2,1,905,6\n3,2,910,7\n4,,915,8"
SLABS = "slab,melt,speed,mould\n1,M1,1.0,east\n2,M2,2.0,west\n3,M2,4.0,west"
MELTS = "melt,carbon\nM1,0.1\nM2,0.3"


@pytest.fixture
def mill(history):
    return history(parents=PARENTS, steps=STEPS)


@pytest.mark.parametrize("files", list(permutations([COILS, SLABS, MELTS])))
def test_children_inherit_from_every_generation_in_any_order_of_arrival(mill, files):
    for file in files:
        mill.ingest(file)
    assert mill.values.carbon.fillna(-1).to_dict() == {"1": 0.1, "2": 0.1, "3": 0.3, "4": -1}
    assert mill.values.mould["3"] == "west"
    assert mill.graph.nodes(BATCH).kind.value_counts().to_dict() == {
        "product": 4,
        "slab": 3,
        "melt": 2,
    }
    assert 'made from no known "slab": "4"' in mill.notes
    assert mill.ingest(*files).update.is_empty


def test_a_change_to_a_parent_changes_its_children_alone(mill):
    mill.ingest(COILS, SLABS, MELTS).ingest("melt,carbon\nM1,0.2")
    assert mill.update.changed.tolist() == ["1", "2"]


def test_several_parents_are_averaged_by_share_and_replace_the_old_ones(mill):
    mill.ingest(COILS, SLABS).ingest(
        "lot,slab,kg\n1,2,10\n1,3,20\n1,2,50\n2,1,1\n2,2,1\n3,9,1\n3,2,1"
    )
    assert mill.values.speed.fillna(-1).tolist() == [2.5, 1.5, -1, -1]
    assert mill.values.mould.fillna("").tolist() == ["west", "east + west", "", ""]
    assert '1 parent in use with no values loaded yet: "slab/9"' in mill.notes
    links = mill.graph.edges(MADE_FROM).query("source == '1'")
    assert links[["target", "share"]].to_numpy().tolist() == [["slab/2", 60], ["slab/3", 20]]


def test_a_parents_columns_may_be_repeated_on_each_childs_row(mill):
    assert mill.ingest("lot,slab,speed\n1,7,2\n2,7,").values.speed.tolist() == [2, 2]
    with pytest.raises(InputError, match=r'"speed" of batch "slab/7".*row 2.*row 3'):
        mill.ingest("lot,slab,speed\n1,7,2\n2,7,3")


def test_a_parent_may_have_lab_results_and_tags(history):
    steps = [STEPS[0], {"name": "casting", "on": "slab", "tags": ["T"]}, STEPS[2]]
    mill = history(parents=PARENTS, steps=steps, lab={}, historian={"gap": "1h"}).ingest(
        COILS,
        "slab,melt,casting_start,casting_end\n1,M1,2026-03-01 10:00,2026-03-01 11:00",
        "lot,test,value\nM1,carbon,0.4",
        "time,T\n2026-03-01 10:00,1500",
    )
    assert mill.values.loc["2", ["carbon", "casting_T_mean"]].tolist() == [0.4, 1500]
    assert mill.values.index.tolist() == ["1", "2", "3", "4"]


def test_a_product_cannot_take_a_parents_id(mill):
    with pytest.raises(InputError, match='both have the id "slab/1"'):
        mill.ingest("lot,slab\nslab/1,1")
