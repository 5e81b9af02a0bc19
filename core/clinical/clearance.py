"""Whether a doctor's clearance still holds, and what it does not cover."""

from datetime import date, timedelta
from itertools import pairwise

from core.clinical import sources, vocabulary
from core.clinical.chart import Chart
from core.clinical.condition_rules import applied_rules
from core.clinical.conditions import conditions, known_diseases
from core.clinical.falls import blackout_on
from core.clinical.fields import NOT_CLEARED
from core.clinical.limits import Limits
from core.clinical.medicines import Effect, classes
from core.clinical.sources import Reason
from core.clinical.written_limits import read_limits
from core.formatting import long_date


def refusal(chart: Chart) -> str:
    """Returns a sentence if the doctor's latest reply allows no exercise, or else ""."""
    words = str(chart.answers.get("clearance_limits", ""))
    day, by = chart.day("clearance_date"), chart.answers.get("clearance_by", "The doctor")
    replied = f"{by} did not clear exercise{f' on {long_date(day)}' if day else ''}"
    if chart.answers.get("clearance_intensity") == NOT_CLEARED:
        return f"{replied}. Only a later clearance lifts that."
    if read_limits(words).refuses:
        return (
            f"{replied}, going by the words “{words}”. Only a later clearance lifts that, or "
            "correcting those words."
        )
    return ""


def why_clearance_lapsed(chart: Chart, limits: Limits) -> Reason | None:
    """Returns why the recorded clearance no longer holds, or None."""
    given, event = chart.day("clearance_date"), chart.last_cardiac_event
    if given is None or refusal(chart):  # a refusal does not lapse
        return None
    clearance = f"The clearance of {long_date(given)}"
    if given > chart.as_of:
        return Reason(f"{clearance} had not yet been given.", sources.ACSM_SCREENING)
    if not within_months(given, chart.as_of, limits.clearance_months):
        text = f"{clearance} is over {limits.clearance_months} months old."
        return Reason(text, sources.CLINIC_SETTING)
    if event and given <= event:
        return Reason(f"{clearance} is not later than the cardiac event.", sources.CONVENTION)
    if later := _diagnosed_since(chart, given):
        names = vocabulary.running_text(conditions()[key].name for key in sorted(later))
        return Reason(f"{clearance} came before a new diagnosis: {names}.", sources.CONVENTION)
    visits = [items for on, items in chart.listed("symptoms") if on >= given]
    returned = frozenset[str]().union(*(new - old for old, new in pairwise(visits)))
    if since := _symptoms_after(chart, given) - chart.items("cleared_symptoms") | returned:
        names = vocabulary.labels(since, vocabulary.SYMPTOMS)
        return Reason(f"{clearance} does not cover a later symptom: {names}.", sources.CONVENTION)
    if worse := unanswered_yes(chart, "symptoms_worse") or unanswered_yes(chart, "symptoms_now"):
        text = f"{clearance} does not cover the new or worse symptoms of {long_date(worse)}."
        return Reason(text, sources.CONVENTION)
    return None


def replied_since(chart: Chart, day: date) -> bool:
    """Returns whether a doctor has replied since a visit. A reply of the same day counts only if it
    was entered later, as it may otherwise have come first."""
    given = chart.day("clearance_date")
    return given is not None and (given > day or given == day < _entered(chart, given))


def unanswered_yes(chart: Chart, question: str) -> date | None:
    """Returns the last day on which a question had a yes, unless a doctor has replied since."""
    last = max((on for on, yes in chart.series(question).items() if yes), default=None)
    return None if last is None or replied_since(chart, last) else last


def _entered(chart: Chart, given: date) -> date:
    """A diagnosis typed in with the clearance is what the clearance was for."""
    visits = (on for on, day in chart.history["clearance_date"].items() if day == given)
    return max(given, min(visits))


def _diagnosed_since(chart: Chart, given: date) -> frozenset[str]:
    """Known diseases that are new, and conditions needing clearance that are new or worse."""
    entered = _entered(chart, given)
    later = set(known_diseases(chart.gained_after("conditions", entered)))
    started = (classes()[key].effects for key in chart.gained_after("medications", entered))
    if any(Effect.LOW_GLUCOSE in each for each in started):
        later |= {"diabetes"} - chart.keys_in("conditions")
    if needing := [each for each in applied_rules(chart) if each.rule.clearance]:
        then = chart.on(max(entered, min(chart.history.get("conditions") or [entered])))
        seen = [each for each in applied_rules(then) if each.rule.clearance]
        for rule in needing:
            covered = any(
                old.condition is rule.condition
                and old.precaution.ceiling <= rule.precaution.ceiling
                for old in seen
            )
            if given <= rule.happened_on if rule.happened_on else not covered:
                later.add(rule.condition.key)
    return frozenset(later)


def unexplained_blackout(chart: Chart) -> bool:
    """Returns whether a blackout still needs its work-up. A clearance explains a blackout if it is
    dated since, or came with it and covers fainting."""
    reported, given = blackout_on(chart), chart.day("clearance_date")
    if reported is None or given is None:
        return reported is not None
    logged = any(fall.on == reported for fall in chart.logged_falls)
    covers = "dizziness" in chart.items("cleared_symptoms") and not logged
    return (_entered(chart, given) if covers else given) < reported


def past_symptoms(chart: Chart, limits: Limits) -> frozenset[str]:
    """Returns the symptoms that have gone with no clearance since. ACSM lets exercise resume only
    once they are cleared."""
    oldest = chart.as_of - timedelta(days=31 * limits.clearance_months)
    since = _symptoms_after(chart, max(chart.day("clearance_date") or oldest, oldest))
    since -= chart.items("cleared_symptoms")
    if (worse := unanswered_yes(chart, "symptoms_worse")) and worse > oldest:
        since |= chart.on(worse).items("symptoms")
    return since - chart.items("symptoms")


def _symptoms_after(chart: Chart, day: date) -> frozenset[str]:
    return frozenset[str]().union(*(items for on, items in chart.listed("symptoms") if on > day))


def within_months(earlier: date, later: date, months: int) -> bool:
    """Returns whether no more than this many calendar months lie between two dates."""
    passed = (later.year - earlier.year) * 12 + later.month - earlier.month
    return (passed, later.day) <= (months, earlier.day)


def reply_is_unclear(chart: Chart) -> bool:
    """Returns whether the doctor's words set no limit that StrideRx can read, and nobody has said
    what they allow. They may be a refusal, since no pattern knows every way to word one."""
    words = str(chart.answers.get("clearance_limits", ""))
    asked = "clearance_intensity" in chart.answers or not chart.day("clearance_date")
    return bool(words) and not asked and not read_limits(words).in_words
