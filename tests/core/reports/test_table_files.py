"""Exports are made and written many rows at a time, and come out as they would a row at a time."""

import csv
import io
from datetime import date
from zoneinfo import ZoneInfo

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from core.clinical.patient import Patient
from core.demo.lifelogs import Device, Habits, generate
from core.lifelog.daylog import derive
from core.lifelog.rules import WearRules
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.models.trained import shipped
from core.reports.table_files import write_csv
from core.reports.tables import timed_rows

AWKWARD = st.none() | st.text('a é,"\n\r\t=+-@中', max_size=4)


def read_back(schema, pieces):
    write_csv(out := io.BytesIO(), schema, pieces)
    return list(csv.reader(io.StringIO(out.getvalue().decode(), newline="")))


def as_shown(text):
    return f"'{text}" if text and text[0] in "=+-@\t\r" else text or ""


@given(st.lists(st.tuples(AWKWARD, st.none() | st.integers(-9, 9)), max_size=6), st.integers(0, 6))
def test_any_text_survives_a_csv_and_never_starts_a_formula(rows, cut):
    schema = pa.schema({"=a,b": pa.string(), "n": pa.int64()})
    table = pa.table([[text for text, _ in rows], [n for _, n in rows]], schema)
    expected = [[as_shown(text), "" if n is None else str(n)] for text, n in rows]
    assert read_back(schema, [table[:cut], table[cut:]]) == [["'=a,b", "n"], *expected]


def test_a_blank_in_a_table_of_one_column_is_still_a_row():
    table = pa.table({"text": ["a", None, "b"]})
    assert read_back(table.schema, [table]) == [["text"], ["a"], [""], ["b"]]


def test_weeks_of_rows_come_in_one_piece_and_equal_each_days_across_a_clock_change():
    patient, zone = Patient("F1", "Europe/London"), ZoneInfo("Europe/London")
    worn = generate(Habits(5, (20, 30), device=Device.BAND), date(2024, 10, 30), zone, 0)
    labeller = Labeller(shipped("activity"), Heart.of(patient, []))
    days = list(derive([worn], zone, WearRules(), labeller))
    for kind, rows_an_hour in (("minutes", 60), ("epochs", 4)):
        (whole,) = timed_rows(kind, patient, days)
        apart = [piece for day in days for piece in timed_rows(kind, patient, [day])]
        assert whole == pa.concat_tables(apart)
        times = whole.column(1).to_pylist()
        assert len(times) == (5 * 24 + 1) * rows_an_hour
        assert {"2024-10-27T01:00:00+01:00", "2024-10-27T01:00:00+00:00"} <= set(times)
