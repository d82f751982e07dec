import pytest

from lotcause.errors import QueryError
from lotcause.kg.cypher_guard import reading_query


@pytest.mark.parametrize(
    "cypher",
    [
        "MATCH (b:Batch) WHERE b.id = 'LOAD FROM x; DELETE' RETURN b.load, b.set",
        'RETURN "it\\"s // not a comment" AS `call`',
        "MATCH (a)-[:NEXT*1..3]->(b) RETURN 1.5e3, .5, $limit",
        "optional match (b:Batch) return b.温度",
        "RETURN duration.between(a.at, date.truncate('month', b.at)), b.x IN (b.ys), 'C:\\users'",
    ],
)
def test_reading_queries_pass_unchanged(cypher):
    assert reading_query(cypher + " ;\n", ["limit"]) == cypher


def test_comments_never_reach_the_database():
    assert reading_query("RETURN/* DELETE ' **/1 // SET\n", []) == "RETURN 1"


@pytest.mark.parametrize(
    ("cypher", "message"),
    [
        ("WITH 1 AS x LIMIT 1LOAD FROM 'f' RETURN *", "not a number"),
        ("WITH 1 AS x WHERE x < 1e5LOAD FROM 'f' RETURN *", "not a number"),
        ("WITH 1 AS x WHERE x < 1.5LOAD FROM 'f' RETURN *", "not a number"),
        ("WITH 'a\\\\' AS x LOAD FROM 'f' RETURN *", "LOAD is not allowed"),
        ("WITH 1 AS `a``b` // '\rLOAD FROM 'f' RETURN *", "LOAD is not allowed"),
        ("WITH '\\u0027 AS x LOAD CSV FROM $f AS r RETURN r //' AS y RETURN y", "--param"),
        ("WITH 1 AS `\\u0060 LOAD CSV FROM 'f' AS r RETURN r //` RETURN 1", "escape"),
        ("WITH 1 AS x \\u004cOAD CSV FROM 'f' AS r RETURN r", "escape"),
        ("RETURN apoc.cypher.runFirstColumnSingle('x', {})", "plugin"),
        ("RETURN apoc /* */ . util\n. json ('f')", "plugin"),
        ("RETURN `apoc`.`load`.`json`('f')", "plugin"),
        ("RETURN `apoc.load.json`('f')", "plugin"),
        ("RETURN apoc.`a``b`('f')", "plugin"),
        ("RETURN apoc.date.truncate('f')", "plugin"),
        ("WITH 1 AS x SHOW SETTINGS", "SHOW is not allowed"),
        ("RETURN 'open", "never closes"),
        ("PROFILE MATCH (n) RETURN n", "starts with"),
        ("", "starts with"),
        ("RETURN $grade", "--param grade=VALUE"),
        ("RETURN 1" + " " * 200_000, "longer than"),
    ],
    ids=lambda text: text[:40],
)
def test_anything_else_is_refused(cypher, message):
    with pytest.raises(QueryError, match=message):
        reading_query(cypher, [])
