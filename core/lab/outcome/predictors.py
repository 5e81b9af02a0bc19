"""Gathers each participant's predictors, from nothing later than the start of their follow-up."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from datetime import date
from typing import Any

import numpy as np
import pandas as pd

from core.clinical.fields import UNABLE_AT_ZERO
from core.cohort.deidentify import OLDEST_SHOWN
from core.cohort.measures import PERIOD_METRICS, period_measures
from core.cohort.study import Participant, Study
from core.cohort.variables import ARM, SITE, VariableKind
from core.lab.outcome.columns import NO, YES, ColumnGroup, StudyColumn, items_in
from core.lab.outcome.follow_up import start_of
from core.lab.outcome.headings import DAYS_A_YEAR
from core.lab.outcome.question import OutcomeQuestion
from core.lifelog.days import Day


def predictor_table(
    study: Study, columns: Sequence[StudyColumn], question: OutcomeQuestion
) -> pd.DataFrame:
    """Returns a row for each participant, with numbers as floats and categories as text."""
    people = study.participants
    starts = [start_of(each, question) for each in people]
    rows = list(map(_answers, people, starts))
    if any(each.group is ColumnGroup.WEARABLE for each in columns):
        for row, measures in zip(rows, _wearable(study, starts), strict=True):
            row.update(measures)
    # Each list is read once, however many conditions and medicines are columns.
    for field in {each.listed_in for each in columns if each.listed_in}:
        own = [each.name for each in columns if each.listed_in == field]
        for row in rows:
            held = items_in(field, text) if (text := row.get(field)) else {}
            row.update({name: text and (YES if name in held else NO) for name in own})
    return pd.DataFrame({each.name: _values(each, rows) for each in columns})


def _answers(person: Participant, start: date | None) -> dict[str, Any]:
    """The latest value of each, where undated rows fill what is still blank."""
    found: dict[str, Any] = {}
    for day, values in person.visits.items():
        if day is None or (start and day <= start):
            found |= values
    found |= {name: person.overall.values.get(name) for name in (ARM, SITE)}
    found["age"] = person.member.measures.get("age")
    if found["age"] and start and person.baseline_on:
        found["age"] += int((start - person.baseline_on).days / DAYS_A_YEAR)
    if "female" in person.member.traits:
        found["sex"] = "female" if person.member.traits["female"] else "male"
    return found


def _wearable(study: Study, starts: Sequence[date | None]) -> Iterator[dict[str, Any]]:
    """Yields the measures of the baseline window, or of all days, as far as the start."""
    rows_of = study.days["patient_id"].to_pandas().to_frame("who").groupby("who").indices
    days = study.days.select([e.name for e in fields(Day) if e.name in study.days.column_names])
    for person, start in zip(study.participants, starts, strict=True):
        period = (person.periods or [person.overall])[0]
        last = min(period.span.end or date.max, date.fromisoformat(person.member.as_of))
        if period.lacks or start is None:
            yield {}
        elif last <= start:
            yield dict(zip(PERIOD_METRICS, period.measures, strict=True))
        else:  # a study keeps no hours of single days, so these have no rhythm
            own = (Day(**row) for row in days.take(rows_of[person.patient_id]).to_pylist())
            early = [each for each in own if (period.span.start or date.min) <= each.date <= start]
            yield {} if study.rules.lacks(early) else period_measures(early, {}, study.rules)


def _values(column: StudyColumn, rows: Sequence[dict[str, Any]]) -> pd.Series:
    given = [row.get(column.name) for row in rows]
    if column.kind is VariableKind.CATEGORY:
        return pd.Series(given, dtype=object)
    numbers = pd.Series(given, dtype=float).replace([np.inf, -np.inf], np.nan)
    if UNABLE_AT_ZERO.get(column.name):  # being unable is a result, and not the quickest
        numbers = numbers.mask(numbers == 0, numbers.max())
    return numbers.clip(upper=OLDEST_SHOWN) if column.capped else numbers
