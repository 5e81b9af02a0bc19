"""One dated fall. It is stored and exported as a line such as `2025-03-01 injury (on ice)`."""

import re
from dataclasses import dataclass, replace
from datetime import date
from enum import StrEnum
from functools import lru_cache

from core.formatting import long_date


class Feature(StrEnum):
    INJURY = "injury"
    BLACKOUT = "blackout"
    COULD_NOT_RISE = "could_not_rise"
    LONG_LIE = "long_lie"
    HEAD_KNOCK = "head_knock"
    SEEN_BY_DOCTOR = "seen_by_doctor"

    @property
    def label(self) -> str:
        return {
            Feature.INJURY: "Injury that needed a doctor",
            Feature.BLACKOUT: "Blackout, or cannot recall it",
            Feature.COULD_NOT_RISE: "Could not get up",
            Feature.LONG_LIE: "On the floor for an hour or more",
            Feature.HEAD_KNOCK: "Knock on the head",
            Feature.SEEN_BY_DOCTOR: "A doctor has assessed it",
        }[self]


@dataclass(frozen=True)
class Fall:
    on: date
    features: frozenset[Feature] = frozenset()
    note: str = ""

    def __str__(self) -> str:
        note = " ".join(self.note.replace(";", ",").split())
        parts = [str(self.on), *(each for each in Feature if each in self.features)]
        return " ".join([*parts, f"({note})"] if note else parts)

    @property
    def in_words(self) -> str:
        features = (each.label.lower() for each in Feature if each in self.features)
        return ", ".join(filter(None, [long_date(self.on), *features, self.note]))


def read_fall(line: str) -> Fall:
    """Raises ValueError for a line in another form."""
    head, _, note = line.partition("(")
    day, *features = re.findall(r"[^\s,:]+", head.lower()) or [""]
    return Fall(
        date.fromisoformat(day), frozenset(map(Feature, features)), note.strip().removesuffix(")")
    )


def features_told(text: str) -> frozenset[Feature]:
    """Returns the features that a note or a diary entry tells of in words."""
    from core.clinical.diary_alerts import Alert, alerts_in  # slow to load, and seldom needed

    features = {Alert.HEAD_KNOCK: Feature.HEAD_KNOCK, Alert.FAINT: Feature.BLACKOUT}
    return frozenset(features[each] for each in alerts_in(text) if each in features)


@lru_cache(maxsize=1024)
def as_told(line: str) -> Fall:
    """Returns the fall, with the features that its note tells of though they were not ticked."""
    fall = read_fall(line)
    return replace(fall, features=fall.features | features_told(fall.note)) if fall.note else fall
