"""What every store says, in the same words, when it cannot do as asked."""

import getpass
import os
import socket
from contextlib import suppress
from datetime import datetime

from lotcause.errors import QueryError, StoreBusyError, StoreError
from lotcause.kg.store import FORMAT_VERSION, MAX_ROWS

TOO_MANY_ROWS = f"it returns more than {MAX_ROWS:,} rows. Add a LIMIT."


def never_written(store: object) -> StoreError:
    return StoreError(f"There is no store at {store} yet: `lotcause ingest` makes one.")


def too_new(store: object, format_version: int) -> StoreError:
    return StoreError(
        f"The store {store} has format {format_version}, and this lotcause "
        f"reads up to format {FORMAT_VERSION}. Upgrade lotcause."
    )


def out_of_time(timeout: float) -> QueryError:
    return QueryError(f"The query was stopped after {timeout:g} s. Narrow it, or raise --timeout.")


def being_written(store: object, holder: str) -> StoreBusyError:
    return StoreBusyError(
        f"The store {store} is being written by {holder}. Try again when it is done."
    )


def this_process() -> str:
    """How a writer is named to those who wait for it."""
    user = "an unnamed user"
    with suppress(KeyError, OSError):  # containers often run under an id with no name
        user = getpass.getuser()
    since = f"{datetime.now():%Y-%m-%d %H:%M:%S}"
    return f"{user} on {socket.gethostname()} (process {os.getpid()}, since {since})"
