"""Builders that many tests share. Every patient here is fictitious."""

from datetime import date, datetime, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from PySide6.QtCore import QBuffer, QByteArray
from PySide6.QtPdf import QPdfDocument

from core.clinical.charting import chart_on, observations_of
from core.clinical.patient import Patient
from core.lifelog.daylog import derive
from core.lifelog.recording import Recording, Signal, binned
from core.lifelog.rules import WearRules
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.models.trained import shipped

UTC = ZoneInfo("UTC")
TODAY = date(2025, 6, 2)
PASSWORD = "correct horse"
DATA = Path(__file__).parents[2] / "shared" / "data"
FITABASE = DATA / "fitabase_2016" / "4.12-5.12"
real_data = pytest.mark.skipif(not DATA.exists(), reason="no public data in ../shared/data")

WELL = {
    "age": 68,
    "bmi": 26,
    "resting_hr": 72,
    "systolic": 128,
    "diastolic": 78,
    "smoking": "never",
    "regular_exerciser": False,
    "walking_aid": False,
    "mobility_problem": False,
    "falls_last_year": 0,
    "unsteady": False,
    "fear_of_falling": False,
    "conditions": set(),
    "medications": set(),
    "symptoms": set(),
    "contraindications": set(),
}


def answers(**changes):
    """A well, inactive woman of 68, unless changed. None leaves a question unasked."""
    given = {name: value for name, value in (WELL | changes).items() if value is not None}
    return {name: frozenset(v) if isinstance(v, set) else v for name, v in given.items()}


def chart(sex="female", name="Ann Fictitious", **changes):
    patient = Patient("F1", "UTC", name, sex=sex)
    return chart_on(patient, observations_of(answers(**changes), TODAY), TODAY)


def over_time(*visits):
    """Each visit is so many days ago, with its answers."""
    seen = [each for days, given in visits for each in observations_of(given, ago(days))]
    return chart_on(Patient("F1", "UTC", sex="female"), seen, TODAY)


def ago(days):
    return TODAY - timedelta(days)


def minute(text, zone=UTC):
    return int(datetime.fromisoformat(text).replace(tzinfo=zone).timestamp()) // 60


def series(signal, start, values, span=1):
    values = np.array(values, float)
    starts = (minute(start) if isinstance(start, str) else start) + span * np.arange(len(values))
    known = ~np.isnan(values)
    return binned(Signal(signal), span, starts[known], values[known])


def days_of(*all_series, totals=None, zone=UTC, heart=None):
    label = Labeller(shipped("activity"), heart or Heart())
    return list(derive([Recording("test", all_series, totals or {})], zone, WearRules(), label))


def pdf_pages(pdf):
    """Each page's text, as a PDF viewer reads it."""
    buffer, document = QBuffer(), QPdfDocument()
    buffer.setData(QByteArray(pdf))
    buffer.open(QBuffer.OpenModeFlag.ReadOnly)
    document.load(buffer)
    pages = [" ".join(document.getAllText(p).text().split()) for p in range(document.pageCount())]
    document.close()
    return pages
