import gzip
import io
import zipfile
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import openpyxl
import pytest

from core.errors import AmbiguousDatesError, UserError
from core.lifelog.recording import Total
from core.readers.file_report import FileStatus
from core.readers.files import find_files
from core.readers.options import DateOrder, ReadingOptions
from core.readers.wearables import read_exports
from tests.helpers import UTC, minute

NEW_YORK = ZoneInfo("America/New_York")
NARROW = (
    "Id,ActivityMinute,Steps\r\n007,4/12/2016 12:00:00 AM,5\r\n007,4/12/2016 12:01:00 AM,17\r\n"
)
CLEAN = "time,heart_rate,steps,kcal\n2024-05-13 14:00,71,0,1.5\n2024-05-13 14:01,,12,2.25\n"


def read(*paths, zone=UTC, order=None):
    return read_exports(paths, lambda person: zone, ReadingOptions(order))


def content(export):
    return {
        (person, each.signal.value, each.span): dict(
            zip(each.starts.tolist(), each.values.tolist(), strict=True)
        )
        for person, recording in export.people.items()
        for each in recording.series
    }


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("renamed.csv", NARROW),
        ("steps.csv.gz", gzip.compress(NARROW.encode())),
        (
            "a.zip",
            zipped({"x/steps.csv": NARROW, "__MACOSX/._steps.csv": "\0", "read me.pdf": "%PDF"}),
        ),
        ("a.zip", zipped({"b.zip": zipped({"steps.csv.gz": gzip.compress(NARROW.encode())})})),
        (
            "007_minuteStepsNarrow_20160412_20160413.csv",
            NARROW.replace("Id,", "").replace("007,", ""),
        ),
    ],
    ids=range(5),
)
def test_fitabase_however_it_is_packed(write, name, data):
    start = minute("2016-04-12", NEW_YORK)
    assert content(read(write(data, name), zone=NEW_YORK)) == {
        ("007", "steps", 1): {start: 5, start + 1: 17}
    }


def test_fitabase_wide_levels_shift_to_one_to_four(write):
    header = ",".join(f"Intensity{each:02}" for each in range(60))
    found = content(read(write(f"Id,ActivityHour,{header}\n1,4/12/2016 1:00:00 PM,{'0,' * 59}3\n")))
    assert found["1", "device_level", 1] == {
        minute("2016-04-12 13:00") + m: 4 if m == 59 else 1 for m in range(60)
    }


@pytest.mark.parametrize(("seconds", "span"), [(5, 1), (60, 1), (300, 5), (900, 15)])
def test_fitabase_heart_rate_at_any_interval(write, seconds, span):
    times = (datetime(2016, 4, 12, 7) + timedelta(seconds=seconds * n) for n in range(24))
    text = "Time,Value\n" + "".join(f"{at:%m/%d/%Y %I:%M:%S %p},70\n" for at in times)
    found = content(read(write(text, "WA_10 b_heartrate_1min_20160412_20160413.csv")))
    assert set(found["WA_10 b", "heart_rate", span].values()) == {70}


def test_daily_files_stay_daily(write):
    fitabase = write("Id,ActivityDate,TotalSteps,VeryActiveMinutes\n1,4/12/2016,9000,25\n", "a.csv")
    plain = write('Participant,Date,Steps\n2,2016-04-12,"8,250"\n', "b.csv")
    people = read(fitabase, plain).people
    assert people["1"].totals == {
        date(2016, 4, 12): {Total.STEPS: 9000, Total.VIGOROUS_MINUTES: 25}
    }
    assert (people["2"].series, people["2"].totals) == (
        (),
        {date(2016, 4, 12): {Total.STEPS: 8250}},
    )


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r").rstrip(),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        "My export\nMay, 2024\n\n" + CLEAN.replace("\n", "\n\n,,,\n") + "Total,,12,3.75\n",
        CLEAN.replace(
            "time,heart_rate,steps,kcal", "Timestamp,Heart Rate (bpm),STEP COUNT,Calories"
        ),
        CLEAN.replace("time,", "Date,Time,").replace("13 14", "13,14"),
        CLEAN.replace("2024-05-13", "13/05/2024"),
        CLEAN.replace("2024-05-13", "13.5.24"),
        CLEAN.replace("2024-05-13 14", "13-May-2024 14"),
        CLEAN.replace("2024-05-13 14:00", "5/13/24 2:00 PM").replace(
            "2024-05-13 14:01", '"May 13, 2024 2:01:00 pm"'
        ),
        CLEAN.replace(" 14:00", "T16:00:00.000+02:00").replace(" 14:01", "T14:01:00Z"),
        CLEAN.replace("2024-05-13 14:00", "1715608800").replace(
            "2024-05-13 14:01", "1715608860000"
        ),
        CLEAN.replace(",,", ",N/A,"),
        CLEAN.replace(",,", ",0,"),
        CLEAN + CLEAN,
        "\n".join(CLEAN.splitlines()[at] for at in (0, 2, 1)),
    ],
)
def test_a_table_as_people_save_it_reads_like_a_clean_one(write, text):
    start = minute("2024-05-13 14:00")
    assert content(read(write(text))) == {
        ("", "heart_rate", 1): {start: 71},
        ("", "steps", 1): {start: 0, start + 1: 12},
        ("", "kcal", 1): {start: 1.5, start + 1: 2.25},
    }


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    sheet = book.create_sheet("Data")
    for row in (["Title"], [], ["ID", "Time", "Steps"], [7, datetime(2024, 5, 13, 14), 12]):
        sheet.append(row)
    sheet["A4"].number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert content(read(tmp_path / "a.xlsx")) == {
        ("007", "steps", 1): {minute("2024-05-13 14:00"): 12}
    }


