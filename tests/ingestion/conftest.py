import pandas as pd
import pytest

from lotcause.ingestion.batch_files import read_batch_files
from lotcause.ingestion.join import join
from lotcause.ingestion.update import plan_update
from lotcause.schema.batches import BatchTable
from lotcause.schema.plant import Plant

PLANT = {
    "name": "kiln",
    "batch": "lot",
    "time": "made",
    "steps": [{"name": "fire", "settings": ["heat", "crew"]}],
    "qualities": [{"name": "mass", "upper": 2000}],
}


@pytest.fixture
def load(write):
    """Reads files into an empty history. Gives their values, and the notes as one text."""

    def load_files(*contents, **settings):
        plant = Plant.model_validate({**PLANT, **settings})
        paths = [write(f"{name}.csv", text) for name, text in zip("abc", contents, strict=False)]
        files, notes = read_batch_files(paths, plant, {})
        empty = BatchTable(plant, pd.DataFrame(index=pd.Index([], dtype="str")))
        joined = join(files, empty)
        return plan_update(empty, None, joined).table.values, "\n".join(notes + joined.notes)

    return load_files
