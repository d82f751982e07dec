"""Times export, import and check on the simulated mill, each beside its usual alternative."""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyshacl
import rdflib

from lotcause import Project
from lotcause.schema.rdf.files import vocabulary
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate


def timed(work, *arguments, **options):
    """In processor time, which other work on the machine disturbs less than the clock's."""
    start = time.process_time()
    result = work(*arguments, **options)
    return time.process_time() - start, result


def traced_mill(folder, batches):
    simulate(hot_strip_mill(), batches, seed=1).write(folder)
    project = Project(folder / "store")
    project.run(folder / "batches.csv", folder / "plant.toml")
    return project


def own_times(project, folder):
    """Whole commands, from opening the store to the finished file."""
    names = ("graph.ttl", "graph.jsonld", "tables.xlsx", "tables", "tables.csv", "plant.zip")
    seconds = {f"export {name}": timed(project.export, folder / name)[0] for name in names}
    seconds["import plant.zip"], _ = timed(Project(folder / "copy").import_, folder / "plant.zip")
    seconds["check"], violations = timed(project.check)
    assert not violations
    return seconds


def peer_times(folder):
    """The peers get a head start: their data is already in memory."""
    graph = rdflib.Graph().parse(folder / "graph.ttl")
    tables = {path.stem: pd.read_parquet(path) for path in (folder / "tables").glob("*.parquet")}

    def to_excel():
        with pd.ExcelWriter(folder / "peer.xlsx", engine="xlsxwriter") as workbook:
            for name, table in tables.items():
                table.to_excel(workbook, sheet_name=name, index=False)

    peers = {
        f"export graph.{suffix}": ("rdflib", timed(graph.serialize, folder / "peer", syntax)[0])
        for suffix, syntax in (("ttl", "turtle"), ("jsonld", "json-ld"))
    }
    peers["export tables.xlsx"] = ("pandas to_excel", timed(to_excel)[0])
    seconds, (conforms, _, report) = timed(pyshacl.validate, graph, shacl_graph=vocabulary())
    assert conforms, report
    return peers | {"check": ("pySHACL", seconds)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--batches",
        type=int,
        nargs="+",
        default=[2_000, 10_000, 100_000],
        help="The sizes to run. The peers run at the first.",
    )
    sizes, own = parser.parse_args().batches, []
    for batches in sizes:
        with TemporaryDirectory() as scratch:
            own.append(own_times(traced_mill(Path(scratch), batches), Path(scratch)))
            if len(own) == 1:
                peers = peer_times(Path(scratch))
    header = ["Command", *(f"{size:,} batches" for size in sizes), f"Peer, at {sizes[0]:,}"]
    rows = [header, ["---"] * len(header)]
    for command, ours in own[0].items():
        peer, its = peers.get(command, ("", 0))
        ratio = peer and f"{peer} takes {its / ours:.1f} times as long"
        rows.append([f"`{command}`", *(f"{times[command]:.1f} s" for times in own), ratio])
    print("\n".join(f"| {' | '.join(row)} |" for row in rows))


if __name__ == "__main__":
    main()
