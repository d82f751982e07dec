"""The command that drafts a plant description."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, log, warn
from lotcause.project.loading import paths_of
from lotcause.schema.summaries import Drafted

DEFAULT_PLANT = "plant.toml"


class Drafting(OnStore):
    def init(
        self,
        files: FilePath | Iterable[FilePath],
        plant: FilePath = DEFAULT_PLANT,
        *,
        qualities: str | Iterable[str] = (),
        batch: str | Iterable[str] = (),
        name: str | None = None,
        force: bool = False,
    ) -> Drafted:
        """Draft a commented plant description from the files. The store is not touched.

        `qualities` and `batch` name the columns that are judged and the key, in place of guesses.
        `name` is the plant's; by default, that of the draft's folder. A file that is at `plant`
        already is replaced only with `force`.
        """
        from lotcause.ingestion.drafting import draft_plant

        paths, path = paths_of(files), Path(plant)
        if path.exists() and any(file.exists() and path.samefile(file) for file in paths):
            raise InputError(f"{path} is one of the files to read. Name another with --plant.")
        exists = f"{path} exists. Name another with --plant, or replace it with --force."
        if path.exists() and not force:
            raise InputError(exists)
        log.info("Reading %s", ", ".join(file.name for file in paths))
        name = name or path.resolve().parent.name.strip() or "plant"
        document = draft_plant(paths, name, _listed(qualities), _listed(batch))
        try:
            with path.open("w" if force else "x", encoding="utf-8", errors="replace") as file:
                file.write(document.text())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        odd, refusal = _tried(paths, path)
        warn(warnings := [*document.warnings, *odd])
        return Drafted(str(path), [*document.guesses, *document.left_out()], warnings, refusal)


def _listed(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _tried(paths: Sequence[Path], plant: Path) -> tuple[list[str], str | None]:
    """What is odd about the batches, and what `ingest` would refuse, were the store empty."""
    from lotcause.inference.screening import warnings_about
    from lotcause.ingestion.delivery import read_delivery
    from lotcause.ingestion.planning import plan_ingest
    from lotcause.kg.observations import nothing_observed
    from lotcause.schema.plant_file import read_plant

    log.info("Trying the draft")
    try:
        drafted = read_plant(plant)
        update, *_ = plan_ingest(nothing_observed(drafted), None, read_delivery(paths, drafted, {}))
    except InputError as error:
        return [], str(error)
    return warnings_about(update.table), None
