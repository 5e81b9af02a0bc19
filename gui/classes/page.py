"""The Classes page."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from core.formatting import counted
from core.prescription.exercise_class import ExerciseClass
from core.prescription.readiness import Ready
from core.store.clinic import Clinic
from core.workflows import classes
from core.workflows.cohort import groups
from gui.classes.alerts import StopPanel
from gui.classes.dialogs import AddMembersDialog, NameDialog
from gui.classes.programme import ProgrammeTab
from gui.classes.register import RegisterTab
from gui.classes.results import ResultsTab
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import button, button_row, label, menu_button, named
from gui.widgets.dialogs import confirm
from gui.widgets.document_view import show_document
from gui.widgets.form import Dropdown
from gui.widgets.layouts import Stretched, centred, column, panel, row, scrolling, tab_widget

LEAST_HEIGHT = 340


class ClassesPage(QWidget):
    """One class at a time: who must not exercise, then its register, programme and tests."""

    opened = Signal(str)  # a patient, by their ID

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task, self._name = clinic, BackgroundTask(self), ""
        self.found: ExerciseClass | None = None
        self.choice = named("Class", Dropdown({}))
        self.choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.choice.setMinimumWidth(120)
        self.choice.chosen.connect(self._switch_to)
        self._count, self.stops = label(role="muted"), StopPanel()
        self._count.setMinimumWidth(1)  # it gives way to the buttons on a narrow screen
        self.register, self.programme = RegisterTab(clinic), ProgrammeTab(clinic)
        self.results = ResultsTab(clinic)
        self.tabs = tab_widget(
            ("Register", self.register), ("Programme", self.programme), ("Tests", self.results)
        )
        self.tabs.setMinimumHeight(LEAST_HEIGHT)
        for tab in (self.register, self.programme, self.results):
            tab.outdated.connect(self.refresh)
        self.register.updated.connect(self._show)
        self.register.opened.connect(self.opened)

        more: dict[str, Callable[[], object]] = {
            "Signed handouts…": self._print_handouts,
            "Class totals…": self._print_totals,
            "Rename this class…": self._rename,
            "Delete this class…": self._delete,
        }
        self.more = menu_button("More", more)
        self._sheet = button("Instructor's sheet…", self._print_sheet, icon="printer-outline")
        add = button("Add members…", self._add_members, icon="account-plus-outline")
        new = button("New class…", self._create, icon="plus")
        self._actions = panel(
            row(self.choice, new, Stretched(self._count), add, self._sheet, self.more)
        )
        self._no_classes = centred(
            label("No classes yet", "title"),
            label(
                "A class has a register, a programme that is adapted to each member, a sheet of "
                "precautions for the instructor, and a grid for everyone's tests.",
                "muted",
            ),
            button_row("New class…", self._create, primary=True),
        )
        self._no_members = centred(
            label("No members yet", "heading"),
            button_row("Add the first members…", self._add_members, primary=True),
        )
        self._content = scrolling(column(self.stops, Stretched(self.tabs), spacing=4), "The class")
        self._waiting = centred(label("Checking who may exercise…", "muted"))
        self._bodies = self._waiting, self._no_classes, self._no_members, self._content
        top = row(label("Classes", "title", wrap=False), Stretched(self._actions), spacing=12)
        self.setLayout(layout := column(top, *map(Stretched, self._bodies)))
        layout.setContentsMargins(16, 12, 16, 10)
        self._show_only(self._waiting)

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.found = None  # what was read earlier may no longer be safe
            self.refresh()

    def may_leave(self) -> bool:
        """Asks about any unsaved test results, and returns whether the page may be left."""
        return self.results.may_leave()

    def refresh(self) -> None:
        """Reads the classes, and the one in view, again."""
        self.show_class(self._name)

    def show_class(self, name: str) -> None:
        """Loads a class in the background, or the first if that one is gone."""
        names = result_of(self, classes.class_names, self._clinic)
        self._name = name if name in names else next(iter(names), "")
        self.choice.set_options({each: each for each in names}, self._name)
        self._actions.setVisible(bool(names))
        if self.found is None or self.found.name != self._name:
            self.found = None
            self._count.clear()
            self._show_only(self._waiting if names else self._no_classes)
        if names:
            self._task.start(partial(classes.open_class, self._clinic, self._name), self._show)
        else:
            self._task.cancel()

    def _switch_to(self, name: str) -> None:
        if self.may_leave():
            self.show_class(name)
        else:
            self.choice.choose(self._name)

    def _show_only(self, body: QWidget) -> None:
        for each in self._bodies:
            each.setVisible(each is body)

    def _show(self, found: ExerciseClass) -> None:
        self.found = found = found.ordered_like(self.found)
        gentle = len(found.who_is(Ready.GENTLY))
        members = counted(len(found.members), "member")
        self._count.setText(f"{members}, {gentle} gentle only" if gentle else members)
        self._sheet.setEnabled(bool(found.members))
        for part in (self.stops, self.register, self.programme, self.results):
            part.show_class(found)
        self._show_only(self._content if found.members else self._no_members)

    def _create(self) -> None:
        if self.may_leave():
            NameDialog(self, self._clinic, self.show_class).open()

    def _rename(self) -> None:
        NameDialog(self, self._clinic, self.show_class, self._name).open()

    def _delete(self) -> None:
        question = f"Delete {self._name} and its programme? Its members keep their attendance."
        if self.may_leave() and confirm(self, question, "Delete"):
            result_of(self, classes.delete_class, self._clinic, self._name)
            self.refresh()

    def _ids(self) -> list[str]:
        return [each.patient.patient_id for each in self.found.members] if self.found else []

    def _add_members(self) -> None:
        AddMembersDialog(self, self._clinic, self._name, self._ids()).open_then(self.refresh)

    def _print_sheet(self) -> None:
        make = partial(classes.precautions_sheet, self._clinic, self._name)
        show_document(self, self._clinic, make)

    def _print_totals(self) -> None:
        make = partial(groups.class_totals, self._clinic, self._name, self._ids())
        show_document(self, self._clinic, make)

    def _print_handouts(self) -> None:
        show_document(self, self._clinic, partial(groups.handouts, self._clinic, self._ids()))
