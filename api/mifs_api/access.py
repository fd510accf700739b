"""Who may use the API. A route needs an owner unless it is marked public."""

from collections.abc import Callable
from ipaddress import ip_address
from typing import Any, TypeVar
from urllib.parse import urlsplit

from flask import Blueprint, abort, current_app, g, request
from werkzeug.datastructures import WWWAuthenticate
from werkzeug.exceptions import Unauthorized

from mifs.jobs.keys import FIRST_OWNER
from mifs_api.context import context

View = TypeVar("View", bound=Callable[..., Any])

KEY_COOKIE = "mifs_key"

blueprint = Blueprint("access", __name__)
_public_views: set[Callable[..., Any]] = set()


def public(view: View) -> View:
    """For a route that shows nothing of anyone's."""
    _public_views.add(view)
    return view


def owner() -> int:
    return int(g.owner)


@blueprint.before_app_request
def _identify() -> None:
    if request.endpoint is None or current_app.view_functions[request.endpoint] in _public_views:
        return
    keys, given = context().service.keys, request.authorization
    if given and given.type == "bearer" and (known := keys.owner_of(given.token or "")):
        g.owner = known
    elif KEY_COOKIE in request.cookies and (known := keys.owner_of(request.cookies[KEY_COOKIE])):
        refuse_other_origins()
        g.owner = known
    elif keys.are_required():
        raise Unauthorized(
            "Send a valid API key in the header Authorization: Bearer KEY.",
            www_authenticate=WWWAuthenticate("bearer"),
        )
    else:
        _refuse_other_hosts()
        refuse_other_origins()
        g.owner = FIRST_OWNER


def refuse_other_origins() -> None:
    """A web page elsewhere can make a browser post here."""
    if request.origin and request.origin.partition("://")[2] != request.host:
        abort(403, "Web pages of other sites may not use this API.")


def _refuse_other_hosts() -> None:
    """Another site can point its own name at this address, and so pass for the same origin."""
    if not _is_loopback(request.host):
        abort(403, "Without API keys, only localhost is served. Make a key: mifs keys create")


def _is_loopback(host: str) -> bool:
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or ip_address(name).is_loopback
    except ValueError:
        return False
