"""One slot at work, in this process, on a model whose parts each test writes."""

import weakref
from dataclasses import replace

import numpy as np
import pytest

from mifs.base.errors import InputError
from mifs.jobs import tables
from mifs.jobs.database import StoreError
from mifs.jobs.keys import FIRST_OWNER
from mifs.jobs.pieces import MOST_BYTES_IN_A_ROW
from mifs.jobs.records import Order
from mifs.jobs.storage.folder import FolderStore
from mifs.models.parts import Plan
from mifs.models.registry import MODELS, Model
from mifs_worker import turn
from mifs_worker.cores import Cores
from mifs_worker.npz import from_npz, to_npz
from mifs_worker.runner import JobRunner
from mifs_worker.sources import Sources
from tests.support.data import EXAMPLE
from tests.support.stores import count

pytestmark = pytest.mark.parametrize("service", ["folder"], indirect=True)


class Slot:
    """It runs jobs of the `sweep` model as `part_count` parts with large pieces."""

    def __init__(self, service, monkeypatch):
        self.service, self.part_count, self.during_part = service, 3, lambda number: None
        self.plans, self.ran, self.combined = [], [], []
        self.runner = JobRunner(service, Sources(service), Cores(1, 1), lambda: False)
        start, slot = Model.start, self

        class Counting(Plan):
            stage, cells = "Counting", 1
            count = property(lambda _: slot.part_count)

            def part(self, number, runtime):
                slot.ran.append(number)
                slot.during_part(number)
                return {"numbers": np.full(MOST_BYTES_IN_A_ROW, number)}

            def combine(self, pieces, runtime):
                slot.combined.append([piece["numbers"][-1] for piece in pieces])
                return start(MODELS["mifs"], EXAMPLE, MODELS["mifs"].parameters.parse({}), runtime)

        def start_or_plan(model, *arguments):
            if model.name != "sweep":
                return start(model, *arguments)
            self.plans.append(weakref.ref(plan := Counting()))
            return plan

        monkeypatch.setattr(Model, "start", start_or_plan)

    def submit(self, model="sweep"):
        return self.service.submit(Order(FIRST_OWNER, model, {}), [EXAMPLE.read_bytes()]).id

    def run(self, job_id):
        self.runner.work_on(job_id)
        return self.service.jobs.get(FIRST_OWNER, job_id)

    def allow(self, seconds):
        self.service.settings = self.service.settings.model_copy(update={"job_seconds": seconds})

    def has_only_tables(self):
        return len(self.service.uploads.store.sizes()) == count(self.service, tables.jobs)


@pytest.fixture
def slot(service, monkeypatch):
    return Slot(service, monkeypatch)


@pytest.mark.parametrize("part_count", [0, 1, 5])
def test_one_message_and_one_plan_serve_all_parts(slot, service, part_count):
    slot.part_count = part_count

    assert slot.run(slot.submit()).status == "succeeded"

    assert slot.combined == [slot.ran] == [list(range(part_count))]
    assert [plan() for plan in slot.plans] == [None]
    assert slot.has_only_tables()
    assert service.queue.depth() == 1 + bool(part_count)  # The submission, and one to wake a slot.


def test_a_parts_bad_input_fails_the_job(slot):
    def refuse(number):
        if number == 1:
            raise InputError("Fold 2 has no rows.")

    slot.during_part = refuse

    error = slot.run(slot.submit()).error

    assert (error.status, error.detail, slot.ran) == (422, "Fold 2 has no rows.", [0, 1])
    assert slot.has_only_tables()


def test_a_plan_that_comes_out_differently_is_not_run(slot, service):
    job_id = slot.submit()
    service.transitions.split(service.transitions.claim(job_id), slot.part_count + 1, "Counting")

    assert "same version" in slot.run(job_id).error.detail
    assert slot.ran == []


def test_the_time_limit_holds_for_all_parts_together(slot, service):
    slot.allow(seconds=100)
    jobs, job_id = service.transitions, slot.submit()
    jobs.split(jobs.claim(job_id), slot.part_count, "Counting")
    for claim in (jobs.claim(job_id), jobs.claim(job_id)):
        jobs.finish_part(replace(claim, began=claim.began - 60), to_npz({}))

    assert "over 100 seconds" in slot.run(job_id).error.detail


def test_a_later_job_gets_a_turn_between_two_parts(slot, service, monkeypatch):
    monkeypatch.setattr(turn, "_WORK_PER_PLANNING", 0)
    slot.runner, later = replace(slot.runner, least_turn_seconds=0), []

    def watch(number):
        later.append(service.jobs.get(FIRST_OWNER, later[0]) if later else slot.submit("mifs"))

    slot.during_part = watch

    assert slot.run(slot.submit()).status == "succeeded"

    assert (later[1].status, slot.combined) == ("succeeded", [[0, 1, 2]])


@pytest.mark.parametrize("ending", ["room is made", "time is up"])
def test_a_full_store_is_waited_for_and_nothing_is_computed_twice(
    slot, service, monkeypatch, ending
):
    job_id, refusals = slot.submit(), []

    class Full(FolderStore):
        def write(self, name, chunks):
            if len(refusals) == 3:
                return super().write(name, chunks)
            refusals.append(name)
            slot.allow(seconds=1e-9 if ending == "time is up" else 100)
            raise StoreError("No space left on device")

    service.uploads = replace(service.uploads, store=Full(service.uploads.store.folder))
    monkeypatch.setattr(turn, "RETRY_SECONDS", 0)

    job = slot.run(job_id)

    expected = ([0, 1, 2], None) if ending == "room is made" else ([0], 507)
    assert (slot.ran, job.error and job.error.status) == expected
    assert count(service, tables.uploads) == 1


@pytest.mark.usefixtures("service")
def test_a_piece_comes_back_exactly_and_holds_no_pickle():
    piece = {
        "file": np.array([np.nan, -0.0, 5e-324, 1 / 3]),
        "by column": np.arange(6, dtype="f4").reshape(2, 3).T,
        "names": np.array(["é", ""]),
        "text": np.array(b"{}"),
        "none": np.empty((0, 3), "M8[ns]"),
    }

    def facts(arrays):
        return [(name, a.dtype, a.shape, a.tobytes("A")) for name, a in arrays.items()]

    assert facts(from_npz(to_npz(piece))) == facts(piece)
    with pytest.raises(ValueError, match="pickle"):
        to_npz({"objects": np.array([{}])})
