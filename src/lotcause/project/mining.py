"""The commands that mine claims, and export the network that is built from them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lotcause.project.base import FilePath, OnStore, log
from lotcause.project.pages import page_path, path_ending_in, write_page, write_text
from lotcause.schema.claims import SHAP
from lotcause.schema.mining import Rule

if TYPE_CHECKING:
    from lotcause.schema.batches import BatchTable
    from lotcause.schema.claims import Claim
    from lotcause.schema.mining import ExportedNetwork, Mined


class Mining(OnStore):
    def mine(
        self,
        *,
        p: float = Rule.p,
        k: float = Rule.k,
        n: int = Rule.n,
        tune: bool = False,
        wide: bool = False,
        plot: FilePath | None = None,
    ) -> Mined:
        """Replace the mined claims in the graph. Those that a person has reviewed stay.

        `tune` improves on `p`, `k` and `n`, `wide` searches more forests, and `plot` names an .html
        file for the SHAP summary plot.
        """
        from lotcause.inference.mining import mine
        from lotcause.kg.claims import replace_mined

        rule, path = Rule(p, k, n), plot and page_path(plot)
        self.plant()  # a mistyped store is reported, not created
        with self._store.write() as graph:
            history, known = self._history(graph), self._claims(graph) if tune else []
            mined = mine(history, rule, wide=wide, tune=tune, known=known, summarise=bool(path))
            if path:
                from lotcause.report.shap_plot import shap_sections

                sections = shap_sections(mined.summaries)
                write_page(path, "What the forests lean on", sections, history.plant.name)
            log.info("Writing the graph")
            replace_mined(graph, mined.claims)
        return mined

    def network(self, batch: str, path: FilePath, *, quality: str | None = None) -> ExportedNetwork:
        """Write the discrete network of one defect as a BIF file. Nothing is stored."""
        from lotcause.inference.discrete import export_network

        target = path_ending_in(path, ".bif")
        with self._store.read() as graph:
            history, claims = self._history(graph), self._claims(graph)
        exported = export_network(history, or_mined(history, claims), str(batch), quality)
        write_text(target, exported.bif)
        return exported


def or_mined(history: BatchTable, claims: list[Claim]) -> list[Claim]:
    """The discrete method ranks claims. If none were mined, it mines for the occasion."""
    from lotcause.inference.mining import mine

    if any(claim.source == SHAP and not claim.is_verdict for claim in claims):
        return claims
    return [*claims, *mine(history).claims]
