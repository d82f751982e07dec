"""Runs the examples of the claims page, in order, on the simulated mill."""

import subprocess
from pathlib import Path

from lotcause import Project
from lotcause.simulate.mill import hot_strip_mill
from lotcause.simulate.process import simulate
from tests.docs.pages import examples


def test_the_claims_page(tmp_path, new_user):
    simulate(hot_strip_mill(), 500, seed=1).write(tmp_path)
    [(_, _, aliases)] = examples("claims.md", "toml")
    with Path("plant.toml").open("a", encoding="utf-8") as plant:
        plant.write(f"\n{aliases}")
    project = Project()
    project.ingest("batches.csv", "plant.toml")
    for _, _, code in examples("claims.md", "sh"):
        subprocess.run(["sh", "-ec", code], check=True, capture_output=True)
    read = project.claims(source="quality meeting", status="confirmed")
    assert [(claim.cause, claim.quality, claim.state, claim.stance) for claim in read] == [
        ("CARBON", "EXIT_THICKNESS", "high", "refutes"),
        ("SCREW_DOWN_3", "EXIT_THICKNESS", "high", "supports"),
    ]
    assert [claim.cause for claim in project.claims(status="rejected")] == ["FURNACE"]
    assert len(project.claims()) == 9
