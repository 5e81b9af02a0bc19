"""Provides the parts of the Cohort page's tabs: tables and figures that can be saved."""

import textwrap
from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from core.cohort.member import Member
from core.cohort.scope import Scope
from core.errors import explain
from core.reports.result_types import Plot, Table
from core.store.clinic import Clinic
from core.workflows.cohort import analysis
from gui.tasks import BackgroundTask, wait_for
from gui.widgets.controls import button, label, named
from gui.widgets.files import TABLE_FORMATS, file_to_save
from gui.widgets.layouts import Stretched, column, row
from gui.widgets.table import TextTable

PICTURE_FORMATS = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
ZOOM = 1.4  # a figure is set for print, where its words are too small for a screen
SCREEN_DPI, SCROLL_BAR, HEADING_LETTERS = 96, 18, 21
Saved = Callable[[str], object]


class CohortView(QWidget):
    """A tab of the Cohort page that draws only while it is in view."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self.clinic, self.task, self.scope = clinic, BackgroundTask(self), Scope()
        self.members: Sequence[Member] = []
        self._stale = False

    def show_members(self, scope: Scope, members: Sequence[Member]) -> None:
        """Takes the cohort to show, and draws it if the tab is in view."""
        self.scope, self.members = scope, members
        self.redraw()

    def redraw(self) -> None:
        """Draws the tab now if it is in view, or else when it next is."""
        self.task.cancel()
        self._stale = not self.isVisible()
        if not self._stale:
            self.draw()

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self.redraw()

    def draw(self) -> None:
        """Starts to work out and show the tab's content."""
        raise NotImplementedError

    def save_table(self, table: Table, stem: str, say: Saved) -> None:
        """Asks where to save a table, saves it, and says so."""
        if path := file_to_save(self, "Save the table", stem, TABLE_FORMATS):
            save = partial(analysis.save_table, self.clinic, table.shown, path, self.scope)
            wait_for(
                self, "Saving", lambda _: save(table.exact), lambda _: say(f"Saved {path.name}")
            )

    def save_plot(self, plot: Plot, stem: str, say: Saved) -> None:
        """Asks where to save a figure, saves it at its own size, and says so."""
        if path := file_to_save(self, "Save the figure", stem, PICTURE_FORMATS):
            save = partial(analysis.save_plot, self.clinic, self.scope, plot.draw, path)
            wait_for(
                self, "Saving", lambda _: save(plot.inches), lambda _: say(f"Saved {path.name}")
            )


class Section(QWidget):
    """A heading with a Save button, over what it saves."""

    def __init__(
        self, title: str, body: QWidget, save: Callable[[Saved], None], *actions: QWidget
    ) -> None:
        super().__init__()
        saved = label(role="muted", wrap=False)
        self.save = named(f"Save: {title}", button("Save…", lambda: save(saved.setText)))
        top = row(Stretched(label(title, "heading")), saved, *actions, self.save)
        self.setLayout(column(top, body, None, spacing=6))


class TableSection(Section):
    """A table that is as tall as its rows, up to `most` pixels. Its cells wrap at `widest`."""

    def __init__(
        self,
        view: CohortView,
        table: Table,
        *actions: QWidget,
        stem: str = "",
        most: int = 10_000,
        widest: int = 0,
    ) -> None:
        shown, self._most = table.shown, most
        self.table = TextTable(
            shown.title, [textwrap.fill(each, HEADING_LETTERS) for each in shown.columns]
        )
        save = partial(view.save_table, table, stem or shown.title.lower())
        super().__init__(shown.title, self.table, save, *actions)
        self.table.show_rows(shown.rows)
        if widest:
            self.table.wrap(widest)
        self.table.horizontalHeader().sectionResized.connect(self._fit)
        self.table.horizontalScrollBar().rangeChanged.connect(self._fit)
        self._fit()

    def _fit(self) -> None:
        table = self.table
        table.ensurePolished()
        bar = SCROLL_BAR if table.horizontalScrollBar().maximum() else 0
        rows = table.horizontalHeader().sizeHint().height() + table.verticalHeader().length()
        table.setFixedHeight(min(rows + bar + 4, self._most))


class _Picture(QLabel):
    """A figure that is drawn in the background, and shrinks to fit a narrow window."""

    def __init__(self, plot: Plot) -> None:
        super().__init__("Drawing…", textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self._image, self.task = QPixmap(), BackgroundTask(self)
        across, down = (round(SCREEN_DPI * each) for each in plot.inches)
        self._size = QSize(across, down) * ZOOM
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.setAlignment(Qt.AlignmentFlag.AlignTop)
        scale = ZOOM * self.devicePixelRatioF()
        self.task.start(
            lambda _: analysis.picture(plot.draw, (across, down), scale),
            self._show,
            lambda error: self.setText(explain(error)),
        )

    def _show(self, png: bytes) -> None:
        self._image.loadFromData(png)
        self._fit()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._fit()

    def _fit(self) -> None:
        if not self._image.isNull():
            scale, width = self.devicePixelRatioF(), min(self.width(), self._size.width())
            smooth = Qt.TransformationMode.SmoothTransformation
            fitted = self._image.scaledToWidth(round(width * scale), smooth)
            fitted.setDevicePixelRatio(scale)
            self.setPixmap(fitted)
            self.setFixedHeight(round(fitted.height() / scale))


class FigureSection(Section):
    """A figure in its printed shape."""

    def __init__(self, view: CohortView, title: str, plot: Plot) -> None:
        self.picture = named(title, _Picture(plot))
        super().__init__(title, self.picture, partial(view.save_plot, plot, title.lower()))
