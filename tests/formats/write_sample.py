"""Writes the sample plant at the current format: `python -m tests.formats.write_sample`.

Run it for each new format. Once a format is released, its folder never changes.
"""

import shutil
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from lotcause.kg.store import FORMAT_VERSION
from tests import sample_plant


def main():
    folder = Path(__file__).parent / str(FORMAT_VERSION)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    with TemporaryDirectory() as scratch:
        store = Path(scratch)
        sample_plant.build(store, folder).export(folder / "backup.zip")
        with zipfile.ZipFile(folder / "store.zip", "w") as archive:
            for path in (store / "current.json", *sorted(store.glob("tables/*"))):
                archive.writestr(
                    zipfile.ZipInfo(path.relative_to(store).as_posix()),
                    path.read_bytes(),
                    zipfile.ZIP_DEFLATED,
                )


if __name__ == "__main__":
    main()
