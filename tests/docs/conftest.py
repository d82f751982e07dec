import os
import sys
from pathlib import Path

import pytest


@pytest.fixture
def new_user(tmp_path, monkeypatch):
    """An empty working folder, with `lotcause` on the path and no store named."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LOTCAUSE_STORE", raising=False)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
