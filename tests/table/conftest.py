import json
from dataclasses import asdict
from pathlib import Path

import pytest
from click.testing import CliRunner

import mifs
from mifs.base.runtime import Runtime
from mifs.table.parameters import TargetParameters
from mifs.table.prepare.samples import prepare_samples
from mifs_cli.run import run

CASES = Path(__file__).with_name("cases")
USUAL = {"target": "close", "target_kind": "nav", "feature_bins_or_tails": 2, "target_bins": 3}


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


@pytest.fixture(params=["python", "http", "command"])
def select(request):
    """Runs a file of cases/ through each interface, and gives the result as JSON."""

    def in_python(path, parameters):
        return mifs.select(path, **parameters).to_dict()

    def over_http(path, parameters):
        with mifs.Client(request.getfixturevalue("embedded").url) as client:
            return client.submit("mifs", path, **parameters).result().to_dict()

    def by_command(path, parameters):
        flags = [f"--{name.replace('_', '-')}={value}" for name, value in parameters.items()]
        done = CliRunner().invoke(run, [str(path), "--json", *flags], catch_exceptions=False)
        return json.loads(done.stdout)

    way = {"python": in_python, "http": over_http, "command": by_command}[request.param]
    return lambda name, **parameters: way(CASES / name, USUAL | parameters)
