"""What a patient's precautions say on paper: how to take care, when to get help, and what to do
after a fall."""

import re
from collections.abc import Iterable

from reportlab.platypus import Flowable, KeepTogether

from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.precaution import Need, Precaution
from core.clinical.screening import Screening
from core.reports import page, wording
from core.reports.page import bullets, heading, text
from core.settings import Settings

LARGE_PRINT = 18  # points


def print_size(screening: Screening) -> float:
    return LARGE_PRINT if Need.LARGE_PRINT in screening.needs else page.BODY.fontSize


def stop_box(settings: Settings) -> Flowable:
    return page.box(
        [
            text("Stop and rest if you feel:", page.STRONG),
            *bullets(wording.STOP_SIGNS),
            text(f"Then {wording.call_clinic(settings)} before you exercise again."),
            text(wording.call_emergency(settings), page.STRONG),
        ]
    )


def take_care(chart: Chart, precautions: Iterable[Precaution], walks: bool) -> list[Flowable]:
    """`walks` says whether the paper asks for walking."""
    lines = _once(
        f"{each.for_patient} {each.on_foot}" if walks else each.for_patient
        for each in _gravest_first(precautions)
    )
    if terms := chart.answers.get("clearance_limits"):
        lines.insert(0, f"Your doctor says: {terms}")
    title = f"Take care: read all {len(lines)} points" if len(lines) > 3 else "Take care"
    return [heading(title), *bullets(lines)] if lines else []


def when_to_get_help(screening: Screening, settings: Settings) -> list[Flowable]:
    warnings = (each.warning for each in _gravest_first(screening.precautions))
    number = wording.emergency(settings)
    lines = [each.replace("{emergency}", number) for each in _once(warnings)]
    return [heading("When to get help"), *bullets(lines)] if lines else []


def after_a_fall(screening: Screening, settings: Settings) -> list[Flowable]:
    if Need.AFTER_A_FALL not in screening.needs:
        return []
    unhurt = (
        "If you are not hurt, roll over and get on your hands and knees. Crawl to a firm chair. "
        "Put one foot flat, push up, then sit and rest."
    )
    # Getting up takes the arms, the legs and the knees.
    if screening.ruled_out & {Demand.FLOOR, Demand.ARM_LOADING, Demand.WEIGHT_BEARING}:
        unhurt = "Do not try to get up on your own. Call for help."
    lines = (
        unhurt,
        "If you are hurt or stuck, use your alarm or phone, or shout. Keep warm. Shift a little "
        "while you wait.",
        f"Call {wording.emergency(settings)} for hip, neck or back pain, a blackout, or chest "
        "pain. Call too if you hit your head and get sick, sleepy or confused.",
        "If you were down for an hour or more, see a doctor that day. Tell us about each fall.",
    )
    return [KeepTogether([heading("If you fall"), *bullets(lines)])]


def _gravest_first(precautions: Iterable[Precaution]) -> list[Precaution]:
    return sorted(precautions, key=lambda each: not each.grave)


def _once(lines: Iterable[str]) -> list[str]:
    """Without the sentences that an earlier line has said, and without empty lines."""
    said: set[str] = set()
    kept = []
    for line in lines:
        sentences = [each for each in re.split(r"(?<=\.) ", line.strip()) if each not in said]
        said.update(sentences)
        kept.append(" ".join(sentences))
    return list(filter(None, kept))
