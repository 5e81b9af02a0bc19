"""Shows one patient's page: a header that is always in view, and the tabs."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from core.clinical import misdated
from core.prescription.plan_links import PlanLink
from core.prescription.snapshot import PatientSnapshot
from core.reports.header import flags
from core.reports.overview import TabKey
from core.store.clinic import Clinic
from core.workflows.auditing import record_view
from core.workflows.patient_page import recent_snapshot
from core.workflows.patients import patient_with, set_archived
from core.workflows.roles import ADMINISTRATOR, roles_held
from core.workflows.snapshots import snapshot_of
from gui.activity.tab import ActivityTab
from gui.assessment.step_routes import connect_steps
from gui.assessment.tab import AssessmentTab
from gui.diary.tab import DiaryTab
from gui.follow_up.tab import FollowUpTab
from gui.notes.tab import NotesTab
from gui.overview.tab import OverviewTab
from gui.patients.base_tab import PatientTab
from gui.patients.details_dialog import PatientDialog
from gui.patients.exports import (
    ACTIVITY_TABLES,
    FHIR,
    WHOLE_RECORD,
    RecordExport,
    save_record,
    save_table,
)
from gui.patients.redate_dialog import RedateDialog
from gui.patients.removal_dialogs import EraseDialog, MergeDialog
from gui.patients.summary_dialog import SummaryDialog
from gui.prescription.tab import PrescriptionTab
from gui.risk.tab import RiskTab
from gui.tasks import BackgroundTask, result_of
from gui.widgets.chips import Chips
from gui.widgets.controls import Banner, button, label, menu_button
from gui.widgets.layouts import Stretched, column, panel, row

MOST_CONCERNS = 3


class PatientPage(QWidget):
    """Loads a patient's snapshot, and hands it to whichever tab is in view."""

    changed = Signal()
    loaded = Signal()
    import_wanted = Signal()
    list_wanted = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task = clinic, BackgroundTask(self)
        self.patient_id: str | None = None
        self.snapshot: PatientSnapshot | None = None
        self._unaudited = self._whole = False
        self.overview, self.activity = OverviewTab(clinic), ActivityTab(clinic)
        self.assessment, self.risk = AssessmentTab(clinic), RiskTab(clinic)
        self.prescription = PrescriptionTab(clinic)
        self.follow_up, self.diary = FollowUpTab(clinic), DiaryTab(clinic)
        self.notes = NotesTab(clinic)
        tabs: list[tuple[TabKey, str, PatientTab]] = [
            (TabKey.OVERVIEW, "Overview", self.overview),
            (TabKey.ASSESSMENT, "Visit", self.assessment),
            (TabKey.PRESCRIPTION, "Prescription", self.prescription),
            (TabKey.FOLLOW_UP, "Follow-up", self.follow_up),
            (TabKey.NOTES, "Notes", self.notes),
            (TabKey.ACTIVITY, "Activity", self.activity),
            (TabKey.DIARY, "Diary", self.diary),
            (TabKey.RISK, "Risk", self.risk),
        ]
        self._tabs, self.tabs = {key: tab for key, _, tab in tabs}, QTabWidget()
        self._shown: PatientTab = self.overview
        for key, title, tab in tabs:
            number = self.tabs.addTab(tab, title) + 1
            QShortcut(f"Alt+{number}", self, partial(self.go_to, key))
            tab.changed.connect(self.reload)
            tab.saved_in_place.connect(self._reload_in_place)
            tab.import_wanted.connect(self.import_wanted)
            tab.earlier_wanted.connect(self._read_whole)
            tab.go_to.connect(self.go_to)
            tab.question_wanted.connect(self._ask_question)
        self.tabs.currentChanged.connect(self._switch)
        self.risk.assessment_wanted.connect(self._assess_on)
        self.risk.plan_wanted.connect(self._open_plan)
        self.follow_up.next_plan_wanted.connect(self._draft_next_plan)
        connect_steps(self.assessment, self.follow_up, self.prescription)

        self.name, self.details = label(role="title"), label(role="muted")
        self.chips = Chips()
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        menu: dict[str, Callable[[], object]] = {
            "Archive": self._archive,
            "Discharge…": self._discharge,
        }
        menu |= {f"Export {t}…": partial(self._export_table, t) for t in ACTIVITY_TABLES}
        menu |= {f"{e.title}…": partial(self._export_record, e) for e in (WHOLE_RECORD, FHIR)}
        menu["Merge a duplicate…"] = partial(self._remove_with, MergeDialog)
        if ADMINISTRATOR in result_of(self, roles_held, clinic):
            menu["Erase…"] = partial(self._remove_with, EraseDialog)
        more = menu_button("More", menu)
        self._archive_action, self.discharge_action = more.menu().actions()[:2]
        bring = button("Import data or BP log…", self.import_wanted.emit, icon="tray-arrow-down")
        bring.setToolTip("A tracker's export, or a home log of blood pressure or weight")
        self._actions = panel(
            row(
                bring,
                button("Summary…", self._summary, icon="file-document-outline"),
                button("Edit…", self._edit, icon="pencil-outline"),
                more,
            )
        )
        self.back = button("Patient list", self.list_wanted.emit)
        top = row(self.back, Stretched(column(self.name, self.details, spacing=0)), self._actions)
        self.concerns = Banner()
        self.misdated = Banner()
        self.redate = button("Correct the date…", self._redate)
        self._clock_row = panel(row(Stretched(self.misdated), self.redate))
        self._clock_row.hide()
        layout = column(top, self.chips, self._clock_row, self.concerns, self.tabs, spacing=4)
        layout.setContentsMargins(16, 10, 16, 0)
        self.setLayout(layout)

    def open(self, patient_id: str) -> None:
        """Switches to this patient, and records the view in the audit trail."""
        self.patient_id = patient_id
        self.name.setText("Opening…")
        self.details.clear()
        self.chips.show_chips()
        self.risk.hide_mortality()
        self.concerns.say()
        self._clock_row.hide()
        self._unaudited, self._whole = True, False
        self.reload()

    def reload(self) -> None:
        """Clears every tab, and reads the patient's snapshot again in the background."""
        if self.patient_id is None:
            return
        self.snapshot = None
        focused = self.window().focusWidget()
        self._actions.setEnabled(False)
        for tab in self._tabs.values():
            tab.reset()
        if (
            focused
            and self.isAncestorOf(focused)
            and not (focused.isVisible() and focused.isEnabled())
        ):
            self.tabs.setFocus()  # or the keyboard would start again from the sidebar
        read = self._reader(self.patient_id)
        self._task.start(lambda _: read(), self._show)

    def _reload_in_place(self) -> None:
        """Reads the snapshot while the user's input waits, and never clears the tab in view."""
        assert self.patient_id is not None
        self._task.cancel()
        for tab in self._tabs.values():
            if tab is not self._shown:
                tab.reset()
        self._show(result_of(self, self._reader(self.patient_id)))

    def _reader(self, patient_id: str) -> Callable[[], PatientSnapshot]:
        first_sight, whole = self._unaudited, self._whole

        def read() -> PatientSnapshot:
            snapshot = (snapshot_of if whole else recent_snapshot)(self._clinic, patient_id)
            snapshot.work_out()
            if first_sight:
                record_view(self._clinic, snapshot.patient.patient_id)
            return snapshot

        return read

    def _read_whole(self) -> None:
        """Shows every day of the record, until another patient is opened."""
        self._whole = True
        self.reload()

    @property
    def unsaved(self) -> bool:
        return self._shown.unsaved

    def may_leave(self) -> bool:
        """Asks about the current tab's unsaved work, and returns whether the page may be left."""
        return self._shown.may_leave()

    def _show(self, snapshot: PatientSnapshot) -> None:
        self._unaudited = False
        self.snapshot, patient, age = snapshot, snapshot.patient, snapshot.chart.age
        self.name.setText(patient.display_name)
        years = "age not recorded" if age is None else f"{age} years"
        details = [patient.patient_id, years, patient.sex]
        details += ["Archived"] if patient.archived else []
        details += ["Fictitious"] if snapshot.settings.fictitious else []
        self.details.setText(" · ".join(filter(None, details)))
        self.chips.show_chips((each.text, each.tone) for each in flags(snapshot))
        concerns = [each.text for each in snapshot.concerns if each.needs_a_call]
        if snapshot.screening.emergency:
            concerns.insert(0, snapshot.screening.reasons[0].text)
        if (more := len(concerns) - MOST_CONCERNS) > 0:
            concerns[MOST_CONCERNS:] = [f"The prescription lists {more} more."]
        self.concerns.say(" ".join(concerns))
        self.misdated.say(" ".join(each.text for each in misdated.reasons(snapshot.chart)))
        self._clock_row.setVisible(bool(snapshot.chart.misdated))
        self._archive_action.setText("Restore from the archive" if patient.archived else "Archive")
        self.discharge_action.setEnabled(snapshot.discharged is None)
        self._actions.setEnabled(True)
        self._shown.show_snapshot(snapshot)
        self.loaded.emit()

    def go_to(self, key: TabKey) -> None:
        """Shows one of the tabs."""
        self.tabs.setCurrentWidget(self._tabs[key])
        self.tabs.setFocus()

    def _switch(self, index: int) -> None:
        wanted = list(self._tabs.values())[index]
        if wanted is self._shown:
            return
        # Unsaved answers must not be left behind: the next tab would decide without them.
        self.tabs.setCurrentWidget(self._shown)
        if self.may_leave():
            self._shown = wanted
            self.tabs.setCurrentWidget(wanted)
            if self.snapshot:
                wanted.show_snapshot(self.snapshot)

    def _assess_on(self, day: date, missing: tuple[str, ...]) -> None:
        self.go_to(TabKey.ASSESSMENT)
        self.assessment.start_on(day)
        if first := self.assessment.screening.ask_for(missing):
            self.assessment.go_to_question(first)

    def _ask_question(self, name: str) -> None:
        self.go_to(TabKey.ASSESSMENT)
        self.assessment.go_to_question(name)

    def _draft_next_plan(self) -> None:
        self.go_to(TabKey.PRESCRIPTION)
        self.prescription.start_draft()

    def _open_plan(self, link: PlanLink) -> None:
        self.go_to(TabKey.PRESCRIPTION)
        self.prescription.show_part(link)

    def _discharge(self) -> None:
        self.go_to(TabKey.NOTES)
        if self._shown is self.notes:
            self.notes.open_discharge()

    def _summary(self) -> None:
        if (patient_id := self.patient_id) and self.may_leave():
            as_of, shown = self.risk.date_for(patient_id), self.risk.mortality_shown
            SummaryDialog(self, self._clinic, patient_id, as_of, shown).open()

    def _edit(self) -> None:
        if (snapshot := self.snapshot) and self.may_leave():
            stored = result_of(self, patient_with, self._clinic, snapshot.patient.patient_id)
            PatientDialog(self, self._clinic, stored, lambda _: self.changed.emit()).open()

    def _redate(self) -> None:
        if (snapshot := self.snapshot) and self.may_leave():
            RedateDialog(self, self._clinic, snapshot.chart).open_then(self.changed.emit)

    def _export_table(self, table: str) -> None:
        save_table(self, self._clinic, table, self.patient_id)

    def _export_record(self, export: RecordExport) -> None:
        if self.snapshot:
            save_record(self, self._clinic, self.snapshot.patient, export)

    def _remove_with(self, kind: type[MergeDialog | EraseDialog]) -> None:
        if (snapshot := self.snapshot) and self.may_leave():
            dialog = kind(self, self._clinic, snapshot.patient)
            dialog.removed.connect(self.changed)
            dialog.open()

    def close_patient(self) -> None:
        """Clears the page, so that no patient is open."""
        self._task.cancel()
        self.patient_id = self.snapshot = None
        for tab in self._tabs.values():
            tab.reset()

    def _archive(self) -> None:
        if (snapshot := self.snapshot) and self.may_leave():
            patient = snapshot.patient
            result_of(self, set_archived, self._clinic, patient.patient_id, not patient.archived)
            self.changed.emit()
