"""Requests that are well formed, but that the service's state does not allow."""

from mifs.base.errors import InputError


class NotFoundError(InputError):
    http_status = 404


class ConflictError(InputError):
    http_status = 409


class QuotaError(InputError):
    http_status = 429


class LostTableError(InputError):
    http_status = 410

    def __init__(self) -> None:
        super().__init__("The table is missing from the service's store, or damaged. Submit anew.")


class StoreFullError(InputError):
    http_status = 507

    def __init__(self) -> None:
        super().__init__(
            "The service's store was full or out of reach until the job's time was up. Make room "
            "in it, and submit anew."
        )


class OtherPlanError(InputError):
    http_status = 500

    def __init__(self) -> None:
        super().__init__(
            "Two workers divided the job into different parts. Give all workers the same version "
            "of MIFS and the same limits, and submit anew."
        )
