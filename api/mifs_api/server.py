"""The HTTP server, waitress."""

import socket
from ipaddress import ip_address

from flask import Flask
from waitress import create_server
from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer
from waitress.task import ErrorTask

from mifs.base.errors import SettingsError
from mifs.base.limits import limits, past
from mifs.jobs.schema import Problem
from mifs_api.problems import PROBLEM_TYPE
from mifs_api.waiting import MOST_WAITERS

_THREADS = MOST_WAITERS + 32  # Long polls never take them all.
_FORM_OVERHEAD = 1 << 16


def listen(app: Flask, host: str, port: int, has_keys: bool) -> BaseWSGIServer:
    """Bind the address. Requests are answered once the server runs."""
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        address = socket.getaddrinfo(host or None, port, family, flags=socket.AI_PASSIVE)[0][4]
        if not has_keys and not ip_address(address[0]).is_loopback:
            raise SettingsError(
                f"Without API keys, anyone who reaches {host} could use MIFS, so it runs on "
                "loopback only. First make a key: mifs keys create"
            )
        listener = socket.create_server(address, family=family, backlog=1024)
    except OSError as error:
        raise SettingsError(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --host or --port."
        ) from None
    server = create_server(
        app,
        sockets=[listener],
        ident="mifs",
        threads=_THREADS,
        connection_limit=1000,
        asyncore_use_poll=True,
        recv_bytes=1 << 20,
        max_request_body_size=limits().max_bytes + _FORM_OVERHEAD,
    )
    server.channel_class = _Channel
    return server


class _ProblemTask(ErrorTask):  # type: ignore[misc]
    """What waitress itself refuses, such as too long a body, as a problem document."""

    def execute(self) -> None:
        error = self.request.error
        detail = str(past("max_bytes")) if error.code == 413 else error.body
        body = Problem.of(error.code, detail).model_dump_json().encode()
        self.status = f"{error.code} {error.reason}"
        self.response_headers.append(("Content-Type", PROBLEM_TYPE))
        self.content_length = len(body)
        self.set_close_on_finish()
        self.write(body)


class _Channel(HTTPChannel):  # type: ignore[misc]
    error_task_class = _ProblemTask

    def send_continue(self) -> None:
        # waitress would ask for a body that it has already decided to refuse.
        if not self.request.error:
            super().send_continue()
