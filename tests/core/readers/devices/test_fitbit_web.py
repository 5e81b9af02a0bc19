import json
from datetime import date

import pytest

from core.errors import UserError
from core.lifelog.recording import Total, describe_signals
from core.lifelog.workouts import Workout
from core.readers.devices import fitbit_web
from tests.core.readers.devices.conformance import SAMPLES, Conformance, merged, read, real_samples
from tests.core.readers.devices.test_fitbit_account import LA, WALK, log, minute


def save(folder, name, answer):
    (folder / f"{name}.json").write_text(json.dumps(answer), "utf-8-sig")
    return folder / f"{name}.json"


def series(folder, kind, values, summary="0", days=("2024-01-10",), every=1, **more):
    rows = [
        {"time": f"{n * every // 60:02}:{n * every % 60:02}:00", "value": value, **more}
        for n, value in enumerate(values)
        if value is not None
    ]
    intraday = {"dataset": rows, "datasetInterval": every, "datasetType": "minute"}
    answer = {f"activities-{kind}": [{"dateTime": day, "value": summary} for day in days]}
    return save(folder, kind, answer | {f"activities-{kind}-intraday": intraday})


class TestFitbitWeb(Conformance):
    source = "Fitbit Web API"

    def write_journey(self, folder, journey):
        for day in journey.days:
            steps = {at.hour * 60 + at.minute: count for at, count in day.minutes.items()}
            values = [steps.get(at, 0) for at in range(1440)]
            path = series(folder, "steps", values, str(day.steps), [str(day.date)])
            path.rename(folder / f"{day.date}.json")

    def test_the_resting_pulse_and_the_list_of_workouts(self, sample):
        walk = WALK | {"startTime": "2024-01-10T09:00:20.000-08:00"}
        save(sample, "list", {"activities": [walk], "pagination": {}})
        found = read(sample).people[""]
        assert found.workouts == (Workout(minute("2024-01-10 17:00"), 20, "walking", 96, 1900),)
        assert found.totals[date(2024, 1, 10)][Total.RESTING_HEART_RATE] == 59

    @pytest.fixture
    def sample(self, tmp_path):
        series(tmp_path, "steps", [5, 0, 90], "3000")
        series(tmp_path, "heart", [60, None, 80], {"restingHeartRate": 59})
        series(tmp_path, "calories", [1.5, 2, 0], "2100", level=1, mets=20)
        return tmp_path

    def test_times_are_local_and_gaps_stay_gaps(self, sample):
        export, at = read(sample, zone=LA), minute("2024-01-10 08:00")
        assert merged(export, "heart_rate", LA) == {at: 60, at + 2: 80}
        assert merged(export, "kcal", LA) == {at: 1.5, at + 1: 2}
        assert merged(export, "device_level", LA) == {at: 2, at + 1: 2}

    def test_a_summary_that_differs_from_the_rows_is_kept_beside_them(self, sample):
        export = read(sample)
        assert sum(merged(export, "steps").values()) == 95
        assert export.people[""].totals[date(2024, 1, 10)][Total.STEPS] == 3000

    def test_quarter_hours_are_not_minutes(self, tmp_path):
        export = read(series(tmp_path, "steps", [900, 30], every=15))
        assert describe_signals(export.people[""]) == ["steps (15 min)"]

    @pytest.mark.parametrize("days", [(), ("today",)])
    def test_without_a_date_nothing_is_guessed(self, tmp_path, days):
        with pytest.raises(UserError, match="which day"):
            read(series(tmp_path, "steps", [5], days=days))

    def test_rows_for_one_of_several_days_are_set_aside(self, tmp_path):
        export = read(series(tmp_path, "steps", [5], "70", ("2024-01-10", "2024-01-11")))
        assert (merged(export, "steps"), len(export.people[""].totals)) == ({}, 2)

    def test_the_skipped_hour_does_not_double_the_next(self, tmp_path):
        export = read(series(tmp_path, "calories", [1] * 1440, days=["2023-03-12"]), zone=LA)
        assert list(merged(export, "kcal", LA).values()) == [1] * 1380

    def test_daily_series_without_their_padding(self, tmp_path):
        for kind, value in (("steps", 4000), ("minutesFairlyActive", 9), ("minutesVeryActive", 0)):
            days = {"2024-01-10": value, "2024-01-11": 0}
            rows = [{"dateTime": day, "value": str(each)} for day, each in days.items()]
            save(tmp_path, kind, {f"activities-{kind}": rows})
        expected = {Total.STEPS: 4000, Total.MODERATE_MINUTES: 9, Total.VIGOROUS_MINUTES: 0}
        assert read(tmp_path).people[""].totals == {date(2024, 1, 10): expected}

    @pytest.mark.parametrize(
        ("day", "start", "utc"),
        [
            ("2023-03-12", "2023-03-11T23:00", "2023-03-12 07:00"),
            ("2023-11-05", "2023-11-04T23:00", "2023-11-05 06:00"),
        ],
    )
    def test_sleep_keeps_its_offset_through_a_clock_change(self, tmp_path, day, start, utc):
        export = read(save(tmp_path, "night", {"sleep": [log(1, day, start, 480)]}), zone=LA)
        assert list(merged(export, "asleep", LA)) == list(range(minute(utc), minute(utc) + 480))

    def test_another_brands_sleep_is_not_claimed(self):
        assert not fitbit_web.claims("sleep.json", b'{"sleep": [{"bedtime_start": "2024"}]}')


@real_samples
class TestRealSamples:
    def read(self, name):
        return read(SAMPLES / "fitbit_web_api" / f"{name}.json")

    @pytest.mark.parametrize(
        ("name", "signal", "day", "count", "total"),
        [
            ("IntradayActivitiesCalories", "kcal", "2015-03-20", 1440, 2601.07),
            ("IntradayActivitiesSteps", "steps", "2016-03-08", 1084, 2940),
            ("GetHeartRateIntradayTimeSeries", "heart_rate", "2017-06-29", 1157, 79226),
            ("GetHeartRateIntradayTimeSeries1.1", "heart_rate", "2017-08-21", 1440, 55.44 * 1440),
            ("fitbit-activities-heart-1d-1m-intraday", "heart_rate", "2015-08-21", 5, 321),
            ("fitbit-activities-steps-1d-1m-intraday", "steps", "2015-08-21", 3, 59),
        ],
    )
    def test_rows(self, name, signal, day, count, total):
        found = merged(self.read(name), signal)
        assert {at // 1440 for at in found} == {minute(day) // 1440}
        assert (len(found), sum(found.values())) == (count, pytest.approx(total, rel=1e-4))

    def test_levels(self):
        levels = list(merged(self.read("IntradayActivitiesCalories"), "device_level").values())
        assert [levels.count(each) for each in (1, 2, 3, 4)] == [1193, 238, 4, 5]

    def test_no_date(self):
        with pytest.raises(UserError, match="which day"):
            self.read("IntradayActivitiesCaloriesMissingDateTime")
