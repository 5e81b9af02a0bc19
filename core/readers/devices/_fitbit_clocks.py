"""Works out which clock the wearer of a Fitbit kept on each day."""

from datetime import date, datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from core.lifelog import clock

QUARTER_HOUR = 900
WHOLE_DAY = 86400 - QUARTER_HOUR
NEARBY_DAYS = (0, -1, 1, -2, 2, -3, 3)


class Clocks:
    """Calories and sleep are on the clock of wherever the wearer was, which no file names.

    A heart-rate file holds one such day in UTC, so its two ends show the offset.
    """

    def __init__(self, home: ZoneInfo) -> None:
        self.zones: list[tzinfo] = [home]
        self.ends: dict[date, tuple[float, float]] = {}

    def zone_on(self, day: date) -> tzinfo:
        """Returns the zone that the wearer's clock most likely kept on a day."""
        shown = next(filter(None, (self._shown(day + timedelta(n)) for n in NEARBY_DAYS)), None)
        likely = [shown, *self.zones] if shown else self.zones
        return next((zone for zone in likely if self._fits(zone, day)), likely[0])

    def _fits(self, zone: tzinfo, day: date) -> bool:
        if day not in self.ends:
            return True
        first, last = self.ends[day]
        return _midnight(day, zone) <= first and last < _midnight(day + timedelta(1), zone)

    def _shown(self, day: date) -> tzinfo | None:
        """Returns the zone that a day shows, which is sure only if it was worn all day."""
        first, last = self.ends.get(day, (0, 0))
        if last - first < WHOLE_DAY:
            return None
        offset = (day - clock.EPOCH).days * 86400 - first // QUARTER_HOUR * QUARTER_HOUR
        fixed = [timezone(timedelta(seconds=offset))] if abs(offset) <= 14 * 3600 else []
        return next((zone for zone in (*self.zones, *fixed) if self._fits(zone, day)), None)


def _midnight(day: date, zone: tzinfo) -> float:
    return datetime.combine(day, time(), zone).timestamp()
