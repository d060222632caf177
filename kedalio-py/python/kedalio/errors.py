"""The exceptions that Kedalio raises. A command that raises has changed nothing."""

from typing import Literal


class KedalioError(Exception):
    """The base of every exception here."""

    code: str
    """A stable name for the kind of fault, the same as in the HTTP API."""

    def __init__(self, message: str, **fields: object) -> None:
        super().__init__(message)
        vars(self).update(fields)


class ArgumentError(KedalioError, ValueError):
    """An argument has a value that makes no sense."""

    code = "invalid"
    argument: str | None = None
    """Its name. Where this is None, the message gives it."""


class ArgumentTypeError(KedalioError, TypeError):
    """An argument has the wrong type, or does not exist."""

    code = "invalid"
    argument: str


class PolicyError(KedalioError, ValueError):
    """Rules cannot be loaded. The place is known when they come from a file."""

    hint: str
    path: str | None = None
    line: int | None = None
    column: int | None = None


class SnapshotError(KedalioError, ValueError):
    """A snapshot or a list of events is damaged."""

    code = "damaged"
    argument: str


class RefusalError(KedalioError):
    """A team refused a command that is well formed."""


class LimitError(RefusalError):
    """The command would pass a limit of a run or of an ancestor."""

    limit: Literal["cost", "depth", "concurrent", "agents", "deadline", "tokens", "cap"]
    run: str
    """The id of the run whose limit it is."""
    left: str
    """What is left, in words."""


class ForbiddenError(RefusalError):
    """Whoever gave the command lacks the authority, or a passkey."""


class NotFoundError(RefusalError, LookupError):
    """The team has no such run or request."""


class ConflictError(RefusalError):
    """The command does not fit the present state: the run has ended, say, or the id is taken."""


class ServerError(KedalioError):
    """The server of a `ServerRun` does not answer, even after several tries."""

    code = "unreachable"


class InternalError(KedalioError):
    """A bug in Kedalio."""

    code = "internal"
