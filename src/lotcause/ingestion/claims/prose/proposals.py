"""Turns what a document finds into proposed claims."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from lotcause.ingestion.claims.prose.findings import Finding, Thread
from lotcause.ingestion.claims.prose.layout import split_blocks
from lotcause.ingestion.claims.prose.outline import Outline
from lotcause.ingestion.claims.prose.sentences import SentenceParser
from lotcause.schema.batches import DEFECT_STATES, BatchTable
from lotcause.schema.claims import Claim


class ProseReader:
    def __init__(self, history: BatchTable) -> None:
        self._parser = SentenceParser(history)
        self._qualities = {quality.name: quality for quality in history.plant.qualities}
        self._states = {name: history.results(q)["state"] for name, q in self._qualities.items()}

    def propose(self, text: str, source: str) -> list[Claim]:
        """The claims that a document makes, each once, with the first words that make it."""
        thread = Thread()
        Outline(thread, self._parser).read(split_blocks(text))
        claims: dict[str, Claim] = {}
        for finding in thread.findings:
            # Where there is but one quality, notes need not name it.
            only = dict.fromkeys(self._qualities) if len(self._qualities) == 1 else {}
            for quality, state in (finding.topic.states or only).items():
                for claim in self._claims(finding, source, quality, state):
                    claims.setdefault(claim.id, claim)
        stated = {replace(claim, state=None).id for claim in claims.values() if claim.state}
        return [claim for key, claim in claims.items() if claim.state or key not in stated]

    def _claims(
        self, finding: Finding, source: str, quality: str, state: str | None
    ) -> Iterator[Claim]:
        """A claim for each defect that the finding names, or else for each set of conditions."""
        claim = Claim(
            finding.cause,
            source,
            quality,
            state="fail" if self._qualities[quality].bad else state,
            stance=finding.stance,
            quote=" ".join(dict.fromkeys(filter(None, finding.quotes))),
        )
        scope, states = finding.topic.scope, self._states[quality]
        if defects := [batch for batch in scope.batches if states[batch] in DEFECT_STATES]:
            return (replace(claim, batch=batch, state=states[batch]) for batch in defects)
        choices = defaultdict(list)
        for kind, value in scope.conditions:
            choices[kind].append((kind, value))
        return (replace(claim, conditions=chosen) for chosen in product(*choices.values()))
