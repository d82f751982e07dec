from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lotcause.errors import InputError

SOURCES = {
    "conditions": "grade",
    "parents": [{"kind": "clay", "key": "clay", "share": "kg"}],
    "steps": [{"name": "dig", "on": "clay", "readings": "water"}, {"name": "fire", "tags": "T"}],
    "qualities": [{"name": "mass"}],
    "timezone": "Europe/Berlin",
    "lab": {"unit": "unit", "time": "at", "status": "status"},
    "historian": {"gap": "1d", "status": "status"},
    "step_log": {},
    "specifications": {"product": "grade", "since": "from", "until": "to", "upper": "most"},
}
FILES = [
    "lot,test,value,unit,at,status\n1,mass,<2,g,2026-03-02,ok\nC,water,3,%,2026-03-02,",
    "tag,time,value,status\nT,2026-03-01 09:00,900,Good\nT,2026-03-01 10:30,1000,Good",
    "time,T\n2026-03-01 09:10,900\n2026-03-01 10:40,",
    "grade,quality,from,to,most\nA,mass,2026-01-01,,5\n,mass,,2026-06-01,7",
    "lot,step,start,end\n1,fire,2026-03-01 10:00,2026-03-01 11:00",
    "lot,made,grade,clay,kg,water\n1,2026-03-01,A,C,2,3\n1,2026-03-01,A,D,1,4",
]
JUNK = ["", "x", "0", "-1", "N/A", "<", ">1", "1e999", "void", "0001-01-01", "9999-12-31 23:59"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=12)
@given(st.sampled_from(FILES), st.lists(st.tuples(st.integers(0, 11), st.sampled_from(JUNK))))
def test_any_source_with_odd_cells_is_refused_or_loads_the_same_twice(history, text, changes):
    header, *rows = (line.split(",") for line in text.splitlines())
    for place, junk in changes:
        rows[place % len(rows)][place // len(rows) % len(header)] = junk
    changed = "\n".join(map(",".join, [header, *rows]))
    files = [changed if file == text else file for file in FILES]
    kiln = history(**SOURCES)
    try:
        kiln.ingest(*files)
    except InputError as error:
        assert changes
        assert "Nothing was loaded" in str(error)
    else:
        assert kiln.ingest(*files).update.is_empty
