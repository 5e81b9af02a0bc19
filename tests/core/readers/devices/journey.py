"""A week of walking, in which the device changes time zone and the patient's record does not."""

import random
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo


@dataclass(frozen=True)
class DeviceDay:
    date: date
    start: datetime  # the device's midnight, with its offset
    minutes: dict[datetime, int]  # steps, each time with the device's offset

    @property
    def steps(self):
        return sum(self.minutes.values())


@dataclass(frozen=True)
class Journey:
    home: ZoneInfo
    days: list[DeviceDay]

    @property
    def steps(self):
        return sum(day.steps for day in self.days)

    @classmethod
    def random(cls, seed):
        chance = random.Random(seed)
        home = ZoneInfo(chance.choice(["Europe/London", "America/New_York", "Asia/Seoul"]))
        dates = [date(2024, 5, 13) + timedelta(day) for day in range(7)]
        at_home = home.utcoffset(datetime(2024, 5, 13))
        away = at_home + timedelta(hours=chance.choice([-7, -5, -1, 2, 3.5, 4]))
        zones = [timezone(away if 1 < day < 5 else at_home) for day in range(7)]
        starts = [datetime.combine(*each) for each in zip(dates, [time()] * 7, zones, strict=True)]
        ends, days = [*starts[1:], starts[-1] + timedelta(1)], []
        for today, start, end in zip(dates, starts, ends, strict=True):
            # After a journey west the day is longer, but its clock shows only 24 hours.
            hours = min(int((end.astimezone(UTC) - start).total_seconds()) // 3600, 24)
            minutes = {
                start + timedelta(hours=hour, minutes=10 + minute): chance.randint(60, 115)
                for hour in sorted(chance.sample(range(hours), chance.randint(3, 7)))
                for minute in range(chance.randint(4, 25))
            }
            days.append(DeviceDay(today, start, minutes))
        return cls(home, days)
