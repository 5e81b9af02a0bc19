"""States what a doctor should know or do, for the top of every letter."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from core.clinical.chart import Chart
from core.clinical.entries import label_of
from core.clinical.falls import Tier
from core.clinical.latest_fall import weak_bones
from core.clinical.medicine_rules import with_effect
from core.clinical.medicines import Effect
from core.clinical.screening import Screening
from core.formatting import long_date
from core.prescription.concerns import Concern
from core.reports import treatment


def for_attention(
    chart: Chart, screening: Screening, since: date | None = None, concerns: Sequence[Concern] = ()
) -> list[str]:
    """Returns falls, pain, decline, new medicines and the screening's requests, each once.

    `since` is the day on which the plan being followed was signed, and `concerns` are its setbacks.
    """
    start = since or date.min
    # The latest fall matters to a doctor even if it came before the plan.
    falls = [each for each in chart.logged_falls if each.on >= start] or chart.logged_falls[-1:]
    pain, stated = _new_pain(chart, start), []
    if any(each.on > start for each in falls):
        stated.append("falls")
    if pain:
        stated.append("pain")
    at_risk = screening.falls.tier in (Tier.HIGH, Tier.INTERMEDIATE)
    return [
        *(f"Fell on {each.in_words.removesuffix('.')}." for each in reversed(falls)),
        *pain,
        *treatment.other_setbacks(concerns, stated),
        *_harm_from_falls(chart),
        *(f"{each}." for each in treatment.every_decline(chart, since)),
        *([falls_risk(screening)] if at_risk else []),
        *_new_medicines(chart, start),
        *requests(screening),
    ]


def falls_risk(screening: Screening) -> str:
    """Says how high the risk of falls is, and why."""
    return f"The risk of falls is {screening.falls.tier}: {screening.falls.why}."


def requests(screening: Screening) -> list[str]:
    """Returns what the precautions ask of a doctor."""
    return [each.for_doctor for each in screening.precautions if each.for_doctor]


def _new_pain(chart: Chart, since: date) -> list[str]:
    *earlier, (on, score) = [*chart.series("pain_score").items()] or [(date.min, 0.0)]
    if not score or on < since:
        return []
    said, was = f"{score:g} of 10 on {long_date(on)}", earlier[-1][1] if earlier else None
    said += ", lasting to the next day" if chart.says("pain_lasting") else ""
    if was == 0:
        return [f"New pain with exercise: {said}."]
    return [f"Pain with exercise: {said}" + (f" (it was {was:g})." if was else ".")]


def _harm_from_falls(chart: Chart) -> Iterator[str]:
    if not chart.falls:
        return
    if thinners := "; ".join(each.label for each in with_effect(chart, Effect.BLEEDING)):
        yield f"Has fallen, and takes {thinners}. Please review the risk of bleeding."
    if bones := weak_bones(chart):
        yield f"Has fallen, and has {bones}. Please consider a fracture if there is new pain."


def _new_medicines(chart: Chart, since: date) -> Iterator[str]:
    for (_, old), (on, new) in pairwise(chart.listed("medications")):
        if on >= since and (added := (new - old) & chart.items("medications")):
            names = "; ".join(sorted(label_of("medications", each) for each in added))
            yield f"New on our list of medicines on {long_date(on)}: {names}."
