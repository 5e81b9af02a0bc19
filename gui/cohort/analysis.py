"""Shows a cohort's plots, and the statistics of the clinic's patients or a group."""

from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtGui import QPixmap, QResizeEvent
from PySide6.QtWidgets import QSizePolicy

from core.cohort.member import MEASURES
from core.errors import explain
from core.progress import Progress
from core.reports.result_types import Gap, Plot, Table
from core.result_table import ResultTable
from core.store.clinic import Clinic
from core.workflows.cohort import analysis
from core.workflows.cohort.analysis import CohortPlot
from gui.cohort.sections import ZOOM, CohortView, TableSection
from gui.cohort.study_views import StudyView
from gui.widgets.controls import button, label, named, timer
from gui.widgets.form import Dropdown
from gui.widgets.layouts import Stretched, column, fill, row, scrolling

if TYPE_CHECKING:
    from core.reports.study_results import StudyResults


class StudyPlot(Enum):
    """The plots that only a study has."""

    TRAJECTORIES = auto()
    AVERAGE_DAY = auto()


_STUDY_TITLES = {StudyPlot.TRAJECTORIES: "Trajectories", StudyPlot.AVERAGE_DAY: "Average day"}
_PLOT_TITLES = {
    CohortPlot.WEAR_MAP: "Wear map",
    CohortPlot.DISTRIBUTION: "Distribution by sex and age",
    CohortPlot.CORRELATIONS: "Correlations",
    CohortPlot.PAIRS: "Pair plot",
    CohortPlot.BMI_AGAINST_AGE: "BMI against age",
    CohortPlot.LEVELS_BY_HOUR: "Levels by hour",
}


class PlotsView(StudyView):
    """One plot of the cohort at a time, which can be saved."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self.plot = named("Plot", Dropdown(_PLOT_TITLES))
        self.measure = named("Measure", Dropdown(MEASURES, "steps"))
        self.outcome = named("Outcome", Dropdown({}))
        self.outcome.setFixedWidth(280)
        self._wanted: object = None  # the plot that the user last chose
        self.plot.chosen.connect(self._choose)
        for choice in (self.measure, self.outcome):
            choice.chosen.connect(self.draw)
            choice.hide()  # both together would not fit a narrow window
        self.picture, self._who = label(role="muted"), label(role="muted", wrap=False)
        self.picture.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.picture.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._save, self._gaps = button("Save…", self._save_plot), column()
        self._drawn: Plot | None = None
        self._room = self.picture.size()  # what it was last drawn for
        self._settled = timer(self, 300, self._refit, once=True)
        top = row(self.plot, self.measure, self.outcome, self._who, None, self._save)
        self.setLayout(column(top, self._gaps, Stretched(self.picture), margin=8))

    def show_results(self, results: "StudyResults | None") -> None:
        """Offers a study's own plots too, and starts with its trajectories if it has any."""
        titles = _STUDY_TITLES | _PLOT_TITLES if results else _PLOT_TITLES
        outcomes = results.outcomes if results else {}
        usual = StudyPlot.TRAJECTORIES if outcomes else CohortPlot.WEAR_MAP
        self.plot.set_options(titles, self._wanted or usual)
        self.outcome.set_options(outcomes, self.outcome.value if self.outcome.values else None)
        super().show_results(results)

    def _choose(self, plot: object) -> None:
        self._wanted = plot
        self.draw()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._settled.start()

    def _refit(self) -> None:
        if self.picture.size() != self._room:
            self.redraw()

    def draw(self) -> None:
        """Renders the chosen plot in the background, at the size of the tab."""
        plot, results, scale = self.plot.value, self.results, self.devicePixelRatioF()
        self.measure.setVisible(plot is CohortPlot.DISTRIBUTION)
        self.outcome.setVisible(plot is StudyPlot.TRAJECTORIES and bool(self.outcome.values))
        self.picture.setAccessibleName(self.plot.currentText())
        self.picture.setText("Drawing…")
        self._save.setEnabled(False)
        self._who.clear()
        fill(self._gaps)
        zoom = ZOOM if isinstance(plot, StudyPlot) else 1
        self._room = self.picture.size()
        size, measure = self._room / zoom, str(self.measure.value)
        scope, members = self.scope, self.members
        outcome = str(self.outcome.value) if self.outcome.values else ""

        if isinstance(plot, CohortPlot):
            included = scope.study and plot is not CohortPlot.WEAR_MAP
            count = len(analysis.members_plotted(scope, members, plot))
            self._who.setText(f"{count:,} included" if included else f"All {count:,}")
        elif results and plot is StudyPlot.TRAJECTORIES:
            fill(self._gaps, *(self.gap_card(e) for e in results.gaps if e is not Gap.NO_ARMS))
            if not outcome:
                self.task.cancel()
                self.picture.setText("No one has data in a window.")
                return

        def work(progress: Progress) -> tuple[Plot, bytes]:
            if isinstance(plot, CohortPlot):
                draw = analysis.plot_of(self.clinic, scope, members, plot, measure, progress)
                made = Plot(draw, analysis.SAVED_INCHES)
            else:
                assert results is not None
                by_window = plot is StudyPlot.TRAJECTORIES
                made = results.trajectories(outcome) if by_window else results.average_day()
            return made, analysis.picture(made.draw, (size.width(), size.height()), scale * zoom)

        def show(found: tuple[Plot, bytes]) -> None:
            self._drawn, image = found[0], QPixmap()
            image.loadFromData(found[1])
            image.setDevicePixelRatio(scale)
            self.picture.setPixmap(image)
            self._save.setEnabled(True)
            self._refit()

        self.task.start(work, show, lambda error: self.picture.setText(explain(error)))

    def _save_plot(self) -> None:
        if self._drawn:
            self.save_plot(self._drawn, self.plot.currentText().lower(), self._who.setText)


class StatisticsView(CohortView):
    """The tables of statistics of the clinic's patients or a group, each of which can be saved."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._tables = column(margin=8, spacing=14)
        self.setLayout(column(scrolling(self._tables, "Statistics")))

    def draw(self) -> None:
        """Works out the tables in the background, and shows them."""
        fill(self._tables)
        work = partial(analysis.tables_of, self.clinic, self.scope, self.members)
        self.task.start(lambda _: work(), self._show)

    def _show(self, results: list[ResultTable]) -> None:
        note = label("p-values are not adjusted for the number of tests.", "small")
        fill(self._tables, *(TableSection(self, Table(each)) for each in results), note, None)
