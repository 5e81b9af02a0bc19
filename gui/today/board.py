"""Lays out the Today page's lists in as many columns as fit."""

from collections.abc import Callable
from datetime import date
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QWidget

from core.clinical.notes import Note
from core.cohort.agenda import Agenda, Entry
from core.cohort.member import Member
from core.cohort.worklist import ItemKind, Urgency
from core.errors import UserError, explain
from core.formatting import long_date, short_date, weekday
from core.reports.overview import TabKey
from core.store.clinic import Clinic
from core.workflows.today import undo_handled
from gui.tasks import result_of
from gui.today.handled_dialog import HandledDialog
from gui.today.rows import AgendaRow, ListCard, line
from gui.widgets.controls import button, label, named, restyle
from gui.widgets.dialogs import tell
from gui.widgets.layouts import Part, Stretched, column, row

GAP, THREE_COLUMNS_FROM = 14, 1500  # pixels
# Each kind's icon, and the tab on which it is dealt with.
_KINDS = {
    ItemKind.SAME_DAY: ("alert-octagon-outline", TabKey.OVERVIEW),
    ItemKind.MISDATED: ("clock-alert-outline", TabKey.OVERVIEW),
    ItemKind.HOLD: ("hand-back-right-outline", TabKey.OVERVIEW),
    ItemKind.CLEARANCE: ("file-clock-outline", TabKey.PRESCRIPTION),
    ItemKind.SUSPENDED: ("pause-circle-outline", TabKey.PRESCRIPTION),
    ItemKind.WARNING: ("file-alert-outline", TabKey.PRESCRIPTION),
    ItemKind.REVIEW: ("calendar-clock", TabKey.ASSESSMENT),
    ItemKind.DIARY: ("notebook-outline", TabKey.DIARY),
    ItemKind.SETBACK: ("alert-outline", TabKey.FOLLOW_UP),
    ItemKind.STEPS: ("trending-down", TabKey.ACTIVITY),
    ItemKind.PULSE: ("heart-pulse", TabKey.ACTIVITY),
    ItemKind.WEAR: ("watch", TabKey.ACTIVITY),
    ItemKind.NO_DATA: ("watch", TabKey.ACTIVITY),
    ItemKind.HOME_AVERAGE: ("home-heart", TabKey.OVERVIEW),
    ItemKind.HOME_READING: ("home-alert-outline", TabKey.OVERVIEW),
}
_TONES = {Urgency.TODAY: "danger", Urgency.CHANGED: "caution"}
_VISIT = "clipboard-edit-outline", "Unfinished visit", TabKey.ASSESSMENT
_LETTER = "email-alert-outline", "Clearance letter not printed", TabKey.PRESCRIPTION
_DRAFT = "file-sign", "Unsigned plan", TabKey.PRESCRIPTION


