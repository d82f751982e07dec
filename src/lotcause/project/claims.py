"""The commands that bring people's knowledge into the graph, and review it."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, log, warn
from lotcause.schema.claims import SHAP, Claim, Stance, Status
from lotcause.schema.names import counted, did_you_mean, fold, listing, quoted

if TYPE_CHECKING:
    from lotcause.kg.store import Snapshot, Transaction
    from lotcause.schema.batches import BatchTable


class Claims(OnStore):
    def import_claims(
        self,
        files: FilePath | Iterable[FilePath],
        *,
        author: str | None = None,
        plant: FilePath | None = None,
        replacing: bool = False,
    ) -> list[Claim]:
        """Load experts' claims from sheets or Turtle files, as confirmed: all of them or none.

        `author` is for the rows that name none. `plant` lends its aliases to this call.
        `replacing` withdraws the unreviewed claims that files of these names no longer make.
        """
        from lotcause.ingestion.claims.statements import read_claim_files

        paths = _paths(files)
        claims, notes = read_claim_files(paths, self._history_with(plant), _person(author))
        warn(notes)
        return self._merge(claims, paths, replacing=replacing)

    def read_claims(
        self,
        notes: FilePath | Iterable[FilePath],
        *,
        author: str | None = None,
        plant: FilePath | None = None,
        replacing: bool = False,
    ) -> list[Claim]:
        """Propose claims from minutes and reports. They count for nothing until confirmed.

        Their source is `author`, or else the document. The rest is as for `import_claims`.
        """
        from lotcause.ingestion.claims.prose.documents import read_document
        from lotcause.ingestion.claims.prose.proposals import ProseReader

        paths, author, history = _paths(notes), _person(author), self._history_with(plant)
        reader = ProseReader(history)
        claims: dict[str, Claim] = {}
        for path in paths:
            log.info("Reading %s", path.name)
            text = read_document(path, history.plant.encoding)
            source = author or (path.name if path.name != SHAP else f"./{SHAP}")
            if not (proposed := reader.propose(text, source)):
                log.warning(
                    "%s: no claim was found. `[aliases]` in plant.toml teaches names.", path
                )
            for claim in proposed:
                claims.setdefault(claim.id, replace(claim, document=path.name, read_from=path.name))
        return self._merge(list(claims.values()), paths, replacing=replacing)

    def claims(
        self,
        *,
        status: Status | None = None,
        stance: Stance | None = None,
        source: str | None = None,
        cause: str | None = None,
        quality: str | None = None,
        batch: str | None = None,
    ) -> list[Claim]:
        """The claims that meet every test given: people's first, and then the mined ones."""
        from lotcause.ingestion.claims.vocabulary import Vocabulary

        with self._store.read() as graph:
            claims, linked = self._every_claim(graph), self._claims(graph)
            self._plant(graph)
            tests = {"status": status, "stance": stance, "source": source}
            if cause or quality or batch:
                known = Vocabulary(self._history(graph))
                for name, given in (("cause", cause), ("quality", quality), ("batch", batch)):
                    held = given is None or any(getattr(c, name) == given for c in claims)
                    tests[name] = given if held else getattr(known, name)(given)
        if source and source not in (sources := sorted({claim.source for claim in claims})):
            hint = (
                did_you_mean(source, sources) or f" The sources are {listing(sources) or 'none'}."
            )
            raise InputError(f"No claim has the source {quoted(source)}.{hint}")
        chosen = [c for c in claims if all(v in (None, getattr(c, k)) for k, v in tests.items())]
        if dormant := sorted({c.id for c in chosen} - {c.id for c in linked}):
            log.warning(
                "Dormant, since the store no longer holds something that they name: %s.",
                listing(dormant),
            )
        return chosen

    def _every_claim(self, graph: Snapshot) -> list[Claim]:
        """Dormant ones too, in reading order."""
        from lotcause.kg.claims import read_claims
        from lotcause.schema.ontology import CLAIM

        def read() -> list[Claim]:
            return sorted(read_claims(graph, dormant=True), key=_in_reading_order)

        return self._remembered(graph, "every claim", read, (CLAIM,))

    def credibility(self) -> dict[str, float]:
        """How far each source is trusted, from 0 to 1, by how its claims have fared."""
        with self._store.read() as graph:
            return dict(self._remembered(graph, "credibility", lambda: self._credibility(graph)))

    def _credibility(self, graph: Snapshot) -> dict[str, float]:
        from lotcause.inference.credibility import credibility

        return credibility(self._history(graph), self._claims(graph))

    def _put(self, graph: Transaction, claims: list[Claim], remove: Collection[str] = ()) -> None:
        from lotcause.kg.claims import put_claims, write_credibility

        put_claims(graph, claims, remove)
        write_credibility(graph, self._credibility(graph))

    def confirm(
        self,
        ids: str | Iterable[str] = (),
        *,
        batch: str | None = None,
        cause: str | None = None,
        quality: str | None = None,
        author: str | None = None,
        comment: str | None = None,
    ) -> list[Claim]:
        """Confirm the claims with these `ids`, or that `cause` caused a defect of `batch`."""
        return self._review("confirmed", ids, (batch, cause, quality), author, comment)

    def reject(
        self,
        ids: str | Iterable[str] = (),
        *,
        batch: str | None = None,
        cause: str | None = None,
        quality: str | None = None,
        author: str | None = None,
        comment: str | None = None,
    ) -> list[Claim]:
        """Reject the claims with these `ids`, or that `cause` caused a defect of `batch`."""
        return self._review("rejected", ids, (batch, cause, quality), author, comment)

    def _review(
        self,
        status: Status,
        ids: str | Iterable[str],
        traced: tuple[str | None, str | None, str | None],
        author: str | None,
        comment: str | None,
    ) -> list[Claim]:
        from lotcause.ingestion.claims.links import check_links
        from lotcause.ingestion.claims.vocabulary import Vocabulary
        from lotcause.project import reviews

        ids, (batch, cause, quality) = [ids] if isinstance(ids, str) else list(ids), traced
        if any(traced) if ids else not (batch and cause):
            raise InputError("Name either the ids of claims, or a batch and a cause.")
        review = reviews.Review(status, _person(author), comment, date.today())
        plant = self.plant()
        with self._store.write() as graph:
            stored = {claim.id: claim for claim in self._every_claim(graph)}
            if batch and cause:
                known = Vocabulary(self._history(graph))
                claim = reviews.traced_cause(known, str(batch), cause, quality, review)
                chosen = [replace(stored.get(claim.id, claim), state=claim.state)]
            else:
                chosen = reviews.find_claims(list(stored.values()), ids)
            reviewed = {claim.id: review.of(claim) for claim in chosen}
            others = [claim for key, claim in stored.items() if key not in reviewed]
            turned = reviews.overturned(others, reviewed.values(), review)
            check_links((stored | reviewed).values(), reviewed.values(), plant)
            self._put(graph, [*reviewed.values(), *turned])
        for claim in turned:
            log.warning(
                "%s by %s said the opposite, and is now %s.", claim.id, claim.source, claim.status
            )
        return list(reviewed.values())

    def _merge(self, claims: list[Claim], paths: list[Path], *, replacing: bool) -> list[Claim]:
        from lotcause.ingestion.claims.links import check_links
        from lotcause.ingestion.claims.merge import merge_claims
        from lotcause.kg.claims import read_claims

        with self._store.write() as graph:
            stored = read_claims(graph, dormant=True)
            merge = merge_claims(stored, claims, {p.name for p in paths}, replacing=replacing)
            staying = {claim.id: claim for claim in stored if claim.id not in merge.withdrawn}
            after = staying | {claim.id: claim for claim in merge.claims}
            check_links(after.values(), merge.claims, self._plant(graph))
            self._put(graph, merge.claims, merge.withdrawn)
        if merge.withdrawn:
            log.warning(
                "Withdrew %s: %s.",
                counted(len(merge.withdrawn), "earlier claim"),
                listing(sorted(merge.withdrawn)),
            )
        if merge.left_over:
            log.warning(
                "Kept %s from an earlier file of the same name: %s. --replace withdraws them.",
                counted(len(merge.left_over), "claim"),
                listing([claim.id for claim in merge.left_over]),
            )
        return merge.claims

    def _history_with(self, plant: FilePath | None) -> BatchTable:
        """The stored batches, with the aliases of `plant` if it is given."""
        from lotcause.ingestion.update import check_same_plant
        from lotcause.schema.plant_file import read_plant

        with self._store.read() as graph:
            history = self._history(graph)
        if plant is None:
            return history
        check_same_plant(history.plant, described := read_plant(Path(plant)))
        return replace(
            history, plant=history.plant.model_copy(update={"aliases": described.aliases})
        )


def _paths(files: FilePath | Iterable[FilePath]) -> list[Path]:
    paths = [Path(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    if not paths:
        raise InputError("Name at least one file to read.")
    return list(dict.fromkeys(paths))


def _person(author: str | None) -> str | None:
    name = " ".join((author or "").split())
    if fold(name) == SHAP:
        raise InputError(f"{quoted(SHAP)} is the source of mined claims. Give another author.")
    return name or None


def _in_reading_order(claim: Claim) -> tuple[bool | str, ...]:
    about = (claim.batch, claim.quality, claim.effect, claim.cause, claim.id)
    return (claim.source == SHAP, claim.source, *(part or "" for part in about))
