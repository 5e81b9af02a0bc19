"""Describes a study's participants at baseline, by arm.

It has no p-values: between randomised arms, a difference at baseline can only be chance (CONSORT).
"""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from core.clinical.fields import FIELDS, UNABLE_AT_ZERO
from core.cohort.member import MEASURES, TRAITS
from core.cohort.outcomes import Outcome, arms_of, outcome_of, periods_of, unwrapped
from core.cohort.statistics import NONE
from core.cohort.variables import ARM, Variable, VariableKind
from core.reports.effect_tables import average, mean_and_sd
from core.result_table import ResultTable

WEARABLE = (
    *("mean_steps", "mean_mvpa_minutes", "mean_active_minutes", "mean_light_minutes"),
    *("mean_sedentary_minutes", "mean_peak_cadence", "mean_resting_heart_rate"),
    *("mean_sleep_minutes", "mean_estimated_sleep_minutes"),
)
_CLINICAL = (
    *(name for name in MEASURES if name in FIELDS),
    *("weight_kg", "systolic", "diastolic", "falls_last_year", "grip_kg", *UNABLE_AT_ZERO),
)
Groups = Mapping[str, np.ndarray]  # each column's heading, and whether each person is in it
Rows = Iterator[list[str]]


def baseline_table(
    participants: pd.DataFrame,
    windows: pd.DataFrame | None = None,
    variables: Iterable[Variable] = (),
    wearable: Iterable[str] = WEARABLE,
    title: str = "Baseline characteristics",
) -> ResultTable:
    """Returns a column for each arm and one for everyone in `participants`, valid or not.

    It shows the numbers and categories among the study's own `variables`, never their text or
    dates. The `wearable` columns are those of the first window, or else of all a person's days,
    and are missing for anyone who is not valid there. Percentages are of those who are known.
    """
    people = participants.set_index("patient_id")
    periods, names = periods_of(participants, pd.DataFrame() if windows is None else windows)
    worn = periods[periods["window"] == names[0]].set_index("patient_id").reindex(people.index)
    groups, rows = _groups(people), list[list[str]]()
    for name in (name for name in _CLINICAL if name in people):
        rows += _numbers(outcome_of(name), people, groups)
    for name in (name for name in TRAITS if name in people):
        rows += _counts(people[name], {TRAITS[name]: True}, TRAITS[name], groups)
    for each in variables:
        if not each.own or each.name == ARM or each.name not in people:
            continue
        if each.kind is VariableKind.NUMBER:
            rows += _numbers(outcome_of(each.name, each.label), people, groups)
        elif each.kind is VariableKind.CATEGORY:
            levels = {f"{each.label}: {level}": level for level in each.levels}
            rows += _counts(people[each.name], levels, each.label, groups)
    for name in (name for name in wearable if name in worn):
        rows += _numbers(outcome_of(name), worn, groups)
    return ResultTable(title, ["Characteristic", "Statistic", *groups], rows)


def _groups(people: pd.DataFrame) -> Groups:
    arms = {arm: (people[ARM] == arm).to_numpy(bool, na_value=False) for arm in arms_of(people)}
    named = list(arms.items())
    if arms and (unplaced := ~np.any(list(arms.values()), axis=0)).any():
        named.append(("No arm", unplaced))
    named.append(("Overall", np.ones(len(people), bool)))
    return {f"{name} (n = {among.sum():,})": among for name, among in named}


def _numbers(outcome: Outcome, table: pd.DataFrame, groups: Groups) -> Rows:
    values = outcome.values(table)
    known = ~np.isnan(values)
    if known.any():
        line = unwrapped(values) if outcome.clock else values
        samples = [np.array([]) if line is None else line[x & known] for x in groups.values()]
        sds = (each.std(ddof=1) for each in samples if len(set(each)) > 1)
        spread = min(sds, default=np.nan)
        means, medians = zip(*(_described(outcome, each, spread) for each in samples), strict=True)
        yield [outcome.title, "Mean ± SD", *means]
        yield [outcome.title, "Median (quartiles)", *medians]
    yield from _missing(outcome.title, known, groups)


def _described(outcome: Outcome, values: np.ndarray, spread: float) -> tuple[str, str]:
    if not len(values):
        return NONE, NONE
    sd = values.std(ddof=1) if len(values) > 1 else np.nan
    low, middle, high = (average(outcome, q, spread) for q in np.percentile(values, [25, 50, 75]))
    return mean_and_sd(outcome, values.mean(), sd, spread), f"{middle} ({low} to {high})"


def _counts(column: pd.Series, levels: Mapping[str, Any], title: str, groups: Groups) -> Rows:
    if (known := column.notna().to_numpy()).any():
        for words, level in levels.items():
            has = (column == level).to_numpy(bool, na_value=False)
            yield [words, "n (%)", *_shares(has, known, groups)]
    yield from _missing(title, known, groups)


def _shares(has: np.ndarray, known: np.ndarray, groups: Groups) -> Iterator[str]:
    for among in groups.values():
        count, of = (has & among).sum(), (known & among).sum()
        yield f"{count:,} ({count / of:.0%})" if of else NONE


def _missing(title: str, known: np.ndarray, groups: Groups) -> Rows:
    if known.any() and not known.all():
        cells = (f"{(known & x).sum():,} ({(~known & x).sum():,})" for x in groups.values())
        yield [title, "Known (missing)", *cells]