class Board(QWidget):
    """The cards of calls, reviews, unfinished work, recent patients and handled items."""

    changed = Signal()

    def __init__(self, clinic: Clinic, open_at: Callable[[str, TabKey], object]) -> None:
        super().__init__()
        self._clinic, self._open_at = clinic, open_at
        self.calls = ListCard(
            "phone-outline", "Needs a call", "No one needs a call, going by what has been recorded."
        )
        self.reviews = ListCard(
            "calendar-clock",
            "Reviews due",
            "No plan is due for review in the next seven days. A risk that needs review is shown "
            "on the patient's Overview, and not here.",
        )
        self.overdue = ListCard("calendar-alert", "Reviews overdue", "", first=5)
        self.unfinished = ListCard("pencil-outline", "To finish", "No visit or plan is half done.")
        self.recent = ListCard(
            "history", "Recent patients", "Those you open will be listed here.", counted=False
        )
        self.handled = ListCard("check-circle-outline", "Handled", "", first=5)
        self._side = column(
            column(self.reviews, self.overdue, None, spacing=GAP),
            column(self.unfinished, self.recent, None, spacing=GAP),
            spacing=GAP,
        )
        main = column(self.calls, self.handled, None, spacing=GAP)
        self._columns = row(Stretched(main, 4), Stretched(self._side, 3), spacing=GAP)
        self.setLayout(self._columns)

    def resizeEvent(self, event: QResizeEvent) -> None:
        wide, ways = self.width() >= THREE_COLUMNS_FROM, QBoxLayout.Direction
        self._side.setDirection(ways.LeftToRight if wide else ways.TopToBottom)
        self._side.setStretch(0, wide)
        self._side.setStretch(1, 1)
        self._columns.setStretch(1, 6 if wide else 3)

    def show_agenda(self, agenda: Agenda) -> None:
        """Fills every card."""
        self.calls.show_rows(agenda.calls, self._call)
        self.reviews.show_rows(agenda.reviews, self._review)
        self.overdue.show_rows(agenda.overdue, self._overdue)
        self.overdue.setVisible(bool(agenda.overdue))
        unfinished = [(*each, *_VISIT) for each in agenda.visits]
        unfinished += [(*each, *_DRAFT) for each in agenda.drafts]
        unfinished += [(*each, *_LETTER) for each in agenda.letters]
        self.unfinished.show_rows(unfinished, lambda each: self._unfinished(*each))
        self.recent.show_rows(agenda.recent, self._recent)
        self.handled.show_rows(agenda.handled, lambda each: self._handled(*each))
        self.handled.setVisible(bool(agenda.handled))

    def _row(
        self, member: Member, tab: TabKey, *lines: Part, action: QWidget | None = None
    ) -> AgendaRow:
        opening = partial(self._open_at, member.patient_id, tab)
        return AgendaRow(member.patient_id, member.name, opening, *lines, action=action)

    def _entry_row(self, entry: Entry, *lines: Part, action: QWidget) -> AgendaRow:
        restyle(action, "role", "quiet")
        return self._row(entry.member, _KINDS[entry.items[0].kind][1], *lines, action=action)

    def _marking(self, entry: Entry) -> QWidget:
        def ask() -> None:
            HandledDialog(self, self._clinic, entry).open_then(self.changed.emit)

        who = entry.member.name or entry.member.patient_id
        return named(f"Mark {who} as handled", button("Mark handled…", ask))

    def _call(self, entry: Entry) -> AgendaRow:
        lines = (
            line(_KINDS[item.kind][0], item.why, _TONES.get(item.urgency, ""), details)
            for item, details in entry.lines
        )
        return self._entry_row(entry, *lines, action=self._marking(entry))

    def _review(self, entry: Entry) -> AgendaRow:
        day = date.fromisoformat(str(entry.member.review_on))
        today = entry.member.review_on == entry.member.as_of
        when = label("Today" if today else f"{weekday(day)} {short_date(day)}")
        return self._entry_row(entry, when, action=self._marking(entry))

    def _overdue(self, entry: Entry) -> AgendaRow:
        since = label(f"Since {long_date(date.fromisoformat(str(entry.member.review_on)))}")
        return self._entry_row(entry, since, action=self._marking(entry))

    def _unfinished(self, on: date, member: Member, icon: str, what: str, tab: TabKey) -> AgendaRow:
        return self._row(member, tab, line(icon, f"{what}, {long_date(on)}"))

    def _recent(self, member: Member) -> AgendaRow:
        status = label(member.status.label if member.status else "", "small", wrap=False)
        return self._row(member, TabKey.OVERVIEW, action=status)

    def _handled(self, note: Note, entry: Entry) -> AgendaRow:
        who = entry.member.name or entry.member.patient_id
        undo = button("Undo", partial(self._undo, entry.member.patient_id, note), icon="undo")
        written = label(f"{long_date(note.on)}, by {note.by}", "small")
        action = named(f"Undo marking {who} as handled", undo)
        return self._entry_row(entry, label(note.text, "muted"), written, action=action)

    def _undo(self, patient_id: str, note: Note) -> None:
        try:
            result_of(self, undo_handled, self._clinic, patient_id, note.number)
        except UserError as error:
            tell(self, explain(error))
        self.changed.emit()
