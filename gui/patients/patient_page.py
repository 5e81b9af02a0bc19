"""One patient's page: a header that is always in view, and the tabs."""

from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QSizePolicy, QTabWidget, QWidget

from core.clinical import misdated
from core.clinical.screening import Decision
from core.prescription.signed import Status
from core.prescription.snapshot import PatientSnapshot
from core.reports.overview import alerts
from core.store.clinic import Clinic
from core.workflows.auditing import record_view
from core.workflows.patients import patient_with, set_archived
from core.workflows.printing import summary_document
from core.workflows.roles import ADMINISTRATOR, roles_held
from core.workflows.snapshots import snapshot_of
from gui.activity.tab import ActivityTab
from gui.assessment.tab import AssessmentTab
from gui.diary.tab import DiaryTab
from gui.follow_up.tab import FollowUpTab
from gui.overview.tab import OverviewTab
from gui.patients import record_dialogs
from gui.patients.details_dialog import PatientDialog
from gui.patients.redate_dialog import RedateDialog
from gui.patients.tab import DECISION_TONES, Tab
from gui.patients.table_actions import export_actions
from gui.prescription.tab import PrescriptionTab
from gui.risk.tab import RiskTab
from gui.tasks import Task
from gui.widgets.basics import Banner, button, column, fill, label, menu_button, panel, row
from gui.widgets.document_dialog import show_document

MOST_CHIPS, MOST_CONCERNS = 4, 3


