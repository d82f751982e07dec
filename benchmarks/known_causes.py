"""Hits@1 of `run` on plants with known causes, beside ranking by z-score and by forest and SHAP.

Each FOLDER holds batches.csv, plant.toml and truth.csv.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import peers
from benchmarks.tracing import names, row
from lotcause import Project
from lotcause.inference.evaluation import score
from lotcause.inference.mining import mine
from lotcause.inference.tracing import Tracer
from lotcause.ingestion.truth import read_truth


def read_folder(folder):
    with TemporaryDirectory() as scratch:
        project = Project(Path(scratch) / "store")
        project.ingest(folder / "batches.csv", folder / "plant.toml")
        history, _ = project._knowledge()
    return history, read_truth(folder / "truth.csv", history.plant)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    folders = parser.parse_args().folders
    row(
        "Plant",
        "Defects",
        "hybrid",
        "z-score",
        "forest + SHAP",
        "Unrecorded found",
        "Wrongly unexplained",
    )
    row(*["---"] * 7)
    for folder in folders:
        history, truth = read_folder(folder)
        diagnoses = Tracer(history, mine(history).claims).diagnose()
        ours = score(names(diagnoses), truth)
        others = [score(peer(history), truth) for peer in (peers.z_score, peers.forest_shap)]
        found = round((ours.unrecorded_found or 0) * ours.unrecorded_defects)
        row(
            *(folder.name, ours.defects, *(f"{each.hits_at_1:.3f}" for each in (ours, *others))),
            f"{found} of {ours.unrecorded_defects}",
            round(ours.wrongly_unexplained * ours.defects),
        )


if __name__ == "__main__":
    main()
