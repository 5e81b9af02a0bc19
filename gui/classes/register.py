"""Takes a class's register."""

from collections.abc import Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHeaderView, QTableWidgetItem, QWidget

from core.errors import UserError, explain
from core.formatting import long_date, short_date
from core.prescription.attendance import RegisterMark
from core.prescription.exercise_class import ClassMember, ExerciseClass
from core.reports.header import flags
from core.store.clinic import Clinic
from core.workflows import classes
from core.workflows.cohort.groups import remove_from_group
from gui.classes.grid import LOOKS, NAME_WIDTH, DayChooser, MemberGrid, cell, name_cell
from gui.tasks import result_of
from gui.widgets.controls import button, label
from gui.widgets.dialogs import ask, confirm, tell
from gui.widgets.layouts import Stretched, column, row

# Words, tone and icon.
_MARKS = {
    None: ("Not marked", "", "checkbox-blank-outline"),
    RegisterMark.PRESENT: ("Present", "good", "checkbox-marked"),
    RegisterMark.ABSENT: ("Absent", "plain", "close"),
    RegisterMark.NOT_COUNTED: ("Here, not counted", "caution", "eye-outline"),
}
_NEXT = {
    None: RegisterMark.PRESENT,
    RegisterMark.PRESENT: RegisterMark.ABSENT,
    RegisterMark.NOT_COUNTED: RegisterMark.ABSENT,
}
_KEYS: dict[int, RegisterMark | None] = {
    Qt.Key.Key_P: RegisterMark.PRESENT,
    Qt.Key.Key_A: RegisterMark.ABSENT,
    Qt.Key.Key_Delete: None,
    Qt.Key.Key_Backspace: None,
}
MARK_COLUMN, STATUS_COLUMN, PRECAUTIONS_COLUMN = 1, 2, 3
SESSION_WIDTH = 56


class _Table(MemberGrid):
    toggled = Signal()
    marked = Signal(object)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.toggled.emit()
        elif event.key() in _KEYS and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.marked.emit(_KEYS[event.key()])
        else:
            super().keyPressEvent(event)


