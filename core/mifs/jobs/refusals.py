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