def test_an_ambiguous_date_is_asked_about(write):
    path = write("time,steps\n03/04/2024 10:00,5\n")
    with pytest.raises(AmbiguousDatesError, match="03/04/2024"):
        read(path)
    assert content(read(path, order=DateOrder.DAY_FIRST))["", "steps", 1] == {
        minute("2024-04-03 10:00"): 5
    }


@pytest.mark.parametrize(("day", "rows"), [("2024-11-03", 240), ("2024-03-10", 120)])
def test_clock_changes_without_offsets_lose_no_minute(write, day, rows):
    start = minute(day, NEW_YORK)
    stamps = (datetime.fromtimestamp((start + n) * 60, NEW_YORK) for n in range(rows))
    text = "time,steps\n" + "".join(f"{at:%Y-%m-%d %H:%M},{n}\n" for n, at in enumerate(stamps))
    assert content(read(write(text), zone=NEW_YORK))["", "steps", 1] == {
        start + n: n for n in range(rows)
    }


def test_steps_in_an_hour_that_the_clocks_skipped_still_count(write):
    text = "Id,ActivityHour,StepTotal\n1,3/13/2016 2:00:00 AM,27\n1,3/13/2016 3:00:00 AM,5\n"
    assert sum(content(read(write(text), zone=NEW_YORK))["1", "steps", 60].values()) == 32


def test_impossible_values_are_set_aside_and_counted(write):
    export = read(
        write(
            CLEAN + "2024-05-13 14:02,999,-4,\n2024-02-30 10:00,70,1,1\n1970-01-01 00:00,70,1,1\n"
        )
    )
    assert content(export) == content(read(write(CLEAN, "clean.csv")))
    assert "2 with an impossible date" in export.files[0].message
    assert "2 with an impossible value" in export.files[0].message


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", "", "is empty"),
        ("a.csv", "time,steps\n", "no rows"),
        ("a.csv", "name,price\nx,1\n", "lacks the headings that StrideRx needs"),
        ("a.csv", b"\x89PNG\0\0", "not UTF-8 text"),
        ("a.csv", b"time,steps,note\n2024-05-13 14:00,1,caf\xe9\n", "not UTF-8"),
        ("a.csv", NARROW[:-12], "cut off in line 3"),
        ("a.csv", NARROW[:-4], "line 3 is cut off"),
        ("a.csv.gz", gzip.compress(NARROW.encode())[:-12], "damaged or cut off"),
        ("a.zip", zipped({"s.csv": NARROW})[:-30], "damaged or cut off"),
        ("a.xlsx", "not a workbook", "damaged"),
        ("a.csv", CLEAN.replace("12", "twelve"), "line 3: “twelve” under “steps”"),
        ("a.csv", CLEAN.replace("2024-05-13 14:01", "soon"), "line 3: “soon”"),
        ("a.csv", CLEAN.replace("2.25", "2,25"), "line 3 has more cells"),
        ("a.csv", "id,time,steps\n1,2024-05-13 14:00,1\n,2024-05-13 14:01,1\n", "line 3 has no ID"),
        (
            "a.zip",
            zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": b""})})}),
            "inside 3 other archives",
        ),
    ],
    ids=range(15),
)
def test_a_bad_file_is_refused_with_its_cause(write, name, data, cause):
    with pytest.raises(UserError, match=cause):
        read(write(data, name))


def test_one_bad_file_does_not_stop_the_rest(write, tmp_path):
    write(NARROW, "a.csv"), write(NARROW[:-12], "b.csv"), write("Id,ActivityMinute,METs\n", "c.csv")
    assert [file.status for file in read(tmp_path).files] == [
        FileStatus.USED,
        FileStatus.FAILED,
        FileStatus.SKIPPED,
    ]


