"""What the window's screens ask for: its dialogs in full, and the work behind its other actions."""

import os
import time
from functools import cache, partial
from operator import call as invoke

from PySide6.QtPrintSupport import QPrinter
from PySide6.QtWidgets import QApplication, QWidget

from benchmarks.features.baselines import fetching, reading
from benchmarks.features.inputs import CLASS, STUDY, USER
from benchmarks.features.measuring import NOTHING, call
from benchmarks.features.tables import TODAY
from core.cohort.scope import Scope
from core.prescription.attendance import RegisterMark
from core.progress import silent
from core.readers.options import DEFAULT_OPTIONS
from core.reports.letter_text import LetterKind
from core.workflows import (
    auditing,
    classes,
    diary,
    gains,
    patient_records,
    patient_tables,
    prescribing,
    printing,
    service,
    today,
)
from core.workflows.cohort import analysis, groups
from core.workflows.cohort.members import members_of
from core.workflows.patients import patient_with
from core.workflows.snapshots import snapshot_of
from gui import tasks, theme
from gui.cohort.export_dialog import ExportDialog
from gui.cohort.import_dialog import CohortImportDialog
from gui.importing.patient_table_dialog import PatientTableDialog
from gui.importing.wearables_dialog import WearableImportDialog
from gui.widgets import printing as printers
from gui.widgets.document_view import DocumentView

ANSWERS, AUDIT = fetching("patients", "observations"), fetching("audit")


@cache
def application():
    """Returns the one application, which draws off the screen unless told otherwise."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    theme.apply(app := QApplication.instance() or QApplication([]))
    return app


def action(name, unit, work, baseline=NOTHING, **given):
    """Returns a case for the work that a screen does in the background."""
    return call(f"Window's work: {name}", unit, work, baseline, **given)


def dialog(name, unit, opener, baseline=NOTHING):
    """Returns a case that opens a dialog, and waits until it is filled and painted.

    `opener` takes the trial, and returns a function that makes the dialog for a parent.
    """

    def show(make):
        (shown := make(parent := QWidget())).show()
        while any(task.busy for task in parent.findChildren(tasks.BackgroundTask)):
            application().processEvents()
            time.sleep(0.002)
        shown.grab()
        shown.close()

    return call(f"Window: {name}", unit, show, baseline, lambda t: application() and opener(t))


def patient_table(clinic, path, parent):
    changes = patient_tables.preview_patients(clinic, path)
    return PatientTableDialog(parent, clinic, path, DEFAULT_OPTIONS, changes, list)


def wearables(clinic, path, parent):
    (made := WearableImportDialog(parent, clinic, patient_with(clinic, "TWIN"), list)).read([path])
    return made


def cohort(clinic, path, parent):
    (made := CohortImportDialog(parent, clinic, "New")).read([path])
    return made


def printed(clinic, path, parent):
    def to_file(_parent, printer: QPrinter, _pages):
        printer.setOutputFileName(str(path))
        return True

    (view := DocumentView(clinic)).setParent(parent)
    view.show_document(printing.signed_document(clinic, "M0", 1))
    asks, printers.choose_printer = printers.choose_printer, to_file
    try:
        view.print_now()
    finally:
        printers.choose_printer = asks
    return view


def sign(clinic):
    snapshot = snapshot_of(clinic, "TWIN")
    prescribing.sign(clinic, snapshot, prescribing.suggestion_for(clinic, snapshot).draft, USER)


def for_class(name, work):
    """Returns a case whose work takes the clinic and the IDs of the class's members."""

    def given(trial):
        return partial(work, trial.clinic, [f"M{n}" for n in range(trial.size("members"))])

    return action(name, "members", invoke, given=given)


def plots(clinic):
    members = members_of(clinic, scope := Scope(STUDY))
    for plot in analysis.CohortPlot:
        draw = analysis.plot_of(clinic, scope, members, plot, "steps", silent)
        analysis.picture(draw, (1000, 600), 1)


CASES = [
    dialog(
        "previewing a patient table",
        "patients",
        lambda t: partial(patient_table, t.clinic, t.newcomers),
        reading("newcomers"),
    ),
    dialog(
        "previewing minutes",
        "days",
        lambda t: partial(wearables, t.clinic, t.minutes),
        reading("minutes"),
    ),
    dialog(
        "previewing a cohort",
        "participants",
        lambda t: partial(cohort, t.clinic, t.cohort),
        reading("cohort"),
    ),
    dialog(
        "a study's Export dialog",
        "participants",
        lambda t: partial(ExportDialog, clinic=t.clinic, scope=Scope(STUDY)),
    ),
    dialog("printing a plan", "patients", lambda t: partial(printed, t.clinic, t.out / "out.pdf")),
    action("signing a plan", "patients", sign),
    action(
        "the gains sheet", "days", lambda c: gains.gains_document(c, gains.patient_gains(c, "LONG"))
    ),
    action("the progress sheet", "days", lambda c: printing.progress_document(c, "LONG")),
    action(
        "a progress letter",
        "days",
        lambda c: printing.letter_document(c, snapshot_of(c, "LONG"), LetterKind.PROGRESS),
    ),
    action(
        "importing a diary",
        "entries",
        invoke,
        reading("diary"),
        given=lambda t: partial(diary.import_diary, t.clinic, "TWIN", t.diary),
    ),
    action("Today, first in the day", "patients", today.agenda, ANSWERS),
    action(
        "Today, again",
        "patients",
        today.agenda,
        fetching("cohort_rows"),
        given=lambda t: today.agenda(t.clinic) and t.clinic,
    ),
    action(
        "the service report",
        "patients",
        lambda c: service.results_document(c, service.results_of(c)),
        ANSWERS,
    ),
    action("opening a class", "members", lambda c: classes.open_class(c, CLASS)),
    action("a class's precautions", "members", lambda c: classes.precautions_sheet(c, CLASS)),
    for_class(
        "marking a register",
        lambda c, ids: classes.mark_register(
            c, CLASS, TODAY, dict.fromkeys(ids, RegisterMark.PRESENT)
        ),
    ),
    for_class(
        "a class's tests",
        lambda c, ids: classes.record_tests(c, TODAY, {(who, "grip_kg"): "25" for who in ids}),
    ),
    for_class("a class's handouts", lambda c, ids: groups.handouts(c, ids, silent)),
    for_class("a class's summaries", lambda c, ids: groups.summaries(c, ids, silent)),
    for_class("a class's totals", lambda c, ids: groups.class_totals(c, CLASS, ids, silent)),
    action("a study's six plots", "participants", plots, fetching("days")),
    action("searching the audit", "patients", lambda c: auditing.audit_trail(c, "signed"), AUDIT),
    action("verifying the audit", "patients", auditing.verify_audit, AUDIT),
    action("merging patients", "days", lambda c: patient_records.merge_patients(c, "LONG", "TWIN")),
    action("erasing a patient", "days", lambda c: patient_records.erase_patient(c, "LONG")),
]
