from dataclasses import asdict

import pytest

import mifs
from mifs.base.runtime import Runtime
from mifs.table.parameters import TargetParameters
from mifs.table.prepare.samples import prepare_samples


@pytest.fixture
def read(tmp_path):
    """Read text, bytes or a DataFrame, as far as the samples."""

    def read_one(table, **parameters):
        if isinstance(table, str | bytes):
            path = tmp_path / "table"
            path.write_bytes(table.encode() if isinstance(table, str) else table)
            table = path
        parsed = TargetParameters.parse(parameters)
        return prepare_samples(mifs.read(table, **asdict(parsed.read_options)), parsed, Runtime())

    return read_one
