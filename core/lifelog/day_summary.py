"""Judges a calendar day's wear and validity, and gathers its figures."""

from collections.abc import Callable
from datetime import date
from typing import Any

import numpy as np

from core.lifelog import clock
from core.lifelog import rules as limits
from core.lifelog.accelerometry import acceleration_figures
from core.lifelog.cadence import cadence_figures, cadence_of
from core.lifelog.cut_points import CUT_POINTS, Rating
from core.lifelog.days import Day
from core.lifelog.device_days import DeviceDay
from core.lifelog.intensity import daily_count, intensity_figures, level_figures, supported
from core.lifelog.nights import sleep_figures
from core.lifelog.recording import Total
from core.lifelog.rules import WearRules
from core.lifelog.runs import Columns, Mask, bridged, count, window_sums
from core.lifelog.wear import LEAST_PULSE_MINUTES, Wear, WearRule, per_hour

RESTING_MINUTES, LEAST_READINGS = 30, 3


def day_summariser(
    today: date,
    stretch: Columns,
    day: slice,
    wear: Wear,
    rule: WearRule,
    totals: dict[Total, float],
    device_day: DeviceDay | None,
    exerting: Mask,
    maybe_asleep: Mask,
    clock_hours: Callable[[int], float],
    rating: Rating,
    rules: WearRules,
) -> Callable[[WearRules], Day]:
    """Works out one day's validity and metrics, and returns what gives them under these rules, or
    under others that differ only in `mvpa_definition`.

    `stretch` holds the neighbouring days' minutes too, since a night spans midnight.
    `clock_hours` gives a minute's time from this midnight.
    """
    rows = {name: column[day] for name, column in stretch.items()}
    has_steps, steps = bool(count(rows["steps_span"])), np.fmax(rows["steps"], 0)
    pulse_day = count(wear.pulse[day]) >= limits.VALID_WEAR_MINUTES
    resting = _resting_heart_rate(rows) if pulse_day else None
    figures: dict[str, Any] = {
        "steps": _steps(steps if has_steps else None, device_day),
        "incomplete": bool(has_steps and device_day and device_day.incomplete),
        "resting_heart_rate": resting or totals.get(Total.RESTING_HEART_RATE),
        "kcal": _whole(totals.get(Total.KCAL, _energy(rows["kcal"]))),
    }
    acceleration = acceleration_figures(rows, rating)
    figures |= acceleration
    vouched, stated = count(wear.vouched[day]), _whole(totals.get(Total.WORN_MINUTES))
    if stated is not None:
        stated = max(stated, vouched)  # another device may have been worn for longer
    elif rule is WearRule.STATED:
        stated = vouched
    has_total = device_day is not None or Total.WORN_MINUTES in totals
    if has_total and not (pulse_day or has_steps or acceleration or count(rows["device_level"])):
        rule = WearRule.DAILY_TOTAL  # stray readings overrule nothing
    worn: int | None = count(rows["worn"] & ~wear.carried[day])
    enough = _worn_enough(wear, day, rule, stated, worn or 0, rules)
    # Minutes that cannot show wear take nothing from the device's total, so that is judged.
    if stated is None and (
        rule is WearRule.DAILY_TOTAL or (rule is WearRule.STEPS_ONLY and device_day)
    ):
        enough |= figures["steps"] is not None and figures["steps"] >= rules.daily_total_min_steps
    counts_no_steps = bool(acceleration) and figures["steps"] is None
    figures["valid"] = enough and (counts_no_steps or (figures["steps"] or 0) >= rules.valid_steps)
    figures |= sleep_figures(stretch, day, wear, totals, figures["valid"], clock_hours)
    cadence, sees_sitting = None, False
    if rule is WearRule.DAILY_TOTAL:
        worn = stated
    else:
        if Total.WORN_MINUTES in totals and rule is not WearRule.STATED:
            worn = stated
        elif rule is WearRule.STEPS_ONLY and vouched < LEAST_PULSE_MINUTES:
            worn = None
        elif rule is WearRule.STEPS and not (vouched or has_steps or count(rows["device_level"])):
            worn = None  # a sleep log alone says nothing of the rest of the day
        if count(rows["worn"]) and not figures["incomplete"]:
            cadence = cadence_of(steps, rows["steps_span"])
            sees_sitting = rule is not WearRule.STEPS_ONLY and bool(count(wear.watched[day]))
            figures |= cadence_figures(cadence) | level_figures(rows)
        if stated is not None and rule is not WearRule.STEPS_ONLY:
            rule = WearRule.STATED
    if not figures["incomplete"]:
        figures["mvpa_supported"] = supported(rows, cadence, totals)

    def under(rules: WearRules) -> Day:
        active = {} if figures["incomplete"] else daily_count(totals, rules)
        if cadence:
            active |= intensity_figures(
                rows, cadence, rules, exerting, maybe_asleep, bool(active), sees_sitting
            )
            cuts = CUT_POINTS.get(rating.cut_points or "")
            if cuts and cuts.vigorous is None and active.get("mvpa_source") == limits.DEVICE:
                active |= dict.fromkeys(("moderate_minutes", "vigorous_minutes", "met_minutes"))
        return Day(today, rule, wear_minutes=worn, **figures, **active)

    return under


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
    missing = np.isnan(minutes)
    if len(minutes) - count(missing) < min(len(minutes), clock.DAY):
        return None
    return float(np.where(missing, 0, minutes).sum(dtype=np.float64))


def _worn_enough(
    wear: Wear, day: slice, rule: WearRule, stated: int | None, worn: int, rules: WearRules
) -> bool:
    """What the device stated decides, or else heart rate or movement does. A phone cannot show
    wear, so only its hours with steps are counted."""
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
        long_enough = rule is WearRule.STEPS_ONLY or worn >= rules.valid_wear_minutes
        return long_enough and count(per_hour(moving)) >= rules.valid_step_hours
    return count(about) >= rules.valid_wear_minutes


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


def _whole(value: float | None) -> int | None:
    return None if value is None else round(value)
