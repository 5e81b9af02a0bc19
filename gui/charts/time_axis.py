"""Labels an axis of UTC minutes with the patient's own dates and times."""

from datetime import date, timedelta
from zoneinfo import ZoneInfo

import pyqtgraph as pg

from core.formatting import month_and_year, short_date, weekday
from core.lifelog import clock

LABEL_PIXELS = 78


def date_ticks(first: date, last: date, most: int) -> list[tuple[date, str]]:
    """Returns evenly spaced dates with labels. They stay put while a chart is dragged."""
    span = (last - first).days + 1
    for step in (1, 2, 7, 14):
        if span <= step * most:
            days = (first + timedelta(offset) for offset in range(span))
            marked = (day for day in days if (day.toordinal() - 1) % step == 0)
            if step < 7:
                return [(day, f"{weekday(day)} {short_date(day)}") for day in marked]
            return [(day, short_date(day)) for day in marked]
    step = next((each for each in (1, 2, 3, 6, 12) if span <= 30 * each * most), 60)
    months = range(first.year * 12 + first.month - 1, last.year * 12 + last.month)
    starts = (date(month // 12, month % 12 + 1, 1) for month in months if month % step == 0)
    return [(day, month_and_year(day)) for day in starts if day >= first]


class TimeAxis(pg.AxisItem):
    """An axis that shows times when zoomed in, and dates or months when zoomed out."""

    def __init__(self) -> None:
        super().__init__("bottom")
        self.zone = ZoneInfo("UTC")
        self._labels: dict[int, str] = {}

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[int, list[int]]]:
        most = max(int(size / LABEL_PIXELS), 2)
        first, last = (clock.moment(int(end), self.zone).date() for end in (low, high))
        step = next(
            (each for each in (10, 15, 30, 60, 120, 180, 360, 720) if high - low <= each * most), 0
        )
        if step:
            grain = min(step, 15) if step != 10 else 5
            moments = (
                clock.moment(m, self.zone)
                for m in range(int(low) // grain * grain, int(high) + 1, grain)
            )
            self._labels = {
                int(at.timestamp()) // 60: f"{at:%H:%M}"
                if at.hour or at.minute
                else f"{weekday(at)} {short_date(at)}"
                for at in moments
                if (at.hour * 60 + at.minute) % step == 0
            }
        else:
            self._labels = {
                clock.midnight(day, self.zone): text for day, text in date_ticks(first, last, most)
            }
        return [(1, [minute for minute in self._labels if low <= minute <= high])]

    def tickStrings(self, values: list[int], scale: float, spacing: float) -> list[str]:
        return [self._labels.get(int(value), "") for value in values]
