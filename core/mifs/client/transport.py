"""Requests to a MIFS server that ride out its restarts and its refusals to take more."""

import re
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import httpx
from pydantic import ValidationError

from mifs.base.errors import InputError, ServiceError
from mifs.base.scratch import blocks_of
from mifs.client.refusals import as_error
from mifs.jobs.schema import Problem

_FIRST_CONTACT_SECONDS = 10
_TIMEOUT = httpx.Timeout(300, connect=5)
_NOT_DONE, _PERHAPS_DONE = (429, 503), (502, 504)


class Transport:
    def __init__(self, url: str, api_key: str | None, patience: float) -> None:
        if not url.startswith(("http://", "https://")):
            raise InputError(f"The server's URL should start with http:// or https://: {url!r}")
        if api_key and not re.fullmatch(r"\s*[!-~]+\s*", api_key):
            raise InputError("The API key has characters that no key has. Copy it again.")
        headers = {"Authorization": f"Bearer {api_key.strip()}"} if api_key else {}
        self._connect = partial(httpx.Client, base_url=url, headers=headers, timeout=_TIMEOUT)
        try:
            self.http = self._connect()
        except httpx.InvalidURL as error:
            raise InputError(f"The server's URL is wrong: {error}.") from None
        self._patience, self._has_answered = patience, False

    def request(
        self,
        method: str,
        path: str,
        body: Path | None = None,
        may_repeat: bool = True,
        **options: Any,
    ) -> Any:
        """The answer's JSON. Without `may_repeat`, it is sent again only if it did nothing."""
        # A server that has never answered is more likely absent than restarting.
        patience = (
            self._patience if self._has_answered else min(self._patience, _FIRST_CONTACT_SECONDS)
        )
        failing_since, pause = None, 0.1
        while True:
            try:
                answer = self._send(method, path, body, **options)
                self._has_answered, patience = True, self._patience
                if answer.is_success:
                    return answer.json() if answer.content else None
                failure = as_error(_problem_in(answer))
                is_passing = answer.status_code in _NOT_DONE + (_PERHAPS_DONE if may_repeat else ())
                asked = answer.headers.get("Retry-After", "")
                pause = float(asked) if asked.isdigit() else min(2 * pause, 5)
            except httpx.TransportError as error:
                failure = ServiceError(f"No answer from {self.http.base_url}: {error}")
                is_passing = may_repeat or isinstance(error, httpx.ConnectError)
                pause = min(2 * pause, 2)
            failing_since = failing_since or time.monotonic()
            if not is_passing or time.monotonic() + pause - failing_since > patience:
                raise failure
            time.sleep(pause)

    def download(self, path: str) -> Iterator[bytes]:
        """On a connection of its own, since a result may outlive its client."""
        try:
            with self._connect() as http, http.stream("GET", path) as answer:
                if not answer.is_success:
                    answer.read()
                    raise as_error(_problem_in(answer))
                yield from answer.iter_bytes()
        except httpx.TransportError as error:
            raise ServiceError(f"The download broke off: {error}. Try it again.") from None

    def _send(self, method: str, path: str, body: Path | None, **options: Any) -> httpx.Response:
        if body:
            headers = options.get("headers", {}) | {"Content-Length": str(body.stat().st_size)}
            options |= {"content": _blocks(body), "headers": headers}
        return self.http.request(method, path, **options)


def _problem_in(answer: httpx.Response) -> Problem:
    try:
        return Problem.model_validate_json(answer.content)
    except ValidationError:  # A proxy answered, or something that is not MIFS.
        detail = f"{answer.url.copy_with(query=None)} answered {answer.status_code}."
        return Problem(title=answer.reason_phrase, status=502, detail=detail)


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from blocks_of(file)
