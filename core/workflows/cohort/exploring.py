"""A cohort's plots and tables, to see and to save."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from core.cohort.member import Member
from core.errors import UserError
from core.models.card import Result
from core.progress import Progress
from core.reports.output import writing
from core.store.clinic import Clinic
from core.workflows.cohort import study
from core.workflows.cohort.members import Scope

if TYPE_CHECKING:
    from core.reports.figures import Draw

PLOTS = WEAR, SPREAD, CORRELATIONS, PAIRS, BMI, HOURS = (
    *("Wear map", "Distribution by sex and age", "Correlations", "Pair plot"),
    *("BMI against age", "Levels by hour"),
)
SAVED_INCHES, SAVED_DPI = (10, 6), 200


def plot_of(
    clinic: Clinic,
    scope: Scope,
    members: Sequence[Member],
    plot: str,
    measure: str,
    progress: Progress,
) -> "Draw":
    """A study's plots are of those included, apart from the wear map."""
    from core.reports import cohort_plots as plots

    if plot == WEAR:
        return partial(plots.wear_map, *study.wear_map(clinic, scope, progress), bool(scope.study))
    shown = [each for each in members if not (scope.study and each.lacks)]
    if plot == HOURS:
        ids = [each.patient_id for each in shown]
        return partial(plots.levels_by_hour, study.levels_by_hour(clinic, ids, progress))
    frame = plots.frame_of(shown)
    if plot == SPREAD:
        return partial(plots.distribution, frame, measure)
    draw = {CORRELATIONS: plots.correlations, PAIRS: plots.pairs, BMI: plots.bmi_against_age}
    return partial(draw[plot], frame)


def picture(draw: "Draw", pixels: tuple[int, int], scale: float) -> bytes:
    from core.reports.figures import rendered

    return rendered(draw, "png", (pixels[0] / 96, pixels[1] / 96), 96 * scale)


def save_plot(clinic: Clinic, scope: Scope, draw: "Draw", path: Path) -> None:
    from core.reports.figures import rendered

    if (form := path.suffix.lower()[1:]) not in ("png", "svg"):
        raise UserError(f"A plot cannot be saved as “{path.suffix}”. Use .png or .svg.")
    content = rendered(draw, form, SAVED_INCHES, SAVED_DPI)
    with clinic.changing() as change, writing(path) as file:
        change.audit("saved a plot", detail=str(scope))
        file.write(content)


def tables_of(clinic: Clinic, scope: Scope, members: Sequence[Member]) -> list[Result]:
    from core.cohort import statistics

    return [
        statistics.exclusions([each.lacks for each in members], study.rules_of(clinic, scope)),
        statistics.baseline([each for each in members if not each.lacks]),
        statistics.included_against_excluded(members),
    ]


def save_table(clinic: Clinic, result: Result, path: Path) -> None:
    from core.reports.data_set import write_result

    with clinic.changing() as change:
        change.audit("saved a table", detail=result.title)
        write_result(path, result)
