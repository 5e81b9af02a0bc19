from datetime import date
from zoneinfo import ZoneInfo

import pytest
import pyzipper

from core.errors import AmbiguousDatesError, PasswordNeededError
from core.lifelog.recording import Total
from core.lifelog.workouts import Workout
from core.readers.devices import zepp
from core.readers.file_report import Owner
from core.readers.options import ReadingOptions
from core.readers.wearables import read_exports
from tests.core.readers.devices.conformance import SAMPLES, Conformance, merged, read, real_samples
from tests.helpers import minute

BERLIN = ZoneInfo("Europe/Berlin")
FIRST = minute("2025-07-01 07:10", BERLIN)

SLEEP = "date,deepSleepTime,shallowSleepTime,wakeTime,start,stop,REMTime,naps\n"


def table(folder, kind, text):
    (folder / kind).mkdir(exist_ok=True)
    path = folder / kind / f"{kind}_1700000000000.csv"
    path.write_text(text, "utf-8-sig")
    return path


class TestZepp(Conformance):
    source = zepp.NAME

    def write_journey(self, folder, journey):
        totals = "".join(f"{day.date},{day.steps},0,0,0\n" for day in journey.days)
        minutes = (each for day in journey.days for each in day.minutes.items())
        rows = "".join(f"{at:%Y-%m-%d,%H:%M},{steps}\n" for at, steps in minutes)
        table(folder, "ACTIVITY", "date,steps,distance,runDistance,calories\n" + totals)
        table(folder, "ACTIVITY_MINUTE", "date,time,steps\n" + rows)

    @pytest.fixture
    def sample(self, tmp_path):
        table(
            tmp_path,
            "ACTIVITY",
            "date,steps,distance,runDistance,calories\n2025-07-01,900,700,0,41\n",
        )
        table(
            tmp_path,
            "ACTIVITY_MINUTE",
            "date,time,steps\n2025-07-01,07:10,64\n2025-07-01,07:40,98\n",
        )
        table(
            tmp_path,
            "HEARTRATE_AUTO",
            "date,time,heartRate\n2025-07-01,07:10,58\n2025-07-01,07:20,255\n",
        )
        table(tmp_path, "HEARTRATE", "time,heartRate\n2025-07-01 07:10:00+0000,77\n")
        table(
            tmp_path,
            "SLEEP",
            SLEEP + "2025-06-30,60,300,20,2025-06-30 21:00:00+0000,2025-07-01 04:00:00+0000,40,\n"
            "2025-07-02,0,0,0,2025-07-01 22:00:00+0000,2025-07-01 22:00:00+0000,0,\n",
        )
        table(tmp_path, "SPORT", "type,startTime,sportTime(s)\n6,2025-07-01 05:10:00+0000,1860\n")
        table(
            tmp_path,
            "BODY",
            "time,weight,fatRate,bodyWaterRate\n2025-07-01 05:10:00+0000,71.4,null,null\n",
        )
        table(tmp_path, "USER", "userId,gender,nickName,birthday\n1,1,Al,1950-06\n")
        return tmp_path

    def test_clock_times_are_local_and_full_stamps_are_utc(self, sample):
        export = read(sample, zone=BERLIN)
        assert merged(export, "steps", BERLIN) == {FIRST: 64, FIRST + 30: 98}
        assert merged(export, "heart_rate", BERLIN) == {FIRST: 58, FIRST + 120: 77}

    def test_the_day_has_steps_but_not_active_energy(self, sample):
        export = read(sample)
        totals = {Total.STEPS: 900, Total.MINUTES_ASLEEP: 400}
        assert export.people[""].totals == {date(2025, 7, 1): totals}
        assert Owner(None, "male") in export.owners

    def test_stages_are_not_counted_again(self, sample):
        table(
            sample,
            "ACTIVITY_STAGE",
            "date,start,stop,distance,calories,steps\n2025-07-03,07:10,07:40,99,9,162\n",
        )
        assert list(read(sample).people[""].totals) == [date(2025, 7, 1)]

    def test_workouts_and_weights(self, sample):
        recording = read(sample).people[""]
        assert recording.workouts == (Workout(FIRST, 31, "walking"),)
        assert [each.weight_kg for each in recording.readings] == [71.4]

    def test_naps_that_break_the_csv_are_read(self, tmp_path):
        nap = r"{\"start\":\"2025-07-01 12:00:00+0000\", \"end\":\"2025-07-01 12:45:00+0000\"}"
        row = f'2025-07-01,60,300,0,2025-06-30 22:00:00+0000,2025-07-01 04:00:00+0000,0,"[{nap}]"\n'
        totals = read(table(tmp_path, "SLEEP", SLEEP + row)).people[""].totals
        assert totals == {date(2025, 7, 1): {Total.MINUTES_ASLEEP: 405}}

    def test_mi_fits_rows_of_two_cells_under_four_headings(self, write):
        path = write(f"date,lastSyncTime,heartRate,timestamp\n{FIRST * 60},73\n", "HEARTRATE.csv")
        assert merged(read(path), "heart_rate") == {FIRST: 73}

    def test_dates_that_follow_day_by_day_settle_their_order(self, tmp_path):
        rows = "date,time,steps\n7/1/2025,07:10,64\n7/2/2025,07:10,30\n"
        export = read(table(tmp_path, "ACTIVITY_MINUTE", rows), zone=BERLIN)
        assert merged(export, "steps", BERLIN) == {FIRST: 64, FIRST + 1440: 30}
        with pytest.raises(AmbiguousDatesError):
            read(table(tmp_path, "ACTIVITY_MINUTE", rows.replace("7/2", "7/4")))

    def test_the_repeated_hour_is_kept_twice(self, tmp_path):
        rows = "".join(f"2024-10-27,{at},10\n" for at in ("02:10", "02:50", "02:10", "03:00"))
        export = read(table(tmp_path, "ACTIVITY_MINUTE", f"date,time,steps\n{rows}"), zone=BERLIN)
        assert list(merged(export, "steps", BERLIN).values()) == [10] * 4

    def test_the_encrypted_zip_opens_with_its_password(self, sample, tmp_path_factory):
        path = tmp_path_factory.mktemp("locked") / "export.zip"
        with pyzipper.AESZipFile(path, "w", encryption=pyzipper.WZ_AES) as archive:
            archive.setpassword(b"word")
            for each in self.files(sample):
                archive.write(each, each.relative_to(sample))
        with pytest.raises(PasswordNeededError):
            read(path)
        export = read_exports([path], lambda person: BERLIN, ReadingOptions(password="word"))
        assert sum(merged(export, "steps").values()) == 162

    def test_a_plain_table_is_not_claimed(self):
        for name in ("steps.csv", "ACTIVITY_1.csv", "activity_minute.csv"):
            assert not zepp.claims(name, b"date,time,steps\n2025-07-01,07:10,64\n")
        assert not zepp.claims("all.csv", b"id,date,steps,runDistance\nP1,2025-07-01,900,0\n")

    @real_samples
    def test_the_sample(self):
        export = read(SAMPLES / "zepp_life")
        pulses, steps = list(merged(export, "heart_rate").values()), merged(export, "steps")
        assert (len(pulses), round(sum(pulses) / 6, 2)) == (6, 81.83)
        second = minute("2025-07-02 00:00")
        assert sum(value for at, value in steps.items() if at < second) == 263
        assert sum(value for at, value in steps.items() if at >= second) == 90
        assert [day[Total.STEPS] for day in export.people[""].totals.values()] == [9120, 4310]
