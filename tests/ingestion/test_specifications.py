import pytest

from lotcause.errors import InputError
from lotcause.schema.ontology import LIMITS, RESULT

SECTION = {"product": "grade", "since": "from", "until": "to", "lower": "min", "upper": "max"}
HEADER = "grade,quality,from,to,min,max\n"
REVISIONS = (
    HEADER + "A,Mass,2026-01-01,,1,10\na,mass,2026-03-02,9999-12-31,1,8\nB,mass,,2026-03-02,9.5,\n"
)
BATCHES = """lot,made,grade,mass
early,2025-12-31 23:59,A,9
old,2026-03-01 23:59,A,9
new,2026-03-02 00:00,A,9
last day,2026-03-02 23:59,B,9
expired,2026-03-03 00:00,B,9
undated,,A,9
"""
STATES = {"early": "", "old": "ok", "new": "high", "last day": "low", "expired": "", "undated": ""}


@pytest.fixture
def kiln(history):
    return history(conditions="grade", qualities=[{"name": "mass"}], specifications=SECTION)


@pytest.mark.parametrize("files", [(REVISIONS, BATCHES), (BATCHES, REVISIONS)])
@pytest.mark.parametrize("zone", [None, "Asia/Seoul"])
def test_a_batch_is_judged_by_the_limits_in_force_when_it_was_made(kiln, files, zone):
    assert kiln.ingest(files[0], timezone=zone).ingest(files[1]).states() == STATES
    assert 'has no limit, and so no state, for 3 batches: "early"' in kiln.notes
    assert kiln.graph.nodes(RESULT).set_index("id").upper["old/mass"] == 10
    assert len(kiln.graph.edges(LIMITS)) == 3
    assert kiln.ingest(*files).update.is_empty


def test_a_new_revision_changes_only_the_batches_that_it_covers(kiln):
    kiln.ingest(REVISIONS, BATCHES).ingest(HEADER + "B,mass,2026-03-03,,1,20")
    assert kiln.update.changed.tolist() == ["expired"]
    assert kiln.states() == STATES | {"expired": "ok"}


def test_limits_with_no_product_hold_where_no_others_do(kiln):
    kiln.ingest(REVISIONS + ",mass,,,0,5", BATCHES)
    assert kiln.states() == STATES | {"early": "high", "expired": "high", "undated": ""}


def test_limits_in_the_description_are_left_alone(kiln):
    kiln.ingest(REVISIONS, BATCHES, qualities=[{"name": "mass", "upper": 100}])
    assert set(kiln.states().values()) == {"ok"}
    assert "ignored the limits" in kiln.notes


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A,mass,2026-01-01,,1,11", "row 5: an earlier row gives .* other limits"),
        ("C,mass,,,3,2", 'row 5, column "min": "3" is above the upper limit'),
        ("C,mass,2026-02-01,2026-01-01,1,2", 'row 5, column "to".*not after the start'),
    ],
)
def test_limits_that_make_no_sense_are_refused(kiln, row, message):
    with pytest.raises(InputError, match=message):
        kiln.ingest(REVISIONS + row)
