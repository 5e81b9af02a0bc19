"""Writes the note of a visit as plain text: findings, change, decision and plan."""

from collections.abc import Collection, Iterator
from datetime import date

from core.clinical import stances
from core.clinical.decline import declines
from core.clinical.entries import ENTRY_FIELDS, label_of
from core.clinical.fields import FIELDS
from core.clinical.screening import Decision
from core.formatting import long_date
from core.prescription.concerns import new_falls
from core.prescription.snapshot import PatientSnapshot
from core.reports import findings, note_precautions, treatment
from core.reports.plain_text import listed, paragraphs, section
from core.reports.treatment import PlanFollowed

_NOT_OF_A_VISIT = frozenset({"died_on", "alive_on"})
Answered = Collection[tuple[str, date]]  # the field and date of each answer


def latest_visit(snapshot: PatientSnapshot, answered: Answered) -> date | None:
    """Returns the last day of one of these answers, a plan's signing, or its follow-up."""
    days = {on for field, on in answered if field not in _NOT_OF_A_VISIT} | _plan_days(snapshot)
    return max((day for day in days if day <= snapshot.as_of), default=None)


def every_answer(snapshot: PatientSnapshot) -> Answered:
    """Returns the field and date of each answer, whether it was typed or imported."""
    return {(each.field, each.measured_on) for each in snapshot.observations}


def _plan_days(snapshot: PatientSnapshot) -> set[date]:
    signed = {each.signed_on for each in snapshot.signed}
    return signed | {each.on for each in snapshot.exercise_reports.values()}


def _day_before(snapshot: PatientSnapshot, answered: Answered) -> date | None:
    """A fall that was logged between visits is news at the next one, so its day is no visit."""
    between = _NOT_OF_A_VISIT | {"fall_log"}
    days = (on for field, on in answered if field not in between)
    return max((day for day in days if day < snapshot.as_of), default=None)


def _visit_before(
    snapshot: PatientSnapshot, followed: PlanFollowed | None, typed: Answered
) -> date | None:
    """A table's answers are those of a visit only if a plan was signed or followed up that day."""
    seen = _plan_days(snapshot)
    answered = [each for each in every_answer(snapshot) if each in typed or each[1] in seen]
    return _day_before(snapshot, answered) or (followed.signed.signed_on if followed else None)


def visit_note(snapshot: PatientSnapshot, followed: PlanFollowed | None, typed: Answered) -> str:
    """Returns the note of the snapshot's date. `typed` are the answers that no table brought.

    A day that has only a table's answers is not called a visit.
    """
    chart, screening, us_units = snapshot.chart, snapshot.screening, snapshot.settings.us_units
    patient = snapshot.patient
    if latest_visit(snapshot, typed) == latest_visit(snapshot, every_answer(snapshot)):
        before = _visit_before(snapshot, followed, typed)
        title = "Physiotherapy review" if before else "Physiotherapy first visit"
        change = "CHANGE SINCE LAST TIME" if before else "COMPARED WITH EARLIER RECORDS"
    else:
        before = _day_before(snapshot, every_answer(snapshot))
        title, change = "Answers imported from a table", "CHANGE SINCE THE EARLIER ANSWERS"
    who = (
        patient.name,
        f"ID {patient.patient_id}",
        patient.birth_date and f"born {long_date(patient.birth_date)}",
        chart.age is not None and f"aged {chart.age}",
        patient.sex,
    )
    active = followed is not None and followed.is_kept(snapshot.as_of)
    return paragraphs(
        [
            f"{title}, {long_date(snapshot.as_of)}",
            ", ".join(each for each in who if isinstance(each, str) and each),
        ],
        ["FINDINGS", *findings.findings(chart, screening, us_units, habit=not active)],
        findings.tests(chart, us_units),
        section(change, dict.fromkeys(_changes(snapshot, before, followed))),
        ["DECISION", *_decision(snapshot, followed, active)],
        section("PRECAUTIONS", listed(note_precautions.precautions(chart, screening))),
        ["PLAN", treatment.goal(snapshot), *treatment.plan(snapshot)],
    )


def _changes(
    snapshot: PatientSnapshot, before: date | None, followed: PlanFollowed | None
) -> Iterator[str]:
    chart = snapshot.chart
    worse = treatment.every_decline(chart, followed.signed.signed_on if followed else None)
    stated = []
    done = findings.trends_done(chart, snapshot.settings.us_units)
    again = [each for each in done if each.since_last and each.results[-1].on == chart.as_of]
    lines = [f"{each.label}: {each.since_last}." for each in again]
    lines += map(str, findings.balance_change(chart))
    yield from lines or (["No test was repeated."] if before else [])
    compared = {*(each.test for each in again), *stances.ORDER}
    in_lines = [e for e in declines(chart) if e.test in compared and e.on == chart.as_of]
    yield from (f"{each}." for each in worse if each not in in_lines)
    if before:
        yield treatment.falls_since(snapshot, before)
        if any(new_falls(chart, before, snapshot.chart_on(before))):
            stated.append("falls")
        yield from _list_changes(snapshot, before)
    yield from treatment.other_setbacks(treatment.setbacks(snapshot, followed), stated)
    if followed:
        yield str(treatment.adherence(followed))
        yield from treatment.exercise_follow_up(followed, chart.as_of)


def _list_changes(snapshot: PatientSnapshot, before: date) -> Iterator[str]:
    then, now = snapshot.chart_on(before), snapshot.chart
    for name in ENTRY_FIELDS:
        old, new = then.items(name), now.items(name)
        for how, entries in (("added", new - old), ("no longer listed", old - new)):
            if entries and name in then.answers and name in now.answers:
                names = "; ".join(sorted(label_of(name, each) for each in entries))
                yield f"{FIELDS[name].label} {how}: {names}."


def _decision(snapshot: PatientSnapshot, followed: PlanFollowed | None, active: bool) -> list[str]:
    """Advice on how to start is left out for someone who is already `active` on a plan."""
    screening = snapshot.screening
    heading, reasons = screening.verdict
    lines = [f"{heading}.", *reasons]
    if screening.same_day:
        when = "now, as an emergency" if screening.emergency else "the same day"
        lines.insert(1, f"Needs medical assessment {when}.")
    allowed = screening.decision is Decision.GO and not (screening.same_day or screening.ask_first)
    verdict = "May continue to exercise." if allowed and active else " ".join(lines)
    if not (why := treatment.why_reassess(snapshot, followed)):
        return [verdict]
    if any(each.needs_a_call for each in treatment.setbacks(snapshot, followed)):
        why = "See the changes above."
    reassess = f"{treatment.REASSESS}. {why}"
    return (
        [f"{reassess} Screening itself does not stop exercise."] if allowed else [verdict, reassess]
    )
