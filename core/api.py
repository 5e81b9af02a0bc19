"""What `import striderx` gives a researcher. docs/python.md has a worked analysis."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property, partial
from typing import TYPE_CHECKING, Literal, Unpack

import pandas as pd
import pyarrow as pa

from core.api_arguments import (
    ANSWERS,
    FilePath,
    Names,
    Reading,
    Table,
    as_arm,
    as_date,
    as_names,
    as_options,
    as_path,
    as_paths,
    as_rules,
    as_table,
    naming_keywords,
    warn,
    workers_for,
)
from core.cohort import tables
from core.cohort.study import Study
from core.errors import UserError
from core.formatting import counted
from core.readers.import_checks import ImportAnswers
from core.reports.data_frames import joined_frame, result_frame, typed
from core.reports.import_report import ImportStatus, report_of
from core.reports.tables import SCHEMAS
from core.store.clinic import Clinic as Session
from core.workflows.cohort.file_study import StudySource
from core.workflows.roles import CLINICIAN, roles_held
from core.workflows.start import local_timezone

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from core.reports.figures import Draw

__all__ = ["Clinic", "StudyData", "UserError", "assess", "open_clinic", "read"]

_ASSESSED = (
    *("patient_id", "as_of", "decision", "risk_class", "risk_probability", "risk_low", "risk_high"),
    *("risk_at_least", "risk_unavailable", "falls_tier", "bmi_pulse_class", "declined"),
)


@dataclass(eq=False, repr=False)
class StudyData:
    """One person's data or a study's, from `read` or `Clinic.study`.

    Each table is made when it is first used, and starts with `patient_id`.
    """

    _study: Study
    _long_table: Callable[[str], pd.DataFrame]
    notes: list[str] = field(default_factory=list)  # all that reading the files had to say
    _identified: bool = True

    def __repr__(self) -> str:
        people, days = len(self._study.participants), len(self._study.days)
        counts = (
            counted(people, "participant"),
            counted(days, "day"),
            counted(len(self.notes), "note"),
        )
        return f"<StudyData: {', '.join(counts)}>"

    @cached_property
    def minutes(self) -> pd.DataFrame:
        """A row for each person and minute. The source is read again to make it."""
        return self._long_table("minutes")

    @cached_property
    def epochs(self) -> pd.DataFrame:
        """A row for each person and quarter of an hour. The source is read again to make it."""
        return self._long_table("epochs")

    @cached_property
    def days(self) -> pd.DataFrame:
        """A row for each person and day, valid or not."""
        return self._frame(tables.days_table(self._study))

    @cached_property
    def participants(self) -> pd.DataFrame:
        """A row for each person: their baseline, and the measures of all their days."""
        return self._frame(tables.participants_table(self._study))

    @cached_property
    def visits(self) -> pd.DataFrame:
        """A row for each person and visit, with what was given at that visit."""
        return self._frame(tables.visits_table(self._study))

    @cached_property
    def windows(self) -> pd.DataFrame:
        """A row for each person and measurement window."""
        return self._frame(tables.windows_table(self._study))

    @cached_property
    def hours(self) -> pd.DataFrame:
        """Each person's mean steps in each clock hour of each window."""
        return self._frame(tables.hours_table(self._study))

    def _frame(self, table: pa.Table) -> pd.DataFrame:
        return typed(tables.as_frame(table, self._study), table.schema)

    def baseline_table(self) -> pd.DataFrame:
        """Returns the baseline characteristics as text, with a column for each arm."""
        from core.reports.baseline_table import baseline_table

        variables = self._study.variables.values()
        return result_frame(baseline_table(self.participants, self.windows, variables))

    def effects(
        self, outcomes: Names | None = None, covariates: Names | None = None
    ) -> pd.DataFrame:
        """Returns each arm's difference from the reference, adjusted for baseline and the
        covariates, with the columns of effects.csv. By default it analyses every outcome."""
        self._need_windows(2)
        return self._effects(outcomes, covariates)

    def _effects(self, outcomes: Names | None, covariates: Names | None) -> pd.DataFrame:
        from core.cohort.effects import effects

        chosen = None if outcomes is None else as_names(outcomes)
        return effects(self.windows, chosen, as_names(covariates or ()), self.participants)

    def methods(self, outcomes: Names | None = None, covariates: Names | None = None) -> str:
        """Returns the methods text, with references, for the `effects` of the same arguments."""
        from core.reports.methods_text import methods_text

        found, made = self._effects(outcomes, covariates), tables.StudyTables.of(self._study)
        return methods_text(self._study, made, found, with_dates=self._identified)

    def flow_diagram(self) -> "Figure":
        """Returns the diagram of who had valid data in each window, and what the others lacked."""
        from core.cohort.flow import flow_of
        from core.reports.flow_diagram import flow_diagram, flow_inches

        flow = flow_of(self.participants, self.windows)
        return _figure(partial(flow_diagram, flow), flow_inches(flow))

    def trajectories(self, outcome: str = "steps") -> "Figure":
        """Returns a plot of an outcome over the windows, by person and by arm."""
        from core.reports.study_plots import plot_inches, trajectories

        self._need_windows(1)
        return _figure(partial(trajectories, self.windows, outcome), plot_inches(self.windows))

    def average_day(self) -> "Figure":
        """Returns a plot of steps in each hour of the day, by arm and window."""
        from core.reports.study_plots import average_day, plot_inches

        draw = partial(average_day, self.hours, self.participants, self.windows)
        return _figure(draw, plot_inches(self.windows))

    def forest_plot(
        self, outcomes: Names | None = None, covariates: Names | None = None
    ) -> "Figure":
        """Returns a plot of the `effects` of the same arguments."""
        from core.reports.study_plots import forest, forest_inches

        found = self.effects(outcomes, covariates)
        return _figure(partial(forest, found, self.windows), forest_inches(found))

    def _need_windows(self, least: int) -> None:
        if self.windows["window"].nunique() < least:
            raise UserError("This needs a baseline window and a later one. Give them as windows=.")


