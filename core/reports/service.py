"""Puts the service's results into the words and bars that the window and the sheet both show."""

from collections import Counter
from dataclasses import dataclass

from core.clinical import mobility
from core.clinical.decline import MEASURES
from core.clinical.notes import DischargeReason
from core.cohort.fall_rates import FallRates, Rate
from core.cohort.programmes import COMPLETIONS, GRACE, Ending, Lapse
from core.cohort.service import JUDGED, Outcome, ServiceResults
from core.formatting import counted, period

UNKNOWN = "–"


@dataclass(frozen=True)
class Shade:
    fill: str
    ink: str = "#1C2730"  # for the count that is written on it


# Dark and light alternate, so that neighbours differ on a black-and-white printer too.
_GAIN, _NEUTRAL = Shade("#0B6B73", "#FFFFFF"), Shade("#BCC7CF")
LEGEND = {
    Outcome.IMPROVED: ("Improved", _GAIN),
    Outcome.UNCHANGED: ("No meaningful change", _NEUTRAL),
    Outcome.WORSENED: ("Worsened", Shade("#A8480F", "#FFFFFF")),
    Outcome.NOT_RETESTED: ("Not retested", Shade("#EEF1F3")),
}
_ENDINGS: dict[Ending, str] = {
    DischargeReason.COMPLETED: "Discharged as completed",
    Lapse.RAN_ITS_COURSE: "Plan ran its course",
    **{each: each.label for each in DischargeReason if each not in COMPLETIONS},
    Lapse.SUSPENDED: "Suspended, not renewed",
    Lapse.INTERIM_ONLY: "Interim plan ran out",
}
TESTS_TITLE = "Share of those retested who improved meaningfully"
FALLS_TITLE = "Falls per person-year"
CAUTION = (
    "This is not a controlled comparison. People are often referred just after a fall, so falls "
    "tend to drop afterwards with or without exercise."
)
DEFINITIONS = {
    "Who counts.": "Archived patients count, and studies' participants do not. A patient was seen "
    "if they were assessed, were given a plan or came to a class. A class is its present members "
    "and anyone on its registers in the period. Their results are of the whole period, so they "
    "are not the effect of the class.",
    "Programmes.": f"Plans that follow within {GRACE.days} days are one programme. It is completed "
    "if the patient was discharged as completed, or if its last plan ran its course unsuspended, "
    "which does not show that the exercises were done.",
    "Tests.": "Each patient's last result in the period is set against their first, which may be "
    "from the start of a programme that was already under way. Shares are of those who were "
    "retested, who may have done better than the rest.",
    "Falls.": "Both rates are of the same people, in their first programme of the period. Before "
    "is the year that they recalled at its start. During runs from that visit to the last one "
    "that recorded their falls, and counts logged falls, or the rise in the past year's count "
    "if that is more.",
}


@dataclass(frozen=True)
class ServiceFigure:
    title: str
    value: str
    detail: str


@dataclass(frozen=True)
class Segment:
    share: float  # of the bar's full length
    words: str
    shade: Shade


@dataclass(frozen=True)
class Bar:
    title: str
    subtitle: str
    segments: tuple[Segment, ...]
    value: str
    detail: str = ""


@dataclass(frozen=True)
class ServiceReport:
    results: ServiceResults
    scope: str
    figures: list[ServiceFigure]
    tests: list[Bar]
    endings_title: str
    endings: list[Bar]
    falls: list[Bar]
    falls_notes: list[str]


def service_report(results: ServiceResults, class_name: str | None = None) -> ServiceReport:
    """Returns every figure with its denominator. A share of no one is unknown, never 0%."""
    ended = counted(results.ended, "programme")
    figures = [
        ServiceFigure("Patients seen", f"{results.seen:,}", "Assessed, given a plan or in a class"),
        ServiceFigure(
            "Programmes started",
            f"{results.started:,}",
            f"{results.carried_over:,} more began before the period"
            if results.carried_over
            else "",
        ),
        ServiceFigure(
            "Programmes completed",
            _percent(results.completed, results.ended),
            f"{results.completed:,} of {ended} that ended" if results.ended else "None has ended",
        ),
        ServiceFigure(
            "Still under way",
            f"{results.under_way:,}",
            f"Of {counted(results.started + results.carried_over, 'programme')} in the period",
        ),
    ]
    scope = f"All patients · {period(results.first, results.last)}"
    if class_name:
        scope = (
            f"Members of {class_name} · {period(results.first, results.last)}, "
            "including any time before they joined"
        )
    return ServiceReport(
        results,
        scope,
        figures,
        [_test_bar(test, counts) for test, counts in results.tests.items()],
        f"How {ended} ended" if results.ended else "No programme ended",
        [_ending_bar(each, results) for each in _ENDINGS if results.endings[each]],
        _falls_bars(results.falls),
        _falls_notes(results.falls),
    )


