from datetime import datetime

import pytest

from core.errors import UserError
from core.lifelog.workouts import Workout
from tests.core.readers.devices.conformance import SAMPLES, Conformance, merged, read, real_samples

NOON = int(datetime.fromisoformat("2024-05-01T12:00Z").timestamp()) // 60


def point(time, pulse):
    return (
        f"<Trackpoint><Time>2024-05-01T{time}</Time><Position><LatitudeDegrees>1</LatitudeDegrees>"
        f"</Position><HeartRateBpm><Value>{pulse}</Value></HeartRateBpm></Trackpoint>"
    )


def tcx(*points, before="", section="Activities"):
    return (
        f'<?xml version="1.0"?>{before}<TrainingCenterDatabase xmlns="http://www.garmin.com/'
        f'xmlschemas/TrainingCenterDatabase/v2"><{section}><Activity><Lap><Calories>80</Calories>'
        "<MaximumHeartRateBpm><Value>190</Value></MaximumHeartRateBpm>"
        f"<Track>{''.join(points)}</Track></Lap></Activity></{section}></TrainingCenterDatabase>"
    )


class TestTcx(Conformance):
    source = "TCX"

    @pytest.fixture
    def sample(self, write):
        points = point("12:00:00Z", 90), point("12:00:30.500Z", 100), point("14:01:00+02:00", 110)
        return write("   " + tcx(*points), "ride.tcx").parent

    def test_points_give_heart_rate_and_laps_nothing(self, sample):
        export = read(sample, zone="Asia/Tokyo")
        assert merged(export, "heart_rate") == {NOON: 95, NOON + 1: 110}
        assert merged(export, "kcal") == {}


def test_a_time_without_a_zone_is_the_patients(write):
    export = read(write(tcx(point("21:00:00", 90)), "a.tcx"), zone="Asia/Tokyo")
    assert merged(export, "heart_rate", "Asia/Tokyo") == {NOON: 90}


def test_laps_give_a_workouts_length_with_or_without_points(write):
    lap = "<Lap><TotalTimeSeconds>600.5</TotalTimeSeconds><Track>{}</Track></Lap>"
    activities = (
        f'<Activity Sport="Biking">{lap.format(point("12:00Z", 90))}{lap.format("")}</Activity>'
        f'<Activity Sport="Other"><Id>2024-05-01T15:00:00Z</Id>{lap.format("")}</Activity>'
    )
    text = f"<TrainingCenterDatabase><Activities>{activities}</Activities></TrainingCenterDatabase>"
    assert read(write(text, "a.tcx")).people[""].workouts == (
        Workout(NOON, 20, "cycling", 90),
        Workout(NOON + 180, 10, "other_exercise"),
    )


def test_bad_points_are_counted(write):
    export = read(write(tcx(point("12:00Z", 90), point("x", 90), point("12:01Z", 255)), "a.tcx"))
    assert export.files[0].message.count("Set aside 1 ") == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (tcx(point("12:00Z", 90), section="Courses"), "holds nothing"),
        (tcx(before='<!DOCTYPE TrainingCenterDatabase [<!ENTITY a "b">]>'), "XML entities"),
        (tcx("<a>" * 100), "nested"),
    ],
    ids=["course", "entity", "deep"],
)
def test_what_is_not_a_workout_is_refused(write, text, message):
    with pytest.raises(UserError, match=message):
        read(write(text, "a.tcx"))


@real_samples
def test_the_real_sample(monkeypatch):
    pulses = merged(read(SAMPLES / "tcx/sup_activity_1.tcx"), "heart_rate")
    start = int(datetime.fromisoformat("2022-07-16T16:08Z").timestamp()) // 60
    assert (min(pulses), max(pulses)) == (start, start + 18)
    seen = []
    monkeypatch.setattr(
        "core.readers.sample_collector.SampleCollector.add",
        lambda *given, **_: seen.extend(given[3]),
    )
    (workout,) = read(SAMPLES / "tcx/sup_activity_1.tcx").people[""].workouts
    assert (workout.start, workout.heart_rate) == (start, 88)
    assert (len(seen), min(seen), max(seen), round(sum(seen) / 111, 2)) == (111, 76, 106, 88.13)