def read(
    paths: FilePath | Iterable[FilePath],
    timezone: str | None = None,
    *,
    participants: Table | None = None,
    windows: Table | None = None,
    reference_arm: str | None = None,
    rules: str | Mapping[str, int | str] = "standard",
    intensity: Literal["most_days", "cadence", "device", "model", "either"] = "most_days",
    patient_id: str | None = None,
    skip_failed: bool = False,
    **reading: Unpack[Reading],
) -> StudyData:
    """Reads one person's export or a cohort's, as `cohort summarise` does, with no clinic.

    Args:
        paths: Files, folders or archives.
        timezone: For people whose table gives none. The default is this computer's.
        participants: A patient table, with `arm`, `site` and any variables of your own.
        windows: A table of `window`, `start` and `end`. The first window is the baseline.
        reference_arm: The arm to compare the others with. The default is `control`, or else the
            first in the table.
        rules: "standard", "choi", "troiano" or "weekend", or changes to the standard rules,
            such as `{"least_valid_days": 3}` or, for accelerometers,
            `{"wear_site": "wrist", "cut_points": "migueles_wrist"}`.
        intensity: What defines light to vigorous minutes.
        patient_id: Says that all the files are this one person's.
        skip_failed: Warn of a person or file that cannot be read, in place of raising.
        **reading: `date_order`, `year`, `columns`, `encoding` and `zip_password`.
    """
    chosen, options = as_paths(paths), as_options(reading)
    with naming_keywords(), workers_for(chosen):
        source = StudySource(
            chosen,
            timezone or local_timezone(),
            as_rules(rules, intensity),
            as_table(participants, "participants"),
            as_table(windows, "windows"),
            options,
            None if patient_id is None else str(patient_id),
            as_arm(reference_arm) or "",
        )
        found = source.read()
    if found.problems and not skip_failed:
        remedies = [ANSWERS[each] for each in sorted(found.questions, key=str)]
        remedies.append("To go on without these, pass skip_failed=True.")
        raise UserError("\n".join([*found.problems, *remedies]))
    warn([*found.problems, *found.warnings])

    def long_table(kind: str) -> pd.DataFrame:
        with workers_for(chosen):
            return joined_frame(source.rows(kind, found), SCHEMAS[kind], found.zone)

    return StudyData(found.study, long_table, [*found.problems, *found.warnings, *found.notes])


def assess(
    patient_table: Table, as_of: date | str | None = None, **reading: Unpack[Reading]
) -> pd.DataFrame:
    """Returns a row for each patient in a table, with no clinic.

    It has the figures of `assess --json`, where those under `risk` start with `risk_`, and the
    screening's `decision`, `reasons` and `cautions`. `as_of` uses only what was known on a date.
    """
    from core.workflows.table_assessment import assess_table

    table = as_table(patient_table, "patient_table")
    if table is None:
        raise TypeError("patient_table must be a DataFrame or a path.")
    with naming_keywords():
        rows, said = assess_table(table, as_date(as_of), as_options(reading))
    warn(said)
    for row in rows:
        if risk := row.pop("risk"):
            risk["low"], risk["high"] = risk.pop("interval") or (None, None)
            row["risk"] = risk
    frame = pd.json_normalize(json.loads(json.dumps(rows)), sep="_")  # so no cell is an enum
    frame = frame.reindex(columns=[*dict.fromkeys([*_ASSESSED, *frame])])
    return frame.astype({"as_of": "datetime64[us]", "risk_at_least": "boolean"})


