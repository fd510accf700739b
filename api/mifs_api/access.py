"""Who may use the API."""

from urllib.parse import urlsplit

from flask import Blueprint, abort, request

from mifs.errors import quote
from mifs_api.context import context

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")

blueprint = Blueprint("access", __name__)


@blueprint.before_app_request
def _refuse_other_sites() -> None:
    """A web page elsewhere can make a browser post here, or point its own name at this address."""
    trusted = context().service.settings.trusted_hosts.lower().replace(",", " ").split()
    if urlsplit(f"//{request.host}").hostname not in (*_LOOPBACK_NAMES, *trusted):
        abort(403, f"The host {quote(request.host)} is not trusted. Add it to MIFS_TRUSTED_HOSTS.")
    if request.origin and request.origin.partition("://")[2] != request.host:
        abort(403, "Web pages of other sites may not use this API.")
