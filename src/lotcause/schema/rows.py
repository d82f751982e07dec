"""A plain table of answers."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Rows:
    """Named columns of plain Python values. Iterating gives a dict for each row."""

    columns: Sequence[str]
    values: Sequence[Sequence[Any]]

    @classmethod
    def of(cls, kind: type[Any], records: Iterable[Any]) -> Self:
        """A column for each field of a dataclass."""
        names = [field.name for field in fields(kind)]
        return cls(names, [[getattr(record, name) for name in names] for record in records])

    def __len__(self) -> int:
        return len(self.values)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return (dict(zip(self.columns, row, strict=True)) for row in self.values)

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(list(self.values), columns=list(self.columns))
