"""Runs a user's query in a child process, where a hang or a crash costs only that query."""

import json
import math
import re
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from lotcause.errors import QueryError
from lotcause.kg.plain import plain
from lotcause.kg.refusals import TOO_MANY_ROWS, out_of_time
from lotcause.kg.store import MAX_ROWS
from lotcause.schema.rows import Rows

# Address space beyond the database's own mappings: libraries, threads and the rows returned.
_HEADROOM_BYTES = 6 << 30


def run_query(path: Path, cypher: str, parameters: Mapping[str, Any], timeout: float) -> Rows:
    request = {"path": str(path), "cypher": cypher, "parameters": dict(parameters)}
    try:
        child = subprocess.run(
            # -P: a file in the working folder must not stand in for a module.
            [sys.executable, "-P", "-m", __name__],
            input=json.dumps({**request, "timeout": timeout}, default=_plain).encode(),
            capture_output=True,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise out_of_time(timeout) from None
    if child.returncode:
        raise QueryError("The query crashed or ran out of memory. The store is unharmed.")
    answer = json.loads(child.stdout)
    if "error" in answer:
        raise QueryError(f"The query failed: {answer['error']}")
    return Rows(answer["columns"], answer["values"])


def _answer(path: Path, cypher: str, parameters: dict[str, Any], timeout: float) -> dict[str, Any]:
    from lotcause.kg.embedded.database import connect, execute, mapping_bytes

    size = path.stat().st_size
    if sys.platform == "linux":
        import resource
        import signal

        signal.alarm(math.ceil(timeout) + 1)  # ends the query even if the parent was killed
        if resource.getrlimit(resource.RLIMIT_AS)[0] == resource.RLIM_INFINITY:
            resource.setrlimit(resource.RLIMIT_AS, (2 * mapping_bytes(size) + _HEADROOM_BYTES,) * 2)
    try:
        with connect(path, size, read_only=True) as connection:
            result = execute(connection, cypher, parameters)
            if result.get_num_tuples() > MAX_ROWS:
                return {"error": TOO_MANY_ROWS}
            return {"columns": result.get_column_names(), "values": _plain(result.get_all())}
    except RuntimeError as error:
        return {"error": re.sub(r"^\w+ exception: ", "", str(error))}


def _plain(value: Any) -> Any:
    return plain(value, _unwrap)


def _unwrap(value: Any) -> Any:
    match value:
        case {"_NODES": nodes, "_RELS": edges}:
            return {"nodes": nodes, "edges": edges}
        case {"_LABEL": _}:
            return {k: v for k, v in value.items() if v is not None and k[0] != "_"}
    return value


if __name__ == "__main__":
    asked = json.loads(sys.stdin.buffer.read())
    sys.stdout.write(json.dumps(_answer(Path(asked.pop("path")), **asked)))
