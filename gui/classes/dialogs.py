"""Names a class, and adds members to it."""

from collections.abc import Callable, Collection, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QShortcut
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from core.formatting import counted
from core.prescription.exercise_class import ClassMember
from core.store.clinic import Clinic
from core.workflows import classes
from core.workflows.cohort.groups import add_to_group
from core.workflows.patients import patient_index
from gui import theme
from gui.icons import icon
from gui.tasks import BackgroundTask, result_of, wait_for
from gui.widgets.controls import button, label, named
from gui.widgets.dialogs import Dialog, ask
from gui.widgets.form import FormDialog
from gui.widgets.layouts import Stretched, row

MOST_NAMED, MOST_LISTED = 8, 200


def warn_then_add(
    parent: QWidget,
    clinic: Clinic,
    name: str,
    patient_ids: Sequence[str],
    done: Callable[[], object],
) -> None:
    """Adds patients to a class and calls `done`, but first asks about any who must not exercise."""

    def add(stopped: list[ClassMember]) -> None:
        barred = {each.patient.patient_id for each in stopped}
        others = [each for each in patient_ids if each not in barred]
        lines = [f"{e.patient.display_name}: {e.readiness.brief}" for e in stopped[:MOST_NAMED]]
        if more := stopped[MOST_NAMED:]:
            lines.append(f"And {len(more):,} more.")
        question = "\n\n".join(
            ["Must not exercise today:", *lines, "If added, they are marked so in the class."]
        )
        choices = {"all": "Add anyway", "others": "Add only the others", "none": "Cancel"}
        if not others:
            del choices["others"]
        choice = ask(parent, question, choices, default=-1) if stopped else "all"
        if choice != "none":
            result_of(
                parent, add_to_group, clinic, name, patient_ids if choice == "all" else others
            )
            done()

    check = partial(classes.who_must_not_exercise, clinic, patient_ids)
    wait_for(parent, "Checking who may exercise", check, add)


class NameDialog(FormDialog):
    """Asks for the name of a new class or, given its `old` one, a new name."""

    def __init__(
        self, parent: QWidget, clinic: Clinic, done: Callable[[str], object], old: str = ""
    ) -> None:
        self._clinic, self._done, self._old = clinic, done, old
        self.name = QLineEdit(old, placeholderText="Such as Tuesday strength and balance")
        title, action = ("Rename the class", "Rename") if old else ("New class", "Create")
        super().__init__(parent, title, {"group": ("Name", self.name)}, action)
        self.name.selectAll()

    def submit(self) -> None:
        """Makes or renames the class."""
        if self._old:
            name = result_of(self, classes.rename_class, self._clinic, self._old, self.name.text())
        else:
            name = result_of(self, classes.create_class, self._clinic, self.name.text())
        self.accept()
        self._done(name)


class AddMembersDialog(Dialog):
    """Lists the clinic's other patients, to search and tick."""

    def __init__(self, parent: QWidget, clinic: Clinic, name: str, joined: Collection[str]) -> None:
        super().__init__(parent, "Add members")
        self._clinic, self._name = clinic, name
        self._everyone, self._joined = result_of(parent, patient_index, clinic), joined
        self.ticked: set[str] = set()
        self._task, self._warnings = BackgroundTask(self), dict[str, str]()
        self.search = named("Search", QLineEdit(placeholderText="Search name or ID"))
        self.list = named("Patients", QListWidget())
        self.list.setObjectName("choices")
        self.search.textChanged.connect(self._list)
        self.search.returnPressed.connect(self._tick_the_match)
        self.list.itemClicked.connect(self._toggle)
        here = Qt.ShortcutContext.WidgetShortcut
        QShortcut(Qt.Key.Key_Down, self.search, self.list.setFocus).setContext(here)
        QShortcut(Qt.Key.Key_Space, self.list, self._toggle).setContext(here)
        self._hint, self._add = label(role="muted"), button("", self._finish, primary=True)
        actions = row(None, button("Cancel", self.reject), self._add)
        body = label(f"Add to {name}", "title"), self.search, Stretched(self.list), self._hint
        self.lay_out(*body, actions=actions, width=560, height=580)
        self._list()
        self.search.setFocus()

    def _list(self) -> None:
        found = [
            each
            for each in self._everyone.search(self.search.text())
            if not (each.study or each.archived or each.patient_id in self._joined)
        ]
        self._listed = found[:MOST_LISTED]
        self.list.clear()
        self.list.addItems([each.display_name for each in self._listed])
        self._show_warnings({})
        ids = [each.patient_id for each in self._listed]
        self._task.start(partial(classes.warnings_of, self._clinic, ids), self._show_warnings)
        self.list.setCurrentRow(0)
        hint = "Click to tick, or type a name and press Enter."
        if found[MOST_LISTED:]:
            hint = f"These are the first {MOST_LISTED}. Search to find the others."
        self._hint.setText(hint if found else "No other patient matches.")
        self._show_ticks()

    def _show_warnings(self, found: dict[str, str]) -> None:
        self._warnings |= found
        for at, patient in enumerate(self._listed):
            warning, item = self._warnings.get(patient.patient_id), self.list.item(at)
            parts = patient.display_name, patient.patient_id, warning
            item.setText("  ·  ".join(filter(None, parts)))
            if warning:
                item.setForeground(QColor(theme.TONES["danger"][0]))

    def _show_ticks(self) -> None:
        for at, patient in enumerate(self._listed):
            ticked, item = patient.patient_id in self.ticked, self.list.item(at)
            item.setIcon(icon("checkbox-marked" if ticked else "checkbox-blank-outline"))
            item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, "Ticked" if ticked else "")
        self._add.setText(f"Add {counted(len(self.ticked), 'member')}" if self.ticked else "Add")
        self._add.setEnabled(bool(self.ticked))

    def _toggle(self, item: QListWidgetItem | None = None) -> None:
        if self._listed:
            at = self.list.row(item) if item else self.list.currentRow()
            self.ticked ^= {self._listed[at].patient_id}
            self._show_ticks()

    def _tick_the_match(self) -> None:
        """Enter ticks the only match, ready for the next name. With nothing typed, it adds."""
        if not self.search.text():
            self._add.click()
        elif len(self._listed) == 1:
            self.ticked.add(self._listed[0].patient_id)
            self.search.clear()
        else:
            self.list.setFocus()

    def _finish(self) -> None:
        warn_then_add(self, self._clinic, self._name, sorted(self.ticked), self.accept)
