"""Tables in each store."""

from random import Random

import pytest
from sqlalchemy import delete, update

from mifs.jobs import tables
from mifs.jobs.database import LostWriteError, Now, StoreError
from mifs.jobs.keys import FIRST_OWNER
from mifs.jobs.refusals import LostTableError
from mifs.jobs.storage.store import CHUNK_BYTES
from tests.support.fixtures import ON_EACH_STORE
from tests.support.stores import (
    add_dataset,
    change,
    contents,
    finish_with_a_file,
    forget_uploads,
    submit,
)


@ON_EACH_STORE
def test_a_table_comes_back_whole_and_in_order(service):
    chunks = [Random(seed).randbytes(CHUNK_BYTES) for seed in range(2)] + [b"end"]

    large, small = add_dataset(service, *chunks), add_dataset(service, b"small")

    assert contents(service) == {large: b"".join(chunks), small: b"small"}
    assert [service.uploads.head(name) for name in (large, small)] == [chunks[0], b"small"]
    assert service.uploads.lost() == set()


@ON_EACH_STORE
@pytest.mark.parametrize("sent", [1, 3])
def test_an_upload_that_breaks_off_leaves_nothing(service, sent):
    def chunks():
        yield from [b"part"] * sent
        raise ConnectionResetError

    with pytest.raises(ConnectionResetError):
        submit(service, chunks())

    with service.engine.connect() as connection:
        assert [connection.execute(t.select()).all() for t in (tables.jobs, tables.uploads)] == [
            []
        ] * 2
    assert service.uploads.store.sizes() == {}


@ON_EACH_STORE
@pytest.mark.parametrize("ending", ["deleted", "old"])
def test_tables_and_files_leave_the_store_with_their_rows(service, ending):
    job_id, dataset = submit(service), add_dataset(service, b"dataset")
    finish_with_a_file(service, service.transitions.claim(job_id), b"made")
    service.uploads.sweep(keep_seconds=60)
    assert len(service.uploads.store.sizes()) == 3

    service.uploads.delete_dataset(FIRST_OWNER, dataset)
    if ending == "deleted":
        service.delete_job(FIRST_OWNER, job_id)
    else:
        service.uploads.sweep(keep_seconds=-1)

    assert service.uploads.store.sizes() == service.uploads.files_of(job_id) == {}


@ON_EACH_STORE
def test_the_sweep_takes_what_no_row_names_and_spares_what_is_arriving(service):
    add_dataset(service, b"stray")
    forget_uploads(service)
    kept = add_dataset(service, b"kept")

    def chunks():
        yield b"arri"
        service.uploads.sweep_store()
        yield b"ving"

    with service.uploads.receive(FIRST_OWNER, chunks()) as (_, arriving):
        pass

    assert service.uploads.store.sizes() == {kept: 4, arriving: 8}


@pytest.mark.parametrize("kind", ["folder", "s3"])
def test_a_sweep_spares_another_database_in_the_same_place(
    new_settings, open_service, tmp_path, kind
):
    url = new_settings("s3").storage_url if kind == "s3" else (tmp_path / "a b").as_uri()
    one, other = (
        open_service(new_settings("folder").model_copy(update={"storage_url": url}))
        for _ in range(2)
    )
    dataset = add_dataset(one, b"table")

    other.uploads.sweep_store()

    assert contents(one) == {dataset: b"table"}


@ON_EACH_STORE
def test_an_upload_that_was_swept_as_it_arrived_is_not_accepted(service):
    def chunks():
        yield b"slow"
        change(service, update(tables.uploads).values(touched_at=Now(-3600)))
        service.uploads.sweep(keep_seconds=60)

    with pytest.raises(LostWriteError):
        submit(service, chunks())

    service.uploads.sweep_store()
    assert service.uploads.store.sizes() == service.uploads.sealed() == {}


@pytest.mark.parametrize("service", ["chunks"], indirect=True)
def test_an_upload_that_lost_a_chunk_is_not_accepted(service):
    def chunks():
        yield from (b"a", b"b")
        change(service, delete(tables.upload_chunks).filter_by(position=1))  # As a crash would.
        yield b"c"

    with pytest.raises(LostWriteError):
        submit(service, chunks())

    assert service.uploads.store.sizes() == service.uploads.sealed() == {}


@ON_EACH_STORE
def test_a_table_that_is_gone_or_short_is_never_taken_for_whole(service):
    gone, short, _whole = (add_dataset(service, b"table") for _ in range(3))
    for name in (gone, short):
        service.uploads.store.delete(name)
    service.uploads.store.write(short, [b"tab"])

    assert service.uploads.lost() == {gone, short}
    for name in (gone, short):
        assert service.uploads.path(name) is None
        with pytest.raises(LostTableError):
            list(service.uploads.read(name))


@pytest.mark.parametrize("service", ["folder"], indirect=True)
def test_a_folder_lends_its_own_file(service):
    path = service.uploads.path(add_dataset(service, b"table"))

    assert (path.read_bytes(), path.parents[1]) == (b"table", service.settings.data_dir / "tables")


@pytest.mark.usefixtures("s3")
def test_a_bucket_that_does_not_exist_is_an_outage(new_settings, open_service):
    settings = new_settings("folder").model_copy(update={"storage_url": "s3://no-such-bucket"})

    with pytest.raises(StoreError, match="NoSuchBucket"):
        open_service(settings)
