"""Describes the people whose devices' own levels a model learns from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo

from core.clinical.zones import predicted_peak
from core.lifelog.merge import Minutes, merge
from core.lifelog.recording import Recording
from core.lifelog.wear_marks import WearMark, apply_marks
from core.models.activity.heart import Heart
from core.models.trained import shipped

_FITABASE_CREDIT = (
    "The shipped model's cohort is Furberg, Brinton, Keating and Ortiz (2016), Crowd-sourced "
    "Fitbit datasets, doi:10.5281/zenodo.53894, CC BY 4.0."
)


def fitabase_credit(kind: str, seen: Iterable[str]) -> str:
    """Returns the credit for the public cohort if a model learned from any of its people, or "".

    `seen` has the fingerprints of those it learned from, as the shipped card of its `kind` does.
    """
    return "" if set(seen).isdisjoint(shipped(kind).card.seen) else _FITABASE_CREDIT


@dataclass(frozen=True)
class Wearer:
    """Holds one person's recordings, and what is known about them."""

    recordings: Sequence[Recording]
    zone: ZoneInfo
    marks: Sequence[WearMark] = ()
    # Those that are known of age, male, drinks, smokes, hypertension, diabetes and dyslipidaemia.
    # All but age are 0 or 1.
    facts: Mapping[str, float] = field(default_factory=dict)

    @property
    def heart(self) -> Heart:
        return Heart(predicted_peak(self.facts["age"]) if "age" in self.facts else None)

    def stretches(self) -> Iterator[Minutes]:
        """Yields each stretch of merged minutes, with the wear marks applied."""
        for minutes in merge(self.recordings, self.zone):
            if self.marks:
                apply_marks(minutes, self.marks)
            yield minutes
