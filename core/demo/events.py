"""Makes up one patient's workouts, and another's log of blood pressure and weight."""

from datetime import date, timedelta
from random import Random
from zoneinfo import ZoneInfo

from core.lifelog import clock
from core.lifelog.home_readings import HomeReading
from core.lifelog.recording import Recording
from core.lifelog.workouts import Workout

# Days ago and minutes. Her diary tells of the last three too, and they count once.
_SWIMS = {"Ada Example": ((30, 25), (23, 30), (16, 30), (9, 40), (2, 40))}
_KEEPS_A_LOG = "Gus Makebelieve"
_LOG_DAYS, _SITTINGS = 21, (7 * 60 + 30, 20 * 60)


def logs_of(name: str, today: date, zone: ZoneInfo) -> list[Recording]:
    """Returns what a fictitious patient brought besides a wearable's data."""

    def minute(days_ago: int, of_day: int) -> int:
        return clock.midnight(today - timedelta(days_ago), zone) + of_day

    if name in _SWIMS:
        swims = (Workout(minute(ago, 14 * 60), length, "swimming") for ago, length in _SWIMS[name])
        return [Recording("Demo swimming app", workouts=tuple(swims))]
    if name != _KEEPS_A_LOG:
        return []
    chance, readings = Random(0), []
    for ago in range(_LOG_DAYS, 0, -1):
        for sitting in _SITTINGS:
            for later in (0, 2):
                top, bottom, pulse = (round(chance.gauss(usual, 5)) for usual in (154, 92, 76))
                readings.append(HomeReading(60 * minute(ago, sitting + later), top, bottom, pulse))
        kg = round(chance.gauss(103, 0.3), 1)
        readings.append(HomeReading(60 * minute(ago, 7 * 60), weight_kg=kg))
    return [Recording("Demo home monitor", readings=tuple(readings))]
