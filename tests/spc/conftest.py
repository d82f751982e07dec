import json

import pandas as pd
import pytest
from click.testing import CliRunner

from lotcause.cli import main


@pytest.fixture(scope="session")
def run():
    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


@pytest.fixture(scope="session")
def answer(run):
    return lambda *arguments: json.loads(run(*arguments, "--format", "json").stdout)


@pytest.fixture
def data(tmp_path):
    """The options that read a file of these columns."""

    def save(**columns):
        pd.DataFrame(columns).rename_axis("n").to_csv(tmp_path / "data.csv")
        return "--data", tmp_path / "data.csv"

    return save
