"""Which people the Cohort page shows."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scope:
    """A study, a named group, or else the clinic's own patients."""

    study: str | None = None
    group: str | None = None

    def __str__(self) -> str:
        if self.study or self.group:
            return f"Study: {self.study}" if self.study else f"Group: {self.group}"
        return "The clinic's patients"
