"""Reading and checking the audit trail."""

from datetime import UTC, date, datetime, time, timedelta

from core.store import audit
from core.store.clinic import Clinic
from core.workflows.roles import ADMINISTRATOR, CLINICIAN, open_to

MOST_SHOWN = 1000


@open_to(ADMINISTRATOR)
def audit_trail(
    clinic: Clinic,
    words: str = "",
    patient_id: str = "",
    first: date | None = None,
    last: date | None = None,
) -> list[dict[str, str]]:
    """Returns the matching audit entries, newest first. The dates are on this computer's clock."""

    def start_of(day: date) -> str:
        return datetime.combine(day, time()).astimezone(UTC).isoformat()

    period = start_of(first) if first else "", start_of(last + timedelta(1)) if last else "9"
    with clinic.reading() as db:
        return audit.entries(db, MOST_SHOWN, words, patient_id.strip(), *period)


@open_to(ADMINISTRATOR)
def verify_audit(clinic: Clinic) -> audit.AuditCheck:
    """Checks the whole audit trail."""
    with clinic.reading() as db:
        return audit.verify(db)


@open_to(CLINICIAN)
def record_view(clinic: Clinic, patient_id: str | None, detail: str = "") -> None:
    """Audits that the user saw a patient or a list."""
    with clinic.changing() as change:
        change.audit(audit.VIEWED, patient_id, detail)
