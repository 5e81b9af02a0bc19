from datetime import date, time, timedelta, timezone

import pytest

from core.errors import AmbiguousDatesError, UnknownHeadingsError, UserError
from core.readers.diary import DiaryRow, read_diary
from core.readers.options import DateOrder, ReadingOptions


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (path := tmp_path / "diary.csv").write_text(content, "utf-8")
        return read_diary(path, ReadingOptions(**options))

    return read


def test_reads_every_column_under_ordinary_headings(read):
    diary = read(
        "My diary\n\nPatient ID;Date;Time;Entry;Location;Picture;Activity;Duration;Mood\n"
        '007;14/03/2025;2.30 pm;"Swam; said ""brr"",\nthen tea";Lido;a.jpg;swimming;1 hr;good\n'
    )
    text = 'Swam; said "brr",\nthen tea'
    assert diary.rows == [
        DiaryRow(text, date(2025, 3, 14), time(14, 30), "Lido", "a.jpg", (), "swimming", 60, "007")
    ]
    assert (diary.unread, diary.lines) == (["Mood"], ["diary.csv, line 4"])


def test_drops_and_counts_empty_and_repeated_entries(read):
    diary = read(
        "date,text\n2025-03-01,Walk\n2025-03-01,Walk \n2025-03-02,Walk\n"
        "2025-03-03,\n,\n2025-03-04,-\n"
    )
    assert [row.date.day for row in diary.rows] == [1, 2]
    assert (diary.empty, diary.repeated) == (2, 1)


def test_only_text_is_needed(read):
    assert read("activity\nWalk\n").rows == [DiaryRow("Walk")]
    assert read("time,text\n9:05,Walk\n").rows == [DiaryRow("Walk", time=time(9, 5))]
    with pytest.raises(UnknownHeadingsError, match="column headed “text”"):
        read("date,tagebuch\n2025-03-01,Walk\n")
    assert read("tagebuch\nWalk\n", columns={"": {"tagebuch": "text"}}).rows == [DiaryRow("Walk")]


def test_a_missing_time_of_day_is_not_midnight(read):
    diary = read(
        "date,time,text\n2025-03-01,,a\n2025-03-01,morning,b\n2025-03-01 00:00,,c\n"
        "2025-03-01T08:15+01:00,,d\n2025-03-01,12am,e\n"
    )
    zoned = time(8, 15, tzinfo=timezone(timedelta(hours=1)))
    assert [row.time for row in diary.rows] == [None, None, None, zoned, time(0)]


def test_asks_about_dates_that_read_two_ways(read):
    with pytest.raises(AmbiguousDatesError):
        read("date,text\n03/04/2025,Walk\n")
    assert read("date,text\n03/04/2025,Walk\n", order=DateOrder.MONTH_FIRST).rows[0].date.month == 3


@pytest.mark.parametrize(
    "row", ["2025-02-30,,,", "soon,,,", ",25:00,,", ",,-5,", ",,2000,", ",,1:30,", ",,3 miles,"]
)
def test_a_bad_cell_is_named_by_its_line(read, row):
    with pytest.raises(UserError, match=r"diary\.csv, line 3"):
        read(f"date,time,minutes,text\n2025-03-01,9:00,30,Walk\n{row}Swim\n")
