"""From the server's event loop to Flask's threads, by way of a2wsgi."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable
from typing import Any

from a2wsgi import WSGIMiddleware
from flask import Flask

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
            # Without this, Flask takes a body of unknown length for an empty one.
            return app(environ | {"wsgi.input_terminated": True}, start_response)

        self._uploads: Any = WSGIMiddleware(application, _THREADS, send_queue_size=1)
        self._others: Any = WSGIMiddleware(application, _THREADS, send_queue_size=1)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers, exchange = dict(scope["headers"]), _Exchange(receive, send)
        if b"transfer-encoding" in headers or int(headers.get(b"content-length", 0)) > SMALL_BODY:
            await self._uploads(scope, exchange.receive, exchange.send)
        elif whole := await exchange.whole_body():
            await self._others(scope, lambda: asyncio.sleep(0, whole), send)


class _Exchange:
    """A request's body and its answer."""

    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._has_more = True

    async def receive(self) -> Message:
        """a2wsgi would take a lost connection for the end of the body."""
        message = await self._next()
        if message["type"] == "http.disconnect":
            raise ConnectionResetError("The body was cut short.")
        return message

    async def whole_body(self) -> Message | None:
        """None if it is cut short."""
        body = b""
        try:
            while self._has_more:
                body += (await self.receive())["body"]
        except ConnectionResetError:
            return None
        return {"type": "http.request", "body": body}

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

    async def _next(self) -> Message:
        message = await self._receive()
        self._has_more = message.get("more_body", False)
        return message
