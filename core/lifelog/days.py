"""A calendar day's wear, validity and activity."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.lifelog import clock
from core.lifelog import rules as limits
from core.lifelog.device_days import DeviceDay
from core.lifelog.levels import Level
from core.lifelog.recording import Total
from core.lifelog.rules import WearRules
from core.lifelog.runs import Mask, bridged, count, runs, window_sums
from core.lifelog.sleep import Sleep, night_of
from core.lifelog.wear import LEAST_PULSE_MINUTES, Wear, WearRule, per_hour

Columns = Mapping[str, np.ndarray]  # of daylog.MINUTE_ROW
PEAK_MINUTES = 30
RESTING_MINUTES, LEAST_READINGS = 30, 3
EXACT_SHARE = 0.9  # of a day's steps must come minute by minute, to give a cadence


@dataclass(frozen=True)
class Metric:
    """What the store, the exports, the data dictionary and the window need to know of a figure."""

    heading: str  # in the window's table of days. Without one it is not shown there
    unit: str
    definition: str
    kind: type = int
    mean: str = ""  # words for its mean, if a cohort's participants have one
    in_hours: bool = False  # it is in minutes, but is shown as hours


def _metric(heading: str, unit: str, definition: str, **more: Any) -> Any:
    return field(default=None, metadata={"metric": Metric(heading, unit, definition, **more)})


@dataclass(frozen=True)
class Day:
    """One day's figures, where None means that the data cannot say.

    To add a daily metric, declare it here and work it out in `summarise_day`.
    """

    date: date
    wear_rule: WearRule
    valid: bool
    incomplete: bool = False  # the minutes fall far short of the device's own daily total
    steps: int | None = _metric(
        "Steps",
        "steps",
        "Steps in the day's minutes, and any more that the device's own total holds",
        mean="Steps a day",
    )
    wear_minutes: int | None = _metric(
        "Worn", "min", "Minutes worn, sleep included. A phone is never worn", in_hours=True
    )
    peak_cadence: float | None = _metric(
        "Peak",
        "steps/min",
        "The mean of the 30 fastest minutes, steps/min",
        kind=float,
        mean="Peak cadence, steps/min",
    )
    sedentary_minutes: int | None = _metric(
        "Sedentary",
        "min",
        "Worn, awake and still minutes",
        mean="Sedentary minutes a day",
        in_hours=True,
    )
    long_sitting_bouts: int | None = _metric(
        "Long", "sits", "Unbroken sedentary runs as long as long_sitting_minutes in methods.json"
    )
    moderate_minutes: int | None = _metric(
        "Moderate", "min", "Minutes at the device's level 3, or else at 100 to 129 steps"
    )
    vigorous_minutes: int | None = _metric(
        "Vigorous", "min", "Minutes at the device's level 4, or else at 130 steps or more"
    )
    resting_heart_rate: float | None = _metric(
        "Resting",
        "bpm",
        "The lowest mean over 30 still minutes, or else the device's own figure for the day, bpm",
        kind=float,
        mean="Wearable's resting rate, bpm",
    )
    sleep_minutes: int | None = _metric(
        "Sleep",
        "min",
        "Sleep in the night that ends on this day",
        mean="Sleep, minutes a night",
        in_hours=True,
    )
    sleep_source: str | None = _metric("", "", "device, or estimated from stillness", kind=str)
    kcal: int | None = _metric(
        "", "kcal", "Energy used: the device's total, or else that of a whole day of minutes"
    )

    @property
    def active_minutes(self) -> int | None:
        """Moderate-equivalent minutes: a vigorous minute counts twice (WHO 2020)."""
        if self.moderate_minutes is None or self.vigorous_minutes is None:
            return None
        return self.moderate_minutes + 2 * self.vigorous_minutes


METRICS: dict[str, Metric] = {f.name: f.metadata["metric"] for f in fields(Day) if f.metadata}


def summarise_day(
    today: date,
    stretch: Columns,
    day: slice,
    wear: Wear,
    rule: WearRule,
    totals: dict[Total, float],
    device_day: DeviceDay | None,
    rules: WearRules,
    exerting: Mask,
) -> Day:
    """Works out one day's validity and metrics. `stretch` holds the neighbouring days' minutes too,
    since a night spans midnight."""
    rows = {name: column[day] for name, column in stretch.items()}
    has_steps, steps = bool(count(rows["steps_span"])), np.fmax(rows["steps"], 0)
    pulse_day = count(wear.pulse[day]) >= limits.VALID_WEAR_MINUTES
    sleep_minutes, sleep_source = _sleep(stretch["sleep"][night_of(day)], totals)
    resting = _resting_heart_rate(rows) if pulse_day else None
    figures: dict[str, Any] = {
        "steps": _steps(steps if has_steps else None, device_day),
        "incomplete": bool(has_steps and device_day and device_day.incomplete),
        "moderate_minutes": _whole(totals.get(Total.MODERATE_MINUTES)),
        "vigorous_minutes": _whole(totals.get(Total.VIGOROUS_MINUTES)),
        "resting_heart_rate": resting or totals.get(Total.RESTING_HEART_RATE),
        "sleep_minutes": sleep_minutes,
        "sleep_source": sleep_source,
        "kcal": _whole(totals.get(Total.KCAL, _energy(rows["kcal"]))),
    }
    vouched, stated = count(wear.vouched[day]), _whole(totals.get(Total.WORN_MINUTES))
    if stated is not None:
        stated = max(stated, vouched)  # another device may have been worn for longer
    elif rule is WearRule.STATED:
        stated = vouched
    has_total = device_day is not None or Total.WORN_MINUTES in totals
    if has_total and not (pulse_day or has_steps or count(rows["device_level"])):
        rule = WearRule.DAILY_TOTAL  # stray readings overrule nothing
    enough = _worn_enough(wear, day, rule, stated, rules)
    # Minutes that cannot show wear take nothing from the device's total, so that is judged.
    if stated is None and (
        rule is WearRule.DAILY_TOTAL or (rule is WearRule.STEPS_ONLY and device_day)
    ):
        enough |= figures["steps"] is not None and figures["steps"] >= rules.daily_total_min_steps
    figures["valid"] = enough and (figures["steps"] or 0) >= rules.valid_steps
    if rule is WearRule.DAILY_TOTAL:
        return Day(today, rule, wear_minutes=stated, **figures)

    worn: int | None = count(rows["worn"] & ~wear.carried[day])
    if Total.WORN_MINUTES in totals and rule is not WearRule.STATED:
        worn = stated
    elif rule is WearRule.STEPS_ONLY and vouched < LEAST_PULSE_MINUTES:
        worn = None
    elif rule is WearRule.STEPS and not (vouched or has_steps or count(rows["device_level"])):
        worn = None  # a sleep log alone says nothing of the rest of the day
    if figures["incomplete"]:
        figures |= {"moderate_minutes": None, "vigorous_minutes": None}
    elif count(rows["worn"]):
        figures |= _minute_metrics(
            rows, steps, rules, exerting, figures["moderate_minutes"] is None
        )
        if rule is WearRule.STEPS_ONLY or not wear.watched[day].any():
            figures |= {"sedentary_minutes": None, "long_sitting_bouts": None}
    if stated is not None and rule is not WearRule.STEPS_ONLY:
        rule = WearRule.STATED
    return Day(today, rule, wear_minutes=worn, **figures)


def _steps(minutes: np.ndarray | None, device_day: DeviceDay | None) -> int | None:
    if minutes is not None:
        shortfall = device_day.shortfall if device_day else 0
        return round(float(minutes.sum(dtype=np.float64)) + shortfall)
    # If the whole total lies in the minutes of another date, nothing is known of this one.
    if device_day and (round(device_day.shortfall) or not device_day.total):
        return round(device_day.shortfall)
    return None


def _energy(minutes: np.ndarray) -> float | None:
    """A body burns energy all day, so a part of a day would read as too little."""
    if count(~np.isnan(minutes)) < min(len(minutes), clock.DAY):
        return None
    return float(np.nansum(minutes, dtype=np.float64))


def _worn_enough(
    wear: Wear, day: slice, rule: WearRule, stated: int | None, rules: WearRules
) -> bool:
    """What the device stated decides, or else heart rate or movement does."""
    if stated is not None:
        return stated >= rules.valid_wear_minutes
    if count(wear.vouched[day]) >= rules.valid_wear_minutes:
        return True
    if rule is WearRule.STEPS_ONLY:
        moving = wear.moving[day]
        about = bridged(moving, rules.longest_still_minutes)
    elif rule is WearRule.STEPS:
        about = wear.worn[day] & ~wear.carried[day]
        moving = wear.moving[day] & about
    else:
        return False
    if rules.valid_step_hours:
        return count(per_hour(moving)) >= rules.valid_step_hours
    return count(about) >= rules.valid_wear_minutes


def _minute_metrics(
    rows: Columns, steps: np.ndarray, rules: WearRules, exerting: Mask, no_daily_count: bool
) -> dict[str, float]:
    """Each figure only if the source is fine enough for it."""
    worn, labels, spans = rows["worn"], rows["device_level"], rows["steps_span"]

    def mostly_within(minutes: int) -> bool:
        fine = (spans > 0) & (spans <= minutes)
        whole = count(fine) == len(fine)
        return whole or bool(fine.any() and steps[fine].sum() >= EXACT_SHARE * steps.sum())

    labelled, exact = count(labels[worn]) / count(worn) >= EXACT_SHARE, mostly_within(1)
    cadence = np.where(spans == 1, steps, np.minimum(steps, 1))
    by_cadence = np.uint8(1) + (steps > 0) + (cadence >= limits.MODERATE_CADENCE)
    by_cadence += cadence >= limits.VIGOROUS_CADENCE
    level = np.where(labels > 0, labels, by_cadence) * worn
    found: dict[str, float] = {}
    if exact:
        found["peak_cadence"] = round(float(np.sort(cadence)[-PEAK_MINUTES:].mean()), 1)
    # The device's own daily count is what the patient's app shows, so only full labels outrank it.
    if labelled or (exact and no_daily_count):
        found["moderate_minutes"] = count(level == Level.FAIRLY_ACTIVE.value)
        found["vigorous_minutes"] = count(level == Level.VERY_ACTIVE.value)
    if labelled or exact or mostly_within(limits.EPOCH_MINUTES):
        sitting = (
            (level == Level.SEDENTARY.value) & (rows["sleep"] == Sleep.AWAKE.value) & ~exerting
        )
        starts, ends = runs(sitting)
        found["sedentary_minutes"] = count(sitting)
        found["long_sitting_bouts"] = count(ends - starts >= rules.long_sitting_minutes)
    return found


def _resting_heart_rate(rows: Columns) -> float | None:
    """The lowest mean over half an hour without a step, with most of its usual readings."""
    rate = rows["heart_rate"]
    known = ~np.isnan(rate) & (rows["heart_rate_span"] <= RESTING_MINUTES)
    readings = window_sums(known, RESTING_MINUTES)
    still = window_sums(rows["steps"] > 0, RESTING_MINUTES) == 0
    usual = RESTING_MINUTES * count(known) / max(count(rows["worn"]), 1)
    usable = still & (2 * readings > usual) & (readings >= LEAST_READINGS)
    if not count(usable):
        return None
    sums = window_sums(np.where(known, rate, 0), RESTING_MINUTES)
    return round(float((sums[usable] / readings[usable]).min()), 1)


def _sleep(marks: NDArray[np.uint8], totals: dict[Total, float]) -> tuple[int | None, str | None]:
    if Total.MINUTES_ASLEEP in totals:
        return round(totals[Total.MINUTES_ASLEEP]), "device"
    for mark, source in ((Sleep.LOGGED, "device"), (Sleep.ESTIMATED, "estimated")):
        if minutes := count(marks == mark.value):
            return minutes, source
    return None, None


def _whole(value: float | None) -> int | None:
    return None if value is None else round(value)
