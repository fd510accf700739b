"""The HTTP server, uvicorn. It reads a body only as fast as the application asks for it."""

import socket
import sys
from contextlib import suppress
from ipaddress import ip_address
from math import ceil

import uvicorn
from flask import Flask

from mifs.base.errors import SettingsError
from mifs_api.bridge import Bridge
from mifs_api.connection import connection_class
from mifs_api.context import context

_LONGEST_HEAD = 1 << 18
_OPEN_FILES = 10_240


class Server(uvicorn.Server):
    def __init__(self, app: Flask) -> None:
        with app.app_context():
            self._watcher, settings = context().watcher, context().service.settings
        config = uvicorn.Config(
            Bridge(app),
            interface="asgi3",
            loop="asyncio",
            http=connection_class(settings.idle_seconds),
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=ceil(settings.idle_seconds),
            h11_max_incomplete_event_size=_LONGEST_HEAD,
        )
        super().__init__(config)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._watcher.close()
        await super().shutdown(sockets)


def listen(host: str, port: int, has_keys: bool) -> socket.socket:
    """Bind the address. Requests are answered once a server runs on it."""
    allow_many_connections()
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host or None, port, family, flags=socket.AI_PASSIVE)[0][4]
        if not has_keys and not ip_address(address[0]).is_loopback:
            raise SettingsError(
                f"Without API keys, anyone who reaches {host} could use MIFS, so it runs on "
                "loopback only. First make a key: mifs keys create"
            )
        return socket.create_server(address, family=family)
    except OSError as error:
        raise SettingsError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port."
        ) from None


def allow_many_connections() -> None:
    """A process starts with room for 1,024 open files on Linux, and for 256 on macOS."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft < _OPEN_FILES:
            with suppress(ValueError, OSError):
                most = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
                resource.setrlimit(resource.RLIMIT_NOFILE, (most, hard))
