"""Harms writing commands, and holds the store to its old state or its new one."""

import os
import random
import re
import shutil
import signal
import socket
import time
from collections import Counter
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from io import StringIO
from pathlib import Path

from lotcause import Project
from lotcause.cli import main
from lotcause.kg.embedded.folder import Folder
from lotcause.schema.graph import table_name
from tests.faults import scenes
from tests.faults.victim import Victim, at_each_write, at_write, end_in
from tests.sample_plant import whole_graph

_INSIDE_THE_WRITE = 0.8
_CHECKED_EVERY = 25
_FILE_STEP_SECONDS, _NEO4J_STEP_SECONDS = 0.001, 0.03
_NO_ROOM = re.compile("Error: .*(No space left|File too large)")


def fingerprint(store):
    """Everything in the graph, but for when commands ran and how long they took."""
    return {
        table_name(kind): (frame if kind.layer == "observed" else _untimed(frame)).to_csv()
        for kind, frame in whole_graph(store).items()
        if len(frame)
    }


def _contents(folder):
    with Folder(Path(folder)).open() as opened:
        return {table: opened.content(table) for table in opened.files}


def _untimed(frame):
    return frame.select_dtypes(exclude="datetime").drop(columns="seconds", errors="ignore")


class Trials:
    """Of one command on one store, in the folder of `scenes.write_files`. `server` is Neo4j's."""

    def __init__(self, command, store, server=None, seed=0):
        self.command, self.store, self.server = command, store, server
        self.arguments, self.random = scenes.arguments(command, store), random.Random(seed)
        self.counts = Counter()
        self.reset()
        self.old, self._old_contents = fingerprint(store), server or _contents(store)
        with redirect_stdout(StringIO()), redirect_stderr(StringIO()):
            main(self.arguments, standalone_mode=False)  # this also loads what it imports
        self.new = fingerprint(store)
        assert self.new != self.old, f"{command} writes nothing"
        self.reset()
        rehearsal = Victim(self.arguments, lambda: at_each_write(lambda: print("\0"))).wait()
        self.writes, self.seconds = rehearsal.printed.count("\0"), rehearsal.seconds
        assert self.verdict(counted=False) == "new"

    def reset(self):
        starts_empty = self.command in scenes.FROM_NOTHING
        if self.server:
            self.server.empty()
            if not starts_empty:
                Project(self.store).import_("plant.zip")
        else:
            shutil.rmtree(self.store, ignore_errors=True)
            if not starts_empty:
                shutil.copytree("start.graph", self.store)

    def cut_short(self, *, by_ctrl_c=False):
        """At one random moment, which is drawn again if the command was done by then."""
        is_inside, struck = self.random.random() < _INSIDE_THE_WRITE, False
        expected = (130,) if by_ctrl_c else (-signal.SIGALRM, -signal.SIGPROF)
        while not struck:
            ending = Victim(self.arguments, self._moment(is_inside, by_ctrl_c)).wait()
            assert ending.status in (0, *expected) and "Traceback" not in ending.printed, ending
            struck = bool(ending.status) or (
                by_ctrl_c and self.command == "watch"
            )  # it exits with 0
            assert self.verdict(counted=struck) == "new" or struck, ending
        self.counts["inside"] += is_inside

    def _moment(self, is_inside, by_ctrl_c):
        end = partial(end_in, by_ctrl_c=by_ctrl_c)
        if not is_inside:
            return partial(end, self.random.uniform(0, self.seconds), clock=signal.ITIMER_PROF)
        # Some way into a step, so that it may fall between opening a file and writing it.
        delay = self.random.uniform(0, _NEO4J_STEP_SECONDS if self.server else _FILE_STEP_SECONDS)
        number, undoing = self.random.randrange(self.writes), self.random.random() < 0.25
        return partial(at_write, number, partial(end, delay), undoing=undoing)

    def starve(self, shortage):
        """Run it on a disk that `shortage` fills, which is given a number from 0 to 1."""
        with shortage(self.store, self.random.random()) as harm:
            ending = Victim(self.arguments, harm).wait()
        verdict = self.verdict()
        assert "Traceback" not in ending.printed, ending
        if ending.status:
            assert ending.status == 1 and _NO_ROOM.search(ending.printed), ending
        # `watch` can fail at its second write, which only marks its alerts as shown.
        assert verdict == ("old" if ending.status else "new") or self.command == "watch", ending

    def restart_server(self):
        """Kill Neo4j in the middle of the write. The command may outlast that, or give up."""
        number = self.random.randrange(1, self.writes)
        stop = partial(signal.raise_signal, signal.SIGSTOP)
        victim = Victim(self.arguments, partial(at_write, number, stop, undoing=False))
        os.waitpid(victim.pid, os.WUNTRACED)
        os.kill(victim.pid, signal.SIGCONT)
        time.sleep(self.random.uniform(0, _NEO4J_STEP_SECONDS))
        self.server.kill()
        with suppress(ConnectionRefusedError):  # its port is free once it has quite gone
            while True:
                with suppress(ConnectionResetError):
                    socket.create_connection(("127.0.0.1", self.server.port)).close()
                time.sleep(0.1)
        self.server.start()
        ending = victim.wait()
        assert ending.status in (0, 1) and "Traceback" not in ending.printed, ending
        assert self.verdict() == "new" or ending.status, ending

    def verdict(self, *, counted=True):
        """`old` or `new`. What an old one leaves lying about stays, for the next trial to meet."""
        found = self.old if self._has_the_old_bytes() else fingerprint(self.store)
        assert found in (self.old, self.new), f"{self.command} left a mixture"
        verdict = "old" if found == self.old else "new"
        if self.server:  # rather than wait for the lease of a dead writer to run out
            self.server.run("MATCH (s:LotcauseStore) REMOVE s.held_until")
        # The same graph gets the same answer from `check`, which costs more than a trial.
        if found and counted and (self.counts[verdict] + 1) % _CHECKED_EVERY == 0:
            assert Project(self.store).check() == []
        self.counts[verdict] += counted
        if verdict == "new":
            self.reset()
        return verdict

    def _has_the_old_bytes(self):
        return not self.server and _contents(self.store) == self._old_contents

    def finish(self):
        """Running it again, undisturbed, completes it."""
        ending = Victim(self.arguments).wait()
        assert ending.status == 0, ending.printed
        assert fingerprint(self.store) == self.new
        assert Project(self.store).check() == []
        return self.counts
