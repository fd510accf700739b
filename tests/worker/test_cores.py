import time

import pytest

from mifs.base.runtime import Runtime
from mifs_worker import cores as module
from mifs_worker.cores import Cores


@pytest.mark.parametrize(("busy_slots", "threads"), [(1, 4), (2, 2), (3, 1)])
def test_busy_slots_divide_the_cores(monkeypatch, busy_slots, threads):
    cores, at_work = Cores(4, slots=3), set()
    for slot in range(busy_slots):
        monkeypatch.setattr(module.current_process(), "index", slot, raising=False)
        cores.mark_slot(True)

    def work(item):
        at_work.add(item)
        time.sleep(0.05)
        seen = len(at_work)
        at_work.remove(item)
        return seen

    assert max(Runtime(4, turn=cores.turn).map("Working", work, range(8))) == threads
