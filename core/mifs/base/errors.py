"""Faults in what a user sent. Each message names the cause and the mend."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from mifs.base.wording import Interface, spell


class InputError(ValueError):
    """The table or the parameters cannot be used as they are. The message says what to change."""

    http_status = 422

    def __init__(self, message: str) -> None:
        super().__init__(spell(message, "python"))
        self.message = message
        """With its parameters in backticks, as `spell` takes it."""

    def __str__(self) -> str:
        return self.spelled("python")

    def spelled(self, interface: Interface) -> str:
        """The message, with its parameters as that interface takes them."""
        return spell(self.message, interface)


class ParameterError(InputError):
    """A parameter is wrong, whatever the table holds."""

    http_status = 400


class LimitError(InputError):
    """The input is past a documented limit."""

    http_status = 413


class RunError(InputError):
    """The run cannot go on, for a cause that says nothing of the rows or the setting in hand."""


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


def nearest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` most likely stands for, if one is near."""
    by_lowercase = {candidate.lower(): candidate for candidate in known}
    near = get_close_matches(name.lower()[:100], by_lowercase, n=1)
    return by_lowercase[near[0]] if near else None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing if none is near."""
    meant = nearest(name, known)
    return f" Did you mean {quote(meant)}?" if meant else ""
