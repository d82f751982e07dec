"""Runs transactions on the server, and words its failures for the user."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import neo4j
from neo4j import exceptions

from lotcause.errors import StoreError, StoreUnreachableError
from lotcause.kg.neo4j.address import Address
from lotcause.schema.names import quoted

T = TypeVar("T")
Runner = neo4j.ManagedTransaction | neo4j.Transaction

_CONNECT_SECONDS = 10.0
# Long enough for a cluster to elect a new leader.
_RETRY_SECONDS = 15.0
# After this the server frees the locks of a writer that froze in mid-transaction.
_WRITE_SECONDS = 120.0
_AWAY = (exceptions.ServiceUnavailable, exceptions.SessionExpired, exceptions.DatabaseUnavailable)

# Otherwise Python prints the driver's warnings about each retry, when logging is not set up.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Connection:
    """Each transaction sees those before it, on whichever member of a cluster it runs."""

    def __init__(self, driver: neo4j.Driver, address: Address) -> None:
        self.address = address
        self._driver = driver

    def session(self, **settings: Any) -> neo4j.Session:
        return self._driver.session(
            database=self.address.database,
            bookmark_manager=self._driver.execute_query_bookmark_manager,
            **settings,
        )

    def read(self, work: Callable[[Runner], T]) -> T:
        with self.session() as session:
            return session.execute_read(work)

    def write(self, work: Callable[[Runner], T]) -> T:
        with self.session() as session:
            return session.execute_write(
                neo4j.unit_of_work(timeout=_WRITE_SECONDS)(lambda transaction: work(transaction))
            )


@contextmanager
def connect(address: Address) -> Iterator[Connection]:
    """Whatever the driver raises inside the block becomes a StoreError."""
    connected = False
    try:
        with neo4j.GraphDatabase.driver(
            address.server,
            auth=(address.username, address.password) if address.password else None,
            user_agent="lotcause",
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=2 * _CONNECT_SECONDS,
            max_transaction_retry_time=_RETRY_SECONDS,
            notifications_min_severity="OFF",
            telemetry_disabled=True,
        ) as driver:
            connection = Connection(driver, address)
            with connection.session(default_access_mode=neo4j.READ_ACCESS) as session:
                session.run("RETURN 1").consume()  # not retried, so a wrong address fails at once
            connected = True
            yield connection
    except (exceptions.Neo4jError, exceptions.DriverError) as error:
        is_away = isinstance(error, _AWAY)
        message = _explain(error, address, connected=connected)
        raise (StoreUnreachableError if is_away else StoreError)(message) from error


def first_line(error: Exception) -> str:
    return (getattr(error, "message", None) or str(error)).strip().partition("\n")[0]


def _explain(error: Exception, address: Address, *, connected: bool) -> str:
    server, code = f"Neo4j at {address.server}", getattr(error, "code", None) or ""
    if code.endswith(".AuthenticationRateLimit"):
        return f"{server} has had too many wrong passwords. Check NEO4J_PASSWORD, and wait a while."
    if isinstance(error, exceptions.AuthError):
        if not address.password:
            return f"{server} needs a password: set NEO4J_PASSWORD."
        return f"{server} refused the user or password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
    if code.endswith(".DatabaseNotFound") and address.database:
        return f"{server} has no database {quoted(address.database)}."
    if isinstance(error, exceptions.Neo4jError):
        return f"{server} failed: {first_line(error)}"
    if connected:
        return f"The connection to {server} was lost. Run the command again once it is back."
    advice = "it is running, and that this is its Bolt port"
    if "+s" in address.server.partition("://")[0]:
        advice += ", with a certificate that this machine trusts"
    return f"{server} does not answer. Check that {advice}."
