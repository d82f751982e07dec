"""A throw-away Neo4j server, started through scripts/neo4j, for tests and benchmarks."""

import os
import secrets
import signal
import socket
import subprocess
import sys
from pathlib import Path

import neo4j

SCRIPT = Path(__file__).resolve().parent.parent / "scripts" / "neo4j"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class LocalServer:
    def __init__(self, folder, heap, java_options=""):
        self.folder, self.heap, self.port = folder, heap, free_port()
        self.java_options = java_options
        self.url = f"neo4j://127.0.0.1:{self.port}"
        # With the characters that a shell, Java or Neo4j's own tool might take for syntax.
        self.password = f"@-{secrets.token_hex(8)} \"'\\#$"
        self.environment = {
            "NEO4J_USERNAME": "neo4j",
            "NEO4J_PASSWORD": self.password,
            "NEO4J_DATABASE": "",
        }

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.driver.close()
        self._script("stop", self.folder)

    def start(self):
        self._script("start", self.folder, str(self.port))
        self.driver = neo4j.GraphDatabase.driver(
            self.url, auth=("neo4j", self.password), notifications_min_severity="OFF"
        )

    def kill(self):
        self.driver.close()
        os.kill(int((self.folder / "server.pid").read_text()), signal.SIGKILL)

    def run(self, cypher, **parameters):
        """Cypher from outside lotcause, as another application would send it."""
        with self.driver.session() as session:
            return session.run(cypher, parameters).values()

    def empty(self):
        self.run("MATCH ()-[e]->() CALL (e) { DELETE e } IN TRANSACTIONS OF 10000 ROWS")
        self.run("MATCH (n) CALL (n) { DELETE n } IN TRANSACTIONS OF 2000 ROWS")

    def drop_schema(self):
        for [name] in self.run("SHOW CONSTRAINTS YIELD name"):
            self.run(f"DROP CONSTRAINT `{name}`")
        for [name] in self.run("SHOW RANGE INDEXES YIELD name"):
            self.run(f"DROP INDEX `{name}`")

    def _script(self, *arguments):
        environment = {**os.environ, **self.environment, "NEO4J_HEAP": self.heap}
        if self.java_options:
            environment["JDK_JAVA_OPTIONS"] = self.java_options
        command = [sys.executable, SCRIPT, *arguments]
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)
