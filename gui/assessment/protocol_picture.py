"""Shows the picture of a test, drawn when it is first seen."""

from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QWidget

from core.clinical.chart import Chart

WIDTH, HEIGHT = 210, 150


class ProtocolPicture(QWidget):
    """A figure like the patient, doing the test that has this field."""

    def __init__(self, field: str) -> None:
        super().__init__()
        self._field = field
        self._female: bool | None = None
        self._drawn: QSvgRenderer | None = None
        self.setFixedSize(WIDTH, HEIGHT)

    def enlarge(self, times: float) -> None:
        """Makes the picture this many times its least size."""
        self.setFixedSize(round(WIDTH * times), round(HEIGHT * times))

    def resemble(self, chart: Chart) -> None:
        """Draws a figure of this patient's sex from now on."""
        if (female := chart.patient.sex != "male") != self._female:
            self._female, self._drawn = female, None
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._female is None:
            return
        if self._drawn is None:
            from reportlab.graphics import renderSVG

            from core.reports.drawings import protocol_picture

            drawing = protocol_picture(self._field, WIDTH, self._female)
            self._drawn = QSvgRenderer(str(renderSVG.drawToString(drawing)).encode())
        with QPainter(self) as painter:
            self._drawn.render(painter)
