"""Drivers in the graph."""

from collections.abc import Sequence

import pandas as pd
from pydantic import TypeAdapter, ValidationError

from lotcause.errors import StoreError
from lotcause.kg.frames import ENDS, conform
from lotcause.kg.process import add_derived, replace_nodes
from lotcause.kg.store import Snapshot, Transaction
from lotcause.schema.drivers import JOINED_BY, Breakdown, Driver, driver_rows
from lotcause.schema.names import compound_key
from lotcause.schema.ontology.drivers import DRIVER, INVOLVES, RAISES

_BREAKDOWN = TypeAdapter(Breakdown)


def replace_drivers(graph: Transaction, drivers: Sequence[Driver]) -> None:
    """Touches nothing if they are the stored ones, since that would be a revision."""
    ids = [compound_key(driver.quality, str(driver.rank)) for driver in drivers]
    plots = [_BREAKDOWN.dump_json(driver.breakdown).decode() for driver in drivers]
    nodes = conform(DRIVER, driver_rows(drivers).to_frame().assign(id=ids, breakdown=plots))
    if nodes.equals(graph.nodes(DRIVER)):
        return
    pairs = list(zip(ids, drivers, strict=True))
    involved = [(key, name) for key, driver in pairs for name in driver.parameters]
    add_derived(graph, (name for _, name in involved))
    replace_nodes(graph, DRIVER, nodes)
    graph.replace_edges(INVOLVES, pd.DataFrame(involved, columns=ENDS))
    graph.replace_edges(RAISES, pd.DataFrame([(key, d.quality) for key, d in pairs], columns=ENDS))


def read_drivers(graph: Snapshot) -> list[Driver]:
    """By quality and rank."""
    nodes, involved = graph.nodes(DRIVER).sort_values(["quality", "rank"]), graph.edges(INVOLVES)
    drivers = []
    for node in nodes.astype(object).where(nodes.notna(), None).to_dict("records"):
        fields = {str(name): value for name, value in node.items()}
        names = involved["target"][involved["source"] == fields.pop("id")]
        listed = JOINED_BY + fields["parameters"] + JOINED_BY  # a name may hold the joint itself
        fields["parameters"] = tuple(
            sorted(names, key=lambda name: listed.find(JOINED_BY + name + JOINED_BY))
        )
        try:
            fields["breakdown"] = _BREAKDOWN.validate_json(fields["breakdown"])
        except ValidationError:
            raise StoreError("A driver is damaged. `lotcause drivers` writes them anew.") from None
        drivers.append(Driver(**fields))
    return drivers
