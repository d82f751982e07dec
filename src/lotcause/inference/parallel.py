"""Independent pieces of work on several cores. Each piece adds up its numbers alone, so the
results are the same on any machine."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 4  # each holds its own temporary arrays
WORTH_THREADS = 20_000  # batches; on shorter arrays, threads mostly wait for Python's lock


def each(
    work: Callable[[Item], Result], items: Iterable[Item], *, threads: bool = True
) -> Iterator[Result]:
    if not threads:
        yield from map(work, items)
        return
    with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
        yield from pool.map(work, items)
