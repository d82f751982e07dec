"""What claims do to Hits@1: right ones, wrong ones and mined ones, on short and long histories.

A right expert names every parameter that was ever a planted cause in another, long simulation of
the mill. A wrong one denies each of those, and blames every other parameter.
"""

from benchmarks.scoring import interval, row
from benchmarks.tracing import FIRST_SEED
from lotcause.inference.evaluation import rankings_of
from lotcause.inference.mining import mine
from lotcause.inference.tracing import Tracer
from lotcause.schema.claims import Claim
from lotcause.schema.ontology import UNEXPLAINED
from lotcause.simulate.cases import mill


def main():
    known = mill(FIRST_SEED - 1, 20_000)
    plant = known.table.plant
    real = {(cause, quality) for (_, quality), causes in known.truth.items() for cause in causes}
    right, wrong = [], []
    for quality in (quality.name for quality in plant.qualities):
        for name in plant.parameters:
            is_real, stance = (name, quality) in real, ("supports", "refutes")
            right += [Claim(name, "expert", quality, status="confirmed")] * is_real
            wrong.append(Claim(name, "expert", quality, stance=stance[is_real], status="confirmed"))
    row(
        "Batches",
        "Defects",
        "No claims",
        "Right",
        "Wrong",
        "Mined",
        "Unrecorded found: none, right",
    )
    row(*["---"] * 7)
    for batches, seeds in ((100, 100), (200, 50), (5000, 5)):
        hits = {kind: ([], []) for kind in ("none", "right", "wrong", "mined")}
        for seed in range(FIRST_SEED, FIRST_SEED + seeds):
            made = mill(seed, batches)
            for kind, claims in zip(hits, ([], right, wrong, mine(made.table).claims), strict=True):
                rankings = rankings_of(Tracer(made.table, claims).diagnose())
                for defect, causes in made.truth.items():
                    hits[kind][causes == {UNEXPLAINED}].append(
                        bool(causes & {*rankings[defect][:1]})
                    )
        found = ", ".join(f"{sum(hits[k][1])} of {len(hits[k][1])}" for k in ("none", "right"))
        row(batches, len(hits["none"][0]), *(interval(h[0]) for h in hits.values()), found)


if __name__ == "__main__":
    main()
