"""Where the server is, and who to sign in as."""

import os
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from lotcause.errors import StoreError

_SCHEMES = ("neo4j", "neo4j+s", "neo4j+ssc", "bolt", "bolt+s", "bolt+ssc")


@dataclass(frozen=True)
class Address:
    server: str
    database: str | None
    """None for the user's home database."""
    username: str
    password: str | None = field(repr=False)

    def __str__(self) -> str:
        return f"{self.server}/{self.database}" if self.database else self.server


def read_address(url: str) -> Address:
    """A refused URL is never repeated, since it may hold a password."""
    if "@" in url:
        raise StoreError(
            "A store's URL cannot hold a user or a password, which would be seen in logs. "
            "Set NEO4J_USERNAME and NEO4J_PASSWORD instead."
        )
    if url.partition("://")[0].lower() not in _SCHEMES:
        schemes = ", ".join(f"{scheme}://" for scheme in _SCHEMES)
        raise StoreError(f"A store is a folder, or a URL that starts with one of {schemes}.")
    try:
        parts = urlsplit(url)
        database = unquote(parts.path.strip("/"))
        is_valid = parts.hostname and parts.port != 0 and not (parts.query or parts.fragment)
    except ValueError:
        is_valid = False
    if not is_valid or "/" in database:
        raise StoreError("A store's URL should look like neo4j://HOST, then :PORT and /DATABASE.")
    return Address(
        server=f"{parts.scheme}://{parts.netloc}",
        database=database or os.environ.get("NEO4J_DATABASE") or None,
        username=os.environ.get("NEO4J_USERNAME") or "neo4j",
        password=os.environ.get("NEO4J_PASSWORD") or None,
    )
