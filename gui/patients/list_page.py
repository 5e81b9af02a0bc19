"""Shows the searchable list of patients, beside the chosen patient's page."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QSize, Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QResizeEvent, QShortcut, QShowEvent
from PySide6.QtWidgets import QApplication, QListView, QStackedWidget, QWidget

from core.clinical.patient import Patient, PatientIndex
from core.cohort.status import PatientStatus, next_review, status_of
from core.errors import UserError
from core.progress import Progress
from core.reports.overview import TabKey
from core.store.clinic import Clinic
from core.workflows.patients import patient_index, patient_with
from core.workflows.today import statuses
from gui.importing.past_imports_dialog import PastImportsDialog
from gui.importing.patient_table import import_patient_table
from gui.importing.wearables_dialog import WearableImportDialog
from gui.patients.details_dialog import PatientDialog
from gui.patients.exports import ACTIVITY_TABLES, save_table
from gui.patients.list_rows import PatientListModel, PatientRowDelegate
from gui.patients.patient_page import PatientPage
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import button, empty_state, label, menu_button, named, search_box, timer
from gui.widgets.form import Dropdown
from gui.widgets.layouts import column, panel, row

Statuses = dict[str, tuple[PatientStatus, date | None]]
NARROW = 1130  # pixels, under which the list and a patient's page take turns
_NO_MOUSE = Qt.WidgetAttribute.WA_TransparentForMouseEvents
_CHOOSE = (
    "account-search-outline",
    "Choose a patient",
    "Pick someone from the list, add a patient, or drop an export here.",
)
_NO_ONE = (
    "account-plus-outline",
    "No patients yet",
    "Choose Add patient, or Import for a table of patients.",
)


class ListKey(NamedTuple):
    """One of the lists of patients: current, archived, or in a study."""

    archived: bool = False
    study: str | None = None

    @property
    def title(self) -> str:
        if self.archived:
            return "Archived"
        return f"Study: {self.study}" if self.study else "Current patients"


_CURRENT, _ARCHIVED = ListKey(), ListKey(archived=True)


def _list_of(patient: Patient) -> ListKey:
    if patient.archived:
        return _ARCHIVED
    return ListKey(study=patient.study) if patient.study else _CURRENT


class PatientsPage(QWidget):
    """The Patients page. The list and the patient's page take turns in a narrow window, and from
    the start of a visit, since the patient can see the screen."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic = clinic
        self._index, self._behind = PatientIndex(), False
        self.listed: list[Patient] = []
        self.search = search_box("Search patients")
        self.list_choice = named("Patients to list", Dropdown({}))
        self._names, self._task = PatientListModel(), BackgroundTask(self)
        self._names.setParent(self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setObjectName("choices")
        self.list.setAccessibleName("Patients")
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setModel(self._names)
        self.list.setItemDelegate(PatientRowDelegate(self._names))
        self._count = label(role="small")

        self.page = PatientPage(clinic)
        self.page.changed.connect(self.refresh)
        self.page.loaded.connect(self._take_status)
        self._page_tasks = self.page.findChildren(BackgroundTask)
        for task in self._page_tasks:
            task.delivered.connect(self._catch_up)
        self.page.import_wanted.connect(self.import_wearables)
        self._right = QStackedWidget()
        self._choose, self._no_one = empty_state(*_CHOOSE), empty_state(*_NO_ONE)
        self._right.addWidget(panel(column(self._choose, self._no_one)))
        self._right.addWidget(self.page)
        side = column(
            self.search, self.list_choice, self.list, self._count, *self._actions(), margin=10
        )
        self._listing, self._choosing = panel(side, "list"), True
        self._in_visit = False  # from opening the Visit tab until the list is asked for
        self._listing.setFixedWidth(220)
        self.setLayout(row(self._listing, self._right, spacing=0))

        self.search.textChanged.connect(self._fill)
        self.search.returnPressed.connect(self._open_first)
        self.list_choice.activated.connect(self._fill)
        self.list.selectionModel().selectionChanged.connect(self._chosen)
        QShortcut(QKeySequence.StandardKey.Find, self, self.find_patient)
        accept_mouse = partial(self.page.setAttribute, _NO_MOUSE, False)
        self._clicking = timer(self, QApplication.doubleClickInterval(), accept_mouse, once=True)
        self.list.clicked.connect(self._clicked)
        self.list.activated.connect(self._activated)
        self.page.tabs.currentChanged.connect(self._arrange)
        self.page.list_wanted.connect(self.find_patient)
        QShortcut(QKeySequence.StandardKey.New, self, self.add_patient)
        self.refresh()

    def minimumSizeHint(self) -> QSize:
        return self._right.minimumSizeHint()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._read_later()

    def hideEvent(self, event: QHideEvent) -> None:
        if not event.spontaneous():
            self._task.cancel()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    @property
    def _everyone(self) -> list[Patient]:
        return self._index.patients

    @property
    def _takes_turns(self) -> bool:
        return self._in_visit or (self.width() < NARROW and bool(self._everyone))

    def _arrange(self) -> None:
        someone = self.page.patient_id is not None
        visiting = self.page.tabs.currentWidget() is self.page.assessment
        self._in_visit = someone and (visiting or self._in_visit)
        turns = self._takes_turns
        if someone and not turns:
            self._choosing = False
            self._highlight()
        page_shown = someone and not self._choosing
        self._right.setCurrentIndex(page_shown)
        self._right.setVisible(page_shown or not turns)
        if turns and page_shown and self._listing.isAncestorOf(self.window().focusWidget()):
            self.page.tabs.setFocus()  # or it would pass to a button in the header
        self._listing.setVisible(not (turns and page_shown))
        self._listing.setMaximumWidth(max(NARROW, self.width()) if turns else 220)
        self.page.back.setVisible(turns)

    def find_patient(self) -> None:
        """Shows the list, and puts the cursor in its search box."""
        self._choosing, self._in_visit = True, False
        self._arrange()
        self.search.setFocus()
        self.search.selectAll()

    def _actions(self) -> list[QWidget]:
        imports = {
            "Wearable data or a blood-pressure log…": self._import_for_anyone,
            "Patient table…": self._import_table,
            "Undo an import…": self._past_imports,
        }
        exports = {
            f"All {table}…": partial(save_table, self, self._clinic, table, None)
            for table in ("patients", *ACTIVITY_TABLES)
        }
        return [
            button("Add patient", self.add_patient, primary=True, icon="plus"),
            panel(row(menu_button("Import", imports), menu_button("Export", exports))),
        ]

    def _import_for_anyone(self) -> None:
        if self._may_leave():
            WearableImportDialog(self, self._clinic, None, self._imported).open()

    def _import_table(self) -> None:
        if self._may_leave():
            import_patient_table(self, self._clinic, self.refresh)

    def _past_imports(self) -> None:
        if self._may_leave():
            PastImportsDialog(self, self._clinic, self.refresh).open()

    def add_patient(self) -> None:
        """Opens the dialog for a new patient, and then their page."""
        if self._may_leave():
            PatientDialog(self, self._clinic, None, self.refresh_and_open).open()

    def import_wearables(self, paths: Sequence[Path] = ()) -> None:
        """Opens the import dialog, for the open patient if there is one, and reads `paths`."""
        if not self._may_leave():
            return
        patient = next((p for p in self._everyone if p.patient_id == self.page.patient_id), None)
        dialog = WearableImportDialog(self, self._clinic, patient, self._imported)
        dialog.open()
        if paths:
            dialog.read(paths)

    def _imported(self, patient_ids: list[str]) -> None:
        current = self.page.patient_id
        self.refresh_and_open(current if current in patient_ids else patient_ids[0])
        self.page.tabs.setCurrentWidget(self.page.activity)

    def refresh_and_open(self, patient_id: str) -> None:
        """Reads the patients again, and opens this one, in whichever list they are."""
        self.refresh()
        self._open_in_list(patient_id)

    def _open_in_list(self, patient_id: str) -> None:
        self.search.clear()
        for patient in (each for each in self._everyone if each.patient_id == patient_id):
            self.list_choice.choose(_list_of(patient))
            self.open(patient_id)
        self._fill()
        self.page.tabs.setFocus()

    def refresh(self) -> None:
        """Reads the patients again, and reloads the open patient's page."""
        self._show_everyone(result_of(self, patient_index, self._clinic))
        self.page.reload()
        self._read_later()

    def _show_everyone(self, index: PatientIndex) -> None:
        self._index = index
        self._choose.setVisible(bool(self._everyone))
        self._no_one.setVisible(not self._everyone)
        keys = [
            _CURRENT,
            _ARCHIVED,
            *sorted({*map(_list_of, self._everyone)} - {_CURRENT, _ARCHIVED}),
        ]
        shown = self.list_choice.value if self.list_choice.count() else None
        self.list_choice.set_options({key: key.title for key in keys}, shown)
        if all(each.patient_id != self.page.patient_id for each in self._everyone):
            self.page.close_patient()
        self._fill()
        self._arrange()

    def _read_later(self) -> None:
        """Reads the statuses, and any patients added elsewhere. The list is usable without them,
        and they take long in a large clinic, so a patient who is being opened comes first."""
        self._task.cancel()
        self._behind = True
        QTimer.singleShot(0, self, self._catch_up)

    def _catch_up(self) -> None:
        opening = any(task.busy for task in self._page_tasks)
        if opening or not (self._behind and self.isVisible()):
            return
        self._behind, listed = False, self._index

        def read(progress: Progress) -> tuple[PatientIndex, Statuses]:
            index = patient_index(self._clinic)
            progress(0, "")
            found = statuses(self._clinic, progress) if index.patients else {}
            return listed if index.patients == listed.patients else index, found

        self._task.start(
            read,
            lambda found: self._show_statuses(*found),
            lambda _: self._count.setText("The statuses could not be read. Today says why."),
        )

    def _show_statuses(self, index: PatientIndex, found: Statuses) -> None:
        if index is not self._index and not self.page.unsaved:
            self._show_everyone(index)
        self._names.learn(found)
        self._take_status()

    def _take_status(self) -> None:
        """The open patient's page is newer than anything that was read for the whole list."""
        if now := self.page.snapshot:
            self._names.learn({now.patient.patient_id: (status_of(now), next_review(now))})

    def open_at(self, patient_id: str, tab: TabKey) -> None:
        """Opens a patient who was chosen on another page, at one of their tabs."""
        self._ignore_second_click()
        if self._is_listed(patient_id):
            if self.page.patient_id == patient_id:
                self.page.reload()
            self._open_in_list(patient_id)
        else:
            self.refresh_and_open(patient_id)
        if self.page.patient_id == patient_id:
            self.page.go_to(tab)
        else:  # they have just been erased or merged, and someone else's page must not stand in
            self.page.close_patient()
            self.find_patient()

    def _is_listed(self, patient_id: str) -> bool:
        """Whether the list has this patient as they are now, so that it need not be read again."""
        with suppress(UserError):  # there is no such patient any more
            now = result_of(self, patient_with, self._clinic, patient_id)
            return any(each == now for each in self._everyone if each.patient_id == patient_id)
        return False

    def open(self, patient_id: str) -> None:
        """Opens a patient's page, unless the user chooses to stay with unsaved work."""
        if patient_id != self.page.patient_id and self._may_leave():
            self.page.open(patient_id)
        self._show_page()
        QTimer.singleShot(0, self, self._highlight)

    def _show_page(self) -> None:
        self._choosing = False
        self._arrange()

    def _may_leave(self) -> bool:
        """Brings any unsaved work into view and asks about it.

        Call it before reloading the page.
        """
        if self.page.unsaved:
            self._show_page()
        return self.page.may_leave()

    def _open_first(self) -> None:
        if self.listed:
            self._activated(self._names.index(0))

    def _clicked(self, row: QModelIndex) -> None:
        if self._takes_turns:
            self._ignore_second_click()
            self._activated(row)

    def _ignore_second_click(self) -> None:
        """The page appears under the pointer, where a double click would tick an answer."""
        self.page.setAttribute(_NO_MOUSE)
        self._clicking.start()

    def _activated(self, row: QModelIndex) -> None:
        self.open(self.listed[row.row()].patient_id)
        self.page.tabs.setFocus()

    def _fill(self) -> None:
        shown, found = self.list_choice.value, self._index.search(self.search.text())
        if (listed := [each for each in found if _list_of(each) == shown]) != self.listed:
            self.listed = listed
            self._names.list_patients(listed)
        elsewhere = len(found) - len(self.listed) if self.search.text() else 0
        count = f"{len(self.listed):,} listed"
        self._count.setText(f"{count}, {elsewhere:,} in other lists" if elsewhere else count)
        self._highlight()

    def _highlight(self) -> None:
        """Selects the row of the patient whose page is open, and no other."""
        ids = [patient.patient_id for patient in self.listed]
        if self.page.patient_id in ids:
            self.list.setCurrentIndex(self._names.index(ids.index(self.page.patient_id)))
        else:
            self.list.clearSelection()

    def _chosen(self) -> None:
        """Opens the selected patient.

        If that would hide the list, arrow keys only move through it.
        """
        for index in self.list.selectedIndexes() if not self._takes_turns else ():
            if self.listed[index.row()].patient_id != self.page.patient_id:
                self.open(self.listed[index.row()].patient_id)
