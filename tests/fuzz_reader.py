"""Coverage-guided fuzzing: any bytes give a result or an InputError.

uv run --with atheris python -m tests.fuzz_reader -max_total_time=120
"""

import io
import sys
import tempfile
import warnings
from contextlib import suppress
from pathlib import Path

import atheris

import mifs
from mifs.models.registry import model_named
from mifs.models.stepwise.parameters import SelectionParameters
from mifs.table.preflight import check_head
from mifs.table.read.body import Head
from tests.support.data import panel
from tests.support.saving import WAYS, save

CASES = Path(__file__).with_name("table") / "cases"
REQUESTS = [
    {},
    {"target_kind": "pnl", "bin_edges": "width"},
    {"target_kind": "label", "feature_grouping": "tails"},
    {"target_kind": "value", "target_grouping": "sign", "lag": 1},
    {"date_format": "monthFirst", "decimal": "comma"},
    {"header": "1-2", "encoding": "gbk"},
    {"header": "none", "target": "column_3", "target_kind": "value"},
]


def seeds():
    for way, options in WAYS.items():
        for option in options:
            yield save(rows=9, columns=6, **{way: option})
    small = panel(symbols=2, dates=26)[-12:]
    yield small.to_csv().encode()
    yield small.set_index(["DateTime", "Symbol"]).to_parquet(compression=None)
    yield small.to_string().encode()
    for compression in ("uncompressed", "zstd"):
        small.to_feather(file := io.BytesIO(), compression=compression)
        yield file.getvalue()
    for path in sorted(CASES.glob("*.csv")):
        yield b"".join(path.read_bytes().splitlines(keepends=True)[:14]) + b"\nTotal,1,2\n"


def main():
    model_named("mifs").warm_up()  # It also imports every module that a run needs.
    # The kernels are left alone: numba cannot compile instrumented code.
    for name, module in list(sys.modules.items()):
        if name.startswith("mifs.table."):
            for member in vars(module).values():
                for function in vars(member).values() if isinstance(member, type) else [member]:
                    if hasattr(function, "__code__") and function.__module__ == name:
                        atheris.instrument_func(function)
    warnings.simplefilter("error")

    folder = Path(tempfile.mkdtemp(prefix="mifs-fuzz-"))
    (folder / "corpus").mkdir()
    for number, content in enumerate(seeds()):
        (folder / "corpus" / str(number)).write_bytes(content)

    def try_one(content):
        is_text = Head(content, is_whole=True).format == "csv"
        request = REQUESTS[len(content) % len(REQUESTS)] if is_text else {}
        (folder / "table").write_bytes(content)
        with suppress(mifs.InputError):
            check_head(content, SelectionParameters.parse(request))
        with suppress(mifs.InputError):
            mifs.select(folder / "table", permutations=19, threads=1, **request).model_dump_json()

    atheris.Setup([*sys.argv, f"-artifact_prefix={folder}/", str(folder / "corpus")], try_one)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
