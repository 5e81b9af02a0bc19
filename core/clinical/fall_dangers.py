"""Finds the knocks on the head and the long lies that no doctor has assessed."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from core.clinical.chart import Chart
from core.clinical.fall_log import Fall, Feature, as_told
from core.clinical.latest_fall import seen_since
from core.clinical.limits import Limits
from core.clinical.medicines import Effect
from core.formatting import long_date

_QUESTIONS = {Feature.HEAD_KNOCK: "fall_head_knock", Feature.LONG_LIE: "fall_long_lie"}


class Danger(NamedTuple):
    """A knock on the head or a long lie that no doctor has assessed."""

    fall: str  # its name in a sentence
    recent: bool
    was_raised: bool  # it was in the record while it was recent
    days_ago: int

    def is_urgent(self, limits: Limits) -> bool:
        """Returns whether a knock on the head on a blood thinner still needs a doctor today."""
        return self.was_raised or self.days_ago <= limits.head_knock_days


def knocks_on_a_thinner(chart: Chart, limits: Limits) -> list[Danger]:
    """Returns the unassessed knocks on the head of a patient who takes a blood thinner."""
    if not chart.takes(Effect.BLEEDING):
        return []
    return list(
        unassessed(chart, Feature.HEAD_KNOCK, limits.recent_fall_days, limits.head_knock_days)
    )


def unassessed(chart: Chart, feature: Feature, days: int, unknown_for: int = 0) -> Iterator[Danger]:
    """Yields each fall with this feature that no doctor has assessed. One is recent for `days`.

    Time does not settle it, or an emergency that was never acted on would drop off the call list.
    For `unknown_for` days, nor does a clearance from before it was logged, whose doctor may not
    have known of it.
    """
    for fall in chart.logged_falls:
        if feature not in fall.features or Feature.SEEN_BY_DOCTOR in fall.features:
            continue
        ago = (chart.as_of - fall.on).days
        logged = _first_logged(chart, fall, feature)
        if ago <= days or not seen_since(chart, logged if ago <= unknown_for else fall.on):
            raised = (logged - fall.on).days <= days
            yield Danger(f"The fall of {long_date(fall.on)}", ago <= days, raised, ago)
    if asked := _standing_yes(chart, _QUESTIONS[feature], days):
        ago = (chart.as_of - asked).days
        yield Danger(f"The fall reported on {long_date(asked)}", ago <= days, True, ago)


def _first_logged(chart: Chart, fall: Fall, feature: Feature) -> date:
    return min(
        on
        for on, lines in chart.listed("fall_log")
        if any(each.on == fall.on and feature in each.features for each in map(as_told, lines))
    )


def _standing_yes(chart: Chart, question: str, days: int) -> date | None:
    """The question is about a recent fall, so a no that comes much later takes back no yes."""
    answers = chart.history.get(question, {})
    for asked in sorted((on for on, said in answers.items() if said), reverse=True):
        taken_back = any(not said and 0 < (on - asked).days <= days for on, said in answers.items())
        if not (taken_back or seen_since(chart, asked)):
            return asked
    return None
