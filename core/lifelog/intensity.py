"""A day's sedentary, light, moderate and vigorous minutes under one definition, and their runs.

Another definition needs a name in `rules`, and a case in `_levels`.
"""

from typing import Any

import numpy as np

from core.lifelog import rules as limits
from core.lifelog.accelerometry import has_acceleration
from core.lifelog.cadence import EXACT_SHARE, Cadence
from core.lifelog.levels import Level
from core.lifelog.recording import Total
from core.lifelog.rules import CADENCE, DEVICE, EITHER, MODEL, WearRules
from core.lifelog.runs import Columns, Mask, bridged, count, runs, window_sums
from core.lifelog.sleep import Sleep

BOUT_MINUTES, BOUT_ALLOWANCE = 10, 2  # Troiano 2008
LEAST_PACE = 20  # steps a minute over a bout, below which only the pulse can speak for exercise
_SEDENTARY, _LIGHT, _MODERATE, _VIGOROUS = (level.value for level in list(Level)[1:])
_AWAKE, _ESTIMATED = Sleep.AWAKE.value, Sleep.ESTIMATED.value


def supported(rows: Columns, cadence: Cadence | None, totals: dict[Total, float]) -> str | None:
    """Returns which of cadence and the device a day could support, whichever is in force.
    `cadence` is None if its minutes cannot be used."""
    # Counts and ENMO support levels whatever the site and cut-points, which a study may yet choose.
    has_level = (rows["device_level"] > 0) | has_acceleration(rows)
    labelled = cadence and count(has_level & rows["worn"]) / count(rows["worn"]) >= EXACT_SHARE
    counted = Total.MODERATE_MINUTES in totals and Total.VIGOROUS_MINUTES in totals
    can = {CADENCE: cadence and cadence.by_minute, DEVICE: labelled or counted}
    return ";".join(name for name in can if can[name]) or None


def daily_count(totals: dict[Total, float], rules: WearRules) -> dict[str, Any]:
    """Returns the figures from the device's own count of the day's minutes, if it gave one and
    the definition allows it."""
    moderate, vigorous = totals.get(Total.MODERATE_MINUTES), totals.get(Total.VIGOROUS_MINUTES)
    if rules.mvpa_definition in (CADENCE, MODEL) or (moderate is None and vigorous is None):
        return {}
    if moderate is None or vigorous is None:
        given = {"moderate_minutes": moderate, "vigorous_minutes": vigorous}
        return {k: round(v) for k, v in given.items() if v is not None} | {"mvpa_source": DEVICE}
    return _volume(round(moderate), round(vigorous), DEVICE)


def intensity_figures(
    rows: Columns,
    cadence: Cadence,
    rules: WearRules,
    exerting: Mask,
    maybe_asleep: Mask,
    has_daily_count: bool,
    sees_sitting: bool,
) -> dict[str, Any]:
    """Returns the figures that a worn day's minutes can support under the rules' definition."""
    definition = rules.mvpa_definition or EITHER
    level, source = _levels(rows, cadence, definition)
    # The device's own daily count is what the patient's app shows, so only its levels outrank it.
    if source == CADENCE and has_daily_count:
        source = None
    found: dict[str, Any] = {}
    if source:
        hard = level >= _MODERATE
        vigorous = count(level == _VIGOROUS)
        bouts = mvpa_bouts(hard)
        found = _volume(count(hard) - vigorous, vigorous, source) | {
            "light_minutes": count(level == _LIGHT),
            "mvpa_bouts": len(bouts),
            "mvpa_bout_minutes": sum(bouts),
        }
    if not (sees_sitting and (source or (definition == EITHER and cadence.by_epoch))):
        return found
    active, awake = level >= _LIGHT, rows["sleep"] == _AWAKE
    sitting = (level == _SEDENTARY) & awake & ~maybe_asleep
    if definition == EITHER:  # the model runs only where a device has no levels, so not for all
        sitting &= ~exerting
    starts, ends = runs(sitting)
    found["sedentary_minutes"] = sat = count(sitting)
    found["long_sitting_bouts"] = count(ends - starts >= rules.long_sitting_minutes)
    if source:
        moved, asleep = count(active), ~(awake | active)
        active_runs = int(active[0]) + count(active[1:] > active[:-1])
        found |= {
            "sedentary_breaks": count(sitting[:-1] & active[1:]),
            "sedentary_fragmentation": len(starts) / sat if sat else None,
            "active_fragmentation": active_runs / moved if moved else None,
            "day_sleep_minutes": count(asleep),
            "day_estimated_sleep_minutes": count(asleep & (rows["sleep"] == _ESTIMATED)),
            "unknown_minutes": count(awake & ~(active | sitting)),
        }
    return found


