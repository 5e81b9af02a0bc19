"""Draws the rows of the patient list. Only those in view are drawn, so its size does not matter."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QColor, QFont, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from core.clinical.patient import Patient
from core.cohort.status import PatientStatus
from core.formatting import short_date
from gui import theme

Index = QModelIndex | QPersistentModelIndex
_TONES = {
    PatientStatus.EMERGENCY: "danger",
    PatientStatus.SAME_DAY: "danger",
    PatientStatus.ALERT: "danger",
    PatientStatus.HOLD: "danger",
    PatientStatus.SUSPENDED: "danger",
    PatientStatus.CLEARANCE: "caution",
    PatientStatus.ASK_FIRST: "caution",
}
_TOP, _BOTTOM = Qt.AlignmentFlag.AlignTop, Qt.AlignmentFlag.AlignBottom


class PatientListModel(QAbstractListModel):
    """The listed patients, and the status and next review of those for whom they are known."""

    def __init__(self) -> None:
        super().__init__()
        self.patients: Sequence[Patient] = []
        self.rows: dict[str, int] = {}  # by patient ID
        self._statuses: dict[str, tuple[PatientStatus, date | None]] = {}

    def list_patients(self, patients: Sequence[Patient]) -> None:
        """Replaces the rows."""
        self.beginResetModel()
        self.patients = patients
        self.rows = {each.patient_id: at for at, each in enumerate(patients)}
        self.endResetModel()

    def learn(self, statuses: dict[str, tuple[PatientStatus, date | None]]) -> None:
        """Takes newer statuses and review dates, by patient ID."""
        # The view lays out every row again when it hears of any change.
        changed = [each for each, now in statuses.items() if now != self._statuses.get(each)]
        self._statuses |= statuses
        if rows := [self.rows[each] for each in changed if each in self.rows]:
            self.dataChanged.emit(self.index(min(rows)), self.index(max(rows)))

    def standing(self, patient: Patient) -> tuple[str, str, str]:
        """Returns a patient's status, its colour and their next date. Unknown is blank."""
        if patient.archived or patient.study or patient.patient_id not in self._statuses:
            return "", theme.MUTED, ""
        status, review = self._statuses[patient.patient_id]
        colour = theme.TONES[_TONES[status]][0] if status in _TONES else theme.MUTED
        if review is None or status in _TONES:
            return status.label, colour, ""
        late = review < patient.today()
        return status.label, colour, "Review overdue" if late else f"Review {short_date(review)}"

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.patients)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        status, _, due = self.standing(patient := self.patients[index.row()])
        return ", ".join(filter(None, (patient.display_name, patient.patient_id, status, due)))


class PatientRowDelegate(QStyledItemDelegate):
    """Draws the name and ID on one line, and the status and next date on another."""

    def __init__(self, model: PatientListModel) -> None:
        super().__init__(model)
        self._model = model

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(100, 48)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        status, colour, due = self._model.standing(patient := self._model.patients[index.row()])
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_HasFocus):
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.TINT))
            painter.drawRoundedRect(option.rect, 6, 6)
        small, strong = QFont(option.font), QFont(option.font)
        small.setPixelSize(11)
        strong.setWeight(QFont.Weight.DemiBold)
        for edge, font, left, ink, right in (
            (_TOP, strong, patient.display_name, theme.INK, patient.patient_id),
            (_BOTTOM, small, status, colour, due),
        ):
            room = option.rect.adjusted(8, 7, -6, -7)
            painter.setFont(small)
            painter.setPen(QColor(theme.MUTED))
            right = painter.fontMetrics().elidedText(right, Qt.TextElideMode.ElideLeft, 96)
            painter.drawText(room, edge | Qt.AlignmentFlag.AlignRight, right)
            width = room.width() - painter.fontMetrics().horizontalAdvance(f" {right}")
            painter.setFont(font)
            painter.setPen(QColor(ink))
            left = painter.fontMetrics().elidedText(left, Qt.TextElideMode.ElideRight, width)
            painter.drawText(room, edge, left)
        painter.restore()