class RegisterTab(QWidget):
    """The members, each with the day's mark and their last few. A mark is saved as it is made."""

    opened = Signal(str)  # a patient, by their ID
    updated = Signal(object)  # the class, after a mark
    outdated = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic = clinic
        self._class: ExerciseClass | None = None
        self.days, self.table = DayChooser("Day of the register"), _Table("Register")
        self.days.changed.connect(self._draw)
        self.table.cellClicked.connect(lambda _, at: self._toggle() if at == MARK_COLUMN else None)
        self.table.cellActivated.connect(lambda _, at: None if at == MARK_COLUMN else self._open())
        self.table.toggled.connect(self._toggle)
        self.table.marked.connect(self._mark_and_move_on)
        self.table.currentCellChanged.connect(self._name_the_record)
        self._tally = label(role="muted")
        everyone = button("All present", self._all_present, primary=True, icon="check-all")
        self._record = button("", self._open)
        remove = button("Remove from the class…", self._remove_member)
        hint = label("Click a box, or press P for present and A for absent.", "small")
        top = row(self.days, everyone, Stretched(self._tally))
        below = row(Stretched(hint), self._record, remove)
        self.setLayout(layout := column(top, self.table, below, spacing=6))
        layout.setContentsMargins(0, 8, 0, 0)

    def show_class(self, found: ExerciseClass) -> None:
        """Shows a class's register, for the day that is chosen."""
        self._class = found
        self.days.set_today(found.today)
        self._draw()

    @property
    def _current(self) -> ClassMember | None:
        members, at = self._class.members if self._class else [], self.table.currentRow()
        return members[at] if 0 <= at < len(members) else None

    def _draw(self) -> None:
        if (found := self._class) is None:
            return
        day = self.days.day
        today, sessions = day == found.today, found.sessions_before(day)
        headings = ["Member", "Today" if today else long_date(day)]
        headings += ["Exercise today" if today else "Exercise on that day"]
        headings += ["Key precautions", *map(short_date, sessions), "Kept lately"]
        self.table.show_cells(headings, [self._cells(found, each) for each in found.members])
        header = self.table.horizontalHeader()
        header.setMinimumSectionSize(SESSION_WIDTH)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(STATUS_COLUMN, QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(PRECAUTIONS_COLUMN, QHeaderView.ResizeMode.Stretch)
        for at, width in enumerate((NAME_WIDTH, 160, 0, 0, *(SESSION_WIDTH for _ in sessions), 84)):
            if width:
                header.resizeSection(at, width)
        if self._current is None:
            self.table.setCurrentCell(0, MARK_COLUMN)
        counts = found.tally(day).items()
        said = (f"{count} {_MARKS[mark][0].lower()}" for mark, count in counts if count)
        self._tally.setText(" · ".join(said))
        self._name_the_record()

    def _cells(self, found: ExerciseClass, member: ClassMember) -> list[QTableWidgetItem]:
        day, marks = self.days.day, found.marks(member)
        readiness, sessions = member.readiness_on(day), found.sessions_before(day)
        left = "Archived." if member.patient.archived else ""
        left = "Discharged." if member.snapshot.discharged else left
        why = "" if day == found.today else readiness.reason  # today's is in the red box
        status = " ".join(filter(None, [f"{readiness.label}.", why, left]))
        precautions = " · ".join(each.text for each in flags(member.snapshot))
        earlier = [
            cell("", "", _MARKS[marks[on]][2], _MARKS[marks[on]][0]) if on in marks else cell("")
            for on in sessions
        ]
        kept, marked = found.kept(member, sessions)
        return [
            name_cell(member, member.readiness),
            cell(*_MARKS[marks.get(day)]),
            cell(status, LOOKS[readiness.ready][0], tip=readiness.in_full),
            cell(precautions, tip=precautions),
            *earlier,
            cell(f"{kept} of {marked}" if marked else "—"),
        ]

    def _name_the_record(self) -> None:
        name = self._current.patient.display_name if self._current else ""
        name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, 160)
        self._record.setText(f"Open {name}".replace("&", "&&"))

    def _toggle(self) -> None:
        if self._class and (member := self._current):
            self._mark(member, _NEXT.get(self._class.marks(member).get(self.days.day)))

    def _mark_and_move_on(self, mark: RegisterMark | None) -> None:
        if member := self._current:
            self._mark(member, mark)
            if self.table.currentRow() + 1 < self.table.rowCount():
                self.table.setCurrentCell(self.table.currentRow() + 1, MARK_COLUMN)

    def _mark(self, member: ClassMember, mark: RegisterMark | None) -> None:
        readiness = member.readiness_on(self.days.day)
        if mark is RegisterMark.PRESENT and readiness.stopped:
            question = (
                f"{member.patient.display_name} must not exercise. {readiness.in_full}\n\n"
                "You can record that they came, but it will not count as a session kept."
            )
            choices = {
                RegisterMark.NOT_COUNTED: "Here, not exercising",
                RegisterMark.ABSENT: "Absent",
                None: "Cancel",
            }
            if (mark := ask(self, question, choices, default=2)) is None:
                return
        self._save({member.patient.patient_id: mark})

    def _all_present(self) -> None:
        if self._class:
            self._save(self._class.all_present(self.days.day))

    def _save(self, marks: Mapping[str, RegisterMark | None]) -> None:
        assert self._class is not None
        try:
            fresh = result_of(
                self, classes.mark_register, self._clinic, self._class.name, self.days.day, marks
            )
        except UserError as error:
            tell(self, explain(error))
            self.outdated.emit()
        else:
            self.updated.emit(self._class.with_members(fresh))

    def _open(self) -> None:
        if member := self._current:
            self.opened.emit(member.patient.patient_id)

    def _remove_member(self) -> None:
        if self._class and (member := self._current):
            name, patient = self._class.name, member.patient
            question = f"Remove {patient.display_name} from {name}? Their attendance is kept."
            if confirm(self, question, "Remove"):
                result_of(self, remove_from_group, self._clinic, name, [patient.patient_id])
                self.outdated.emit()
