"""From the server's event loop to Flask's threads, by way of a2wsgi."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from a2wsgi import WSGIMiddleware
from flask import Flask
from werkzeug.exceptions import ClientDisconnected

from mifs_api.incoming import SMALL_BODY
from mifs_api.waiting import MOST_WAITERS

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_THREADS = MOST_WAITERS + 32  # Long polls never take them all.


class Bridge:
    """Uploads have threads of their own, so that stalled ones hold up no other request."""

    def __init__(self, app: Flask) -> None:
        def application(environ: Any, start_response: Any) -> Iterable[bytes]:
            # Without the flag, Flask takes a body of unknown length for an empty one.
            body = {"wsgi.input": environ["asgi.scope"]["exchange"], "wsgi.input_terminated": True}
            return app(environ | body, start_response)

        self._uploads: Any = WSGIMiddleware(application, _THREADS, send_queue_size=1)
        self._others: Any = WSGIMiddleware(application, _THREADS, send_queue_size=1)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers, exchange = dict(scope["headers"]), _Exchange(receive, send)
        scope = scope | {"exchange": exchange}
        if b"transfer-encoding" in headers or int(headers.get(b"content-length", 0)) > SMALL_BODY:
            await self._uploads(scope, receive, exchange.send)
        else:
            await exchange.read_ahead()
            await self._others(scope, receive, exchange.send)


class _Exchange:
    """A request's body and its answer.

    a2wsgi's own body copies each byte four times, and takes a lost connection for its end.
    """

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send, self._loop = receive, send, asyncio.get_running_loop()
        self._ahead = b""
        self._has_more, self._is_cut_short = True, False

    def read(self, size: int = -1) -> bytes:
        """On the request's thread. It gives less than `size` only at the end of the body."""
        size = sys.maxsize if size < 0 else size
        pieces = [self._ahead]
        if self._has_more and len(self._ahead) < size:
            gathering = self._gather(size - len(self._ahead))
            pieces += asyncio.run_coroutine_threadsafe(gathering, self._loop).result()
        if self._is_cut_short:
            raise ClientDisconnected("The body was cut short.")
        last = pieces.pop()
        wanted = size - sum(map(len, pieces))
        self._ahead = last[wanted:]
        return b"".join([*pieces, last[:wanted]])

    async def read_ahead(self) -> None:
        """Receive all of the body, which must be small."""
        self._ahead = b"".join(await self._gather(sys.maxsize))

    async def _gather(self, size: int) -> list[bytes]:
        """Pieces up to the one that reaches `size`, or up to the end."""
        pieces = []
        while self._has_more and size > 0:
            pieces.append(await self._next())
            size -= len(pieces[-1])
        return pieces

    async def send(self, message: Message) -> None:
        """An early refusal goes out at once, and the rest of the body is then thrown away.

        Many clients read only once they have sent everything, and would otherwise see a reset.
        """
        if message["type"] == "http.response.start":
            if self._has_more:
                message["headers"].append((b"connection", b"close"))
        elif not message.get("more_body"):
            while self._has_more:
                await self._next()
        await self._send(message)

    async def _next(self) -> bytes:
        message = await self._receive()
        self._has_more = message.get("more_body", False)
        self._is_cut_short = message["type"] == "http.disconnect"
        return bytes(message.get("body", b""))
