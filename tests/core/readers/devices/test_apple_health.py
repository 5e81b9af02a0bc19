from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from core.errors import UserError
from core.lifelog import clock
from core.lifelog.home_readings import HomeReading
from core.lifelog.recording import Signal, Total, describe_signals
from core.lifelog.workouts import Workout
from core.readers.devices import _apple_xml, apple_health
from core.readers.devices._columns import stamps
from core.readers.file_report import Owner
from tests.core.readers.devices.conformance import SAMPLES, Conformance, merged, read, real_samples

NOON = datetime(2024, 1, 10, 12, tzinfo=UTC)
AT = int(NOON.timestamp()) // 60
WATCH, PHONE = "Watch6,7", "iPhone14,2"
UNITS = {"HeartRate": "count/min", "StepCount": "count", "AppleExerciseTime": "min"}
ACTIVE, BASAL = "ActiveEnergyBurned", "BasalEnergyBurned"
ME = (
    '<Me HKCharacteristicTypeIdentifierDateOfBirth="1961-04-05" '
    'HKCharacteristicTypeIdentifierBiologicalSex="HKBiologicalSexFemale"/>'
)


def record(kind, minute, minutes, value, hardware=WATCH, unit=None, prefix="Quantity"):
    start, end = (
        (NOON + timedelta(minutes=each)).astimezone(timezone(timedelta(hours=2)))
        for each in (minute, minute + minutes)
    )
    return (
        f'<Record type="HK{prefix}TypeIdentifier{kind}" sourceName="Ann" sourceVersion="1" '
        f'device="&lt;&lt;HKDevice: 0x{minute:x}&gt;, hardware:{hardware}, software:1&gt;" '
        f'unit="{unit or UNITS.get(kind, "kcal")}" startDate="{start:%Y-%m-%d %H:%M:%S %z}" '
        f'endDate="{end:%Y-%m-%d %H:%M:%S %z}" value="{value}"/>\n'
    )


def sleep(state, minute, minutes, hardware=WATCH):
    value = f"HKCategoryValueSleepAnalysis{state}"
    return record("SleepAnalysis", minute, minutes, value, hardware, prefix="Category")


def ring(day, minutes, hours):
    return (
        f'<ActivitySummary dateComponents="{day}" appleExerciseTime="{minutes}" '
        f'appleStandHours="{hours}"/>'
    )


def pressure(minute, systolic, diastolic):
    halves = {"Systolic": systolic, "Diastolic": diastolic}
    return "".join(
        record(f"BloodPressure{half}", minute, 0, value, "Cuff", "mmHg")
        for half, value in halves.items()
        if value
    )


def paired(*reading):
    return f"<Correlation>{pressure(*reading)}</Correlation>"


def workout(kind, inside=""):
    return (
        f'<Workout workoutActivityType="HKWorkoutActivityType{kind}" duration="24.8" '
        'durationUnit="min" startDate="2024-01-10 14:00:00 +0200" '
        f'endDate="2024-01-10 14:40:00 +0200">{inside}</Workout>'
    )


def write(folder, *parts, doctype="", name="export.xml"):
    text = f'<?xml version="1.0"?>\n{doctype}<HealthData locale="en">{"".join(parts)}</HealthData>'
    (folder / name).write_text(text, "utf-8")
    return folder / name


def total(export, signal):
    return sum(merged(export, signal).values())


WALK = record("StepCount", 0, 1, 90)


