"""Shows a cohort's plots and its statistics."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from core.cohort.member import MEASURES, Member
from core.cohort.scope import Scope
from core.errors import explain
from core.progress import Progress
from core.result_table import ResultTable
from core.store.clinic import Clinic
from core.workflows.cohort import analysis
from core.workflows.cohort.analysis import CohortPlot
from gui.tasks import BackgroundTask, wait_for
from gui.widgets.controls import button, label, named, timer
from gui.widgets.files import TABLE_FORMATS, file_to_save
from gui.widgets.form import Dropdown
from gui.widgets.layouts import Part, Stretched, column, fill, row, scrolling
from gui.widgets.table import result_table

_PICTURES = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
_PLOT_TITLES = {
    CohortPlot.WEAR_MAP: "Wear map",
    CohortPlot.DISTRIBUTION: "Distribution by sex and age",
    CohortPlot.CORRELATIONS: "Correlations",
    CohortPlot.PAIRS: "Pair plot",
    CohortPlot.BMI_AGAINST_AGE: "BMI against age",
    CohortPlot.LEVELS_BY_HOUR: "Levels by hour",
}


class CohortView(QWidget):
    """A tab of the Cohort page that draws only while it is in view."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self.clinic, self.task, self.scope = clinic, BackgroundTask(self), Scope()
        self.members: Sequence[Member] = []

    def show_members(self, scope: Scope, members: Sequence[Member]) -> None:
        """Takes the cohort to show, and draws it if the tab is in view."""
        self.scope, self.members = scope, members
        self.task.cancel()
        if self.isVisible():
            self.draw()

    def showEvent(self, event: QShowEvent) -> None:
        self.draw()

    def draw(self) -> None:
        """Starts to work out and show the tab's content."""
        raise NotImplementedError


class PlotsView(CohortView):
    """One plot of the cohort at a time, which can be saved."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self.plot = named("Plot", Dropdown(_PLOT_TITLES))
        self.measure = named("Measure", Dropdown(MEASURES, "steps"))
        for choice in (self.plot, self.measure):
            choice.chosen.connect(self.draw)
        self.picture, self._who = label(role="muted"), label(role="muted", wrap=False)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._save, self._drawn = button("Save as PNG or SVG…", self._save_plot), None
        self._settled = timer(self, 300, self.draw, once=True)
        top = row(self.plot, self.measure, self._who, None, self._save)
        self.setLayout(column(top, Stretched(self.picture), margin=8))

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.oldSize().isValid():
            self._settled.start()

    def draw(self) -> None:
        """Renders the chosen plot in the background, at the size of the tab."""
        plot, scale = CohortPlot(self.plot.value), self.devicePixelRatioF()
        size, measure = self.picture.size(), str(self.measure.value)
        make = partial(analysis.plot_of, self.clinic, self.scope, self.members, plot, measure)

        def work(progress: Progress) -> tuple[Any, bytes]:
            drawing = make(progress)
            return drawing, analysis.picture(drawing, (size.width(), size.height()), scale)

        def show(found: tuple[Any, bytes]) -> None:
            self._drawn, image = found[0], QPixmap()
            image.loadFromData(found[1])
            image.setDevicePixelRatio(scale)
            self.picture.setPixmap(image)
            self._save.setEnabled(True)

        included = self.scope.study and plot is not CohortPlot.WEAR_MAP
        count = len(analysis.members_plotted(self.scope, self.members, plot))
        self._who.setText(f"{count:,} included" if included else f"All {count:,}")
        self.measure.setVisible(plot is CohortPlot.DISTRIBUTION)
        self.picture.setAccessibleName(_PLOT_TITLES[plot])
        self.picture.setText("Drawing…")
        self._save.setEnabled(False)
        self.task.start(work, show, lambda error: self.picture.setText(explain(error)))

    def _save_plot(self) -> None:
        path = file_to_save(self, "Save the plot", self.plot.currentText().lower(), _PICTURES)
        if path and self._drawn:
            work = partial(analysis.save_plot, self.clinic, self.scope, self._drawn, path)
            wait_for(
                self, "Saving", lambda _: work(), lambda _: self._who.setText(f"Saved {path.name}")
            )


class StatisticsView(CohortView):
    """The cohort's tables of statistics, each of which can be saved."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._tables = column(margin=8)
        self.setLayout(column(scrolling(self._tables, "Statistics")))

    def draw(self) -> None:
        """Works out the tables in the background, and shows them."""
        fill(self._tables)
        work = partial(analysis.tables_of, self.clinic, self.scope, self.members)
        self.task.start(lambda _: work(), self._show)

    def _show(self, results: list[ResultTable]) -> None:
        parts: list[Part] = []
        for result in results:
            table = result_table(result)
            title = label(result.title, "heading", wrap=False)
            parts += [row(title, None, button("Save…", partial(self._save, result))), table]
        note = label("p-values are not adjusted for the number of tests.", "small")
        fill(self._tables, *parts, note, None)

    def _save(self, result: ResultTable) -> None:
        if path := file_to_save(self, "Save the table", result.title.lower(), TABLE_FORMATS):
            analysis.save_table(self.clinic, result, path)
