import sqlite3
from contextlib import closing
from datetime import date

import pytest

from core.errors import UserError
from core.lifelog.home_readings import HomeReading
from core.lifelog.recording import Total
from core.lifelog.workouts import Workout
from core.readers.devices import health_connect
from tests.core.readers.devices.conformance import Conformance, merged, read
from tests.helpers import minute

FIRST = minute("2025-03-02 10:00")
TIMES = "start_time, end_time, start_zone_offset, app_info_id, device_info_id"


def record(at, minutes, value, app=1, device=1, offset=3600):
    return at * 60_000, (at + minutes) * 60_000, offset, app, device, value


def database(folder, steps, journal="DELETE"):
    path = folder / "health_connect_export.db"
    with closing(sqlite3.connect(path)) as db:
        db.execute(f"PRAGMA journal_mode = {journal}")
        for table, column, rows in (
            ("steps", "count", steps),
            ("total_calories_burned", "energy", [record(FIRST, 15, 30_000)]),
            ("active_calories_burned", "energy", [record(FIRST + 60, 1, 9000)]),
        ):
            db.execute(f"CREATE TABLE {table}_record_table ({TIMES}, {column})")
            db.executemany(f"INSERT INTO {table}_record_table VALUES (?, ?, ?, ?, ?, ?)", rows)
        db.execute("CREATE TABLE heart_rate_record_table (row_id, app_info_id)")
        db.execute(
            "CREATE TABLE heart_rate_record_series_table "
            "(parent_key, epoch_millis, beats_per_minute)"
        )
        db.execute("INSERT INTO heart_rate_record_table VALUES (7, 1)")
        db.executemany(
            "INSERT INTO heart_rate_record_series_table VALUES (7, ?, ?)",
            [(FIRST * 60_000, 70), (FIRST * 60_000 + 5000, 74)],
        )
        db.commit()
    return path


def extend(folder, table, columns, *rows):
    with closing(sqlite3.connect(folder / "health_connect_export.db")) as db, db:
        db.execute(f"CREATE TABLE {table} ({columns})")
        db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)


class TestHealthConnect(Conformance):
    source = health_connect.NAME

    def write_journey(self, folder, journey):
        def row(at, minutes, steps, app):
            offset = at.utcoffset().total_seconds()
            return record(int(at.timestamp()) // 60, minutes, steps, app, offset=offset)

        rows = [row(at, 1, steps, 1) for day in journey.days for at, steps in day.minutes.items()]
        database(folder, rows + [row(day.start, 1440, day.steps, 2) for day in journey.days])

    @pytest.fixture
    def sample(self, tmp_path):
        database(
            tmp_path,
            [
                record(FIRST, 1, 80),
                record(FIRST, 1, 90, app=2),
                record(FIRST, 1, 85, device=2),
                record(FIRST + 300, 1, 20),
            ],
        )
        extend(tmp_path, "device_info_table", "row_id, device_type", (1, 1), (2, 2))
        extend(tmp_path, "weight_record_table", "time, weight", (FIRST * 60_000, 64_250.0))
        walk = record(FIRST, 32, 53)
        extend(tmp_path, "exercise_session_record_table", f"{TIMES}, exercise_type", walk)
        return tmp_path

    def test_a_phones_steps_are_marked(self, sample):
        series = read(sample).people[""].series
        assert [each.values.tolist() for each in series if each.from_phone] == [[85]]

    def test_workouts_weights_and_resting_pulse(self, sample):
        late = minute("2025-03-02 23:30") * 60_000, 3600, 57
        extend(
            sample, "resting_heart_rate_record_table", "time, zone_offset, beats_per_minute", late
        )
        found = read(sample).people[""]
        assert found.workouts == (Workout(FIRST, 32, "walking"),)
        assert found.readings == (HomeReading(FIRST * 60, weight_kg=64.25),)
        assert found.totals == {date(2025, 3, 3): {Total.RESTING_HEART_RATE: 57}}

    def test_a_cuffs_pulse_goes_with_its_pressure(self, sample):
        columns = "time, app_info_id, systolic, diastolic"
        extend(sample, "blood_pressure_record_table", columns, (FIRST * 60_000, 1, 151.0, 84.0))
        export = read(sample)
        assert HomeReading(FIRST * 60, 151, 84, 70) in export.people[""].readings
        assert merged(export, "heart_rate") == {FIRST: 74}

    def test_sleep_follows_its_stages_and_is_never_a_phones_guess(self, sample):
        nights = [record(FIRST + day * 1440, 100, 0, device=1 + day // 2) for day in range(3)]
        extend(sample, "sleep_session_record_table", f"{TIMES}, title", *nights)
        stages = [(*record(FIRST + at, 40, 0)[:2], kind) for at, kind in ((0, 4), (40, 1))]
        extend(
            sample, "sleep_stages_table", "stage_start_time, stage_end_time, stage_type", *stages
        )
        export = read(sample)
        values = list(merged(export, "asleep").values())
        assert (values.count(1), values.count(0.25)) == (40 + 100, 60)
        assert "1 nights that only a phone recorded" in export.files[0].message

    def test_it_is_known_under_another_name_though_its_schema_is_long(self, tmp_path):
        columns = ", ".join(f"column_number_{n} INTEGER" for n in range(30))
        for number in range(40):
            extend(tmp_path, f"other_{number}", f"{columns} UNIQUE", (0,) * 30)
        path = database(tmp_path, [record(FIRST, 1, 80)]).rename(tmp_path / "copy.db")
        assert merged(read(path), "steps") == {FIRST: 80}

    def test_apps_and_devices_are_never_added(self, sample):
        assert merged(read(sample), "steps") == {FIRST: 90, FIRST + 300: 20}

    def test_energy_is_total_and_in_small_calories(self, sample):
        assert merged(read(sample), "kcal") == dict.fromkeys(range(FIRST, FIRST + 15), 2)

    def test_heart_rate_comes_from_the_series_table(self, sample):
        assert merged(read(sample), "heart_rate") == {FIRST: 72}

    def test_a_whole_day_is_a_total_dated_by_its_own_offset(self, tmp_path):
        export = read(
            database(tmp_path, [record(minute("2025-03-01 15:00"), 1440, 8000, offset=9 * 3600)])
        )
        assert export.people[""].totals == {date(2025, 3, 2): {Total.STEPS: 8000}}
        assert merged(export, "steps") == {}

    def test_a_write_ahead_database_under_another_name_opens(self, tmp_path):
        path = database(tmp_path, [record(FIRST, 1, 80)], "WAL").rename(tmp_path / "copy.db")
        assert merged(read(path), "steps") == {FIRST: 80}

    def test_one_over_the_limit_is_refused(self, sample, monkeypatch):
        monkeypatch.setattr("core.readers.devices._whole.LARGEST_DATABASE", 1000)
        with pytest.raises(UserError, match="over 2 GB"):
            read(sample)

    def test_another_database_is_not_claimed(self):
        assert not health_connect.claims("a.agd", b"SQLite format 3\0 CREATE TABLE data (steps)")
