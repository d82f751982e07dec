"""Finds the network of a history with the least work: remembered, cached, refitted or learned."""

from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from lotcause import __version__
from lotcause.inference.knowledge import Knowledge
from lotcause.inference.learning import learn, refit, structure_of
from lotcause.inference.network import Network
from lotcause.inference.packing import pack, unpack
from lotcause.inference.structure import Origin, Structure
from lotcause.kg.cache import Cache
from lotcause.kg.causes import read_structure
from lotcause.kg.store import Snapshot
from lotcause.project.base import log
from lotcause.schema.batches import BatchTable

_STRUCTURE = TypeAdapter(Structure)


class Networks:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._last: tuple[str, Network] | None = None

    def find(
        self, graph: Snapshot, history: BatchTable, knowledge: Knowledge, *, relearn: bool = False
    ) -> Network:
        """`history` is in order of time."""
        now = Origin.of(history, knowledge.link_fingerprint())
        kept = None if relearn else _stored(graph)
        if kept and not kept.origin.serves(now):
            kept = None
        key = f"{__version__} {now} {history.plant.model_dump_json()}"
        network = self._recall(key)
        if not network or network.origin not in (now, kept and kept.origin):
            network = (refit(history, knowledge, kept) if kept else None) or learn(
                history, knowledge
            )
            self._cache.put("network", key, pack(network))
        self._last = key, network
        if network.origin != now:
            log.warning(
                "The links were learned when the store held %s batches. It now holds %s, and what "
                "has been loaded since agrees with them. `trace --relearn` learns them anew.",
                *(f"{network.origin.batches:,}", f"{now.batches:,}"),
            )
        return network

    def _recall(self, key: str) -> Network | None:
        if (last := self._last) and last[0] == key:
            return last[1]
        return unpack(cached) if (cached := self._cache.get("network", key)) else None


def unless_stored(graph: Snapshot, network: Network) -> dict[str, str | int] | None:
    """The properties of its Network node, or None if the graph holds that already."""
    if (kept := _stored(graph)) and kept.origin == network.origin:
        return None
    structure = _STRUCTURE.dump_json(structure_of(network)).decode()
    return {"batches": network.origin.batches, "structure": structure}


def _stored(graph: Snapshot) -> Structure | None:
    with suppress(ValidationError):  # it can be learned again
        return _STRUCTURE.validate_json(read_structure(graph, __version__) or "")
    return None