def _percent(part: int, whole: int) -> str:
    """Rounding never turns some into none, or most into all."""
    if not whole:
        return UNKNOWN
    rounded = (200 * part + whole) // (2 * whole)
    return (
        "<1%"
        if part and not rounded
        else ">99%"
        if part < whole and rounded == 100
        else f"{rounded}%"
    )


def _test_bar(test: str, counts: Counter[Outcome]) -> Bar:
    measure, retested = MEASURES[test], sum(counts[each] for each in JUDGED)
    tested = retested + counts[Outcome.NOT_RETESTED]
    segments = tuple(
        Segment(counts[each] / tested, f"{counts[each]:,}", shade)
        for each, (_, shade) in LEGEND.items()
        if counts[each]
    )
    improved, unchanged, worsened = (counts[each] for each in JUDGED)
    details = []
    if retested:
        details.append(
            f"{improved:,} of {retested:,} retested improved · "
            f"{unchanged:,} the same ({_percent(unchanged, retested)})\n"
            f"{worsened:,} worse ({_percent(worsened, retested)})"
        )
    if tested:
        details.append(f"{counts[Outcome.NOT_RETESTED]:,} of {tested:,} not retested")
    if young := counts[Outcome.TOO_YOUNG]:
        details.append(f"{young:,} more not judged: under {mobility.OLDER_ADULT}, or age unknown")
    own = ", more in some conditions" if test == "up_and_go_s" else ""
    return Bar(
        measure.label,
        f"By {measure.change:g} {measure.unit}{own}",
        segments,
        _percent(improved, retested),
        " · ".join(details) or "No one did this test",
    )


def _ending_bar(ending: Ending, results: ServiceResults) -> Bar:
    count, shade = results.endings[ending], _GAIN if ending in COMPLETIONS else _NEUTRAL
    segment = Segment(count / results.ended, "", shade)
    return Bar(_ENDINGS[ending], "", (segment,), f"{count:,}")


def _falls_bars(falls: FallRates) -> list[Bar]:
    if not falls.people:
        return []
    highest = max(falls.before.per_year or 0, falls.during.per_year or 0) or 1

    def bar(title: str, rate: Rate, shade: Shade, least: bool) -> Bar:
        per_year, years = rate.per_year or 0, round(rate.years, 1 if rate.years >= 1 else 3)
        detail = (
            f"{counted(rate.falls, 'fall')} in {years:,g} person-year{'' if years == 1 else 's'}\n"
            f"{rate.fallers:,} of {counted(falls.people, 'person', 'people')} fell"
        )
        value = f"{'≥ ' if least else ''}{per_year:.2f}"
        return Bar(title, "", (Segment(per_year / highest, "", shade),), value, detail)

    return [
        bar("Year before", falls.before, _NEUTRAL, False),
        bar("During", falls.during, _GAIN, falls.may_be_more > 0),
    ]


def _falls_notes(falls: FallRates) -> list[str]:
    notes = [] if falls.people else ["No one was asked about falls both at the start and later."]
    left_out = {
        "not asked again": falls.not_asked_again,
        "not asked at the start": falls.not_asked_at_start,
    }
    if reasons := [f"{count:,} {why}" for why, count in left_out.items() if count]:
        notes.append(f"Left out of both rates: {', and '.join(reasons)}.")
    if falls.outside:
        notes.append(f"{counted(falls.outside, 'more logged fall')} lay outside the time counted.")
    if falls.may_be_more:
        notes.append(
            f"For {counted(falls.may_be_more, 'person', 'people')}, an old fall leaving the past "
            "year's count could hide a new one that was not logged."
        )
    return notes
