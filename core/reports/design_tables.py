"""Puts a study's arms, windows and variables into tables to read."""

from collections.abc import Mapping, Sequence
from datetime import date

import pandas as pd

from core.cohort.outcomes import Outcome, arms_of
from core.cohort.statistics import NONE
from core.cohort.variables import ARM, Variable
from core.cohort.windows import Schedule, Window
from core.formatting import counted, long_date
from core.reports.effect_tables import average
from core.result_table import ResultTable


def arms_table(participants: pd.DataFrame) -> ResultTable:
    """Returns each arm's size, with the reference first."""
    sizes, arms = participants[ARM].value_counts(), arms_of(participants)
    rows = [
        [arm, f"{sizes[arm]:,}", f"Compared with {arms[0]}" if at else "The reference"]
        for at, arm in enumerate(arms)
    ]
    if arms and (unplaced := participants[ARM].isna().sum()):
        rows.append(["No arm", f"{unplaced:,}", "Left out of the effects"])
    return ResultTable("Arms", ["Arm", "Participants", "In the analysis"], rows)


def schedule_table(windows: Sequence[Window]) -> ResultTable:
    """Returns each window's start and end, and how many people have their own."""
    rows = []
    for at, name in enumerate(Schedule(windows).names):
        named = [each for each in windows if each.name == name]
        ends = [_day(end) for e in named if not e.patient_id for end in (e.start, e.end)]
        own = sum(bool(each.patient_id) for each in named)
        apart = counted(own, "participant") if own else "No one"
        rows.append([name, "Follow-up" if at else "Baseline", *(ends or [NONE, NONE]), apart])
    columns = ["Window", "In the analysis", "Start", "End", "Set separately for"]
    return ResultTable("Measurement windows", columns, rows)


def variables_table(variables: Mapping[str, Variable]) -> ResultTable:
    """Returns the study's own variables, with their kinds."""
    rows = [[e.label, name, e.kind.value, ", ".join(e.levels)] for name, e in variables.items()]
    return ResultTable("The study's own variables", ["Heading", "Column", "Kind", "Levels"], rows)


def person_by_window(windows: pd.DataFrame, outcomes: Sequence[Outcome]) -> ResultTable:
    """Returns each person's wear and a few outcomes in each window."""
    cells = {
        "ID": windows["patient_id"],
        "Arm": [NONE if pd.isna(each) else each for each in windows[ARM]],
        "Window": windows["window"],
        "Start": map(_day, windows["start"]),
        "End": map(_day, windows["end"]),
        "Valid days": map("{} of {}".format, windows["valid_days"], windows["days"]),
        "Valid": [f"No: needs {each}" if each else "Yes" for each in windows["lacks"]],
    }
    for outcome in outcomes:
        values = outcome.values(windows)
        spread = pd.Series(values).std()
        cells[outcome.title] = [NONE if pd.isna(x) else average(outcome, x, spread) for x in values]
    rows = [list(row) for row in zip(*cells.values(), strict=True)]
    return ResultTable("Each person in each window", list(cells), rows)


def _day(day: object) -> str:
    if isinstance(day, date):
        return long_date(day)
    return f"Day {day}" if isinstance(day, int) else NONE
