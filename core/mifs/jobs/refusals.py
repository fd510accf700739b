"""Requests that are well formed, but that the service's state does not allow."""

from mifs.base.errors import InputError


class NotFoundError(InputError):
    http_status = 404


class ConflictError(InputError):
    http_status = 409


class QuotaError(InputError):
    http_status = 429
