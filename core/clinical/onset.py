"""When an operation or event happened, as far as the record tells."""

from dataclasses import dataclass
from datetime import date

from core.clinical.chart import Chart
from core.clinical.condition_text import read_condition
from core.clinical.conditions import Condition
from core.clinical.fields import Answer


@dataclass(frozen=True)
class Onset:
    """The latest day on which an operation or event can have happened."""

    latest: date
    stated: bool  # a date was given, rather than inferred from when it was listed
    added: bool = False  # an earlier visit did not list it
    capped: bool = False  # its month or year had not ended, so `latest` is the day it was listed


def onset(chart: Chart, condition: Condition) -> Onset:
    """Returns when a condition began, from its own question, the dates in its entries, or the day
    it was first listed."""
    listed = [_listed(chart, condition, text) for text in entries_naming(chart, condition)]
    sites = [each for each in condition.shown_by if "=" in each and " " not in each]
    at_this_site = any(map(chart.states, sites))
    asked = [each.partition("=")[0] for each in sites]
    # The fractures share one date, which is not this fracture's if it is another site's.
    elsewhere = not at_this_site and any(map(chart.items, asked))
    if (given := chart.day(condition.date_field)) and not elsewhere:
        later = (each for each in listed if each.latest.year > given.year and each.stated)
        return max(later, key=lambda each: each.latest, default=Onset(given, True))
    if at_this_site:
        since = chart.since(asked[0], lambda answer: answer == chart.answers[asked[0]])
        listed.append(Onset(since or chart.as_of, False, True))
    return max(listed, key=lambda each: each.latest, default=Onset(chart.as_of, False))


def _listed(chart: Chart, condition: Condition, text: str) -> Onset:
    written = read_condition(text).dates.get(condition.key)
    if written and (day := chart.written_day(text, condition.key)):
        return Onset(day, True, capped=day < written.latest)

    def lists_it(answer: Answer) -> bool:
        assert isinstance(answer, frozenset)
        return text in answer if written else condition.key in chart.keys_in("conditions", answer)

    first = chart.since("conditions", lists_it) or chart.as_of
    return Onset(first, False, bool(written) or first > min(chart.history["conditions"]))


def entries_naming(chart: Chart, condition: Condition) -> list[str]:
    """Returns the texts of the listed conditions that name this one."""
    return [each.text for each in chart.entries("conditions") if condition.key in each.keys]
