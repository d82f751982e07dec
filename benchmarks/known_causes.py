"""Hits@1 of `run` on plants with known causes, beside ranking by z-score and by forest and SHAP.

Each FOLDER holds batches.csv, plant.toml and truth.csv.
"""

import argparse
import logging
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import peers
from benchmarks.scoring import explained, header, hits_of, mean, out_of, row, sure_and_wrong
from lotcause import Project
from lotcause.inference.evaluation import calibration_error, forecasts, rankings_of
from lotcause.inference.tracing import Tracer
from lotcause.ingestion.truth import read_truth

PEERS = {"z-score": peers.z_score, "forest + SHAP": peers.forest_shap}


def read_folder(folder):
    with TemporaryDirectory() as scratch:
        project = Project(Path(scratch) / "store")
        project.ingest(folder / "batches.csv", folder / "plant.toml")
        history, _ = project._knowledge()
    return history, read_truth(folder / "truth.csv", history.plant)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--alone", action="store_true", help="skip the peers, which take most time")
    asked = parser.parse_args()
    others = {} if asked.alone else PEERS
    logging.getLogger("lotcause").setLevel(logging.ERROR)
    header(
        *("Plant", "Defects", "hybrid", "As `explained`", *others),
        *("Unrecorded found", "Sure and wrong", "Calibration error"),
    )
    for folder in asked.folders:
        history, truth = read_folder(folder)
        found = [d for d in Tracer(history).diagnose() if (d.batch, d.quality) in truth]
        ours = rankings_of(found)
        rankings = ours, rankings_of(explained(found)), *(peer(history) for peer in others.values())
        row(
            *(folder.name, len(hits_of(ours, truth))),
            *(mean(hits_of(ranking, truth)) for ranking in rankings),
            out_of(hits_of(ours, truth, recorded=False)),
            mean(sure_and_wrong(found, truth)),
            f"{calibration_error(forecasts(found, truth)):.3f}",
        )


if __name__ == "__main__":
    main()
