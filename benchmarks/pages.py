"""How long each page of `lotcause serve` takes to answer, over HTTP.

Without a STORE, a simulated mill is loaded, and the pages are also timed while it takes in more
batches and after a cause is confirmed. A STORE that is named is only read.
"""

import argparse
import re
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from benchmarks.scoring import row
from lotcause import Project
from lotcause.simulate.cases import mill
from lotcause.web.app import create_app, first_pages

REPEATS = 5
LOTCAUSE = [sys.executable, "-m", "lotcause"]


def addresses(store):
    """The navigation's pages, and some that are not warmed: filtered, searched, other batches."""
    project, pages = Project(store), first_pages(create_app(store))
    older = project.search(outcome="explained", offset=20, limit=1).rows
    filters = {f"where.{kind}": values[0] for kind, values in project.contents().conditions.items()}
    for defect in older:
        pages["Another batch"] = "/batch?" + urlencode({"id": defect["batch"]})
        pages["Search by id"] = "/batches?" + urlencode({"text": defect["batch"][-3:]})
        pages["Search by cause"] = "/batches?" + urlencode({"cause": defect["causes"][0]})
    pages["Overview, filtered"] = "/?" + urlencode(dict(list(filters.items())[-1:]))
    return pages | {"Mined claims": "/claims?show=mined"}


@contextmanager
def served(store):
    """A function that gives the milliseconds that an address takes."""
    command = [*LOTCAUSE, "serve", "--port", "0", "--store", str(store)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            root = re.search(r"http://\S+(?=/)", server.stdout.readline())[0]
            opener = build_opener(ProxyHandler({}))

            def milliseconds(address):
                start = time.perf_counter()
                with opener.open(root + address) as answer:
                    answer.read()
                return 1000 * (time.perf_counter() - start)

            yield milliseconds
        finally:
            server.terminate()


def time_pages(store):
    """The median milliseconds of each page, by its name, once the app is warm."""
    with served(store) as milliseconds:
        return medians(milliseconds, addresses(store))


def medians(milliseconds, pages):
    for address in pages.values():
        milliseconds(address)
    return {
        name: statistics.median(milliseconds(address) for _ in range(REPEATS))
        for name, address in pages.items()
    }


def time_under_change(folder):
    store, project = folder / "store", Project(folder / "store")
    header, *lines = (folder / "batches.csv").read_text(encoding="utf-8").splitlines(True)
    split = len(lines) - len(lines) // 100
    for name, part in (("earlier.csv", lines[:split]), ("later.csv", lines[split:])):
        (folder / name).write_text("".join([header, *part]), encoding="utf-8")
    project.run(folder / "earlier.csv", folder / "plant.toml")
    pages, busy = addresses(store), {}
    with served(store) as milliseconds:
        warm = medians(milliseconds, pages)
        loading = [*LOTCAUSE, "ingest", folder / "later.csv", "--store", store]
        with subprocess.Popen(loading, stdout=subprocess.DEVNULL) as ingest:
            while ingest.poll() is None:
                for name, address in pages.items():
                    busy.setdefault(name, []).append(milliseconds(address))
        medians(milliseconds, pages)
        [defect] = project.search(outcome="explained", limit=1).rows
        project.confirm(batch=defect["batch"], quality=defect["quality"], cause=defect["causes"][0])
        after = {name: milliseconds(address) for name, address in pages.items()}
    row("Page", "Warm ms", "During an ingest ms", "Straight after a verdict ms")
    row(*["---"] * 4)
    for name in pages:
        row(name, *(f"{ms:.0f}" for ms in (warm[name], statistics.median(busy[name]), after[name])))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("store", nargs="?", metavar="STORE")
    parser.add_argument("--batches", type=int, default=100_000)
    options = parser.parse_args()
    if options.store:
        row("Page", "Warm ms")
        row("---", "---")
        for name, median in time_pages(options.store).items():
            row(name, f"{median:.0f}")
        return
    with TemporaryDirectory() as scratch:
        mill(2001, options.batches).write(Path(scratch))
        time_under_change(Path(scratch))


if __name__ == "__main__":
    main()
