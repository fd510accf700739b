"""Faults in what a user sent. Each message names the cause and the mend."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from mifs.base.wording import spell


class InputError(ValueError):
    """The table or the parameters cannot be used as they are."""

    http_status = 422

    def __init__(self, message: str) -> None:
        super().__init__(message)
        self.message = message
        """With its parameters in backticks, as `spell` takes it."""

    def __str__(self) -> str:
        return spell(self.message, "python")


class ParameterError(InputError):
    """A parameter is wrong, whatever the table holds."""

    http_status = 400


class LimitError(InputError):
    """The input is past a documented limit."""

    http_status = 413


class SettingsError(Exception):
    """The environment or the database is not set up as MIFS needs."""


class ServiceError(RuntimeError):
    """The server is out of reach, refused the caller, or could not finish the job."""


def printable(text: str) -> str:
    """Column names are users' text, and must not steer a terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def quote(text: object, longest: int = 60) -> str:
    """A user's text for a message: short, in quotes, with control characters escaped."""
    whole = str(text)
    return repr(whole if len(whole) <= longest else whole[:longest] + "...")


def listing(names: Sequence[str], most: int = 12, quoted: bool = True) -> str:
    shown = ", ".join(quote(name) if quoted else name for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing if none is near."""
    by_lowercase = {candidate.lower(): candidate for candidate in known}
    nearest = get_close_matches(name.lower()[:100], by_lowercase, n=1)
    return f" Did you mean {quote(by_lowercase[nearest[0]])}?" if nearest else ""
