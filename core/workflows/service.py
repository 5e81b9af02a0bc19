"""The service's own results, which name no one."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date, datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from core.clinical.charting import chart_on
from core.clinical.limits import Limits
from core.clinical.patient import Patient
from core.cohort.periods import Period, checked_dates
from core.cohort.programmes import Episode, Lapse, programmes
from core.cohort.service import FIELDS_READ, ServiceRecord, service_results
from core.prescription.signed import Status, standing
from core.progress import Progress, silent
from core.reports.function import TESTS
from core.reports.service import ServiceReport, service_report
from core.store import audit, classes, patients, prescriptions, service, studies
from core.store.clinic import Clinic, load_settings
from core.workflows.access import settings_of
from core.workflows.printing import Document
from core.workflows.roles import ADMINISTRATOR, CLINICIAN, open_to

if TYPE_CHECKING:
    from sqlite_utils import Database


@open_to(CLINICIAN, ADMINISTRATOR)
def class_names(clinic: Clinic) -> list[str]:
    """Returns the classes for which results can be shown."""
    with clinic.reading() as db:
        return classes.names(db)


@open_to(CLINICIAN, ADMINISTRATOR)
def results_of(
    clinic: Clinic,
    period: Period | tuple[date | None, date | None] = Period.LAST_12_MONTHS,
    class_name: str | None = None,
    progress: Progress = silent,
) -> ServiceReport:
    """Returns the results of the whole service, or of one class.

    Archived patients count, and the participants of studies do not.
    """
    today = datetime.now(ZoneInfo(settings_of(clinic).timezone)).date()
    first, last = period.dates(today) if isinstance(period, Period) else period
    first, last = checked_dates(first, last, today)
    with clinic.reading() as db:
        people = [each for each in patients.everyone(db) if each.study is None]
        if class_name:
            ids = studies.in_group(db, class_name) | service.on_register(
                db, class_name, first, last
            )
            people = [each for each in people if each.patient_id in ids]
        results = service_results(_records(db, people, first, last, progress), TESTS, first, last)
    with clinic.changing() as change:
        change.audit(audit.VIEWED, detail=f"the service's results, {first} to {last}")
    return service_report(results, class_name)


@open_to(CLINICIAN, ADMINISTRATOR)
def results_document(clinic: Clinic, report: ServiceReport) -> Document:
    """Returns the results as one printable page."""
    from core.reports.service_sheet import service_sheet

    return Document((), "service results", service_sheet(report, settings_of(clinic)))


def _records(
    db: "Database", people: list[Patient], first: date, last: date, progress: Progress
) -> Iterator[ServiceRecord]:
    answers, plans = service.answers(db, FIELDS_READ), service.plan_dates(db)
    discharges, seen = service.discharges(db), service.seen(db, first, last)
    limits = load_settings(db).limits
    for done, patient in enumerate(people):
        if done % 100 == 0:
            progress(done / len(people), "Adding up")
        key = patient.patient_id
        chart = chart_on(patient, answers.get(key, []), last)
        # A death or a fall is often recorded some time after the day on which it happened.
        latest = chart_on(patient, answers.get(key, []), date.max)
        chart = replace(chart, answers={**chart.answers, "fall_log": latest.items("fall_log")})
        found = programmes(plans.get(key, []), discharges.get(key, []), latest.day("died_on"))
        own = [
            replace(each, ending=Lapse.SUSPENDED)
            if first <= each.end <= last and _was_suspended(db, patient, each, limits)
            else each
            for each in found
        ]
        yield ServiceRecord(chart, key in seen, own)


def _was_suspended(db: "Database", patient: Patient, programme: Episode, limits: Limits) -> bool:
    """Screening is slow, so it is repeated only where it could change how a programme ended."""
    plan = programme.last_plan
    if programme.ending is not Lapse.RAN_ITS_COURSE or not plan.reassessed:
        return False
    signed = next(s for s in prescriptions.of_patient(db, patient) if s.number == plan.number)
    seen = patients.observations(db, patient.patient_id)
    visits = sorted({each.measured_on for each in seen if each.measured_on >= plan.start})
    charts = (chart_on(patient, seen, day) for day in visits)
    return standing(signed, None, charts, plan.end, limits).status is Status.SUSPENDED
