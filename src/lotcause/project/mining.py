"""The commands that mine claims, and export the network that is built from them."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from lotcause.errors import InputError
from lotcause.project.base import FilePath, OnStore, log
from lotcause.schema.mining import Rule

if TYPE_CHECKING:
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

        `tune` improves on `p`, `k` and `n`, `wide` searches more forests, and `plot` names an .svg
        or .html file for the SHAP summary plot.
        """
        from lotcause.inference.mining import mine
        from lotcause.kg.claims import read_claims, replace_mined
        from lotcause.report.shap_plot import shap_page, shap_svg

        rule, drawings = Rule(p, k, n), {".svg": shap_svg, ".html": shap_page}
        path = None if plot is None else _target(plot, *drawings)
        self.plant()  # a mistyped store is reported, not created
        with self._store.write() as graph:
            history, known = self._history(graph), read_claims(graph) if tune else []
            mined = mine(history, rule, wide=wide, tune=tune, known=known, summarise=bool(path))
            if path:
                _write(path, drawings[path.suffix.lower()](mined.summaries))
            log.info("Writing the graph")
            replace_mined(graph, mined.claims)
        return mined

    def network(self, batch: str, path: FilePath, *, quality: str | None = None) -> ExportedNetwork:
        """Write the discrete network of one defect as a BIF file. Nothing is stored."""
        from lotcause.inference.discrete import export_network
        from lotcause.kg.claims import read_claims

        target = _target(path, ".bif")
        with self._store.read() as graph:
            history, claims = self._history(graph), read_claims(graph)
        exported = export_network(history, claims, str(batch), quality)
        _write(target, exported.bif)
        return exported


def _target(name: FilePath, *suffixes: str) -> Path:
    """Checked before the work, and so that a slip cannot overwrite a data file."""
    path = Path(name)
    if path.suffix.lower() not in suffixes:
        raise InputError(f"{path}: the name should end in {' or '.join(suffixes)}.")
    return path


def _write(path: Path, text: str) -> None:
    from lotcause.project.destination import staged_file

    with staged_file(path, force=True) as draft:
        draft.write_text(text, encoding="utf-8", newline="\n")
