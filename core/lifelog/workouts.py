"""A workout that a device or an app logged. It is never a day's steps, wear or sleep."""

import re
from dataclasses import dataclass

# The first that matches an app's name for a workout gives its activity.
_ACTIVITIES = {
    "water_exercise": r"aqua|water ?(fit|aerob|exer)",
    "swimming": r"swim",
    "stationary_cycling": r"(indoor|stationary|exercise) ?(bik|cycl)|spinning",
    "cycling": r"(?<!motor)(cycl|bik)",
    "hiking": r"hik",
    "walking": r"walk",
    "running": r"run|jog",
    "tai_chi_yoga": r"tai ?chi|yoga|pilates",
    "strength": r"strength|weight|resistance",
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


def activity_named(name: str) -> str:
    """Returns the activity that an app's name for a workout means. The name itself is not kept,
    since people put places in it."""
    words = name.casefold().replace("_", " ")
    found = (key for key, pattern in _ACTIVITIES.items() if re.search(pattern, words))
    return next(found, "other_exercise")
