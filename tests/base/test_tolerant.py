from datetime import UTC, datetime

from mifs.base.tolerant import read_tolerantly
from mifs.jobs.schema import Job


def test_a_job_of_a_later_version_is_read():
    document = {
        "Id": "1",
        "Model": "novel",
        "Status": "paused",
        "Progress": {"Stage": "Part 2", "Parts": 3},
        "Attempts": 1,
        "CreatedAt": "2027-01-04T12:00:00Z",
        "StartedAt": None,
        "FinishedAt": None,
        "Error": {"title": "Gone", "status": 410, "detail": "Gone.", "instance": "/1"},
        "Priority": 7,
    }

    job = read_tolerantly(Job, document)

    assert (job.status, job.progress.stage, job.error.status) == ("paused", "Part 2", 410)
    assert job.created_at == datetime(2027, 1, 4, 12, tzinfo=UTC)
    assert job.to_dict()["Status"] == "paused"
