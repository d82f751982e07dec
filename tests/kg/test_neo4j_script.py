"""scripts/neo4j. That it starts, restarts and stops a server is shown by every other Neo4j test."""

import os
import subprocess
import sys

from tests.neo4j_server import SCRIPT, free_port


def script(*arguments, password="long enough"):
    command = [sys.executable, SCRIPT, *map(str, arguments)]
    environment = {**os.environ, "NEO4J_PASSWORD": password}
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    return done.returncode, done.stderr


def test_there_is_no_default_password(tmp_path):
    status, said = script("start", tmp_path / "server", free_port(), password="")
    assert (status, "Set NEO4J_PASSWORD" in said) == (1, True)
    assert not (tmp_path / "server").exists()


def test_a_folder_of_other_files_is_left_alone(tmp_path, write):
    write("thesis.docx", "years of work")
    assert "holds other files" in script("start", tmp_path, free_port())[1]
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.docx"]


def test_a_folder_or_port_in_use_is_refused(neo4j_server, tmp_path):
    assert "already running" in script("start", neo4j_server.folder, free_port())[1]
    assert "is in use" in script("start", tmp_path, neo4j_server.port)[1]


def test_stop_spares_a_program_that_took_over_the_process_id(tmp_path, write):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        write("server.pid", str(other.pid))
        assert "No server is running" in script("stop", tmp_path)[1]
        other.communicate(b"\n")
    assert other.returncode == 0
