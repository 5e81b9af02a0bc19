from dataclasses import replace
from datetime import date

import openpyxl
import pytest

from core.errors import AmbiguousDatesError, UserError
from core.readers.devices import fitbit_dashboard
from core.readers.options import DEFAULT_OPTIONS, DateOrder
from tests.core.readers.devices.conformance import Conformance, read

BODY = 'Body\nDate,Weight,BMI,Fat\n"2024-06-17","152","24.9","0"\n\n'
DAYS = (
    "Date,Calories Burned,Steps,Distance,Floors,Minutes Sedentary,Minutes Lightly Active,"
    "Minutes Fairly Active,Minutes Very Active,Activity Calories"
)
ACTIVITIES = (
    f"Activities\n{DAYS}\n"
    '"2024-06-17","1,870","5,310","2.2","1","1,010","150","14","3","640"\n'
    '"2024-06-18","1,390","0","0","0","1,440","0","0","0","0"\n\n'
)
SLEEP = (
    "Sleep\nStart Time,End Time,Minutes Asleep,Minutes Awake,Number of Awakenings,Time in Bed,"
    "Minutes REM Sleep,Minutes Light Sleep,Minutes Deep Sleep\n"
    '"2024-06-17 2:00PM","2024-06-17 2:50PM","45","5","1","50","N/A","N/A","N/A"\n'
    '"2024-06-16 11:10PM","2024-06-17 6:20AM","380","50","18","430","70","250","60"\n\n'
)
FOOD = 'Food Log 20240617\nMeal,Food,Calories\nLunch\n"","Soup","210"\n'
DAY = date(2024, 6, 17)
MOVED = {"steps": 5310, "kcal": 1870, "moderate_minutes": 14, "vigorous_minutes": 3}
SLEPT = {"minutes_asleep": 425, "minutes_in_bed": 480}


def totals(path, **options):
    return read(path, options=replace(DEFAULT_OPTIONS, **options)).people[""].totals


class TestFitbitDashboard(Conformance):
    source = fitbit_dashboard.NAME

    @pytest.fixture
    def sample(self, write):
        return write(BODY + ACTIVITIES + SLEEP + FOOD, "fitbit_export_20240619.csv").parent

    def test_days_without_their_padding(self, sample):
        export = read(sample)
        assert export.people[""].totals == {DAY: MOVED | SLEPT}


@pytest.mark.parametrize(
    ("cells", "kg"),
    [("64,25", [64]), ("152,24.9", [68.95]), ("100,25", []), ("11,25", []), ("64,0", [])],
)
def test_a_weight_is_kept_once_if_only_one_unit_gives_a_possible_height(write, cells, kg):
    body = f"Body\nDate,Weight,BMI,Fat\n2024-06-17,{cells},0\n2024-06-18,{cells},0\n\n"
    export = read(write(body + ACTIVITIES))
    assert [each.weight_kg for each in export.people[""].readings] == kg
    assert ("unchanged weights" if kg else "does not settle") in export.files[0].message


@pytest.mark.parametrize(("text", "expected"), [(ACTIVITIES, MOVED), (SLEEP + FOOD, SLEPT)])
def test_any_section_may_be_absent(write, text, expected):
    assert totals(write(text, "a.csv")) == {DAY: expected}


@pytest.mark.parametrize("mark", [".", "\u00a0", ""])
def test_another_language(write, mark):
    text = (
        "Aktivitäten\nDatum,Kalorien,Schritte,Strecke,Etagen,Sitzen,Leicht,Hoch,Sehr hoch,Aktiv\n"
        f'"17-06-2024","1{mark}870","5{mark}310","3,5","1","1{mark}010","150","14","3","640"\n'
    )
    assert totals(write(text, "a.csv")) == {DAY: MOVED}


def test_the_order_of_dates_is_shown_by_any_section_or_is_asked(write):
    text = ACTIVITIES.replace("2024-06-17", "05-06-2024").replace("2024-06-18", "06-06-2024")
    with pytest.raises(AmbiguousDatesError):
        read(write(text, "a.csv"))
    assert list(totals(write(text, "a.csv"), order=DateOrder.MONTH_FIRST)) == [date(2024, 5, 6)]
    shown = BODY.replace("2024-06-17", "17-06-2024") + text
    assert list(totals(write(shown, "a.csv"))) == [date(2024, 6, 5)]


def test_thousands_that_a_spreadsheet_took_for_decimals_are_refused(write):
    with pytest.raises(UserError, match="line 3: “5,31” is not a whole number"):
        read(write(ACTIVITIES.replace("5,310", "5,31"), "a.csv"))


def test_a_section_is_never_dropped_in_silence(write):
    with pytest.raises(UserError, match="line 6 does not have the headings"):
        read(write(BODY + ACTIVITIES.replace("Steps", "Paces") + SLEEP, "a.csv"))
    noted = ACTIVITIES.replace(f"{DAYS}\n", f"{DAYS}\nAfter the fall\n")
    assert totals(write(noted + FOOD, "a.csv")) == {DAY: MOVED}


def test_the_older_sleep_section_without_its_padding(write):
    text = "Sleep\nDate,Minutes Asleep,Minutes Awake,Number of Awakenings,Time in Bed\n"
    assert totals(write(f"{text}2024-06-17,425,55,9,480\n2024-06-18,0,0,0,0\n", "a.csv")) == {
        DAY: SLEPT
    }


def test_the_workbook_has_a_sheet_for_each_section(tmp_path):
    book = openpyxl.Workbook()
    for title, rows in {
        "Foods": [["Date", "Calories In"], [DAY, 1500]],
        "Activities": [DAYS.split(","), [DAY, "1,870", 5310, 2.2, 1, 1010, 150, 14, 3, 640]],
        "Food Log 20240617": [["Meal", "Food", "Calories"], ["Lunch", "Soup", 210]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    export = read(tmp_path / "a.xlsx")
    assert (export.people[""].totals, export.failures) == ({DAY: MOVED}, [])


def test_a_table_of_several_people_is_not_claimed():
    head = f"Id,{DAYS}\nP1,2024-06-17,1870,5310,2,1,900,150,14,3,640\n".encode()
    assert not fitbit_dashboard.claims("a.csv", head)
