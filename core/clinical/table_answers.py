"""What a table's row may add to a patient's record. A table may be old, or be imported twice."""

from collections.abc import Mapping, Sequence
from datetime import date
from math import isclose

from core.clinical.chart import CLEARANCE_TERMS, Chart, Observation
from core.clinical.fields import FIELDS, Answer
from core.clinical.worse import worse

# A pressure is one reading, so it is a repeat only if both its numbers are.
_PAIRS = [(f"{at}systolic", f"{at}diastolic") for at in ("", "lying_", "standing_")]
_PARTNER = dict(_PAIRS) | {second: first for first, second in _PAIRS}

Answers = dict[str, Answer]


def same(one: Answer | None, other: Answer | None) -> bool:
    """Whether two answers agree, though a number may have passed through another unit."""
    if isinstance(one, float | int) and isinstance(other, float | int):
        return isclose(one, other, rel_tol=1e-6)
    return one == other


def from_dated(given: Answers, day: date, stored: Sequence[Observation]) -> Answers:
    """The answers that were never recorded for that day, so that one which has since been
    corrected does not come back."""
    then = [each for each in stored if each.measured_on == day]
    new = {name: answer for name, answer in given.items() if not _repeats(name, given, then)}
    if "clearance_date" in new:  # which withdraws the terms that it does not come with
        new |= {name: given[name] for name in CLEARANCE_TERMS if name in given}
    return new


def from_undated(given: Answers, chart: Chart, stored: Sequence[Observation]) -> Answers:
    """What to record as today's. It adds findings, removes none, and repeats no measurement."""
    new = _clearance(given, chart, stored)
    for name, answer in given.items():
        if name == "clearance_date" or name in CLEARANCE_TERMS:
            continue
        current = chart.answers.get(name)
        careful = worse(name, answer if current is None else current, answer)
        if careful is None:
            if not _repeats(name, given, stored):
                new[name] = answer
        elif current is None and careful is True and _repeats(name, given, stored):
            # A clinician withdrew it. It comes back only if it is a finding.
            new |= {name: True} if worse(name, True, False) else {}
        elif not same(careful, current):
            new[name] = careful
    if (
        "fracture_date" in new
        and given.get("full_weight_bearing")
        and chart.says("full_weight_bearing")
    ):
        new["full_weight_bearing"] = True  # which a new fracture would otherwise withdraw
    return new


def _clearance(given: Answers, chart: Chart, stored: Sequence[Observation]) -> Answers:
    """A later clearance whole, or else whatever makes the stored one stricter."""
    terms = {name: given[name] for name in CLEARANCE_TERMS if name in given}
    day, held = given.get("clearance_date"), chart.day("clearance_date")
    if isinstance(day, date) and day != held:
        is_new = day > (held or date.min) and not _repeats("clearance_date", given, stored)
        return {"clearance_date": day} | terms if is_new else {}
    stricter: Answers = {}
    for name, answer in terms.items():
        if (current := chart.answers.get(name)) is None:
            stricter |= {} if _repeats(name, given, stored) else {name: answer}
        elif (careful := worse(name, current, answer)) is not None and not same(careful, current):
            stricter[name] = careful
    return stricter


def _repeats(name: str, given: Mapping[str, Answer], stored: Sequence[Observation]) -> bool:
    def days(field: str) -> set[date]:
        return {e.measured_on for e in stored if e.field == field and same(e.answer, given[field])}

    partner = _PARTNER.get(name, "")
    return bool(days(name) & days(partner) if partner in given else days(name))


def passed_over(given: Answers, chart: Chart, day: date | None = None) -> list[str]:
    """The questions whose answers, once a row is saved, are not the row's. `day` is its date."""
    return [
        name
        for name, answer in given.items()
        if name in FIELDS
        and not same(
            answer, chart.history.get(name, {}).get(day) if day else chart.answers.get(name)
        )
    ]
