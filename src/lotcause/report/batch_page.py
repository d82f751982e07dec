"""The opening and the close of a batch's page: what was found, and what that rests on."""

from collections.abc import Sequence

from lotcause.report.defect import Defect
from lotcause.report.findings import Findings
from lotcause.report.ledger import Ledger
from lotcause.report.page import Section, cell

MOST_DEFECTS = 25
"""That get a section of their own, so that the file stays small."""


def results_section(
    findings: Findings, row: int, defects: Sequence[Defect], parents: Sequence[str]
) -> Section:
    ledger, plant = findings.ledger, findings.ledger.plant
    named = filter(None, (*plant.conditions, plant.weight))
    facts = [
        ("Made" + (f" ({plant.timezone})" if plant.timezone else ""), cell(ledger.made.iloc[row])),
        *((name, ledger.written(row, name)) for name in named),
        ("Made from", ", ".join(parents)),
    ]
    own = findings.of(ledger.ids == ledger.ids[row]).set_index("quality").to_dict("index")
    context = {
        "most": MOST_DEFECTS,
        "status": ledger.status[row],
        "facts": [(name, value) for name, value in facts if value],
        "findings": [(defect, own[defect.quality]) for defect in defects],
        "results": [
            (name, ledger.written(row, name), *map(cell, results.iloc[row, 1:]))
            for name, results in ledger.results.items()
        ],
    }
    return Section("Summary", "batch_summary.html", context)


def basis_section(ledger: Ledger, defects: Sequence[Defect], revision: int) -> Section:
    context = {
        "plant": ledger.plant,
        "batches": len(ledger.ids),
        "first": ledger.made.min(),
        "last": ledger.made.max(),
        "revision": revision,
        "traced": [defect for defect in defects if defect.run],
    }
    return Section("Data, method and version", "batch_basis.html", context)