class Clinic:
    """A clinic that `open_clinic` has opened. Each call checks the user's roles, and is audited."""

    def __init__(self, session: Session) -> None:
        self._session: Session | None = session

    @property
    def _open(self) -> Session:
        if self._session is None:
            raise UserError("The clinic is closed. Do this inside the `with open_clinic` block.")
        return self._session

    def studies(self) -> list[str]:
        """Returns the names of the clinic's studies."""
        from core.workflows.cohort.members import scopes

        return [each.study for each in scopes(self._open) if each.study]

    def study(self, name: str, *, reference_arm: str | None = None) -> StudyData:
        """Returns a study. Anyone who is not a clinician gets pseudonyms, shifted dates and no free
        text. Its `minutes` and `epochs` must first be used while the clinic is open.
        `reference_arm` stands in place of the study's own, and is not saved."""
        from core.workflows.cohort.clinic_study import study_of
        from core.workflows.cohort.study_rows import study_rows

        def long_table(kind: str) -> pd.DataFrame:
            return joined_frame(*study_rows(self._open, name, kind))

        study = study_of(self._open, name).compared_with(as_arm(reference_arm))
        return StudyData(study, long_table, list(study.notes), CLINICIAN in roles_held(self._open))

    def patients(self) -> pd.DataFrame:
        """Returns everyone's latest answers, as `export patients` does. It is for clinicians."""
        return self._exported("patients")

    def days(self, patient_id: str | None = None) -> pd.DataFrame:
        """Returns one patient's days or everyone's, as `export days` does. It is for clinicians."""
        return self._exported("days", patient_id)

    def _exported(self, kind: str, patient_id: str | None = None) -> pd.DataFrame:
        from core.workflows.exports import exported_rows

        return joined_frame(exported_rows(self._open, kind, patient_id), SCHEMAS[kind])

    def import_study(
        self,
        name: str,
        paths: FilePath | Iterable[FilePath],
        timezone: str = "",
        *,
        participants: Table | None = None,
        windows: Table | None = None,
        reference_arm: str | None = None,
        accept_doubts: bool = False,
        replace: bool | None = None,
        **reading: Unpack[Reading],
    ) -> pd.DataFrame:
        """Imports a cohort as `import --study` does, and returns a row for each participant.

        Each is saved whole or not at all, and one who fails gives a warning. What else the import
        had to say is in the result's `attrs["notes"]`. `reference_arm` is saved with the study.
        """
        from core.workflows.cohort import importing

        chosen, options = as_paths(paths), as_options(reading)
        table, planned = as_table(participants, "participants"), as_table(windows, "windows")
        preview = importing.preview_cohort(self._open, chosen, table, options, windows=planned)
        with naming_keywords(), workers_for(chosen), preview as found:
            found.answers = ImportAnswers(accept_doubts, replace)
            found.reference_arm = as_arm(reference_arm)
            importing.import_cohort(self._open, found, name, timezone)
        failed = (e for e in found.outcomes if e.unread or e.result is ImportStatus.FAILED)
        problems = [*found.cohort.unread, *(f"{each.person}: {each.note}" for each in failed)]
        problems += (ANSWERS[each] for each in sorted(found.questions, key=str))
        warn(problems := [each.replace("--replace", "replace=True") for each in problems])
        warn(found.slips)
        report = result_frame(report_of(found.outcomes))
        report.attrs["notes"] = [*problems, *found.notes, *found.cohort.skipped]
        return report.replace("--replace", "replace=True", regex=True)


@contextmanager
def open_clinic(folder: FilePath, user: str, password: str) -> Iterator[Clinic]:
    """Signs in to a clinic for the length of a `with` block, then backs it up if that is due."""
    from core.workflows.access import sign_in
    from core.workflows.backups import back_up_after_work

    clinic = Clinic(session := sign_in(as_path(folder), user, password))
    try:
        yield clinic
    finally:
        clinic._session = None
        said, damage = back_up_after_work(session)
        warn([*said, *([damage.words] if damage else [])], depth=4)


def _figure(draw: "Draw", inches: tuple[float, float]) -> "Figure":
    from core.reports.notebook_figure import figure_of

    return figure_of(draw, inches)
