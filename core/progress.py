"""How slow work reports back, and how it is cancelled."""

from collections.abc import Callable

# Called with the fraction done and a short description. It may raise CancelledError.
Progress = Callable[[float, str], None]


def silent(fraction: float, doing: str) -> None:
    """Does nothing, for callers that show no progress."""