def with_cadence(modelled: np.ndarray, steps: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Returns the model's levels, raised to what the cadence rule gives. The model credits only
    bouts, but a brisk walk of any length counts (WHO 2020)."""
    brisk = (steps >= limits.MODERATE_CADENCE) & (spans == 1) & (modelled > 0)
    least = np.uint8(_MODERATE) + (steps >= limits.VIGOROUS_CADENCE)
    return np.asarray(np.maximum(modelled, least * brisk))


def estimated_levels(rows: Columns | np.ndarray) -> np.ndarray:
    """Returns the levels that the minutes have where the device gives none, or 0."""
    return with_cadence(rows["model_level"], rows["steps"], rows["steps_span"])


def timeline_levels(rows: Columns | np.ndarray) -> np.ndarray:
    """Returns the minutes' levels behind the timeline: the device's, or else the estimated ones."""
    labels = rows["device_level"] * rows["worn"]
    return np.where(labels, labels, estimated_levels(rows))


def level_figures(rows: Columns) -> dict[str, Any]:
    """Returns the model's and the timeline's minutes, which no rule for intensity changes."""
    found: dict[str, Any] = {}
    if count(modelled := rows["model_level"]):
        found["model_mvpa_minutes"] = count(modelled >= _MODERATE)
    level, by_pulse = timeline_levels(rows), _by_pulse_alone(rows)
    brisk = (rows["steps"] >= limits.MODERATE_CADENCE) & (rows["steps_span"] == 1)
    starts, ends = runs(bridged((level >= _MODERATE) & ~by_pulse | brisk, BOUT_ALLOWANCE))
    found["longest_session_minutes"] = int((ends - starts).max(initial=0))
    if count(level) < EXACT_SHARE * count(rows["worn"]):
        return found
    # Some exports label only the minutes with steps, so the minutes of movement name the source.
    labelled, moving = _labels(rows)[0] > 0, level >= _LIGHT
    by_device = count(labelled) and count(labelled & moving) >= EXACT_SHARE * count(moving)
    return found | {
        "timeline_light_minutes": count(level == _LIGHT),
        "timeline_moderate_minutes": count(level == _MODERATE),
        "timeline_vigorous_minutes": count(level == _VIGOROUS),
        "timeline_source": DEVICE if by_device else MODEL,
        "pulse_moderate_minutes": count(by_pulse & (level == _MODERATE)),
        "pulse_vigorous_minutes": count(by_pulse & (level == _VIGOROUS)),
    }


def _by_pulse_alone(rows: Columns) -> Mask:
    """The minutes that the model calls active, though they lie in no bout of walking."""
    active = rows["model_level"] >= _MODERATE
    if not count(active):
        return np.asarray(active)
    steps = np.fmax(rows["steps"], 0)
    starts, ends = runs(window_sums(steps, BOUT_MINUTES) >= LEAST_PACE * BOUT_MINUTES)
    for start, end in zip(starts.tolist(), ends.tolist(), strict=True):
        active[start : end + BOUT_MINUTES - 1] = False
    return np.asarray(active & (steps < limits.MODERATE_CADENCE))


def mvpa_bouts(hard: Mask) -> list[int]:
    """Returns the length of each bout among moderate-to-vigorous minutes. A bout starts with 8 of
    them in 10 minutes, and ends on the last before 3 minutes in a row without, as in the NCI's
    programs for NHANES."""
    at, needed = hard.nonzero()[0].tolist(), BOUT_MINUTES - BOUT_ALLOWANCE
    lengths, first = [], 0
    while first + needed <= len(at):
        last = first
        if at[first + needed - 1] - at[first] < BOUT_MINUTES:
            while last + 1 < len(at) and at[last + 1] - at[last] <= BOUT_ALLOWANCE + 1:
                last += 1
            lengths.append(at[last] - at[first] + 1)
        first = last + 1
    return lengths


def _levels(rows: Columns, cadence: Cadence, definition: str) -> tuple[np.ndarray, str | None]:
    """Each minute's level, and its source if the day's data is fine enough for that source."""
    if definition == MODEL:
        return rows["model_level"], MODEL if count(rows["model_level"]) else None
    labels, labelled = _labels(rows)
    stepless = not count(rows["steps_span"]) and has_acceleration(rows).any()
    if definition == DEVICE or (definition == EITHER and (labelled == 1 or stepless)):
        return labels, DEVICE if labelled >= EXACT_SHARE else None
    level = np.uint8(1) + (cadence.steps > 0) + (cadence.steps >= limits.MODERATE_CADENCE)
    level += cadence.steps >= limits.VIGOROUS_CADENCE
    level *= rows["worn"]
    if definition == EITHER and labelled:
        level = np.where(labels > 0, labels, level)
        if labelled >= EXACT_SHARE:
            return level, DEVICE
    return level, CADENCE if cadence.by_minute else None


def _labels(rows: Columns) -> tuple[np.ndarray, float]:
    """The device's levels while it was worn, and the share of worn minutes that have one."""
    labels = rows["device_level"] * rows["worn"]
    return labels, count(labels) / count(rows["worn"])


def _volume(moderate: int, vigorous: int, source: str) -> dict[str, Any]:
    return {
        "moderate_minutes": moderate,
        "vigorous_minutes": vigorous,
        "mvpa_minutes": moderate + vigorous,
        "met_minutes": limits.MODERATE_METS * moderate + limits.VIGOROUS_METS * vigorous,
        "mvpa_source": source,
    }