class PatientPage(QWidget):
    changed = Signal()
    import_wanted = Signal()
    list_wanted = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task = clinic, Task(self)
        self.patient_id: str | None = None
        self.review: PatientSnapshot | None = None
        self._unaudited = False
        self.overview, self.activity = OverviewTab(clinic), ActivityTab(clinic)
        self.assessment, self.risk = AssessmentTab(clinic), RiskTab(clinic)
        self.prescription = PrescriptionTab(clinic)
        self.follow_up, self.diary = FollowUpTab(clinic), DiaryTab(clinic)
        self._tabs: dict[str, Tab] = {
            "Overview": self.overview,
            "Activity": self.activity,
            "Diary": self.diary,
            "Assessment": self.assessment,
            "Risk": self.risk,
            "Prescription": self.prescription,
            "Follow-up": self.follow_up,
        }
        self.tabs = QTabWidget()
        self._shown: Tab = self.overview
        for title, tab in self._tabs.items():
            number = self.tabs.addTab(tab, title) + 1
            QShortcut(f"Alt+{number}", self, partial(self._go_to, title))
            tab.changed.connect(self.reload)
            tab.import_wanted.connect(self.import_wanted)
            tab.go_to.connect(self._go_to)
            tab.question_wanted.connect(self._ask_question)
        self.tabs.currentChanged.connect(self._switch)
        self.risk.assessment_wanted.connect(self._assess_on)
        self.follow_up.next_plan_wanted.connect(self._draft_next_plan)

        self.name, self.details, self._chips = (
            label(role="title"),
            label(role="muted", wrap=False),
            row(spacing=6),
        )
        self.name.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        exports = export_actions(self, clinic, lambda: self.patient_id, "Export {}…")
        del exports["Export patients…"]
        exports |= {title: partial(self._export, title) for title in record_dialogs.EXPORTS}
        exports["Merge a duplicate…"] = self._merge
        if ADMINISTRATOR in roles_held(clinic):
            exports["Erase…"] = self._erase
        more = menu_button("More", {"Archive": self._archive} | exports)
        self._archive_action = more.menu().actions()[0]
        self._actions = panel(
            row(
                button("Import data…", self.import_wanted.emit),
                button("Summary…", self._summary),
                button("Edit…", self._edit),
                more,
            )
        )
        self.back = button("Patient list", self.list_wanted.emit)
        top = row(self.back, self.name, self._actions)
        top.setStretch(1, 1)
        second = panel(row(self.details, self._chips, None, spacing=12))
        second.setMinimumHeight(22)
        self.concerns = Banner()
        self.misdated = Banner()
        self.redate = button("Correct the date…", self._redate)
        (line := row(self.misdated, self.redate)).setStretch(0, 1)
        self._clock_row = panel(line)
        self._clock_row.hide()
        layout = column(top, second, self._clock_row, self.concerns, self.tabs, spacing=2)
        layout.setContentsMargins(16, 10, 16, 0)
        self.setLayout(layout)

    def open(self, patient_id: str) -> None:
        self.patient_id = patient_id
        self.name.setText("Opening…")
        self.details.clear()
        fill(self._chips)
        self.concerns.say()
        self._clock_row.hide()
        self._unaudited = True
        self.reload()

    def reload(self) -> None:
        if (patient_id := self.patient_id) is None:
            return
        self.review = None
        focused = self.window().focusWidget()
        self._actions.setEnabled(False)
        for tab in self._tabs.values():
            tab.forget()
        if (
            focused
            and self.isAncestorOf(focused)
            and not (focused.isVisible() and focused.isEnabled())
        ):
            self.tabs.setFocus()  # or the keyboard would start again from the sidebar
        first_sight = self._unaudited

        def read(_: object) -> PatientSnapshot:
            found = snapshot_of(self._clinic, patient_id)
            if first_sight:
                record_view(self._clinic, found.patient.patient_id)
            return found

        self._task.start(read, self._show)

    @property
    def unsaved(self) -> bool:
        return self._shown.unsaved

    def may_leave(self) -> bool:
        return self._shown.may_leave()

    def _show(self, found: PatientSnapshot) -> None:
        self._unaudited = False
        self.review, patient, age = found, found.patient, found.chart.age
        self.name.setText(patient.display_name)
        years = "age not recorded" if age is None else f"{age} years"
        self.details.setText(" · ".join(filter(None, [patient.patient_id, years, patient.sex])))
        decision, warnings = found.screening.decision, alerts(found)
        chips = [("Fictitious", "plain")] * found.settings.fictitious
        chips += [("Archived", "plain")] * patient.archived
        chips += [(decision.label, DECISION_TONES[decision])] * (decision is not Decision.GO)
        if (current := found.plan_that_is(Status.CURRENT)) and current.signed.plan.interim:
            chips.append(("Interim plan", "plain"))
        if found.plan_that_is(Status.SUSPENDED):
            chips.append(("Plan suspended", "danger"))
        many = len(warnings) + len(chips) > MOST_CHIPS
        fill(self._chips, *(label(text, "chip", False, tone) for text, tone in chips))
        for text in [", ".join(warnings)] if many else warnings:
            self._chips.addWidget(label(text, "chip", many, "caution"), stretch=20 * many)
        concerns = [each.text for each in found.concerns if each.needs_a_call]
        if (more := len(concerns) - MOST_CONCERNS) > 0:
            concerns[MOST_CONCERNS:] = [f"The prescription lists {more} more."]
        self.concerns.say(" ".join(concerns))
        self.misdated.say(" ".join(each.text for each in misdated.reasons(found.chart)))
        self._clock_row.setVisible(bool(found.chart.misdated))
        self._archive_action.setText("Restore from the archive" if patient.archived else "Archive")
        self._actions.setEnabled(True)
        self._shown.present(found)

    def _go_to(self, title: str) -> None:
        self.tabs.setCurrentWidget(self._tabs[title])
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
            if self.review:
                wanted.present(self.review)

    def _assess_on(self, day: date) -> None:
        self._go_to("Assessment")
        self.assessment.start_on(day)

    def _ask_question(self, name: str) -> None:
        self._go_to("Assessment")
        self.assessment.go_to_question(name)

    def _draft_next_plan(self) -> None:
        self._go_to("Prescription")
        self.prescription.start_draft()

    def _summary(self) -> None:
        if (patient_id := self.patient_id) and self.may_leave():
            clinic, as_of = self._clinic, self.risk.date_for(patient_id)
            show_document(self, clinic, lambda _: summary_document(clinic, patient_id, as_of))

    def _edit(self) -> None:
        if (found := self.review) and self.may_leave():
            stored = patient_with(self._clinic, found.patient.patient_id)
            PatientDialog(self, self._clinic, stored, lambda _: self.changed.emit()).open()

    def _redate(self) -> None:
        if (found := self.review) and self.may_leave():
            RedateDialog(self, self._clinic, found.chart, self.changed.emit).open()

    def _export(self, title: str) -> None:
        if found := self.review:
            record_dialogs.export(self, self._clinic, found.patient, title)

    def _merge(self) -> None:
        if (found := self.review) and self.may_leave():
            dialog = record_dialogs.MergeDialog(self, self._clinic, found.patient)
            dialog.removed.connect(self._removed)
            dialog.open()

    def _erase(self) -> None:
        if (found := self.review) and self.may_leave():
            dialog = record_dialogs.EraseDialog(self, self._clinic, found.patient)
            dialog.removed.connect(self._removed)
            dialog.open()

    def _removed(self, patient_id: str) -> None:
        """Their draft must not pass to the next patient who is given the ID."""
        self.prescription.unsigned.pop(patient_id, None)
        self.changed.emit()

    def close_patient(self) -> None:
        self._task.cancel()
        self.patient_id = self.review = None
        for tab in self._tabs.values():
            tab.forget()

    def _archive(self) -> None:
        if (found := self.review) and self.may_leave():
            set_archived(self._clinic, found.patient.patient_id, not found.patient.archived)
            self.changed.emit()
