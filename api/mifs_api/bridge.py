"""From the server's event loop to Flask's threads.

a2wsgi has such a bridge, but it takes a lost connection for the end of a body, copies each byte
four times, and passes between the loop and the thread four times for each answer.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, cast

from a2wsgi.wsgi import build_environ
from flask import Flask
from werkzeug.exceptions import ClientDisconnected

from mifs_api.incoming import SMALL_BODY
from mifs_api.waiting import MOST_WAITERS

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]

_MOST_SECONDS_TO_DISCARD = 300
_THREADS = MOST_WAITERS + 32  # Long polls never take them all.


class Bridge:
    """Uploads have threads of their own, so that stalled ones hold up no other request."""

    def __init__(self, app: Flask) -> None:
        self._app = app
        self._uploads, self._others = ThreadPoolExecutor(_THREADS), ThreadPoolExecutor(_THREADS)

    async def __call__(self, scope: Message, receive: Receive, send: Send) -> None:
        headers, body, threads = dict(scope["headers"]), _Body(receive), self._others
        if b"transfer-encoding" in headers or int(headers.get(b"content-length", 0)) > SMALL_BODY:
            threads = self._uploads
        else:
            await body.read_ahead()
        # Without the flag, Flask takes a body of unknown length for an empty one.
        environ = {
            **build_environ(cast(Any, scope), cast(Any, body)),
            "wsgi.input_terminated": True,
        }
        run = asyncio.get_running_loop().run_in_executor
        answer = await run(threads, _Answer, self._app, environ)
        try:
            closing = [(b"connection", b"close")] if body.has_more else []
            head = {"status": answer.status, "headers": answer.headers + closing}
            await send({"type": "http.response.start", **head})
            while True:  # No thread waits for a client that reads slowly.
                await send({"type": "http.response.body", "body": answer.piece, "more_body": True})
                if answer.is_whole:
                    break
                await run(self._others, answer.advance)
        finally:
            answer.close()
        # Many clients read only once they have sent everything, and would else see a reset.
        with suppress(TimeoutError):
            async with asyncio.timeout(_MOST_SECONDS_TO_DISCARD):
                await body.discard()
        await send({"type": "http.response.body"})


class _Answer:
    """What the application gives, a piece at a time. Making it runs the view."""

    def __init__(self, app: Flask, environ: dict[str, Any]) -> None:
        content = app(environ, self._start)
        self.close: Callable[[], None] = getattr(content, "close", lambda: None)
        self._pieces = iter(content)
        self.advance()

    def advance(self) -> None:
        piece = next(self._pieces, None)
        self.piece = piece or b""
        self._bytes_left -= len(self.piece)
        self.is_whole = piece is None or self._bytes_left <= 0

    def _start(self, status: str, headers: list[tuple[str, str]], *_error: Any) -> Any:
        self.status = int(status[:3])
        self.headers = [(key.lower().encode(), text.encode("latin-1")) for key, text in headers]
        self._bytes_left = int(dict(self.headers).get(b"content-length", sys.maxsize))


class _Body:
    """A request's body, which is received only as it is read."""

    def __init__(self, receive: Receive) -> None:
        self._receive, self._loop = receive, asyncio.get_running_loop()
        self._ahead = b""
        self.has_more, self._is_cut_short = True, False

    def read(self, size: int = -1) -> bytes:
        """On the request's thread. It gives less than `size` only at the end of the body."""
        size = sys.maxsize if size < 0 else size
        pieces = [self._ahead]
        if self.has_more and len(self._ahead) < size:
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

    async def discard(self) -> None:
        while self.has_more:
            await self._next()

    async def _gather(self, size: int) -> list[bytes]:
        """Pieces up to the one that reaches `size`, or up to the end."""
        pieces = []
        while self.has_more and size > 0:
            pieces.append(await self._next())
            size -= len(pieces[-1])
        return pieces

    async def _next(self) -> bytes:
        message = await self._receive()
        self.has_more = message.get("more_body", False)
        self._is_cut_short = message["type"] == "http.disconnect"
        return bytes(message.get("body", b""))
