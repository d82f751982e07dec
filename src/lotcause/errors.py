"""Every error that lotcause raises on purpose. Its text is written for the user."""


class LotcauseError(Exception):
    """The root of them all."""


class InputError(LotcauseError):
    """A file, the plant description or an argument cannot be used as it is."""


class StoreError(LotcauseError):
    """The store is missing, damaged, too new or cannot be written."""


class StoreBusyError(StoreError):
    """Another writer holds the store."""


class StoreUnreachableError(StoreError):
    """The server that holds the store does not answer."""


class QueryError(LotcauseError):
    """A Cypher query was refused, failed or ran out of time."""
