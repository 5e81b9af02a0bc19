"""Decides what a form offers, clears or counts while a clinician is still filling it in."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import date

from core.clinical import energy
from core.clinical.chart import CLEARANCE_TERMS, Chart
from core.clinical.conditions import conditions
from core.clinical.diary_alerts import Alert
from core.clinical.fall_log import Fall, Feature
from core.clinical.fields import SMOKING, Answer
from core.clinical.patient import ADULT_AGE
from core.errors import FieldError
from core.formatting import MONTHS

_GENERAL_MEDICINE_CLASSES = (
    *("other_rate_limiting", "sulfonylurea", "anticoagulant", "sedative", "diuretic"),
    "other_pressure_drug",
)
_ASKED_OF_A_FALL = {
    Feature.INJURY: "fall_injury",
    Feature.COULD_NOT_RISE: "fall_could_not_rise",
    Feature.BLACKOUT: "fall_blackout",
}
_DAY, _MONTH = r"(\d\d?)(?:st|nd|rd|th)?", rf"({'|'.join(MONTHS)})[a-z]*\.?"
_LEAP_YEARS_APART = 8  # at most


def answers_withdrawn_by(field: str, before: Mapping[str, Answer | None]) -> tuple[str, ...]:
    """Returns the questions that must be asked again once the answer to `field` is changed.

    Another clearance or fracture must not take over the last one's terms unseen.
    """
    if field == "clearance_date" and before[field]:
        return CLEARANCE_TERMS
    if field == "fracture_date" and before[field] and before["full_weight_bearing"] is True:
        return ("full_weight_bearing",)
    return ()


def check_reply(saved: Chart, answers: Mapping[str, Answer | None]) -> None:
    """Refuses a doctor's new reply that does not say what was allowed.

    A date alone counts as a clearance, and no pattern knows every way to word a refusal.
    """
    day = answers.get("clearance_date")
    if day and day != saved.day("clearance_date") and not answers.get("clearance_intensity"):
        raise FieldError(
            "clearance_intensity",
            "Choose what the doctor allows. If the reply is a plain yes, choose Moderate. If it is "
            "a no, or a not yet, choose Not cleared.",
        )


def falls_after_logging(fall: Fall, saved: Chart, typed: Chart, count_was_typed: bool) -> int:
    """Returns the past year's count of falls, once `fall` has been added to the form's log.

    A fall since the count was last asked raises it, unless the count has just been typed.
    """
    count, asked = int(typed.number("falls_last_year") or 0), saved.dates.get("falls_last_year")
    if asked and fall.on > asked and not count_was_typed and fall in typed.logged_falls:
        count += 1
    return max(count, len(typed.logged_falls))


def answered_by(fall: Fall, typed: Chart) -> list[str]:
    """Returns the questions about the past year's falls to which a logged fall says yes."""
    if not any(each.on == fall.on for each in typed.logged_falls):
        return []
    return [name for feature, name in _ASKED_OF_A_FALL.items() if feature in fall.features]


def latest_day_named(text: str, today: date) -> date | None:
    """Returns the last day, up to today, that a text such as "28 Dec" can mean. Else None."""
    if match := re.fullmatch(f"{_DAY}[ -]*{_MONTH}", text.strip(), re.IGNORECASE):
        day, month = match.groups()
    elif match := re.fullmatch(f"{_MONTH} *{_DAY}", text.strip(), re.IGNORECASE):
        month, day = match.groups()
    else:
        return None
    for back in range(_LEAP_YEARS_APART + 1):
        with suppress(ValueError):
            if (
                found := date(today.year - back, MONTHS.index(month.title()) + 1, int(day))
            ) <= today:
                return found
    return None


def may_mark_followed_up(alerts: Collection[Alert], day: date, chart: Chart) -> bool:
    """Returns whether a diary entry's alerts may be closed as followed up.

    A fall must be logged first, or it would never reach the falls tier.
    """
    return Alert.FALL not in alerts or any(fall.on == day for fall in chart.logged_falls)


def mets_to_show(age: int | None) -> dict[str, float]:
    """Returns each rated activity's METs at this age, or none unless it is a known adult's."""
    if age is None or age < ADULT_AGE:
        return {}
    return {name: energy.met(name, age) for name in energy.ACTIVITIES}


def general_meanings(field: str) -> list[str]:
    """Returns the conditions or medicine classes that are offered for any unread entry."""
    if field == "conditions":
        return [key for key, each in conditions().items() if each.catch_all]
    return list(_GENERAL_MEDICINE_CLASSES)


def possible_smoking_habits(habit: str) -> dict[str, str]:
    """Returns the habits open to someone with this one. No one can become a never-smoker."""
    return {key: words for key, words in SMOKING.items() if key != "never" or habit == key}
