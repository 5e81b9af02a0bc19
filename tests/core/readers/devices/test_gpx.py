from datetime import datetime

import pytest

from core.errors import UserError
from core.lifelog.workouts import Workout
from tests.core.readers.devices.conformance import SAMPLES, Conformance, merged, read, real_samples

NOON = int(datetime.fromisoformat("2024-05-01T12:00Z").timestamp()) // 60
GPX = """<?xml version="1.0"?><!-- <made> by a test -->
<gpx xmlns="http://www.topografix.com/GPX/1/1" xmlns:gpxtpx="urn:something-else"
  xmlns:ns3="http://www.garmin.com/xmlschemas/TrackPointExtension/v1">
<metadata><time>2020-01-01T00:00:00Z</time></metadata>
<wpt lat="1" lon="2"><time>2024-05-01T12:00:00Z</time>
  <extensions><ns3:TrackPointExtension><ns3:hr>90</ns3:hr></ns3:TrackPointExtension></extensions>
</wpt><trk><trkseg>
<trkpt><time>2024-05-01T12:01:00</time><extensions><ns3:hr>100</ns3:hr></extensions></trkpt>
<trkpt><time>2024-05-01T12:02:00Z</time><extensions><gpxtpx:hr>50</gpxtpx:hr></extensions></trkpt>
<trkpt><extensions><ns3:hr>120</ns3:hr></extensions></trkpt>
</trkseg></trk></gpx>"""


class TestGpx(Conformance):
    source = "GPX"

    @pytest.fixture
    def sample(self, write):
        return write(GPX, "walk.xml").parent

    def test_heart_rate_is_found_by_namespace_and_timed_in_utc(self, sample):
        export = read(sample, zone="Asia/Tokyo")
        assert merged(export, "heart_rate") == {NOON: 90, NOON + 1: 100}
        assert "Set aside 1 with no readable time" in export.files[0].message


@pytest.mark.parametrize(
    "label",
    ["<name>Runcorn</name><type>walking</type>", "<name>Morning Walk</name><type>10</type>"],
)
def test_a_timed_track_is_a_workout_without_its_long_pause(write, label):
    times = "12:00:00", "12:09:00.123456789", "12:15:00", "14:00:00", "14:05:00"
    points = "".join(f"<trkpt><time>2024-05-01T{each}Z</time></trkpt>" for each in times)
    recording = read(write(f"<gpx><trk>{label}<trkseg>{points}</trkseg></trk></gpx>")).people[""]
    assert (recording.workouts, recording.series) == ((Workout(NOON, 20, "walking"),), ())


def test_a_route_without_times_is_of_no_use(write):
    with pytest.raises(UserError, match="holds nothing"):
        read(write(GPX.replace("ns3:hr", "ns3:cad").replace("time>", "cmt>"), "a.gpx"))


@real_samples
def test_the_real_sample():
    minute = int(datetime.fromisoformat("2016-06-17T23:41Z").timestamp()) // 60
    export = read(SAMPLES / "gpx/gpx_with_garmin_extension.gpx")
    assert merged(export, "heart_rate") == {minute: 171}
