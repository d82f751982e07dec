import pandas as pd
import pytest

from lotcause.schema.batches import BatchTable
from lotcause.schema.plant import Plant, Quality, Step


@pytest.fixture(scope="session")
def history():
    stands = [
        Step(name=f"F{n}", settings=[f"SPEED_{n}", f"SCREW_DOWN_{n}"], readings=f"ROLL_FORCE_{n}")
        for n in range(1, 5)
    ]
    entry = Step(
        name="entry", settings=["FURNACE", "ENTRY_TEMP"], readings=["CARBON", "BAR_THICKNESS"]
    )
    plant = Plant(
        name="mill",
        batch="coil",
        conditions=["FAMILY", "GRADE"],
        steps=[entry, *stands],
        qualities=[
            Quality(name="EXIT_THICKNESS", lower=1, upper="EXIT_THICKNESS_max"),
            Quality(name="EXIT_TEMP", lower=800, upper=900),
            Quality(name="scale", bad="fail"),
        ],
        aliases={"CARBON": ["C content", "含C量"], "scale": "red rust"},
    )
    columns = ["FAMILY", "GRADE", "EXIT_THICKNESS", "EXIT_THICKNESS_max", "EXIT_TEMP", "scale"]
    rows = {
        "C-101": ["low-carbon", "DC01", 2.5, 2.0, 850.0, "pass"],
        "C-102": ["low-carbon", "DC03", 0.5, 2.0, 950.0, "pass"],
        "007": ["hard", "X60", 1.5, 2.0, 850.0, "fail"],
        "12": ["hard", "X60", 2.5, 2.0, 850.0, "pass"],
    }
    return BatchTable(plant, pd.DataFrame(rows.values(), index=list(rows), columns=columns))
