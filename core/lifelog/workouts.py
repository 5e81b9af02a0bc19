"""A workout that a device or an app logged. It is never a day's steps, wear or sleep."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from core.lifelog import clock

UNNAMED = "other_exercise"

# The first that matches an app's name for a workout gives its activity.
_ACTIVITIES = {
    "water_exercise": r"aqua|water ?(fit|aerob|exer)",
    "swimming": r"swim|schwimm|natation|\bnage\b|nataci|\bnadar|zwem|nuot",
    "stationary_cycling": r"(indoor|stationary|exercise) ?(bik|cycl)|spinning",
    "cycling": r"(?<!motor)(cycl|bik|fiets|\bcicl|\bbici(cl|\b))"
    r"|\b(fahr)?rad(fahr|tour|\b)|\bv[eé]lo\b",
    "hiking": r"hik|wander|randonn|senderis|escursion",
    "walking": r"walk|\bgehen|spazier|\bmarch[ea]|promenade|camm?in[aoe]"
    r"|paseo|\bandar|wandel|passeggi",
    "running": r"run|jog|\blauf(en)?\b|course à pied|^course$|correre?\b|carrera|hardlo|\bcorsa",
    "tai_chi_yoga": r"tai ?chi|yoga|pilates",
    "strength": r"strength|weight|resistance|kraft|musculat|renforcement|fuerza|pesas|kracht"
    r"|\bforza|\bpesi\b",
    "dancing": r"danc",
    "badminton": r"badminton",
    "basketball": r"basketball",
    "table_tennis": r"table ?tennis",
    "rope_skipping": r"rope",
    "gardening": r"garden",
    "housework": r"house ?work",
    "rest": r"breath|meditat|mind|sleep|\bnap\b|sauna|driving|motor|vehicle",
}


@dataclass(frozen=True)
class Workout:
    start: int  # UTC minutes since 1970
    minutes: int
    activity: str  # a key of `core.clinical.energy.ACTIVITIES`
    heart_rate: int | None = None  # the mean
    steps: int | None = None
    assumed_zone: str | None = None  # as in a series

    @property
    def end(self) -> int:
        return self.start + self.minutes

    def in_words(self, zone: ZoneInfo) -> str:
        """Returns its time, activity and figures, such as "09:12 walking, 30 min, 104 bpm"."""
        what = f"{clock.moment(self.start, zone):%H:%M} {self.activity.replace('_', ' ')}"
        figures = (self.minutes, "min"), (self.heart_rate, "bpm"), (self.steps, "steps")
        return ", ".join([what, *(f"{value:,} {unit}" for value, unit in figures if value)])


def activity_named(name: str) -> str:
    """Returns the activity that an app's name for a workout means. The name itself is not kept,
    since people put places in it."""
    words = name.casefold().replace("_", " ")
    found = (key for key, pattern in _ACTIVITIES.items() if re.search(pattern, words))
    return next(found, UNNAMED)


def distinct_workouts(imported: Iterable[Workout], zone: ZoneInfo) -> list[Workout]:
    """Returns each workout once, oldest first, in the patient's zone.

    Two are one if they share over half of the shorter, since apps differ on when it began.
    """
    placed = (
        replace(each, start=clock.rezoned(each.start, each.assumed_zone, zone), assumed_zone=None)
        for each in imported
    )
    found: list[Workout] = []
    for workout in sorted(placed, key=lambda each: each.start):
        if found and _are_one(found[-1], workout):
            found[-1] = _joined(found[-1], workout)
        else:
            found.append(workout)
    return found


def _are_one(one: Workout, other: Workout) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start)
    return 2 * shared > min(one.minutes, other.minutes)


def _joined(one: Workout, other: Workout) -> Workout:
    """The longer, with whatever only the other knows."""
    longer, shorter = sorted((one, other), key=lambda each: -each.minutes)
    return replace(
        longer,
        activity=shorter.activity if longer.activity == UNNAMED else longer.activity,
        heart_rate=longer.heart_rate or shorter.heart_rate,
        steps=longer.steps or shorter.steps,
    )
