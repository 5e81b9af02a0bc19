"""What each exported column means. A blank cell is unknown, never zero."""

from core.cohort.deidentify import OLDEST_SHOWN
from core.cohort.measures import PERIOD_METRICS
from core.cohort.member import TRAITS
from core.lifelog.cut_points import CUT_POINTS, Unrated
from core.lifelog.days import ESTIMATED, LOGGED, METRICS
from core.lifelog.epochs import LevelSource
from core.lifelog.rules import CADENCE, DEVICE, MODEL
from core.lifelog.wear import WearRule
from core.lifelog.wear_site import SITES
from core.models.risk.model import RiskClass

_EFFECTS = {
    "outcome": "What is compared. A wearable outcome is its column in windows, without mean_",
    "window": "The window that is compared with the baseline",
    "arm": "The arm that is compared with the reference",
    "difference": "The arm minus the reference, adjusted for baseline, or else the paired change",
    "low": "The lower 95% confidence limit of the difference",
    "high": "The upper 95% confidence limit of the difference",
    "n": "The people in the model, in all arms",
    "p": "The two-sided p-value, not adjusted for the number of comparisons",
    "standard_error": "The standard error of the difference",
    "estimate": "What the difference is: adjusted_difference or paired_change",
    "reference": "The reference arm",
    "adjusted_for": "The model's terms besides the arm",
    "arm_n": "The people in the arm who were analysed",
    "reference_n": "The people in the reference arm who were analysed",
    **{
        f"{group}_{when}_{figure}": f"The {whose} unadjusted {figure_words} {when_words}"
        for group, whose in (("arm", "arm's"), ("reference", "reference arm's"))
        for when, when_words in (
            ("baseline", "at baseline"),
            ("follow_up", "in the window"),
            ("change", "of the change"),
        )
        for figure, figure_words in (("mean", "mean"), ("sd", "SD"))
    },
    "baseline_sd": "The baseline SD of everyone in the model",
    "reason": "Why the interval is blank",
}
_MEANINGS = {
    "patient_id": "The participant's ID",
    "name": "The participant's name",
    "included": "Whether they meet the rules in methods.json",
    "lacks": "The first step of inclusion that they fail",
    "mvpa_lacks": "What the definition of intensity needs, if no valid day has it. Their minutes "
    "by intensity are then blank, but they stay included for other outcomes",
    "days": "Calendar days with any data. For a clinic's patient, recent ones",
    "valid_days": "Those of the days that are valid",
    "last_data": "The last day with any data",
    "age": "Years. For a study's participant, at baseline",
    "bmi": "Body mass index, kg/m²",
    "resting_hr": "Seated clinic pulse, bpm",
    **{name: each.definition for name, each in PERIOD_METRICS.items()},
    **TRAITS,
    "risk_probability": "Five-year mortality, 0 to 1, as of a participant's last data",
    "risk_class": "low (under 5%), moderate, or high (15% or more)",
    "risk_at_least": "Whether the true risk is at least risk_probability, since the person is "
    "older than the model tells apart",
    "arm": "The participant's arm",
    "site": "The participant's site",
    "baseline_on": "The date of the baseline visit. Blank if the answers were undated",
    "measured_on": "The date of the visit. Blank for rows that had no date",
    "window": "The measurement window. The first is the baseline",
    "days.window": "The first measurement window that holds the day. Blank if none does",
    "windows.start": "The window's first day, for this person",
    "windows.end": "The window's last day, for this person",
    "windows.days": "Calendar days in the window with any data",
    "windows.included": "Whether the window's days meet the rules in methods.json",
    **{f"effects.{name}": words for name, words in _EFFECTS.items()},
    "counted_from": "What gave the person's day 1. Blank for a window of dates",
    "adherence": (
        "The share of the latest plan's judged weeks that were kept, 0 to 1. A week's aerobic "
        "work and its exercises count as one each"
    ),
    "date": "The calendar day, in the participant's time zone",
    "study_day": "The date as a count, in which the person's first row in the days table is 1",
    **{f"days.{name}": each.definition for name, each in METRICS.items()},
    "valid": "Whether the day meets the rules in methods.json",
    "wear_rule": "What wear was judged by: heart_rate, steps, stated or daily_total. It is "
    "steps_only where a phone, or a list of steps alone, cannot show wear, sitting or sleep",
    "incomplete": "The minutes hold under 90% of the device's daily total, so have no metrics",
    "start": "When the 15-minute epoch starts, ISO 8601",
    "level": "0 not worn or unknown, 1 sedentary, 2 lightly, 3 fairly and 4 very active",
    "level_source": "What gave the level: device (its own level, or cut-points), model or wear. It "
    "is unrated where a worn accelerometer has no cut-points, and the level is then 0",
    "heart_rate": "Mean heart rate, bpm",
    "steps": "Steps. Blank where the source was coarser than this table",
    "asleep": "Whether it is marked as sleep, logged or estimated",
    "time": "When the minute starts, ISO 8601",
    "kcal": "The device's energy, kcal",
    "device_level": "The device's own level, or that by the day's cut_points, 1 to 4",
    "counts": "ActiGraph counts on the vertical axis, whether or not the device was worn",
    "enmo_mg": "Mean acceleration beyond gravity (ENMO), mg, whether or not the device was worn",
    "model_level": "The level model's level, 1 to 4. Blank if not worn, or without minute steps",
    "worn": "Whether the device was worn, or a phone counted steps. Blank where nothing shows",
    "heart_rate_interval": "Minutes that the heart rate's record covered",
    "steps_interval": "Minutes that the steps' record covered",
    "spread_steps": "A coarser record's steps, spread evenly over its minutes",
}
# The values of columns that are categories, in the order of their codes for Stata and SPSS.
LEVELS = {
    "risk_class": tuple(RiskClass),
    "wear_rule": tuple(WearRule),
    "mvpa_source": (CADENCE, DEVICE, MODEL),
    "wear_site": tuple(SITES),
    "cut_points": tuple(CUT_POINTS),
    "unrated": tuple(Unrated),
    "sleep_source": (LOGGED, ESTIMATED),
    "level_source": tuple(each.name.lower() for each in LevelSource),
}
MADE_UP = "in a made-up calendar that keeps weekdays. See methods.json"
_SHARED = "Blank where everyone has the same dates, which would undo the calendar"
_DISGUISED = {
    "patient_id": "The participant's ID, as a keyed pseudonym",
    "age": f"Years. {OLDEST_SHOWN} means {OLDEST_SHOWN} or over",
    "date": f"The day, {MADE_UP}",
    "baseline_on": f"The date of the baseline visit, {MADE_UP}",
    "measured_on": f"The date of the visit, {MADE_UP}",
    "days.window": f"The first measurement window that holds the day. {_SHARED}",
    "windows.start": f"The window's first day, {MADE_UP}. {_SHARED}",
    "windows.end": f"The window's last day, {MADE_UP}. {_SHARED}",
    "last_data": f"The last day with any data, {MADE_UP}",
    "start": f"When the 15-minute epoch starts, ISO 8601 with no offset, {MADE_UP}",
    "time": f"When the minute starts, ISO 8601 with no offset, {MADE_UP}",
}
# For methods.json. It is the same for every export, so that it gives nothing away.
DEIDENTIFICATION = {
    "people": "IDs are keyed pseudonyms. There are no names, birth dates or free text. "
    f"An age of {OLDEST_SHOWN} means {OLDEST_SHOWN} or over, in every table and in any variable "
    f"that is an age. A date more than {OLDEST_SHOWN} years before a person's last data is "
    "brought up to that limit.",
    "calendar": "Dates are made up. Each person's first day is put in a week of the year 2000 "
    "that the clinic's key chooses for them, on its real weekday. Weekdays and the number of days "
    "between one person's dates are real. Years, seasons and the order of people are not. "
    "Visits, dates among the answers and windows are in the same calendar, but a window whose "
    "dates everyone shares has none. study_day is 1 on the person's first row in the days table.",
    "clock": "Each person stays on one UTC offset, which is not given, so no hour is skipped or "
    "repeated. No minute is invented or dropped. It is the offset at which their unbroken runs of "
    "days begin and end. Where those differ, it lies between them. Times may therefore be up to "
    "an hour from the local clock, and a run may begin and end with part of a day.",
    "days": "Days run from midnight to midnight on that one offset. Wear, sleep, levels and the "
    "day's figures are worked out on it, so they may differ a little from an identified export's. "
    "Whether a day is valid is judged on the local day, so the same people are included.",
    "results": "The participants, windows and effects tables are worked out on local days, so they "
    "are the numbers that StrideRx shows and that a paper gives. For someone whose clocks changed, "
    "a mean of the exported days may differ a little from them.",
}


def meaning_of(table: str, column: str, identified: bool) -> str:
    """Returns the data dictionary's words for a column."""
    words = _MEANINGS if identified else _MEANINGS | _DISGUISED
    return words.get(f"{table}.{column}") or words[column]
