"""A patient as of a date: their chart, recent activity, screening and signed plans."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from core.clinical.chart import Chart, Observation, chart_on
from core.clinical.patient import Patient
from core.clinical.screening import Screening, screen
from core.lifelog.averages import recent
from core.lifelog.days import Day
from core.models.activity.model import Labeller
from core.models.trained import Trained
from core.prescription.signed import Signed, Standing, standing
from core.settings import Settings
from core.store import models, patients, prescriptions
from core.store.clinic import Clinic, load_settings
from core.workflows.activity import day_summaries, labeller_for

if TYPE_CHECKING:
    from sqlite_utils import Database


@dataclass(frozen=True)
class Review:
    patient: Patient
    as_of: date
    settings: Settings
    observations: list[Observation]
    signed: list[Signed]  # oldest first
    days: list[Day]  # all of them, later ones too
    labeller: Labeller
    risk_model: Trained
    dose_model: Trained

    @cached_property
    def chart(self) -> Chart:
        return self.chart_on(self.as_of)

    def chart_on(self, day: date) -> Chart:
        return chart_on(self.patient, self.observations, day)

    @cached_property
    def screening(self) -> Screening:
        return screen(self.chart, self.settings.limits)

    @cached_property
    def recent_days(self) -> list[Day]:
        return recent(self.days, self.as_of, self.settings.recent_days)

    @property
    def last_day(self) -> date | None:
        return self.days[-1].date if self.days else None

    @cached_property
    def plans(self) -> list[Standing]:
        """Newest first, each screened again against what is known now."""
        visits = sorted({each.measured_on for each in self.observations} | {self.as_of})
        replaced_on, found = None, []
        for signed in reversed(self.signed):
            charts = (self.chart_on(day) for day in visits if signed.signed_on <= day <= self.as_of)
            found.append(standing(signed, replaced_on, charts, self.as_of, self.settings.limits))
            replaced_on = signed.signed_on
        return found


def review(clinic: Clinic, patient_id: str, as_of: date | None = None) -> Review:
    """Today, by default. A plan is only ever drawn from today's, so it misses no later symptom."""
    days = day_summaries(clinic, patient_id)
    with clinic.reading() as db:
        return review_in(db, patient_id, days, as_of)


def review_in(
    db: "Database", patient_id: str, days: list[Day], as_of: date | None = None
) -> Review:
    """For workflows that hold a transaction of their own."""
    patient = patients.get(db, patient_id)
    return Review(
        patient,
        as_of or patient.today(),
        load_settings(db),
        patients.observations(db, patient.patient_id),
        prescriptions.of_patient(db, patient.patient_id),
        days,
        labeller_for(db, patient),
        *(models.in_use(db, kind, patient.study) for kind in ("risk", "dose")),
    )
