"""Prints a patient's precautions: taking care, when to get help, and what to do after a fall."""

import re
from collections.abc import Iterable

from reportlab.platypus import Flowable, KeepTogether

from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.precaution import Need
from core.clinical.screening import Screening
from core.reports import pdf_layout, wording
from core.reports.pdf_layout import bullets, heading, text
from core.settings import Settings

PRINT_SIZES, LARGE_PRINT = (14, 18, 22), 18  # points
# What getting up from the floor asks of the body.
_TO_GET_UP = {Demand.ARM_LOADING, Demand.BOTH_ARMS, Demand.WEIGHT_BEARING, Demand.WALKING} | {
    Demand.DEEP_HIP_FLEXION,
    Demand.DEEP_KNEE_FLEXION,
}


def print_size(chart: Chart, screening: Screening) -> float:
    """Returns the size of this patient's body text: the first that is as large as they asked."""
    usual = LARGE_PRINT if Need.LARGE_PRINT in screening.needs else PRINT_SIZES[0]
    wanted = chart.number("print_size") or usual
    return next((size for size in PRINT_SIZES if size >= wanted), PRINT_SIZES[-1])


def translation_notice() -> list[Flowable]:
    """Returns the line that says a sheet is a machine translation, if it is one."""
    return []


def stop_box_for_plan(settings: Settings) -> Flowable:
    """Returns the box of warning signs for someone who has a plan."""
    call = f"Then {wording.call_clinic(settings)} before you exercise again."
    return stop_box("Stop and rest if you feel:", call, settings)


def gravest(chart: Chart, screening: Screening, walks: bool) -> list[Flowable]:
    """Returns the doctor's limits and the gravest advice, which belong on page 1 if they fit."""
    return _section("Take care", _lines(chart, screening, walks)[0])


def _lines(chart: Chart, screening: Screening, walks: bool) -> tuple[list[str], list[str]]:
    """The grave advice, and the rest."""

    def lines(grave: bool) -> list[str]:
        found = (each for each in screening.precautions if each.grave == grave)
        return [f"{each.for_patient} {each.on_foot if walks else ''}" for each in found]

    said: set[str] = set()
    first = _without_repeats(lines(grave=True), said)
    if terms := chart.answers.get("clearance_limits"):
        first.insert(0, f"Your doctor says: {terms}")
    return first, _without_repeats(lines(grave=False), said)


def stop_box(opening: str, then: str, settings: Settings) -> Flowable:
    """Returns the box of warning signs, with `opening` above them and `then` below."""
    return pdf_layout.box(
        [
            text(opening, pdf_layout.STRONG),
            *bullets(wording.STOP_SIGNS),
            text(then),
            text(wording.call_emergency(settings), pdf_layout.STRONG),
        ]
    )


def take_care(
    chart: Chart, screening: Screening, walks: bool, settings: Settings
) -> list[Flowable]:
    """Returns the gravest advice, the warnings, then the rest, so that what matters is on page 1.

    `walks` says whether the paper asks for walking.
    """
    first, rest = _lines(chart, screening, walks)
    warnings = when_to_get_help(screening, settings)
    if not (first and warnings):
        return [*warnings, *_section("Take care", first + rest)]
    return [*_section("Take care", first), *warnings, *_section("More advice", rest)]


def _section(title: str, lines: list[str]) -> list[Flowable]:
    """Returns a heading and bullets.

    A long list gives its length, as it may run on to the next page.
    """
    title += f": read all {len(lines)} points" if len(lines) > 3 else ""
    return [heading(title), *bullets(lines)] if lines else []


def when_to_get_help(screening: Screening, settings: Settings) -> list[Flowable]:
    """Returns the section of this patient's own warnings, gravest first."""
    gravest_first = sorted(screening.precautions, key=lambda each: not each.grave)
    lines = _without_repeats((each.warning for each in gravest_first), set())
    number = wording.emergency(settings)
    return _section("When to get help", [each.replace("{emergency}", number) for each in lines])


def after_a_fall(screening: Screening, settings: Settings) -> list[Flowable]:
    """Returns the section on what to do after a fall, for a patient who needs it."""
    if Need.AFTER_A_FALL not in screening.needs:
        return []
    unhurt = (
        "If you are not hurt, roll over and get on your hands and knees. Crawl to a firm chair. "
        "Put one foot flat, push up, then sit and rest."
    )
    if screening.ruled_out & _TO_GET_UP or screening.needs & {Need.HELP_TO_GET_UP, Need.CARER}:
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


def _without_repeats(lines: Iterable[str], said: set[str]) -> list[str]:
    """Drops empty lines and the sentences in `said`, and adds the sentences it keeps to `said`."""
    kept = []
    for line in lines:
        sentences = [each for each in re.split(r"(?<=\.) ", line.strip()) if each not in said]
        said.update(sentences)
        kept.append(" ".join(sentences))
    return list(filter(None, kept))