class TestAppleHealth(Conformance):
    source = "Apple Health"

    @pytest.fixture
    def sample(self, tmp_path):
        kinds = ("StepCount", "HeartRate", ACTIVE, BASAL)
        rows = [
            record(kind, minute, 1, value)
            for kind, value in zip(kinds, (80, 71.5, 3, 1), strict=True)
            for minute in range(9)
        ]
        rows += [pressure(-60, 140, 80), paired(-60, 140, 80), workout("Walking")]
        write(tmp_path, ME, *rows, sleep("AsleepCore", -600, 300), name="导出.xml")
        return tmp_path

    def test_values_and_owner(self, sample):
        export = read(sample)
        assert export.owners == {Owner(date(1961, 4, 5), "female")}
        found = [merged(export, signal)[AT] for signal in ("steps", "heart_rate", "kcal")]
        assert found == [80, 71.5, 4]

    def test_the_offset_gives_the_instant_and_the_patients_zone_the_day(self, tmp_path):
        late = record("AppleExerciseTime", 630, 1, 1)  # 00:30 as written, 23:30 in Paris
        export = read(write(tmp_path, WALK, late), zone="Europe/Paris")
        assert merged(export, "steps") == {AT: 90}
        assert export.people[""].totals == {
            NOON.date(): {Total.MODERATE_MINUTES: 1, Total.VIGOROUS_MINUTES: 0}
        }

    def test_a_walk_counts_once_and_the_phone_covers_the_other_hours(self, tmp_path):
        watch = [record("StepCount", minute, 1, 100) for minute in range(10)]
        phone = [record("StepCount", 1, 10, 950, PHONE), record("StepCount", 300, 5, 400, PHONE)]
        assert total(read(write(tmp_path, *watch, *phone)), "steps") == 1400

    def test_a_changing_memory_address_is_one_device(self, tmp_path):
        other = record("StepCount", 1, 1, 50)
        assert total(read(write(tmp_path, WALK, other)), "steps") == 140

    @pytest.mark.parametrize(("unit", "value"), [("kJ", 41.84), ("kcal", 10), ("Cal", 10)])
    def test_energy_units(self, tmp_path, unit, value):
        rows = (record(kind, 0, 1, value, unit=unit) for kind in (ACTIVE, BASAL))
        assert total(read(write(tmp_path, *rows)), "kcal") == pytest.approx(20)

    def test_active_energy_is_left_out_where_there_is_no_basal(self, tmp_path):
        rows = [record(BASAL, at, 2, 2) for at in (2, 8)]
        rows += [record(ACTIVE, 0, 12, 36), record(ACTIVE, 300, 1, 4)]
        export = read(write(tmp_path, *rows))
        assert merged(export, "kcal") == {AT + at: 4 for at in (2, 3, 8, 9)}
        assert "1 of active energy with no resting" in export.files[0].message

    def test_only_an_iphones_steps_are_a_phones(self, tmp_path):
        rows = [record("StepCount", 0, 1, n, kind) for n, kind in enumerate((WATCH, PHONE, "Band"))]
        series = read(write(tmp_path, *rows)).people[""].series
        assert {each.values[0]: each.from_phone for each in series} == {0: False, 1: True, 2: False}

    def test_the_days_last_resting_pulse_stands(self, tmp_path):
        rows = [
            record("RestingHeartRate", start, minutes, rate, unit="count/min")
            for start, minutes, rate in ((-718, 1400, 61), (-718, 500, 66), (715, 1300, 63))
        ]
        assert read(write(tmp_path, *rows)).people[""].totals == {
            date(2024, 1, 10): {Total.RESTING_HEART_RATE: 61},
            date(2024, 1, 11): {Total.RESTING_HEART_RATE: 63},
        }

    def test_a_workout_leaves_out_its_pauses_and_makes_no_day(self, tmp_path):
        inside = (
            '<MetadataEntry key="HKIndoorWorkout" value="1"/><WorkoutStatistics startDate="1" '
            'type="HKQuantityTypeIdentifierHeartRate" startDate="2" average="104.2"/>'
        )
        found = read(write(tmp_path, workout("Cycling", inside))).people[""]
        assert found.workouts == (Workout(AT, 25, "stationary_cycling", 104),)
        assert (found.series, found.totals) == ((), {})

    def test_a_pressure_counts_once_and_its_pulse_is_no_wearables(self, tmp_path):
        pulses = [record("HeartRate", 0, 0, 66, "Cuff"), record("HeartRate", 9, 0, 80, "Strap")]
        rows = [*pulses, pressure(0, 152, 88), paired(0, 152, 88), pressure(5, 148, 85)]
        export = read(write(tmp_path, *rows))
        assert set(export.people[""].readings) == {
            HomeReading(AT * 60, 152, 88, 66),
            HomeReading((AT + 5) * 60, 148, 85),
        }
        assert merged(export, "heart_rate") == {AT + 9: 80}

    def test_pressures_at_one_time_are_paired_only_by_their_correlations(self, tmp_path):
        both = [(0, 160, 70), (0, 130, 95)]
        rows = [write_one(*each) for write_one in (pressure, paired) for each in both]
        rows += [
            pressure(5, 150, 80),
            pressure(5, 140, 90),
            pressure(8, 170, 0),
            pressure(9, 0, 60),
        ]
        export = read(write(tmp_path, *rows))
        found = {(each.systolic, each.diastolic) for each in export.people[""].readings}
        assert found == {(160, 70), (130, 95)}
        assert "6 pressures that could not be paired" in export.files[0].message

    @pytest.mark.parametrize(("unit", "value"), [("kg", 69.85), ("lb", 154), ("st", 11)])
    def test_weight_units(self, tmp_path, unit, value):
        rows = [record("BodyMass", 0, 0, value, unit=each) for each in (unit, "slug")]
        assert read(write(tmp_path, *rows)).people[""].readings == (
            HomeReading(AT * 60, weight_kg=69.85),
        )

    def test_each_part_of_energy_counts_once_whichever_device_has_it(self, tmp_path):
        rows = [
            *(record(ACTIVE, 0, 10, 40), record(ACTIVE, 0, 10, 55, PHONE)),
            *(record(BASAL, 0, 60, 60), record(BASAL, 30, 60, 60, PHONE)),
            record(ACTIVE, 70, 10, 7, "Bike"),
        ]
        assert total(read(write(tmp_path, *rows)), "kcal") == pytest.approx(40 + 90 + 7)

    def test_energy_is_whole_across_the_cut_between_seasons(self, tmp_path):
        cut = -AT % (apple_health.SEASON // 60)
        path = write(tmp_path, record(BASAL, cut - 20, 60, 60), record(ACTIVE, cut - 20, 60, 120))
        assert list(merged(read(path), "kcal").values()) == pytest.approx([3] * 60)

    def test_an_hours_steps_are_not_minute_data(self, tmp_path):
        export = read(write(tmp_path, record("StepCount", 0, 60, 1200)))
        assert describe_signals(export.people[""]) == ["steps (60 min)"]

    def test_repeats_count_once_however_far_apart(self, tmp_path):
        between = [record("StepCount", minute, 1, 1) for minute in range(1, 5000)]
        inside = f"<Correlation>{record('StepCount', -9, 1, 70)}</Correlation>"
        export = read(write(tmp_path, WALK, inside, *between, WALK))
        assert total(export, "steps") == 90 + 4999
        assert "1 repeated" in export.files[0].message

    def test_the_faults_of_ios_16(self, tmp_path, monkeypatch):
        monkeypatch.setattr(_apple_xml, "PIECE", 170)
        doctype = "<!DOCTYPE HealthData [\n<!ATTLIST Record a CDATA #IMPLIED\n<!ELEMENT b>\n>]>\n"
        twice = '<Workout><WorkoutStatistics startDate="1" startDate="2"/></Workout>'
        path = write(tmp_path, twice * 9, WALK.replace("Ann", "A\x0bnn"), doctype=doctype)
        assert total(read(path), "steps") == 90

    def test_entities_are_refused(self, tmp_path):
        doctype = '<!DOCTYPE HealthData [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>'
        with pytest.raises(UserError, match="declares XML entities"):
            read(write(tmp_path, "&b;", WALK, doctype=doctype))

    def test_past_the_size_limit_it_is_refused(self, sample, monkeypatch):
        monkeypatch.setattr(_apple_xml, "LARGEST_EXPORT", 1000)
        with pytest.raises(UserError, match="over 8 GB"):
            read(sample)

    @pytest.mark.parametrize(
        ("unit", "count", "end"), [("<a>", 500_000, "</a>"), ("x", 6 << 20, "")]
    )
    def test_endless_nesting_or_tags_are_refused(self, tmp_path, unit, count, end):
        with pytest.raises(UserError, match="not laid out"):
            read(write(tmp_path, WALK, unit * count, end * count))

    def test_the_clinical_copy_is_left_alone(self):
        assert not apple_health.claims("export_cda.xml", b'<?xml version="1.0"?><ClinicalDocument')
        assert not apple_health.claims("export.xml", b"time,steps,note\n1,2,<HealthData>")

    def test_bad_records_are_counted(self, tmp_path):
        rows = [
            record("StepCount", 5, 1, 9000),
            record("StepCount", 6, 1, "many"),
            record("StepCount", 7, 1, 5).replace("01-10", "02-31"),
            record(ACTIVE, 8, 1, 5, unit="erg"),
        ]
        export = read(write(tmp_path, WALK, *rows))
        assert merged(export, "steps") == {AT: 90}
        for note in ("2 with an impossible value", "1 with an impossible date", "1 in an unknown"):
            assert note in export.files[0].message

    def test_a_twelve_hour_clock_or_a_fraction_of_a_second(self, tmp_path):
        row = WALK.replace("14:00:00", "2:00:00\u202fPM").replace("14:01:00", "14:01:00.000123")
        assert merged(read(write(tmp_path, row)), "steps") == {AT: 90}

    def test_the_ring_outranks_records_but_only_with_a_watch(self, tmp_path):
        rows = [record("AppleExerciseTime", 1440, 1, 1, each) for each in (WATCH, PHONE)]
        rows += [record("AppleExerciseTime", 0, 40, 40), ring("2024-01-10", 31, 9)]
        rows += [ring("2024-01-12", 0, 8), ring("2024-01-13", 0, 0), ring("1969-12-30", 0, 0)]
        totals = read(write(tmp_path, *rows)).people[""].totals
        found = {day.day: each[Total.MODERATE_MINUTES] for day, each in totals.items()}
        assert found == {10: 31, 11: 1, 12: 0}

    def test_a_phones_time_in_bed_never_hides_sleep(self, tmp_path):
        night = [sleep("AsleepDeep", 10, 50), sleep("Awake", 60, 5), sleep("AsleepREM", 65, 30)]
        beds = [sleep("InBed", start, 100, PHONE) for start in (0, 1440)]
        values = list(merged(read(write(tmp_path, *beds, *night)), "asleep").values())
        assert (values.count(1), values.count(0.25), len(values)) == (80, 20, 100)


def test_stamps_agree_with_the_standard_library():
    zones = [timezone(timedelta(minutes=each)) for each in (-570, 0, 345)]
    moments = [datetime.fromtimestamp(at, zones[at % 3]) for at in range(0, 2**31, 999_983)]
    texts = [f"{each:%Y-%m-%d %H:%M:%S %z}" for each in moments]
    bad = ["", "2023-02-29 00:00:00 +0000", "2023-01-01 24:00:00 +0000", "é" * 25]
    found = stamps(texts + bad, "YYYY-MM-DD hh:mm:ss ±HHII")
    assert found[:-4].tolist() == [each.timestamp() for each in moments]
    assert np.isnan(found[-4:]).all()
    assert not len(stamps([], "hh"))


def minute(*parts):
    return int(datetime(*parts, tzinfo=UTC).timestamp()) // 60


@real_samples
class TestRealSamples:
    folder = SAMPLES / "apple_health"

    def test_ios9(self):
        export = read(self.folder / "ios9_with_dtd")
        assert total(export, "steps") == pytest.approx(2517)
        assert min(merged(export, "steps")) == minute(2014, 9, 13, 9, 27)
        assert "steps (5 min)" in describe_signals(export.people[""])
        assert all(each.from_phone for each in export.people[""].series)

    def test_watch(self):
        export = read(self.folder / "watch_2024")
        assert merged(export, "heart_rate") == {minute(2023, 12, 31, 23, 1): 74.5}
        assert merged(export, "kcal") == {}  # it has active energy, and no basal

    def test_workout(self):
        export = read(self.folder / "workout_2019")
        assert merged(export, "heart_rate") == {minute(2018, 9, 10, 9, 28): 72}

    def test_localised(self):
        paris = ZoneInfo("Europe/Paris")
        export = read(self.folder / "localised_name", zone=paris)
        assert total(export, "kcal") == pytest.approx(254.87 + 3392.69, abs=0.02)
        devices = [s.values.sum() for s in export.people[""].series if s.signal is Signal.STEPS]
        assert sorted(devices) == pytest.approx([3309 + 3869 + 756, 5682 + 7824 + 934])
        steps = merged(export, "steps")
        for day, watch in ((date(2021, 11, 30), 5682), (date(2021, 12, 1), 7824)):
            start = clock.midnight(day, paris)
            found = sum(value for at, value in steps.items() if start <= at < start + 1440)
            assert watch - 1 <= found < 1.1 * watch
