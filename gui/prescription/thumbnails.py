"""Draws exercises' pictures for the screen, in the background and only when they are seen."""

import base64
from dataclasses import dataclass
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from core.clinical.chart import Chart
from core.prescription.exercises import Exercise
from gui.tasks import BackgroundTask

if TYPE_CHECKING:
    from core.reports.drawings import Likeness

BATCH = 6


@dataclass(frozen=True)
class Subject:
    """What a picture shows, and its size. A square one has only the frame that says most."""

    exercise: Exercise
    width: int
    height: int
    side: str = ""
    loaded: bool = False


class Thumbnails(QObject):
    """The pictures drawn so far of one likeness. `drawn` says that more are ready."""

    drawn = Signal()

    def __init__(self, owner: QWidget) -> None:
        super().__init__(owner)
        self._owner, self._task = owner, BackgroundTask(owner)
        self._likeness: Likeness | None = None
        self._ready: dict[Subject, QPixmap] = {}
        self._wanted: dict[Subject, None] = {}

    def resemble(self, chart: Chart) -> None:
        """Draws this patient's likeness from now on."""
        from core.reports.drawings import Likeness

        if (likeness := Likeness.of(chart)) != self._likeness:
            self._task.cancel()
            self._likeness, self._ready, self._wanted = likeness, {}, {}

    def paint(self, painter: QPainter, place: QRect, subject: Subject) -> None:
        """Paints a picture in the middle of a place or, if it is not ready, asks for it."""
        if subject.exercise.photo and subject not in self._ready:
            self._ready[subject] = self._photo(subject)
        if (pixmap := self._ready.get(subject)) is not None:
            target = QRect(place.topLeft(), pixmap.deviceIndependentSize().toSize())
            target.moveCenter(place.center())
            painter.drawPixmap(target, pixmap)
        elif subject.exercise.ladder:
            self._wanted[subject] = None
            self._draw_more()

    def _draw_more(self) -> None:
        if self._wanted and not self._task.busy and (likeness := self._likeness):
            batch = list(self._wanted)[-BATCH:]  # the latest are those in view
            self._task.start(lambda _: {each: _svg(each, likeness) for each in batch}, self._keep)

    def _keep(self, drawings: dict[Subject, bytes]) -> None:
        for subject, svg in drawings.items():
            pixmap = QPixmap(self._pixels(subject))
            pixmap.fill(Qt.GlobalColor.transparent)
            renderer = QSvgRenderer(svg)
            renderer.setAspectRatioMode(Qt.AspectRatioMode.KeepAspectRatio)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            pixmap.setDevicePixelRatio(self._owner.devicePixelRatio())
            self._ready[subject] = pixmap
            del self._wanted[subject]
        self._draw_more()
        self.drawn.emit()

    def _photo(self, subject: Subject) -> QPixmap:
        photo = photo_pixmap(subject.exercise.photo)
        smooth = Qt.TransformationMode.SmoothTransformation
        photo = photo.scaled(self._pixels(subject), Qt.AspectRatioMode.KeepAspectRatio, smooth)
        photo.setDevicePixelRatio(self._owner.devicePixelRatio())
        return photo

    def _pixels(self, subject: Subject) -> QSize:
        return QSize(subject.width, subject.height) * self._owner.devicePixelRatio()


def photo_pixmap(photo: str) -> QPixmap:
    """Returns a photo as an `Exercise` keeps it, ready to paint."""
    (pixmap := QPixmap()).loadFromData(base64.b64decode(photo))
    return pixmap


def _svg(subject: Subject, likeness: "Likeness") -> bytes:
    from reportlab.graphics import renderSVG

    from core.reports.drawings import picture

    small = subject.width == subject.height
    drawing = picture(
        subject.exercise, subject.width, likeness, subject.side, subject.loaded, small
    )
    return str(renderSVG.drawToString(drawing)).encode()


class Picture(QWidget):
    """One exercise's picture, at a fixed size."""

    def __init__(self, thumbnails: Thumbnails, width: int, height: int) -> None:
        super().__init__()
        self._thumbnails = thumbnails
        self._subject: Subject | None = None
        self.setFixedSize(width, height)
        thumbnails.drawn.connect(self.update)

    def show_exercise(self, exercise: Exercise, side: str = "", loaded: bool = False) -> None:
        """Shows this exercise, as soon as it has been drawn."""
        self._subject = Subject(exercise, self.width(), self.height(), side, loaded)
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._subject:
            with QPainter(self) as painter:
                self._thumbnails.paint(painter, self.rect(), self._subject)
