"""Keeps the newest samples in the graph, for steps that arrive later or span two exports."""

import base64
import zlib
from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from lotcause.errors import StoreError
from lotcause.ingestion.historian.trend import Floats, Moments, Trend
from lotcause.schema.names import compound_key, quoted

_PER_NODE = 1_000  # packed, they still fit in a spreadsheet's cell


def unpack(nodes: pd.DataFrame, new: Mapping[str, Trend]) -> dict[str, Trend]:
    """The kept samples of each tag, with the new ones laid over them."""
    parts: dict[str, list[tuple[Moments, Floats]]] = defaultdict(list)
    for key, tag, packed in zip(nodes["id"], nodes["tag"], nodes["packed"], strict=True):
        try:
            raw = zlib.decompressobj().decompress(base64.b64decode(packed), 16 * _PER_NODE)
            steps, values = np.frombuffer(raw, "<i8").reshape(2, -1)
        except (ValueError, TypeError, zlib.error):
            raise StoreError(f"The Samples node {quoted(key)} is damaged.") from None
        parts[tag].append((steps.cumsum(), values.view("<f8")))
    trends = dict(new)
    for tag, kept in parts.items():
        fresh = [(new[tag].times, new[tag].values)] if tag in new else []
        trends[tag] = Trend.of([*kept, *fresh])[0]
    return trends


def oldest_kept(trends: Mapping[str, Trend], most: int) -> int | None:
    """The moment after which no more than `most` samples lie; None if that is all of them."""
    if sum(map(len, trends.values())) <= most:
        return None
    newest = np.concatenate([trend.times[-most - 1 :] for trend in trends.values()])
    newest.partition(len(newest) - most - 1)
    return int(newest[-most - 1])


def pack(trends: Mapping[str, Trend], after: int | None) -> pd.DataFrame:
    rows = []
    for tag, trend in trends.items():
        first = 0 if after is None else int(np.searchsorted(trend.times, after, "right"))
        for start in range(first, len(trend), _PER_NODE):
            times = trend.times[start : start + _PER_NODE]
            values = trend.values[start : start + _PER_NODE]
            raw = np.diff(times, prepend=0).astype("<i8").tobytes() + values.astype("<f8").tobytes()
            since, until = times[[0, -1]].view("datetime64[us]")
            packed = base64.b64encode(zlib.compress(raw, 1)).decode()
            rows.append((compound_key(tag, str(since)), tag, since, until, len(times), packed))
    return pd.DataFrame(rows, columns=["id", "tag", "since", "until", "samples", "packed"])
