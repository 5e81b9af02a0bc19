"""The overview compares like with like."""

from dataclasses import replace

from core.clinical.patient import Patient
from core.reports.overview import figures
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import TODAY
from tests.patients import wearable_days


def test_earlier_estimates_are_not_set_beside_logged_nights(clinic):
    add_patient(clinic, Patient("F1", "UTC"))
    estimated = wearable_days(45, night_sleep_minutes=540, sleep_source="estimated")
    logged = wearable_days(20, night_sleep_minutes=420, sleep_source="device")
    snapshot = replace(snapshot_of(clinic, "F1"), days=estimated[:25] + logged, as_of=TODAY)
    sleep = figures(snapshot)[4]
    assert (sleep.value, sleep.detail) == ("7.0 h a night", "20 whole nights")
