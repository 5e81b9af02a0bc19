"""When the patient last fell, and what must be asked about it."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from core.clinical.chart import Chart
from core.clinical.fall_log import Feature
from core.clinical.medicines import Effect
from core.formatting import long_date

RECENT_DAYS = 30  # Vivifrail bars strength work for a month after a fracture
FRAGILE_BONES = ("osteoporosis", "vertebral_fracture", "hip_fracture", "bone_metastases")


@dataclass(frozen=True)
class LatestFall:
    on: date
    logged: bool  # if not, `on` is the visit at which the count of falls rose

    def __str__(self) -> str:
        return f"the fall {'of' if self.logged else 'reported on'} {long_date(self.on)}"


def latest_fall(chart: Chart, until: date | None = None) -> LatestFall | None:
    """Returns the past year's last fall up to a day, if the log or a rise in the count dates it."""
    logged = [fall.on for fall in chart.logged_falls]
    found = [LatestFall(day, True) for day in logged]
    for (then, old), (on, new) in pairwise(chart.series("falls_last_year").items()):
        if new - old > sum(then <= day <= on for day in logged) and (chart.as_of - on).days <= 365:
            found.append(LatestFall(on, False))
    earlier = (each for each in found if each.on <= (until or chart.as_of))
    return max(earlier, key=lambda each: each.on, default=None) if chart.falls else None


def new_fall(chart: Chart) -> LatestFall | None:
    """Returns the latest fall, if it is of the past month or came after falls were last asked."""
    fall = latest_fall(chart)
    if fall is None:
        return None
    asked = max((on for on in chart.series("falls_last_year") if on < chart.as_of), default=None)
    recent = (chart.as_of - fall.on).days <= RECENT_DAYS
    return fall if recent or (asked and fall.on > asked) else None


def weak_bones(chart: Chart) -> str:
    """Returns the name of a condition with which a fall may well break a bone, or ""."""
    return next((each.name.lower() for each in chart.records if each.key in FRAGILE_BONES), "")


def pain_is_unasked(chart: Chart) -> bool:
    """Returns whether fragile bones have had a new fall, with no doctor or question since."""
    fall = new_fall(chart)
    if fall is None or not weak_bones(chart) or seen_since(chart, fall.on):
        return False
    return chart.dates.get("fall_pain", date.min) < fall.on


def danger_questions(chart: Chart) -> list[str]:
    """Returns the questions about a fall that is counted but not logged, to which a yes needs a
    doctor at once. A logged fall has its own date and ticks."""
    if (chart.falls or 0) <= len(chart.logged_falls):
        return []
    fall = latest_fall(chart)
    since = fall.on if fall and not fall.logged else date.min
    matters = {
        "fall_head_knock": chart.takes(Effect.BLEEDING),
        "fall_long_lie": chart.says("fall_could_not_rise"),
    }
    asked = {name: chart.dates.get(name) for name in matters if matters[name]}
    return [name for name, on in asked.items() if on is None or on < since or on == chart.as_of]


def unasked_dangers(chart: Chart) -> list[str]:
    """Returns those of `danger_questions` that still need an answer."""
    return [name for name in danger_questions(chart) if chart.dates.get(name) != chart.as_of]


def unassessed_pain(chart: Chart) -> str:
    """Says which fall left new pain that no doctor has assessed, or returns "".

    Time does not settle it. A doctor does, or a later answer that the pain has gone.
    """
    if not chart.says("fall_pain"):
        return ""
    asked = chart.dates["fall_pain"]
    fall = latest_fall(chart, asked)
    if seen_since(chart, fall.on if fall else asked):
        return ""
    return f"New pain since {fall or 'a fall'}, which no doctor has assessed."


def seen_since(chart: Chart, day: date) -> bool:
    """Returns whether a doctor has assessed a fall of that day or later, or has replied since."""
    seen = (fall.on for fall in chart.logged_falls if Feature.SEEN_BY_DOCTOR in fall.features)
    # A clearance of the fall's own day may have come before it.
    return any(on >= day for on in seen) or (chart.day("clearance_date") or date.min) > day
