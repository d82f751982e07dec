"""Disks that run out of room, and files that rot."""

import resource
import shutil
from collections import Counter
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from tests.faults.victim import Victim

DAMAGES = {
    "truncated": lambda content, place: content[:place],
    "bit flipped": lambda old, at: old[:at] + bytes([old[at] ^ 1]) + old[at + 1 :],
    "missing": lambda content, place: None,
}
_ASKED = (
    ["query", "MATCH (r:Result) RETURN r.state, count(r) AS n ORDER BY r.state"],
    ["trace", "B10"],
    ["check"],
)


@contextmanager
def small_files(store, share):
    """A limit on the size of a file, which any user may set."""
    most = 1_000 + int(share**2 * 30_000)
    yield partial(resource.setrlimit, resource.RLIMIT_FSIZE, (most, most))


@contextmanager
def full_disk(store, share):
    """For a store on a small file system of its own."""
    filler = Path(store).with_name("filler")
    room = shutil.disk_usage(filler.parent).free - int(share**2 * 150_000)
    with suppress(OSError):
        filler.write_bytes(bytes(room))
    try:
        yield lambda: None
    finally:
        filler.unlink()


def damage_files(store, random, pattern="*"):
    """Each file in each way. A command must name the damage, or answer as it did before."""

    def answers(location):
        for asked in _ASKED:
            yield Victim([*asked, "--store", location]).wait()

    list(answers(store))  # so that it has a cache, and traced causes
    expected, counts = [ending.printed for ending in answers(store)], Counter()
    files = [path for path in Path(store).rglob(pattern) if path.is_file() and path.stat().st_size]
    for path, damage in ((path, damage) for path in sorted(files) for damage in DAMAGES.values()):
        shutil.rmtree("damaged.graph", ignore_errors=True)
        victim = Path(shutil.copytree(store, "damaged.graph"), path.relative_to(store))
        victim.unlink()
        if (
            content := damage(path.read_bytes(), random.randrange(path.stat().st_size))
        ) is not None:
            victim.write_bytes(content)
        endings = list(answers("damaged.graph"))
        for ending, sound in zip(endings, expected, strict=True):
            is_named = ending.status == 1 and f"is damaged: {path.name}" in ending.printed
            assert is_named or _results(ending.printed) == _results(sound), (path, ending)
        assert endings[-1].status == ("cache" not in path.parts), f"check on {path}"
        counts["named" if endings[-1].status else "made again"] += 1
    return counts


def _results(printed):
    return [line for line in printed.splitlines() if not line.endswith("...")]  # less progress