def rows(header, lines):
    return "\n".join([header, *lines, ""])


HOURS = [f"2024-05-13 {hour:02}:00,200" for hour in range(7, 22)]


@pytest.mark.parametrize(
    ("text", "steps_by_span"),
    [
        (rows("Date,Hour,Steps", [f"2024-05-13,{hour},500" for hour in range(7, 22)]), {60: 7500}),
        (
            rows("time,steps", HOURS + [f"2024-05-14 10:{m:02},90" for m in range(60)]),
            {60: 3000, 1: 5400},
        ),
        (
            rows(
                "start,end,steps",
                ["2024-05-13 09:00,2024-05-13 09:40,4000", "2024-05-13 15:10,2024-05-13 15:15,300"],
            ),
            {40: 4000, 5: 300},
        ),
        (rows("date,start,end,steps", ["2024-05-13,23:50,00:10,900"]), {20: 900}),
    ],
)
def test_each_row_covers_its_own_stretch(write, text, steps_by_span):
    assert {
        key[2]: sum(found.values()) for key, found in content(read(write(text))).items()
    } == steps_by_span


@pytest.mark.parametrize(
    "stamps",
    [
        ("2024-03-30 21:14", "2024-03-31 23:40"),
        ("2024-03-29T23:00Z", "2024-03-30T23:00Z"),
        ("2024-03-30T00:00Z", "2024-03-31T00:00Z"),
    ],
)
def test_one_row_a_day_is_a_daily_total(write, stamps):
    export = read(
        write(rows("time,steps", [f"{at},22000" for at in stamps])), zone=ZoneInfo("Europe/Berlin")
    )
    assert export.people[""].totals == {
        date(2024, 3, day): {Total.STEPS: 22000} for day in (30, 31)
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            rows("time,steps,who", [f"{line}{n},{n}" for line in HOURS for n in (1, 2)]),
            "same time as another",
        ),
        (rows("time,steps", [line for line in HOURS for _ in range(4)]), "same time as another"),
        (
            rows("time,total steps", [f"2024-05-13 {h:02}:00,{400 * h}" for h in range(7, 22)]),
            "running total",
        ),
        (
            rows("time,steps", [f"2024-05-13 10:{m:02},{100 * m}" for m in range(60)]),
            "running totals",
        ),
        ("time,steps\n26-12-10 10:00,5\n", "year first or last"),
        ("time,steps\n2024-05-13T10:00+99:99,5\n", "impossible date"),
        ("Id,ActivityDate,TotalSteps\n1,01/12/2024,5\n", "day or the month first"),
    ],
)
def test_a_table_that_would_be_misread_is_refused(write, text, cause):
    with pytest.raises(UserError, match=cause):
        read(write(text))


def test_people_are_told_apart_by_any_usual_heading_or_name(write):
    two = "{},Time,{}\nA,2024-05-13 10:00,60\nB,2024-05-13 10:00,120\n"
    assert set(read(write(two.format("User ID", "Steps"))).people) == {"A", "B"}
    assert set(read(write(two.format("Participant", "Value"), "R_heartrate.csv")).people) == {
        "A",
        "B",
    }
    assert set(
        read(
            write("ActivityMinute,Steps\n4/13/2016 1:00:00 AM,5\n", "U4_minuteStepsNarrow (1).csv")
        ).people
    ) == {"U4"}


def test_one_late_reading_does_not_change_the_interval(write):
    stamps = [f"2024-05-13 {n // 4:02}:{n % 4 * 15 + (n == 40):02},70" for n in range(96)]
    assert list(content(read(write(rows("time,hr", stamps))))) == [("", "heart_rate", 15)]


def test_a_heading_may_give_its_unit(write):
    header = "Time (local),Steps (count),Energy (kJ),Heart rate [bpm]"
    found = content(read(write(rows(header, ["2024-05-13 14:00,12,8.368,71"]))))
    values = {signal: [*each.values()] for (_, signal, _), each in found.items()}
    assert values == {"steps": [12], "kcal": [pytest.approx(2)], "heart_rate": [71]}


def test_a_file_whose_path_is_too_long_to_open_is_not_passed_over(tmp_path, monkeypatch):
    # As on Windows, which lists a name past 260 letters and then says that it is not there.
    monkeypatch.setattr(type(tmp_path), "rglob", lambda *_: [tmp_path / "steps.csv"])
    with find_files([tmp_path]) as (file,), pytest.raises(UserError, match="may be too long"):
        file.opener()
