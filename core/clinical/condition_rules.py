"""Which rules in a patient's condition records apply today."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta

from core.clinical import abilities, falls, sources
from core.clinical.aneurysm_size import aneurysm_grade
from core.clinical.chart import Chart
from core.clinical.condition_text import read_condition
from core.clinical.conditions import Condition, Rule, conditions
from core.clinical.fields import FIELDS
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.onset import entries_naming, onset
from core.clinical.precaution import Advice, Precaution

UNKNOWN = "unknown"
_OTHER_SIDE = {"left": "right", "right": "left"}
# Statements that take more than one answer to judge.
JUDGEMENTS: dict[str, Callable[[Chart], bool]] = {
    "off_their_feet": abilities.is_off_their_feet,
    "not_shown_to_walk": lambda chart: not abilities.can_walk(chart),
    # A yes to any of the three questions, which no clinic's limits change.
    "may_fall": lambda chart: falls.falls_risk(chart, Limits()).positive,
}


@dataclass(frozen=True)
class Applied:
    """A rule that applies, with its words filled in for this patient."""

    condition: Condition
    rule: Rule
    precaution: Precaution
    happened_on: date | None  # for a rule that ends, where the date was given
    unanswered: tuple[str, ...]  # questions whose answers could end it

    @property
    def assumes_no_weight(self) -> bool:
        """Whether it keeps weight off a leg only because no one has recorded what broke, or what is
        allowed."""
        return not {"full_weight_bearing", "fracture_site"}.isdisjoint(self.unanswered)


def applied_rules(chart: Chart, cleared_for_vigorous: bool = False) -> list[Applied]:
    """Returns each rule of the patient's conditions that applies today."""
    ahead = [each for each in chart.records if each.treats and _is_dated_ahead(chart, each)]
    confirmed = chart.diagnoses - {each.key for each in ahead}
    found = [
        found
        for condition in chart.records
        if condition.rules
        for found in _applied(chart, condition, confirmed, cleared_for_vigorous)
    ]
    return [*found, *map(_yet_to_happen, ahead)]


def is_dated_in_entries(chart: Chart, key: str) -> bool:
    """Returns whether the condition is listed, with a date in every entry that names it."""
    texts = entries_naming(chart, conditions()[key])
    return bool(texts) and all(chart.written_day(text, key) for text in texts)


def _is_dated_ahead(chart: Chart, condition: Condition) -> bool:
    return any(
        condition.key in reading.keys & reading.dates.keys()
        and not chart.written_day(text, condition.key)
        for text in entries_naming(chart, condition)
        if (reading := read_condition(text))
    )


def _yet_to_happen(procedure: Condition) -> Applied:
    """The untreated disease is not listed, so its strictest usual limits stand in for it."""
    serious = any(conditions()[key].known_disease for key in procedure.treats)
    precaution = Precaution(
        f"{procedure.key} ahead",
        f"{procedure.name}: its date was still to come when it was listed. Write “awaiting” in "
        "the entry, or correct the date.",
        sources.CONVENTION,
        ceiling=Intensity.LIGHT if serious else Intensity.VIGOROUS,
    )
    rule = Rule(precaution, clearance=serious, no_interim=serious)
    return Applied(procedure, rule, precaution, None, ())


def _applied(
    chart: Chart, condition: Condition, confirmed: frozenset[str], cleared_for_vigorous: bool
) -> Iterator[Applied]:
    graded = grades(chart, condition)

    def true(statement: str) -> bool:
        if " and " in statement:
            return all(map(true, statement.split(" and ")))
        if statement == "cleared_for_vigorous":
            return cleared_for_vigorous
        if statement in JUDGEMENTS:
            return JUDGEMENTS[statement](chart)
        name, _, value = statement.partition("=")
        if (name, value) == (condition.date_field, UNKNOWN):
            return not onset(chart, condition).stated
        return value in graded if name == "grade" else chart.states(statement)

    def lifts(statement: str) -> bool:
        # A pacemaker that is only queried must not lift the hold for heart block.
        if statement in conditions() and conditions()[statement].treats:
            return statement in confirmed
        return true(statement)

    for rule in condition.rules:
        if (rule.when and not any(map(true, rule.when))) or any(map(lifts, rule.unless)):
            continue
        until, happened_on = None, None
        unknown = (each.partition("=")[0] for each in rule.when if UNKNOWN in each and true(each))
        unanswered = [condition.grade_field if name == "grade" else name for name in unknown]
        unanswered += (each.removesuffix("=yes") for each in rule.unless if each.endswith("=yes"))
        if rule.within_days:
            start = onset(chart, condition)
            until = start.latest + timedelta(rule.within_days)
            if until <= chart.as_of or not (start.stated or start.added or rule.if_undated):
                continue
            happened_on = start.latest if start.stated and not start.capped else None
            if condition.date_field and not start.stated:
                unanswered.append(condition.date_field)
        precaution = _filled_in(rule.precaution, condition, side(chart, condition), until)
        yield Applied(condition, rule, precaution, happened_on, tuple(unanswered))


def grades(chart: Chart, condition: Condition) -> frozenset[str]:
    """Returns every grade that is recorded, in its own question or in an entry's words."""
    if not condition.grade_field:
        return frozenset()
    options = FIELDS[condition.grade_field].options
    written = [
        aneurysm_grade(text, chart.patient.sex)
        if condition.grade_field == "aneurysm_grade"
        else read_condition(text).grade
        for text in entries_naming(chart, condition)
    ]
    found = {each if each and each in options else UNKNOWN for each in written}
    if answer := chart.answers.get(condition.grade_field):
        return frozenset(found - {UNKNOWN} | {str(answer)})
    return frozenset(found or {UNKNOWN})


def side(chart: Chart, condition: Condition) -> str:
    """Returns left, right or both, or nothing if no side is recorded."""
    if not condition.side_field:
        return ""
    written = {read_condition(text).side for text in entries_naming(chart, condition)}
    sides = (written | {chart.answers.get(condition.side_field)}) - {None}
    return "both" if len(sides) > 1 else str(next(iter(sides), ""))


def with_side(template: str, condition: Condition, side: str) -> str:
    """Returns a rule's words with the side written in.

    The side is part of the sentence that is translated, since its word may have to agree with the
    limb's.
    """
    named = template.replace("{side}", side if side in _OTHER_SIDE else condition.side_word)
    return named.replace("{other_side}", _OTHER_SIDE.get(side, "stronger"))


def _filled_in(
    precaution: Precaution, condition: Condition, side: str, until: date | None
) -> Precaution:
    def filled(template: str) -> Advice:
        return Advice(with_side(template, condition, side), until=until or "")

    return replace(
        precaution,
        for_clinician=str(filled(precaution.for_clinician)),
        for_patient=filled(precaution.for_patient),
        on_foot=filled(precaution.on_foot),
        warning=filled(precaution.warning),
        until=until,
    )
