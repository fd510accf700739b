"""The service's settings. Without any, it keeps everything in SQLite files in one folder."""

import re
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import Field, FilePath, NonNegativeInt, PositiveFloat, PositiveInt, field_validator
from sqlalchemy import URL, make_url
from sqlalchemy.exc import ArgumentError

from mifs.base.limits import Environment
from mifs.base.parameters import AnyCase

DATABASE_FILE = "mifs.sqlite"


class Settings(Environment):
    data_dir: Path = Field(default_factory=lambda: user_data_path("mifs", appauthor=False))
    database_url: str | None = Field(None, repr=False)
    database_password_file: FilePath | None = None
    broker_url: str | None = Field(None, pattern=r"^rediss?://", repr=False)
    storage_url: str | None = Field(None, repr=False)
    idle_seconds: PositiveFloat = 120
    lease_seconds: PositiveFloat = 30
    worker_cores: PositiveInt | None = None
    worker_jobs: PositiveInt | None = None
    cache_bytes: NonNegativeInt = 10 << 30
    job_seconds: PositiveFloat = 6 * 3600
    upload_days: PositiveFloat = 7
    max_queued_jobs: PositiveInt = 1000
    max_stored_bytes: PositiveInt = 50 << 30
    log_level: Annotated[Literal["debug", "info", "warning", "error"], AnyCase] = "info"

    @field_validator("database_url")
    @classmethod
    def _is_supported(cls, url: str | None) -> str | None:
        try:
            if url is None or make_url(url).get_backend_name() in (
                "sqlite",
                "postgresql",
                "postgres",
            ):
                return url
        except ArgumentError:
            pass
        raise ValueError("it should start with postgresql:// or sqlite:///")

    @field_validator("storage_url")
    @classmethod
    def _is_a_store(cls, url: str | None) -> str | None:
        if url is None or re.fullmatch(r"(file:///|(s3|gs|az)://\w[\w.-]*(/|$))[^?#]*", url):
            return url
        raise ValueError(
            "it should be file:///folder, or a bucket and a path after s3://, gs:// or az://"
        )

    @property
    def database(self) -> URL:
        if not self.database_url:
            return URL.create("sqlite", database=str(self.data_dir / DATABASE_FILE))
        url = make_url(self.database_url)
        if self.database_password_file:
            url = url.set(password=self.database_password_file.read_text().strip())
        return (
            url if url.get_backend_name() == "sqlite" else url.set(drivername="postgresql+psycopg")
        )

    @property
    def broker_file(self) -> Path:
        """The queue, where there is no Redis."""
        return self.data_dir / "broker.sqlite"
