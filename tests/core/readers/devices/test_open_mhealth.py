import json
from datetime import date, datetime

import pytest

from core.errors import UserError
from core.lifelog.workouts import Workout
from tests.core.readers.devices.conformance import SAMPLES, Conformance, merged, read, real_samples

NOON = int(datetime.fromisoformat("2024-05-01T12:00Z").timestamp()) // 60


def during(start=None, end=None, minutes=None):
    ends = {"start_date_time": start, "end_date_time": end}
    interval = {key: f"2024-05-01T{time}:00Z" for key, time in ends.items() if time}
    if minutes:
        interval["duration"] = {"value": minutes, "unit": "min"}
    return {"effective_time_frame": {"time_interval": interval}}


def point(body, user="a", source="watch"):
    return {
        "header": {"user_id": user, "acquisition_provenance": {"source_name": source}},
        "body": body,
    }


def steps(count, *when, **other):
    return point({"step_count": count} | during(*when), **other)


class TestOpenMhealth(Conformance):
    source = "Open mHealth"

    def test_a_night_and_a_nap_add_up_but_two_views_of_one_night_do_not(self, write):
        sleeps = [
            {"total_sleep_time": {"value": value, "unit": unit}} | during(*when)
            for value, unit, *when in (
                (6, "h", "00:00", "07:00"),
                (350, "min", "00:10", "06:50"),
                (30, "min", "14:00", "14:40"),
            )
        ]
        totals = read(write(json.dumps(sleeps), "a.json")).people[""].totals
        assert totals == {date(2024, 5, 1): {"minutes_asleep": 390}}

    def test_a_named_activity_is_a_workout_and_a_phone_is_marked(self, write):
        walk = {"activity_name": "walking"} | during("12:00", "12:20")
        points = [point(walk), steps(90, "12:00", "12:01", source="iPhone")]
        found = read(write(json.dumps(points), "a.json")).people[""]
        assert found.workouts == (Workout(NOON, 20, "walking"),)
        assert [each.from_phone for each in found.series] == [True]

    @pytest.fixture
    def sample(self, write):
        pulse = {"heart_rate": {"value": 67.5, "unit": "beats/min"}}
        morning = {"time_interval": {"date": "2024-05-01", "part_of_day": "morning"}}
        points = [
            steps(100, "12:00", "12:01"),
            steps({"value": 60, "unit": "steps"}, "12:01", None, 2),
            {"base_movement_quantity": {"value": 9, "unit": "steps"}} | during(None, "12:04", 1),
            {"base_movement_quantity": {"value": 9, "unit": "laps"}} | during("13:00", "13:01"),
            {"step_count": 50, "descriptive_statistic": "average"} | during("14:00", "14:01"),
            {"step_count": 50, "effective_time_frame": morning},
            {"step_count": 50, "effective_time_frame": {"date_time": "2024-05-01T15:00:00Z"}},
            {"kcal_burned": {"value": 5, "unit": "kcal"}} | during("12:00", "12:01"),
            pulse | {"effective_time_frame": {"date_time": "2024-05-01T04:00:00.5-08:00"}},
            pulse | during("13:00", "20:00"),
        ]
        return write(json.dumps(points), "points.json").parent

    def test_only_timed_readings_are_used(self, sample):
        export = read(sample)
        assert merged(export, "steps") == {NOON: 100, NOON + 1: 30, NOON + 2: 30, NOON + 3: 9}
        assert (merged(export, "heart_rate"), merged(export, "kcal")) == ({NOON: 67.5}, {})
        grains = [each.grain for each in export.people[""].series if each.grain is not None]
        assert [each.tolist() for each in grains] == [[1, 2, 2]]

    def test_one_too_large_is_refused(self, sample, monkeypatch):
        monkeypatch.setattr("core.readers.devices._whole.LARGEST_TEXT", 100)
        with pytest.raises(UserError, match="over 256 MB"):
            read(sample)


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (steps(200, "12:00", "13:00"), 200),
        (steps(500, "12:00", "13:00"), 500),
        (steps(100, "12:20", "12:21"), 200),
        (steps(90, "12:20", "12:21", source="phone"), 200),
        (steps(200, "00:00", None, 1440), 200),
    ],
)
def test_the_same_steps_count_once(write, other, expected):
    points = steps(100, "12:20", "12:21"), steps(100, "12:59", "13:00"), other
    export = read(write("\n".join(map(json.dumps, points)), "a.ndjson"))
    assert sum(merged(export, "steps").values()) == pytest.approx(expected)


def test_a_whole_day_is_a_total(write):
    body = {"step_count": 8000, "duration_moderate_activity": {"value": 1200, "unit": "sec"}}
    recording = read(write(json.dumps(body | during("00:00", "23:59")), "a.json")).people[""]
    assert recording.totals == {date(2024, 5, 1): {"steps": 8000, "moderate_minutes": 20}}
    assert recording.series == ()


@pytest.mark.parametrize("together", [True, False])
def test_two_people_are_refused(write, tmp_path, together):
    points = [steps(10, "12:00", "12:01"), steps(10, "13:00", "13:01", user="b")]
    for index, content in enumerate([points] if together else points):
        write(json.dumps(content), f"{index}.json")
    with pytest.raises(UserError, match="more than one person"):
        read(tmp_path)


@real_samples
def test_the_real_samples():
    folder = SAMPLES / "open_mhealth"
    for version, count in (("2.0", 6000), ("3.0", 10600)):
        export = read(folder / "omh/step-count" / version)
        assert sum(merged(export, "steps").values()) == pytest.approx(count)
    assert list(merged(read(folder / "omh/heart-rate"), "heart_rate").values()) == [67.5]
    assert read(folder / "ieee/physical-activity").people[""].totals == {
        date(2026, 4, 9): {"steps": 8432, "moderate_minutes": 20, "vigorous_minutes": 5}
    }
