"""Turns one's own people into the table that the mortality model learns from."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date

import pandas as pd

from core.clinical.chart import Chart, Observation
from core.clinical.charting import chart_on
from core.clinical.patient import Patient
from core.errors import UserError
from core.lab.evaluation.censoring import MOST_LOST, censoring_weights
from core.lifelog.days import Day
from core.models.risk.inputs import CLINICAL, CLINICAL_NAMES, pulse_may_be_slowed
from core.models.risk.model import Walking, lacks_inputs, walking_of
from core.models.risk.optional import OPTIONAL_NAMES, recent_values

HORIZON, HORIZON_DAYS = 60, 1826  # five years, in months and in days
OWN_STEPS = {"own devices": list(Walking._fields)}
# Working floors, below which the folds are all but empty. They promise no accuracy.
LEAST_PEOPLE, LEAST_DEATHS, LEAST_DEATHS_FOR_INPUT = 500, 100, 50
LEAST_TO_RECALIBRATE = 25  # deaths, and as many survivors
NO_CHART, TOO_RECENT = "No complete adult assessment", "Assessed under five years before the close"


@dataclass(frozen=True)
class RiskCohort:
    """Holds a row for each person.

    The columns are the inputs, `person` (a number of no meaning), `has_steps`, `months` followed,
    `seen_to_die` in five years, `died` (NaN if unknown), and `stands_for`: how many people the row
    counts as, once those lost to follow-up are made up for. One's own people also have
    `slowed`, for a medicine that slows the pulse.
    """

    people: pd.DataFrame
    steps: dict[str, list[str]]  # each step algorithm's two columns. Empty if steps are not used
    survey: bool = False  # NHANES, which also has `cycle`, `race` and `survey_weight`
    left_out: dict[str, int] = field(default_factory=dict)
    outside: pd.DataFrame | None = None  # patients of another country, never trained on


@dataclass(frozen=True)
class CohortPatient:
    """Holds what is known of one person."""

    patient: Patient
    observations: Sequence[Observation]
    days: Sequence[Day] = ()


def own_cohort(members: Iterable[CohortPatient], window_days: int) -> RiskCohort:
    """Builds a cohort, with steps from within `window_days` of each first complete assessment."""
    rows, left_out = [], Counter[str]()
    for member in members:
        if chart := _first_chart(member):
            rows.append(_row(member, chart, window_days))
        else:
            left_out[NO_CHART] += 1
    columns = [*CLINICAL_NAMES, *OPTIONAL_NAMES, "slowed", "began", "died_on", "alive_on"]
    everyone = pd.DataFrame(rows, columns=columns, dtype=float)
    if everyone["alive_on"].isna().all():
        raise UserError(
            f"Of {len(everyone):,} people with a complete adult assessment, none has a date last "
            "known alive (alive_on). Record it for the living, and died_on for the dead."
        )
    # Chosen by date alone. Of the recently assessed, only the dead have a known outcome.
    in_time = everyone["began"] + HORIZON_DAYS <= everyone["alive_on"].max()
    left_out[TOO_RECENT] = int((~in_time).sum())
    people = _followed(everyone[in_time].reset_index(drop=True))
    _check(people, left_out)
    people["stands_for"] = censoring_weights(
        people.pop("days").to_numpy(), people["died"].to_numpy()
    )
    walkers = people.loc[people["has_steps"], "died"]
    enough = min((walkers == 1).sum(), (walkers == 0).sum()) >= LEAST_DEATHS_FOR_INPUT
    return RiskCohort(people, OWN_STEPS if enough else {}, left_out=dict(left_out))


def _first_chart(member: CohortPatient) -> Chart | None:
    visits = sorted({each.measured_on for each in member.observations})
    charts = (chart_on(member.patient, member.observations, day) for day in visits)
    return next((chart for chart in charts if not lacks_inputs(chart)), None)


def _row(member: CohortPatient, chart: Chart, window_days: int) -> list[float | None]:
    latest = chart_on(member.patient, member.observations, date.max)
    died_on, alive_on = latest.day("died_on"), latest.day("alive_on")
    if died_on and died_on < max(chart.as_of, alive_on or chart.as_of):
        raise UserError(
            f"Patient {member.patient.patient_id} was assessed or known alive after their date of "
            "death. Correct the dates. In a table, the assessment's date is measured_on."
        )
    near = [day for day in member.days if abs((day.date - chart.as_of).days) <= window_days]
    return [
        *(each.read(chart) for each in CLINICAL),
        *recent_values(chart),
        *(walking_of(chart, near)[0] or (None, None)),
        pulse_may_be_slowed(chart),
        *(day.toordinal() if day else None for day in (chart.as_of, died_on, alive_on)),
    ]


def _followed(people: pd.DataFrame) -> pd.DataFrame:
    """Turns the dates, which could name someone, into lengths of time."""
    days = (people["died_on"].fillna(people["alive_on"]) - people["began"]).fillna(0).clip(lower=0)
    dead = people["died_on"].notna() & (days <= HORIZON_DAYS)
    return people.drop(columns=["began", "died_on", "alive_on"]).assign(
        person=people.index,
        has_steps=people["steps"] > 0,
        days=days.clip(upper=HORIZON_DAYS),
        months=(days * HORIZON // HORIZON_DAYS).clip(upper=HORIZON),
        seen_to_die=dead.astype(int),
        died=dead.astype(float).where(dead | (days >= HORIZON_DAYS)),
    )


def _check(people: pd.DataFrame, left_out: Counter[str]) -> None:
    known, deaths = people["died"].count(), int(people["died"].sum())
    if (lost := len(people) - known) > MOST_LOST * len(people):
        raise UserError(
            f"Of {len(people):,} people assessed over five years ago, {lost:,} are not known to "
            "have died or to have lived five years, so deaths would seem commoner than they are. "
            f"Bring alive_on up to date. The working limit is {MOST_LOST:.0%}."
        )
    if min(deaths, known - deaths) < LEAST_TO_RECALIBRATE:
        raise _too_few(people, left_out)


def check_enough_to_train(cohort: RiskCohort) -> None:
    """Refuses a cohort that is too small for a model of its own."""
    known, deaths = cohort.people["died"].count(), cohort.people["died"].sum()
    if known < LEAST_PEOPLE or min(deaths, known - deaths) < LEAST_DEATHS:
        raise _too_few(cohort.people, Counter(cohort.left_out))


def _too_few(people: pd.DataFrame, left_out: Counter[str]) -> UserError:
    return UserError(
        f"A new risk model needs {LEAST_PEOPLE} people followed for five years from a complete "
        f"assessment, of whom at least {LEAST_DEATHS} died in that time and {LEAST_DEATHS} lived. "
        f"Recalibrating needs {LEAST_TO_RECALIBRATE} of each. These are working floors. There are "
        f"{people['died'].count():,}, of whom {people['died'].sum():,.0f} died. "
        f"Another {left_out[NO_CHART]:,} have no complete adult assessment, and "
        f"{left_out[TOO_RECENT]:,} were assessed under five years before the latest alive_on."
    )


def with_usual_pulse(people: pd.DataFrame, usual: float) -> pd.DataFrame:
    """Raises to `usual` each pulse that a medicine may have slowed, as an assessment does."""
    pulse = people["resting_hr"]
    return people.assign(resting_hr=pulse.mask((people["slowed"] == 1) & (pulse < usual), usual))
