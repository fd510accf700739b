"""A dataset is parsed once on each worker."""

import gzip
from concurrent.futures import ThreadPoolExecutor

import pytest

import mifs
from mifs.base.runtime import Runtime
from mifs.jobs.database import StoreError
from mifs.jobs.keys import FIRST_OWNER
from mifs.table.notation import ReadOptions
from mifs_worker.sources import Sources
from tests.support.data import EXAMPLE, ROOT, example
from tests.support.stores import add_dataset, submit

CASES = ROOT / "tests" / "table" / "cases"


class Worker:
    """Counts the times that it parses a text file."""

    def __init__(self, service, **settings):
        service.settings = service.settings.model_copy(update=settings)
        self.sources, self.parses = Sources(service), 0
        self.cache = service.settings.data_dir / "cache"

    def open(self, upload_id, **options):
        runtime = Runtime(progress=self._count)
        with self.sources.open(upload_id, ReadOptions(**options), runtime) as source:
            return source

    def cached_bytes(self):
        return sum(path.stat().st_size for path in self.cache.glob("*/*"))

    def _count(self, stage, fraction):
        self.parses += (stage, fraction) == ("Reading the table", 0)


@pytest.fixture
def embedded_service(new_settings, open_service):
    return open_service(new_settings("folder"))


def facts(table):
    columns = [(name, cells.type, str(cells.to_pylist())) for name, cells in table.columns.items()]
    lines = [table.locate(row) for row in range(table.rows)]
    return vars(table) | {"columns": columns, "lines": lines}


def test_jobs_that_start_together_parse_once_for_each_way_of_reading(service):
    worker, dataset = Worker(service), add_dataset(service, EXAMPLE.read_bytes())

    with ThreadPoolExecutor(4) as pool:
        tables = list(pool.map(worker.open, [dataset] * 4))
    assert worker.parses == 1
    headless = [worker.open(dataset, header="none").rows for _ in range(2)]

    assert (headless, worker.parses) == ([tables[0].rows + 1] * 2, 2)
    assert mifs.select(tables[-1]) == mifs.select(EXAMPLE)


def test_a_kept_table_is_the_one_that_was_read(embedded_service, tmp_path):
    gaps = tmp_path / "gaps.csv.gz"
    gaps.write_bytes(gzip.compress(EXAMPLE.read_bytes().replace(b"\n", b"\n\n", 9)))
    names = ["frame.feather", "workbook.xlsx", "two_level_header_panel.csv", "space_aligned.txt"]
    worker = Worker(embedded_service)

    for path in [gaps, *(CASES / name for name in names)]:
        dataset = add_dataset(embedded_service, path.read_bytes())
        worker.open(dataset)
        embedded_service.uploads.store.delete(dataset)  # So it cannot be read again.

        assert facts(worker.open(dataset)) == facts(mifs.read(path))


def test_parquet_and_a_jobs_own_table_are_read_where_they_lie(embedded_service):
    worker, uploads = Worker(embedded_service), embedded_service.uploads
    submit(embedded_service, [EXAMPLE.read_bytes()])
    add_dataset(embedded_service, example().to_parquet())

    assert [worker.open(name) == uploads.path(name) for name in uploads.sealed()] == [True] * 2
    assert worker.cached_bytes() == 0


def test_the_cache_drops_what_was_used_longest_ago_and_what_was_deleted(embedded_service):
    first, second, third = (add_dataset(embedded_service, EXAMPLE.read_bytes()) for _ in range(3))
    trial = Worker(embedded_service)
    trial.open(first)
    size = trial.cached_bytes()
    worker = Worker(embedded_service, cache_bytes=int(2.5 * size))

    for dataset in (first, second, first, third, first):
        worker.open(dataset)
    assert (worker.parses, worker.cached_bytes()) == (3, 2 * size)

    embedded_service.uploads.delete_dataset(FIRST_OWNER, first)
    worker.sources.forget_deleted()
    worker.open(third)
    assert (worker.parses, worker.cached_bytes()) == (3, size)


@pytest.mark.parametrize("hindrance", ["too small", "not writable"])
def test_a_job_runs_without_the_cache(embedded_service, hindrance):
    dataset = add_dataset(embedded_service, EXAMPLE.read_bytes())
    worker = Worker(embedded_service, cache_bytes=1000 if hindrance == "too small" else 1 << 30)
    if hindrance == "not writable":
        worker.cache.touch()

    assert [worker.open(dataset).rows for _ in range(2)] == [1000] * 2
    assert (worker.parses, worker.cached_bytes()) == (2, 0)


def test_a_parquet_file_past_the_usual_size_is_fetched(new_settings, open_service, set_limit):
    service, content = open_service(new_settings("chunks")), example().to_parquet()
    set_limit("max_bytes", len(content) - 1)
    set_limit("max_parquet_bytes", len(content))
    add_dataset(service, content)

    (name,) = service.uploads.sealed()
    with Sources(service).open(name, ReadOptions(), Runtime()) as path:
        assert path.read_bytes() == content


def test_a_file_that_cannot_be_opened_is_the_stores_fault(embedded_service):
    submit(embedded_service, [EXAMPLE.read_bytes()])
    (name,) = embedded_service.uploads.sealed()

    def run_as_the_disk_goes():
        with Sources(embedded_service).open(name, ReadOptions(), Runtime()) as path:
            path.unlink()
            mifs.select(path)

    with pytest.raises(StoreError):
        run_as_the_disk_goes()
