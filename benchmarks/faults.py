"""Kills, interrupts, starves and crowds the writing commands, and damages a store's files.

It stops at the first store that holds a mixture, fails `check` or gives a traceback. It needs a
system with fork. The harness is that of tests/faults, which runs a small part of this in CI.
"""

import argparse
import logging
import os
import random
import subprocess
import tempfile
from collections import Counter
from contextlib import chdir, contextmanager
from pathlib import Path

from lotcause import Project
from tests.faults import scenes
from tests.faults.crowd import crowd
from tests.faults.disk import damage_files, full_disk, small_files
from tests.faults.trials import Trials
from tests.neo4j_server import LocalServer


def tell(what, counts):
    print(f"{what:40}", ", ".join(f"{name} {count}" for name, count in counts.items()), flush=True)


def harm_each_command(store, server, options, kills, shortage=None):
    totals = {"killed": Counter(), "interrupted": Counter(), "out of room": Counter()}
    for seed, command in enumerate(options.command or scenes.COMMANDS, options.seed):
        with scenes.sped_up(command):
            trials = Trials(command, store, server, seed)
            for harm, times in zip(totals, (kills, kills // 10, kills // 10), strict=True):
                trials.counts = Counter()
                for _ in range(times):
                    if harm != "out of room":
                        trials.cut_short(by_ctrl_c=harm == "interrupted")
                    elif shortage:
                        trials.starve(shortage)
                totals[harm] += trials.counts
                if harm == "killed":
                    tell(f"  {command}, killed", trials.counts)
            trials.finish()
    for harm, counts in totals.items():
        tell(f"all commands, {harm}", counts or {"trials": 0})


@contextmanager
def small_disk(folder):
    """Gives the way to run out of room. Mounting takes root."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "none", folder]
    is_mounted = subprocess.run(mount, capture_output=True, check=False).returncode == 0
    try:
        yield full_disk if is_mounted else small_files
    finally:
        if is_mounted:
            subprocess.run(["umount", folder], check=True)


def embedded(options):
    with small_disk(Path("disk")) as shortage:
        print(f"The embedded store, short of room by {shortage.__name__}")
        harm_each_command("disk/plant.graph", None, options, options.kills, shortage)
    tell("two writers, three readers", crowd("crowd.graph", options.files, readers=3))
    Project("sound.graph").import_("plant.zip")
    tell("damaged files", damage_files("sound.graph", random.Random(options.seed)))


def on_neo4j(options):
    print("Neo4j")
    with LocalServer(Path("neo4j").resolve(), "768m", "-XX:TieredStopAtLevel=1") as server:
        os.environ.update(server.environment)
        if options.kills:
            harm_each_command(server.url, server, options, options.kills)
        trials = Trials("run", server.url, server, options.seed)
        for _ in range(options.restarts):
            trials.restart_server()
        tell("server killed during run", trials.finish())
        server.empty()
        tell("two writers, three readers", crowd(server.url, options.files, readers=3))


def main():
    stores = {"embedded": embedded, "neo4j": on_neo4j}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--store", choices=stores, action="append")
    parser.add_argument("--command", choices=scenes.COMMANDS, action="append")
    parser.add_argument("--kills", type=int, default=100, help="of each command")
    parser.add_argument("--restarts", type=int, default=3, help="of Neo4j")
    parser.add_argument("--files", type=int, default=10, help="for each of the two writers")
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    logging.getLogger("lotcause").addHandler(logging.NullHandler())
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        scenes.write_files(Path())
        for name in options.store or stores:
            stores[name](options)


if __name__ == "__main__":
    main()
