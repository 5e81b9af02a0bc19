"""Failures that a user can act on."""

import traceback
from pathlib import Path


class UserError(Exception):
    """Its message names the file or field, the cause and the remedy, and is shown as it is."""


class FieldError(UserError):
    """A refused value. `field` lets a form show the message beside the right control."""

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


class ChangedMeanwhileError(UserError):
    """Someone else saved the same record after this user saw it."""

    def __init__(self, what: str) -> None:
        super().__init__(f"Someone else has just changed {what}. Look it over, and save again.")


class AmbiguousDatesError(UserError):
    """Nothing in a file settles whether 03/04 is in March or April."""


class YearNeededError(AmbiguousDatesError):
    """A file's dates, such as "Mar 4", have no year."""


class UnknownHeadingsError(UserError):
    """`top` is the table's likely header and its first rows, for the user to say what is what."""

    def __init__(self, message: str, top: list[list[str]]) -> None:
        super().__init__(message)
        self.top = top
        self.unread: list[str] = []  # the headings that need a meaning, if the reader can tell


class ChosenColumnsError(UnknownHeadingsError):
    """A table was refused when it was read with the meanings that someone chose for its columns."""


class EncodingError(UserError):
    """A table is not text in the encoding that was tried. `sample` is a part that shows it."""

    def __init__(self, message: str, sample: bytes = b"", cause: str = "") -> None:
        super().__init__(message)
        self.sample, self.cause = sample, cause  # the cause is the message without its remedy


class PasswordNeededError(UserError):
    """A zip is encrypted, and its password is missing or wrong."""


class CancelledError(Exception):
    """Raised by a progress callback to stop the work that called it."""


def explain(error: BaseException) -> str:
    """Returns a message for the user. An unexpected error's text could hold a patient's details, so
    only its place is shown."""
    if isinstance(error, UserError):
        return str(error)
    return (
        "StrideRx could not finish that. What was saved before is safe. "
        f"If it happens again, report: {fault_of(error)}."
    )


def fault_of(error: BaseException) -> str:
    """Returns an unexpected error's kind and place, such as "KeyError at oura.py:43"."""
    frames = traceback.extract_tb(error.__traceback__)
    place = f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
    return f"{type(error).__name__}{place}"
