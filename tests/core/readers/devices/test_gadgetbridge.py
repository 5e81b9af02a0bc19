import sqlite3
from contextlib import closing
from datetime import date

import pytest

from core.errors import UserError
from core.lifelog.recording import Total
from core.lifelog.workouts import Workout
from core.readers.devices import gadgetbridge
from tests.core.readers.devices.conformance import Conformance, merged, read
from tests.helpers import minute

FIRST = minute("2024-05-14 09:00")
MINUTES = "TIMESTAMP, DEVICE_ID, STEPS, HEART_RATE, RAW_KIND"
COLUMNS = {
    "HUAWEI_ACTIVITY_SAMPLE": f"{MINUTES}, OTHER_TIMESTAMP",
    "HUAWEI_SLEEP_STAGE_SAMPLE": "TIMESTAMP, STAGE",
    "XIAOMI_SLEEP_STAGE_SAMPLE": "TIMESTAMP, STAGE",
    "XIAOMI_SLEEP_TIME_SAMPLE": "TIMESTAMP, WAKEUP_TIME",
    "XIAOMI_DAILY_SUMMARY_SAMPLE": "TIMESTAMP, TIMEZONE, STEPS, HR_RESTING",
    "BASE_ACTIVITY_SUMMARY": "START_TIME, END_TIME, ACTIVITY_KIND",
    "DEVICE": "_id, TYPE_NAME",
}


def database(folder, **tables):
    (path := folder / "Gadgetbridge.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(path)) as db:
        for table, rows in tables.items():
            db.execute(f"CREATE TABLE {table} ({COLUMNS.get(table, MINUTES)})")
            db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
        db.commit()
    return path


def minutes(*rows, device=1):
    """Rows of steps, heart rate and kind, a minute apart."""
    return [((FIRST + at) * 60, device, *row) for at, row in enumerate(rows)]


def ms(at):
    return (FIRST + at) * 60_000


def values(export, signal):
    return {at - FIRST: value for at, value in merged(export, signal).items()}


# Light sleep, the same, a step, not worn with other bits set, and the same.
BAND = minutes((0, 55, 9), (0, 255, 80), (40, 0, 0), (0, 255, 115), (0, -1, 10))


class TestGadgetbridge(Conformance):
    source = gadgetbridge.NAME

    @pytest.fixture
    def sample(self, tmp_path):
        database(
            tmp_path, MI_BAND_ACTIVITY_SAMPLE=BAND, BASE_ACTIVITY_SUMMARY=[(ms(2), ms(22), 32)]
        )
        return tmp_path

    def write_journey(self, folder, journey):
        stepped = (each for day in journey.days for each in day.minutes.items())
        database(
            folder,
            XIAOMI_ACTIVITY_SAMPLE=[(time.timestamp(), 1, steps, 0, -1) for time, steps in stepped],
            XIAOMI_DAILY_SUMMARY_SAMPLE=[
                (at.timestamp() * 1000, at.utcoffset().total_seconds() / 900, steps, 0)
                for at, steps in ((day.start, day.steps) for day in journey.days)
            ],
        )

    def test_a_mi_bands_kind_lasts_until_it_changes(self, sample):
        export = read(sample)
        assert values(export, "asleep") == {0: 1, 1: 1}
        assert values(export, "worn") == {0: 1, 1: 1, 2: 1, 3: 0, 4: 0}
        assert (values(export, "heart_rate"), values(export, "steps")[2]) == ({0: 55}, 40)
        assert export.people[""].workouts == (Workout(FIRST + 2, 20, "walking"),)
        assert "Set aside" not in export.report()

    def test_the_first_mi_bands_kinds_are_not_guessed(self, tmp_path):
        export = read(database(tmp_path, MI_BAND_ACTIVITY_SAMPLE=BAND, DEVICE=[(1, "MIBAND")]))
        assert (values(export, "asleep"), values(export, "worn")) == ({}, {})

    def test_newer_huami_kinds(self, tmp_path):
        rows = minutes((0, 50, 120), (0, 255, 118), (9, 80, 80))
        export = read(database(tmp_path, HUAMI_EXTENDED_ACTIVITY_SAMPLE=rows))
        assert (values(export, "asleep"), values(export, "worn")) == ({0: 1}, {0: 1, 1: 0, 2: 1})

    def test_two_bands_are_never_added_and_one_in_a_drawer_says_nothing(self, tmp_path):
        export = read(
            database(
                tmp_path,
                MI_BAND_ACTIVITY_SAMPLE=minutes((50, 0, 1), (0, 0, 3)),
                XIAOMI_ACTIVITY_SAMPLE=minutes((60, 0, -1), (0, 70, -1), device=2),
            )
        )
        assert (values(export, "steps")[0], values(export, "worn")) == (60, {0: 1})

    def test_xiaomi_sleep_and_days(self, tmp_path):
        export = read(
            database(
                tmp_path,
                XIAOMI_SLEEP_TIME_SAMPLE=[(ms(0), ms(4))],
                XIAOMI_SLEEP_STAGE_SAMPLE=[(ms(0), 3), (ms(1), 5), (ms(2), 4)],
                XIAOMI_DAILY_SUMMARY_SAMPLE=[(minute("2024-05-13 22:00") * 60_000, 8, 4200, 61)],
            )
        )
        assert values(export, "asleep") == {0: 1, 1: 0.25, 2: 1, 3: 1}
        totals = {Total.STEPS: 4200, Total.RESTING_HEART_RATE: 61}
        assert export.people[""].totals == {date(2024, 5, 14): totals}

    def test_huawei_rows_come_in_pairs_with_a_signed_pulse(self, tmp_path):
        start, later = FIRST * 60, (FIRST + 5) * 60
        rows = [(start, 1, 70, -126, 1, start + 60), (start + 60, 1, 70, -1, 1, start)]
        rows += [(later, 1, -1, -1, 7, later + 120), (later + 120, 1, -1, -1, 7, later)]
        stages = [(ms(6), 4), (ms(7), 2)]
        export = read(
            database(tmp_path, HUAWEI_ACTIVITY_SAMPLE=rows, HUAWEI_SLEEP_STAGE_SAMPLE=stages)
        )
        assert (values(export, "steps"), values(export, "heart_rate")) == ({0: 70}, {0: 130})
        assert values(export, "asleep") == {5: 1, 6: 0.25, 7: 1}

    def test_an_unknown_table_is_named_and_not_read(self, tmp_path):
        with pytest.raises(UserError, match="5 rows of OTHER_ACTIVITY_SAMPLE"):
            read(database(tmp_path, OTHER_ACTIVITY_SAMPLE=BAND))
