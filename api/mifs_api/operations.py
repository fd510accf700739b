"""Routes for those who run the service."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import inf

from flask import Blueprint, Response
from prometheus_client import CONTENT_TYPE_LATEST, Metric, generate_latest
from prometheus_client.core import GaugeHistogramMetricFamily, GaugeMetricFamily

from mifs.jobs.census import Census, take_census
from mifs_api.access import public
from mifs_api.context import context

_SECONDS = (0.1, 0.3, 1, 3, 10, 30, 100, 300, 1000, 3000, inf)

blueprint = Blueprint("operations", __name__)


@blueprint.get("/healthz")
@public
def health() -> dict[str, str]:
    return {"Status": "ok"}


@blueprint.get("/readyz")
@public
def readiness() -> dict[str, str]:
    """Ready means able to accept jobs, which needs the database and the store, not the broker."""
    context().service.keys.are_required()
    context().service.uploads.check_store()
    return {"Status": "ok"}


@blueprint.get("/metrics")
def metrics() -> Response:
    families = _Metrics(take_census(context().service.engine))
    return Response(generate_latest(families), content_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class _Metrics:
    """All are gauges: a count of stored jobs falls when owners delete them."""

    census: Census

    def collect(self) -> Iterator[Metric]:
        census, ended = self.census, self.census.recently_ended
        yield GaugeMetricFamily("mifs_jobs_queued", "Jobs that wait for a worker", census.queued)
        yield GaugeMetricFamily("mifs_jobs_running", "Jobs that run", census.running)
        yield GaugeMetricFamily(
            "mifs_oldest_wait_seconds", "Age of the oldest queued job", census.oldest_wait
        )
        yield GaugeMetricFamily("mifs_workers_live", "Workers that report", census.live_workers)
        by_status = GaugeMetricFamily("mifs_jobs_ended", "In the last hour", labels=["status"])
        counts = Counter(job.status for job in ended)
        for status in ("succeeded", "failed", "cancelled"):
            by_status.add_metric([status], counts[status])
        yield by_status
        ran = [job for job in ended if job.attempts]
        yield _histogram("mifs_job_wait_seconds", [job.seconds_waited for job in ran], _SECONDS)
        yield _histogram("mifs_job_duration_seconds", [job.seconds_run for job in ran], _SECONDS)
        yield _histogram("mifs_job_attempts", [job.attempts for job in ran], (1, 2, 3, inf))


def _histogram(name: str, values: list[float], bounds: tuple[float, ...]) -> Metric:
    buckets = [
        ("+Inf" if bound == inf else str(bound), sum(value <= bound for value in values))
        for bound in bounds
    ]
    return GaugeHistogramMetricFamily(
        name, "Of the jobs that ended in the last hour", buckets, sum(values)
    )
