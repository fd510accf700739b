"""A client's connection. uvicorn's own would wait for a stalled client forever."""

import asyncio
import socket

import h11
from uvicorn.protocols.http.h11_impl import H11Protocol

from mifs.jobs.schema import Problem
from mifs_api.problems import PROBLEM_TYPE

_SHUTDOWN_SECONDS = 3
_NOT_HTTP = "The request is not valid HTTP. In a URL, percent-encode spaces and all but ASCII."


def connection_class(idle_seconds: float) -> type[asyncio.Protocol]:
    """It builds on h11, since uvicorn's faster parser sets no limit to the size of headers."""
    return type("Connection", (_Connection,), {"idle_seconds": idle_seconds})


class _Connection(H11Protocol):
    idle_seconds: float

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        # asyncio leaves this out on a socket from `create_server`, and each answer then lags 40 ms.
        transport.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._silent_since = self.loop.time()
        self._drop_if_stalled()

    def connection_lost(self, exc: Exception | None) -> None:
        self._next_check.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._silent_since = self.loop.time()
        super().data_received(data)

    def resume_writing(self) -> None:
        self._silent_since = self.loop.time()
        super().resume_writing()

    def shutdown(self) -> None:
        super().shutdown()
        self.loop.call_later(_SHUTDOWN_SECONDS, self.transport.abort)

    def send_400_response(self, msg: str) -> None:
        if self.conn.our_state in (h11.IDLE, h11.SEND_RESPONSE):
            body = Problem.of(400, _NOT_HTTP).model_dump_json()
            head = f"HTTP/1.1 400 Bad Request\r\nContent-Type: {PROBLEM_TYPE}\r\nConnection: close"
            self.transport.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode())
        self.transport.close()

    def _drop_if_stalled(self) -> None:
        self._next_check = self.loop.call_later(self.idle_seconds / 4, self._drop_if_stalled)
        owes_bytes = (
            self.conn.their_state in (h11.IDLE, h11.SEND_BODY) and not self.flow.read_paused
        )
        if not (owes_bytes or self.transport.get_write_buffer_size()):
            self._silent_since = self.loop.time()  # It is the client that waits, as in a long poll.
        elif self.loop.time() - self._silent_since > self.idle_seconds:
            self.transport.abort()
