"""Windows as they are edited in rows."""

from dataclasses import replace
from datetime import date

import pytest

from core.cohort.windows import Window
from core.errors import UserError
from core.readers.typed_windows import WindowRow, rows_of, windows_from

WINDOWS = [
    Window("baseline", -6, 0),
    Window("week 12", date(2024, 8, 1), date(2024, 8, 7)),
    Window("week 12", 90, 96, "P2"),
    Window("after a fall", 30, 36, "P3"),
]


def test_peoples_own_windows_follow_their_row():
    first, second, third = rows_of(WINDOWS)
    assert windows_from([first, WindowRow(), second, third]) == WINDOWS
    renamed = windows_from([replace(second, name=" month  3")])
    assert renamed == [replace(each, name="month 3") for each in WINDOWS[1:3]]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        (WindowRow("later"), "needs a start and an end"),
        (WindowRow("", "8", "9"), "Give the window a name"),
        (WindowRow("BASELINE", "8", "9"), "another window is called"),
        (WindowRow("baseline", own=WINDOWS[3:]), "another window is called"),
        (WindowRow("later", "8", "soon"), "“soon” is not a date"),
        (WindowRow("later", "2024-02-30", "2024-03-07"), "“2024-02-30” is not a date"),
        (WindowRow("later", "8", "2024-05-01"), "must both be dates"),
        (WindowRow("later", "03/04/2024", "05/04/2024"), "day or the month first. Write it"),
        (WindowRow("later", "9", "8"), "before it starts"),
    ],
)
def test_a_row_is_refused_with_its_number_and_the_reason(row, reason):
    with pytest.raises(UserError, match=f"^Row 2: .*{reason}"):
        windows_from([WindowRow("baseline", "1", "7"), row])
