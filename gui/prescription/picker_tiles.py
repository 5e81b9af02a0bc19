"""Shows exercises as tiles with pictures, a ladder to a line."""

from dataclasses import dataclass

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPen
from PySide6.QtWidgets import (
    QListWidget,
    QListWidgetItem,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
)

from core.prescription.exercises import Exercise
from gui.prescription.thumbnails import Subject, Thumbnails
from gui.theme import ACCENT, INK, LINE, MUTED, PAGE, TINT, TONES

TILE, PICTURE, HEADING_HEIGHT = QSize(132, 166), 92, 30
Index = QModelIndex | QPersistentModelIndex
_CENTRED = Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop | Qt.TextFlag.TextWordWrap


@dataclass(frozen=True)
class Tile:
    exercise: Exercise
    may_add: bool
    status: str = ""  # a few words, under the name
    tone: str = "plain"
    explanation: str = ""


class Tiles(QListWidget):
    """Headings and tiles. A click or Space emits `toggled`, and the arrow keys move about."""

    toggled = Signal(object)  # a tile

    def __init__(self, thumbnails: Thumbnails) -> None:
        super().__init__()
        self.thumbnails = thumbnails
        self.entries: list[Tile | str] = []
        self.ticked: dict[str, Exercise] = {}
        self.setAccessibleName("Exercises")
        self.setFlow(QListWidget.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalScrollBar().setSingleStep(30)
        self.setStyleSheet(f"Tiles {{ background: {PAGE}; border: none; }}")
        self.setItemDelegate(_TilePainter(self))
        self.clicked.connect(self._toggle)
        thumbnails.drawn.connect(self.viewport().update)

    @property
    def current(self) -> Tile | None:
        entry = self.entries[self.currentRow()] if self.currentRow() >= 0 else None
        return entry if isinstance(entry, Tile) else None

    def show_entries(self, entries: list[Tile | str]) -> None:
        """Lists headings, each followed by its tiles."""
        self.setCurrentRow(-1)
        self.clear()
        self.entries = entries
        for entry in entries:
            if isinstance(entry, Tile):
                self.addItem(f"{entry.exercise.name}. {entry.explanation}")
            else:
                self.addItem(heading := QListWidgetItem(entry))
                heading.setFlags(Qt.ItemFlag.NoItemFlags)

    def _toggle(self) -> None:
        if self.current:
            self.toggled.emit(self.current)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self._toggle()
        else:
            super().keyPressEvent(event)


class _TilePainter(QStyledItemDelegate):
    def __init__(self, tiles: Tiles) -> None:
        super().__init__(tiles)
        self._tiles = tiles

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        if isinstance(self._tiles.entries[index.row()], Tile):
            return TILE
        return QSize(self._tiles.viewport().width() - 8, HEADING_HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, place = self._tiles.entries[index.row()], option.rect.adjusted(3, 3, -3, -3)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(entry, Tile):
            current = bool(option.state & QStyle.StateFlag.State_Selected)
            self._paint_tile(painter, place, entry, current)
        else:
            _set_font(painter, 14, bold=True)
            painter.drawText(place, Qt.AlignmentFlag.AlignBottom, entry)
        painter.restore()

    def _paint_tile(self, painter: QPainter, place: QRect, tile: Tile, current: bool) -> None:
        ticked = tile.exercise.key in self._tiles.ticked
        painter.setPen(QPen(QColor(ACCENT if current or ticked else LINE), 2 if current else 1))
        painter.setBrush(QColor(TINT if ticked else "white" if tile.may_add else PAGE))
        painter.drawRoundedRect(place, 8, 8)
        painter.setOpacity(1 if tile.may_add else 0.35)
        picture = QRect(place.left(), place.top() + 5, place.width(), PICTURE)
        self._tiles.thumbnails.paint(painter, picture, Subject(tile.exercise, PICTURE, PICTURE))
        painter.setOpacity(1)
        painter.setPen(QColor(INK if tile.may_add else MUTED))
        _set_font(painter, 12)
        painter.drawText(place.adjusted(4, PICTURE + 8, -4, -17), _CENTRED, tile.exercise.name)
        painter.setPen(QColor(TONES[tile.tone][0]))
        _set_font(painter, 11, bold=True)
        line = place.adjusted(3, place.height() - 18, -3, 0)
        status = painter.fontMetrics().elidedText(
            tile.status, Qt.TextElideMode.ElideRight, line.width()
        )
        painter.drawText(line, Qt.AlignmentFlag.AlignHCenter, status)
        if ticked:
            mark = QRect(place.right() - 24, place.top() + 5, 20, 20)
            painter.setBrush(QColor(ACCENT))
            painter.setPen(QColor("white"))
            painter.drawEllipse(mark)
            painter.drawText(mark, Qt.AlignmentFlag.AlignCenter, "✓")


def _set_font(painter: QPainter, pixels: int, bold: bool = False) -> None:
    font = painter.font()
    font.setPixelSize(pixels)
    font.setBold(bold)
    painter.setFont(font)
