"""The Cypher that reads and writes each kind of node and edge, generated from the ontology.

Only the ontology's names are written into a statement. A plant's column names travel as the keys of
parameters, like its data.
"""

from lotcause.schema.ontology import BATCH, NODE_TYPES, EdgeType, Kind, NodeType


def own_label(kind: NodeType) -> str:
    """A second label, since other applications may have a Plant, a Step or a Source too."""
    return f"Lotcause{kind.label}"


def time_properties(kind: Kind) -> list[str]:
    """These travel as ISO text: the driver converts its own times slowly, in Python."""
    return [declared.name for declared in kind.properties if declared.type == "time"]


def schema() -> dict[str, str]:
    """Constraints and indexes, by name."""
    statements = {}
    for kind in NODE_TYPES:
        nodes, name = f"(n:`{_indexed_label(kind)}`)", f"lotcause_{kind.label.lower()}"
        statements[f"{name}_{kind.key}"] = (
            f"CREATE CONSTRAINT `{name}_{kind.key}` IF NOT EXISTS "
            f"FOR {nodes} REQUIRE n.`{kind.key}` IS UNIQUE"
        )
        for time in time_properties(kind):
            statements[f"{name}_{time}"] = (
                f"CREATE INDEX `{name}_{time}` IF NOT EXISTS FOR {nodes} ON n.`{time}`"
            )
    return statements


def read_page(kind: Kind) -> str:
    """The rows of the `$size` keys from `$start` on, in one record: the driver is slow per record.

    Keys never change, so paging by them misses nothing while another client writes.
    """
    if isinstance(kind, NodeType):
        paged, rows = kind, f"[n {{{_converted(kind, 'toString', 'n')}}}]"
    else:
        paged = kind.source
        rows = (
            f"[(n)-[e:`{kind.name}`]->(m:`{own_label(kind.target)}`) "
            f"| e {{{_converted(kind, 'toString', 'e')}, "
            f"source: key, target: m.`{kind.target.key}`}}]"
        )
    return (
        f"MATCH (n:{_labels(paged)}) WHERE n.`{paged.key}` >= $start "
        f"WITH n, n.`{paged.key}` AS key ORDER BY key LIMIT $size "
        f"RETURN count(*) AS keys, last(collect(key)) AS last, collect({rows}) AS rows"
    )


def create_nodes(kind: NodeType) -> str:
    return f"UNWIND $rows AS row CREATE (n:{_labels(kind)}) SET n = {_row(kind)}"


def merge_nodes(kind: NodeType) -> str:
    return (
        f"UNWIND $rows AS row MERGE (n:{_labels(kind)} {{`{kind.key}`: row.`{kind.key}`}}) "
        f"SET n += {_row(kind)}"
    )


def delete_nodes(kind: NodeType) -> str:
    return f"UNWIND $keys AS key {_find('n', kind, 'key')} DETACH DELETE n"


def create_edges(kind: EdgeType) -> str:
    properties = ", ".join(f"`{p.name}`: row.`{p.name}`" for p in kind.properties)
    return (
        f"UNWIND $rows AS row WITH {_row(kind)} AS row {_find('n', kind.source, 'row.source')} "
        f"{_find('m', kind.target, 'row.target')} CREATE (n)-[:`{kind.name}` {{{properties}}}]->(m)"
    )


def delete_edges(kind: EdgeType) -> str:
    return (
        f"UNWIND $keys AS key {_find('n', kind.source, 'key')} "
        f"MATCH (n)-[e:`{kind.name}`]->(:`{own_label(kind.target)}`) DELETE e"
    )


def _row(kind: Kind) -> str:
    return f"row {{{_converted(kind, 'localdatetime', 'row')}}}" if time_properties(kind) else "row"


def _converted(kind: Kind, function: str, variable: str) -> str:
    """The parts of a map projection that passes each time through `function`."""
    times = [f"`{name}`: {function}({variable}.`{name}`)" for name in time_properties(kind)]
    return ", ".join([".*", *times])


def _indexed_label(kind: NodeType) -> str:
    """A constraint must not bind others' nodes. Batch is ours alone, and queries start there."""
    return kind.label if kind == BATCH else own_label(kind)


def _labels(kind: NodeType) -> str:
    return f"`{kind.label}`:`{own_label(kind)}`"


def _find(variable: str, kind: NodeType, key: str) -> str:
    # Without the hint, a plan made while the label was nearly empty could scan it for every row.
    return (
        f"MATCH ({variable}:{_labels(kind)} {{`{kind.key}`: {key}}}) "
        f"USING INDEX SEEK {variable}:`{_indexed_label(kind)}`(`{kind.key}`)"
    )
