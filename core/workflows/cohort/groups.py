"""Named groups, such as an exercise class, and what is printed for many patients at once."""

from collections.abc import Callable, Sequence
from io import BytesIO
from typing import TYPE_CHECKING

from core.errors import FieldError, UserError
from core.prescription.signed import Status
from core.progress import Progress
from core.store import classes, patients, studies
from core.store.clinic import Clinic
from core.workflows.access import settings_of
from core.workflows.achievements import achievements
from core.workflows.printing import Document, signed_document, summary_document
from core.workflows.roles import CLINICIAN, open_to
from core.workflows.snapshots import snapshot_of

if TYPE_CHECKING:
    from sqlite_utils import Database

LONGEST_NAME, MOST_PRINTED = 40, 300


def checked_name(typed: str) -> str:
    """Returns a group's name without stray spaces, and refuses one that is blank or too long."""
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise FieldError("group", f"Give it a name of up to {LONGEST_NAME} characters.")
    return name


def stored_name(db: "Database", name: str) -> str | None:
    """Returns the spelling in which a group's name is kept, or None if there is no such group."""
    return next((each for each in classes.names(db) if each.casefold() == name.casefold()), None)


@open_to(CLINICIAN)
def add_to_group(clinic: Clinic, name: str, patient_ids: Sequence[str]) -> str:
    """Adds patients to a group, and returns its name in the spelling that it already has."""
    name = checked_name(name)
    with clinic.changing() as change:
        name = stored_name(change.db, name) or name
        own = [patients.get(change.db, each).patient_id for each in patient_ids]
        studies.set_membership(change, name, own, joined=True)
        change.audit("added to a group", detail=f"{name}: {len(own)}")
    return name


@open_to(CLINICIAN)
def remove_from_group(clinic: Clinic, name: str, patient_ids: Sequence[str]) -> None:
    """Takes patients out of a group. It stays as a class, even with no one left in it."""
    with clinic.changing() as change:
        classes.remove_members(change, name, patient_ids)


@open_to(CLINICIAN)
def summaries(clinic: Clinic, patient_ids: Sequence[str], progress: Progress) -> Document:
    """Returns each patient's risk, screening and activity, a page each."""
    return _together(
        "clinical summaries", patient_ids, lambda each: summary_document(clinic, each), progress
    )


@open_to(CLINICIAN)
def handouts(clinic: Clinic, patient_ids: Sequence[str], progress: Progress) -> Document:
    """Returns the current signed plans as one document, whose note names whoever has none."""

    def current(patient_id: str) -> Document | str:
        snapshot = snapshot_of(clinic, patient_id)
        if plan := snapshot.plan_that_is(Status.CURRENT):
            return signed_document(clinic, patient_id, plan.signed.number)
        status = snapshot.plans[0].status if snapshot.plans else "none signed"
        return f"{snapshot.patient.display_name} ({status})"

    return _together("signed handouts", patient_ids, current, progress, own_sheets=True)


def _together(
    kind: str,
    patient_ids: Sequence[str],
    make: Callable[[str], Document | str],
    progress: Progress,
    own_sheets: bool = False,
) -> Document:
    from pypdf import PdfWriter

    if len(patient_ids) > MOST_PRINTED:
        raise UserError(
            f"Print for up to {MOST_PRINTED} at a time. Select some, or export a table."
        )
    book, inside, without = PdfWriter(), [], []
    for done, patient_id in enumerate(patient_ids):
        progress(done / len(patient_ids), f"Preparing {done + 1} of {len(patient_ids)}")
        if isinstance(made := make(patient_id), str):
            without.append(made)
            continue
        book.append(BytesIO(made.pdf))
        inside.append(patient_id)
        if own_sheets and len(book.pages) % 2:
            book.add_blank_page()  # printed on both sides, no sheet has two patients
    if not inside:
        raise UserError("No one here has a current signed plan.")
    book.write(pdf := BytesIO())
    note = f"Left out, with no current plan: {', '.join(without)}." if without else ""
    return Document(tuple(inside), kind, pdf.getvalue(), note)


@open_to(CLINICIAN)
def class_totals(
    clinic: Clinic, name: str, patient_ids: Sequence[str], progress: Progress
) -> Document:
    """Returns a sheet of a group's achievements, which names no one."""
    from core.reports.progress_sheet import class_sheet

    found = []
    for done, patient_id in enumerate(patient_ids):
        progress(done / len(patient_ids), "Adding up")
        found.append(achievements(clinic, snapshot_of(clinic, patient_id)))
    return Document((), "class totals", class_sheet(name, found, settings_of(clinic)))
