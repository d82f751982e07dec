"""What the benchmarks of accuracy count, and how they print it."""

import numpy as np

from lotcause.inference.drivers.summary import wilson_interval
from lotcause.schema.ontology import UNEXPLAINED

SURE = 0.8


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def header(*cells):
    row(*cells)
    row(*["---"] * len(cells))


def interval(hits):
    """With Wilson's 95% interval."""
    if not hits:
        return "-"
    low, high = wilson_interval(np.mean(hits), len(hits))
    return f"{np.mean(hits):.3f} ({low:.2f}-{high:.2f})"


def mean(hits):
    return f"{np.mean(hits):.3f}" if len(hits) else "-"


def out_of(hits):
    return f"{sum(hits):,} of {len(hits):,}" if hits else "-"


def hits_of(rankings, truth, *, recorded=True):
    """Whether a known cause came first: for recorded causes, or else for the unrecorded ones."""
    return [
        bool(causes.intersection(rankings.get(defect, [])[:1]))
        for defect, causes in truth.items()
        if (causes != {UNEXPLAINED}) == recorded
    ]


def explained(diagnoses):
    return [found for found in diagnoses if found.verdict == "explained"]


def sure_and_wrong(diagnoses, truth):
    """For each defect with a known answer: a wrong parameter came first, at `SURE` or more."""
    return [
        found.causes[0].probability >= SURE and found.causes[0].name not in {UNEXPLAINED, *known}
        for found in diagnoses
        if (known := truth.get((found.batch, found.quality)))
    ]
