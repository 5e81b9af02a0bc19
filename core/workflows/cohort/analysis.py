"""Makes a cohort's plots and tables, and saves them."""

from collections.abc import Sequence
from enum import Enum, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.cohort.member import Member
from core.cohort.scope import Scope
from core.errors import UserError
from core.files import writing
from core.progress import Progress
from core.result_table import ResultTable
from core.store.clinic import Clinic
from core.workflows.cohort import study
from core.workflows.cohort.members import shown_ids
from core.workflows.roles import CLINICIAN, RESEARCHER, open_to

if TYPE_CHECKING:
    from core.reports.figures import Draw

SAVED_INCHES, SAVED_DPI = (10, 6), 200


class CohortPlot(Enum):
    """The plots that can be drawn of a cohort."""

    WEAR_MAP = auto()
    DISTRIBUTION = auto()
    CORRELATIONS = auto()
    PAIRS = auto()
    BMI_AGAINST_AGE = auto()
    LEVELS_BY_HOUR = auto()


def members_plotted(scope: Scope, members: Sequence[Member], plot: CohortPlot) -> list[Member]:
    """Returns whom a plot shows: a study's included participants, but everyone on a wear map."""
    if scope.study and plot is not CohortPlot.WEAR_MAP:
        return [each for each in members if not each.lacks]
    return list(members)


@open_to(CLINICIAN, RESEARCHER)
def plot_of(
    clinic: Clinic,
    scope: Scope,
    members: Sequence[Member],
    plot: CohortPlot,
    measure: str,
    progress: Progress,
) -> "Draw":
    """Gathers a plot's data, and returns a function that draws it."""
    from core.reports import cohort_plots as plots

    real = shown_ids(clinic, scope)
    if plot is CohortPlot.WEAR_MAP:
        cells = study.wear_map(clinic, scope, list(real.values()), progress)
        return partial(plots.wear_map, list(real), cells, bool(scope.study))
    shown = members_plotted(scope, members, plot)
    if plot is CohortPlot.LEVELS_BY_HOUR:
        ids = [real[each.patient_id] for each in shown if each.patient_id in real]
        return partial(plots.levels_by_hour, study.levels_by_hour(clinic, ids, progress))
    frame = plots.frame_of(shown)
    if plot is CohortPlot.DISTRIBUTION:
        return partial(plots.distribution, frame, measure)
    draw = {
        CohortPlot.CORRELATIONS: plots.correlations,
        CohortPlot.PAIRS: plots.pairs,
        CohortPlot.BMI_AGAINST_AGE: plots.bmi_against_age,
    }
    return partial(draw[plot], frame)


def picture(draw: "Draw", pixels: tuple[int, int], scale: float) -> bytes:
    """Returns a plot as a PNG of this size, at the screen's scale."""
    from core.reports.figures import render_figure

    return render_figure(draw, "png", (pixels[0] / 96, pixels[1] / 96), 96 * scale)


@open_to(CLINICIAN, RESEARCHER)
def save_plot(clinic: Clinic, scope: Scope, draw: "Draw", path: Path) -> None:
    """Saves a plot as PNG, SVG or PDF, and records that in the audit trail."""
    from core.reports.figures import render_figure

    if (form := path.suffix.lower()[1:]) not in ("png", "svg", "pdf"):
        raise UserError(f"A plot cannot be saved as “{path.suffix}”. Use .png, .svg or .pdf.")
    content = render_figure(draw, form, SAVED_INCHES, SAVED_DPI)
    with clinic.changing() as change, writing(path) as file:
        change.audit("saved a plot", detail=str(scope))
        file.write(content)


@open_to(CLINICIAN, RESEARCHER)
def tables_of(clinic: Clinic, scope: Scope, members: Sequence[Member]) -> list[ResultTable]:
    """Returns the tables of exclusions, baseline values, and included against excluded."""
    from core.cohort import statistics
    from core.reports.baseline_table import baseline_table
    from core.reports.data_set import participant_rows

    included = participant_rows([each for each in members if not each.lacks]).to_pandas()
    return [
        statistics.exclusions([each.lacks for each in members], study.rules_of(clinic, scope)),
        baseline_table(included, title=f"Baseline of the {len(included):,} included"),
        statistics.included_against_excluded(members),
    ]


@open_to(CLINICIAN, RESEARCHER)
def save_table(clinic: Clinic, result: ResultTable, path: Path) -> None:
    """Saves a table in the format of the path's suffix, and records that in the audit trail."""
    from core.reports.data_set import write_result
    from core.reports.table_files import writer_for

    write = writer_for(path.suffix, for_excel=True)
    with clinic.changing() as change, writing(path) as file:
        change.audit("saved a table", detail=result.title)
        write_result(write, file, result)
