"""Prints one page for a clinician: findings, screening, the plan, activity and risk."""

from bisect import bisect
from dataclasses import dataclass
from itertools import accumulate

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, KeepInFrame

from core.clinical.chart import Chart
from core.clinical.screening import Screening
from core.formatting import long_date
from core.lifelog.averages import ActivityWeek
from core.lifelog.timeline import Timeline
from core.models.risk import explanation
from core.models.risk.model import Risk, Unavailable
from core.reports import findings, fonts, pdf_layout, summary_charts
from core.settings import Settings

TITLE = "Clinical summary"
_SIZES, _GUTTER = (14, 13, 12.5, 12, 11.5, 11), 12  # points; the body is 9/14 of the size
_BODY = ParagraphStyle("small", pdf_layout.BODY, fontSize=9, leading=11.5, spaceAfter=2)
_HEADING = ParagraphStyle("section", pdf_layout.HEADING, fontSize=11, leading=14, spaceBefore=7)


@dataclass(frozen=True)
class ClinicalSummary:
    chart: Chart  # today's
    screening: Screening
    plan: list[str]  # in words
    wear: str
    figures: list[tuple[str, str]]
    timeline: Timeline | None
    weeks: list[ActivityWeek]
    risk_chart: Chart  # which may be an earlier day's
    risk: Risk | Unavailable
    risk_review: str
    concerns: list[str]
    with_mortality: bool = True
    activity_cautions: tuple[str, ...] = ()


def _text(words: str, lead: str = "") -> Flowable:
    return pdf_layout.text(words, _BODY, lead)


def _heading(words: str) -> Flowable:
    return pdf_layout.text(words, _HEADING)


def summary_pdf(summary: ClinicalSummary, settings: Settings) -> bytes:
    """Returns the summary as a PDF, shrunk if need be to fit one page."""
    fonts.register()
    charts = _charts(summary)
    for size in _SIZES:
        width, height = pdf_layout.room(settings, size)
        story = _story(summary, settings, width, charts)
        if pdf_layout.height_of(story, width) <= height:
            break
    one_page = KeepInFrame(0, 0, story, mode="shrink")
    return pdf_layout.render([one_page], TITLE, summary.chart.patient, settings, size=size)


def _story(
    summary: ClinicalSummary, settings: Settings, width: float, charts: list[Flowable]
) -> list[Flowable]:
    chart, screening = summary.chart, summary.screening
    verdict, reasons = screening.verdict
    risk = "Five-year mortality" if summary.with_mortality else "Risk class"
    return [
        pdf_layout.masthead(TITLE, chart.patient, settings, long_date(chart.as_of)),
        _heading("Findings"),
        _findings(summary, settings, width),
        _heading(f"Exercise screening: {verdict.lower()}"),
        *map(_text, reasons),
        *(_text(each.for_clinician) for each in screening.precautions if not each.quiet),
        _heading("Plan"),
        *(_text(each, lead="Needs attention:") for each in summary.concerns),
        *map(_text, summary.plan),
        _heading("Wear and activity"),
        *_activity(summary, width, charts),
        _heading(f"{risk}, as of {long_date(summary.risk_chart.as_of)}"),
        *_risk(summary),
    ]


def _findings(summary: ClinicalSummary, settings: Settings, width: float) -> Flowable:
    """Returns the findings in two columns of about the same height."""
    chart, us_units, half = summary.chart, settings.us_units, (width - _GUTTER) / 2
    lines = (
        *findings.findings(chart, summary.screening, us_units),
        *findings.decline(chart),
        *findings.tests(chart, us_units),
    )
    found = [_text(each.words, lead=f"{each.label}:") for each in lines]
    heights = list(accumulate(pdf_layout.height_of([each], half) for each in found))
    split = bisect(heights, heights[-1] / 2) + 1
    return _two_columns(found, split, width)


def _two_columns(lines: list[Flowable], split: int, width: float) -> Flowable:
    # In points, because shares overlap what follows when the page is shrunk.
    half = (width - _GUTTER) / 2
    return pdf_layout.columns([lines[:split], "", lines[split:]], [half, _GUTTER, half])


def _activity(summary: ClinicalSummary, width: float, charts: list[Flowable]) -> list[Flowable]:
    if summary.timeline is None:
        return [_text("No wearable data.")]
    figures = [_text(value, lead=f"{title}:") for title, value in summary.figures]
    story = [_text(summary.wear), _two_columns(figures, 3, width)]
    story += map(_text, summary.activity_cautions)
    return [*story, pdf_layout.columns(charts, [298, "*"][: len(charts)])] if charts else story


def _charts(summary: ClinicalSummary) -> list[Flowable]:
    charts, timeline, by_week = [], summary.timeline, summary.weeks[-6:]
    if timeline is not None and timeline.has_minutes:
        charts.append(summary_charts.level_map(timeline, 285, 125))
    if any(week.known_days for week in by_week):
        charts.append(summary_charts.weekly_bars(by_week, 210, 125))
    return charts


def _risk(summary: ClinicalSummary) -> list[Flowable]:
    risk = summary.risk
    if isinstance(risk, Unavailable):
        return [_text(risk.why, lead="No risk class.")]
    if summary.with_mortality:
        return _mortality(risk, summary.risk_review)
    # What the Risk tab shows while the patient may be looking.
    words = (*risk.understated, summary.risk_review)
    return [
        _text(explanation.CLASS_MEANS, lead=f"{risk.risk_class.capitalize()}."),
        *(_text(each) for each in words if each),
        _text("the risk's five-year figure and its explanation.", lead="Left out of this copy:"),
    ]


def _mortality(risk: Risk, review: str) -> list[Flowable]:
    headline, peers = explanation.against_peers(risk)
    words = [
        _text(f"{explanation.probability_text(risk)}.", lead=f"{risk.risk_class.capitalize()}:"),
        _text(peers, lead=f"{headline}."),
        _text(explanation.main_factors(risk)),
        *(_text(each) for each in (*risk.notes, review) if each),
        _text(
            f"An association in {explanation.training_population(risk)}, not a test of whether "
            f"exercise is safe. Model {risk.model.version}."
        ),
    ]
    chart = summary_charts.risk_waterfall(risk, 270)
    caption = _text(explanation.how_to_read_bars(risk))
    return [pdf_layout.columns([chart, words], [280, "*"]), caption]
