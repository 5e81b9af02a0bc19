"""What a table's row may add to a patient's record. A table may be old, or be imported twice."""

from collections.abc import Mapping, Sequence
from datetime import date
from math import isclose

from core.clinical.chart import CLEARANCE_TERMS, Chart, Observation
from core.clinical.charting import chart_on, observations_of
from core.clinical.conditions import known_diseases
from core.clinical.fields import FIELDS, Answer
from core.clinical.limits import Limits
from core.clinical.screening import Decision, Screening, screen
from core.clinical.worse_answer import worse

# A pressure is one reading, so it is a repeat only if both its numbers are.
_PAIRS = [(f"{at}systolic", f"{at}diastolic") for at in ("", "lying_", "standing_")]
_PARTNER = dict(_PAIRS) | {second: first for first, second in _PAIRS}

Answers = dict[str, Answer]


def same(one: Answer | None, other: Answer | None) -> bool:
    """Returns whether two answers agree, though a number may have passed through another unit."""
    if isinstance(one, float | int) and isinstance(other, float | int):
        return isclose(one, other, rel_tol=1e-6)
    return one == other


def from_dated(given: Answers, day: date, stored: Sequence[Observation]) -> Answers:
    """Returns the answers that were never recorded for that day, so that one which has since been
    corrected does not come back."""
    then = [each for each in stored if each.measured_on == day]
    new = {name: answer for name, answer in given.items() if not _repeats(name, given, then)}
    if "clearance_date" in new:  # which withdraws the terms that it does not come with
        new |= {name: given[name] for name in CLEARANCE_TERMS if name in given}
    return new


def from_undated(given: Answers, chart: Chart, stored: Sequence[Observation]) -> Answers:
    """Returns what to record as today's. It adds findings, removes none, and repeats no
    measurement."""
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


def without_reassurance(
    new: Answers, chart: Chart, stored: Sequence[Observation], limits: Limits
) -> Answers:
    """Leaves out each undated reading that would end a hold or a precaution which the stored one
    calls for. A bad reading is a finding, and only a dated one can replace it."""
    readings = {
        name: answer
        for name, answer in new.items()
        if FIELDS[name].each_visit and name in chart.answers and worse(name, answer, answer) is None
    }
    if not readings:
        return new

    def screened(given: Answers) -> Screening:
        added = observations_of(given, chart.as_of)
        return screen(chart_on(chart.patient, [*stored, *added], chart.as_of), limits)

    before = screened({})
    if not _is_looser(screened(readings), before):
        return new
    kept = {name: answer for name, answer in new.items() if name not in readings}
    for name in readings:  # one of them may be worse than the stored one
        alone = {
            each: readings[each] for each in (name, _PARTNER.get(name, name)) if each in readings
        }
        after = screened(alone)
        adds = {*after.reasons, *after.precautions} - {*before.reasons, *before.precautions}
        if adds and not _is_looser(after, before):
            kept |= alone
    return kept


def _is_looser(after: Screening, before: Screening) -> bool:
    return (
        (before.decision is Decision.HOLD and after.decision is not Decision.HOLD)
        or (before.decision is Decision.CLEARANCE_NEEDED and after.decision is Decision.GO)
        or (before.same_day and not after.same_day)
        or after.cleared_ceiling > before.cleared_ceiling
        or not before.ruled_out <= after.ruled_out
    )


def _clearance(given: Answers, chart: Chart, stored: Sequence[Observation]) -> Answers:
    """A later clearance whole, or else whatever makes the stored one stricter."""
    terms = {name: given[name] for name in CLEARANCE_TERMS if name in given}
    day, held = given.get("clearance_date"), chart.day("clearance_date")
    if isinstance(day, date) and day != held:
        is_new = day > (held or date.min) and not _repeats("clearance_date", given, stored)
        # Whoever gave it had not seen what was found afterwards.
        later = any(items for on, items in chart.listed("symptoms") if on > day)
        unseen = later or known_diseases(chart.gained_after("conditions", day))
        return {"clearance_date": day} | terms if is_new and not unseen else {}
    stricter: Answers = {}
    for name, answer in terms.items():
        if (current := chart.answers.get(name)) is None:
            if name != "cleared_symptoms" and not _repeats(name, given, stored):
                stricter[name] = answer
        elif (careful := worse(name, current, answer)) is not None and not same(careful, current):
            stricter[name] = careful
    return stricter


def _repeats(name: str, given: Mapping[str, Answer], stored: Sequence[Observation]) -> bool:
    def days(field: str) -> set[date]:
        return {e.measured_on for e in stored if e.field == field and same(e.answer, given[field])}

    partner = _PARTNER.get(name, "")
    return bool(days(name) & days(partner) if partner in given else days(name))


def passed_over(given: Answers, chart: Chart, day: date | None = None) -> list[str]:
    """Returns the questions whose answers, once a row is saved, are not the row's. `day` is its
    date."""
    return [
        name
        for name, answer in given.items()
        if name in FIELDS
        and not same(
            answer, chart.history.get(name, {}).get(day) if day else chart.answers.get(name)
        )
    ]
