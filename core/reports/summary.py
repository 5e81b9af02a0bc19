"""Prints one page for a clinician: wear, activity, risk, screening and the plan."""

from dataclasses import dataclass

from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import Flowable, KeepInFrame

from core.clinical.chart import Chart
from core.clinical.entries import ENTRY_FIELDS
from core.clinical.fields import FIELDS
from core.clinical.screening import Screening
from core.formatting import long_date
from core.lifelog.averages import ActivityWeek
from core.lifelog.timeline import Timeline
from core.models.risk import explanation
from core.models.risk.model import Risk, Unavailable
from core.prescription.signed import PlanStanding, Status
from core.reports import fonts, pdf_layout, summary_charts, wording
from core.settings import Settings

TITLE = "Clinical summary"
_BODY = ParagraphStyle("small", pdf_layout.BODY, fontSize=9, leading=11.5, spaceAfter=2)
_HEADING = ParagraphStyle("section", pdf_layout.HEADING, fontSize=11, leading=14, spaceBefore=7)


@dataclass(frozen=True)
class ClinicalSummary:
    chart: Chart  # today's
    screening: Screening
    plan: PlanStanding | None
    wear: str
    figures: list[tuple[str, str]]
    timeline: Timeline | None
    weeks: list[ActivityWeek]
    risk_chart: Chart  # which may be an earlier day's
    risk: Risk | Unavailable
    risk_review: str
    concerns: list[str]


def _text(words: str, lead: str = "") -> Flowable:
    return pdf_layout.text(words, _BODY, lead)


def _heading(words: str) -> Flowable:
    return pdf_layout.text(words, _HEADING)


def summary_pdf(summary: ClinicalSummary, settings: Settings) -> bytes:
    """Returns the summary as a PDF, shrunk if need be to fit one page."""
    fonts.register()
    chart = summary.chart
    story = [
        pdf_layout.masthead(TITLE, chart.patient, settings, long_date(chart.as_of)),
        _heading("Wear and activity"),
        *_activity(summary),
        _heading(f"Five-year mortality, as of {long_date(summary.risk_chart.as_of)}"),
        _risk(summary),
        _heading(f"Exercise screening: {summary.screening.decision.label.lower()}"),
        *(_text(reason.text) for reason in summary.screening.reasons),
        *(
            _text(FIELDS[name].describe(chart.answers[name]), lead=f"{FIELDS[name].label}:")
            for name in ENTRY_FIELDS
            if name in chart.answers
        ),
        *(_text(each.for_clinician) for each in summary.screening.precautions if not each.quiet),
        _heading("Plan"),
        *(_text(each, lead="Needs attention:") for each in summary.concerns),
        *_plan(summary),
    ]
    one_page = KeepInFrame(0, 0, story, mode="shrink")
    return pdf_layout.render([one_page], TITLE, chart.patient, settings)


def _activity(summary: ClinicalSummary) -> list[Flowable]:
    timeline = summary.timeline
    if timeline is None:
        return [_text("No wearable data.")]
    figures = [_text(value, lead=f"{title}:") for title, value in summary.figures]
    story = [_text(summary.wear), pdf_layout.columns([figures[:3], figures[3:]], ["50%", "50%"])]
    charts = []
    if timeline.has_minutes:
        charts.append(summary_charts.level_map(timeline, 285, 150))
    by_week = summary.weeks[-6:]
    if any(week.known_days for week in by_week):
        charts.append(summary_charts.weekly_bars(by_week, 210, 150))
    return [*story, pdf_layout.columns(charts, [298, "*"][: len(charts)])] if charts else story


def _risk(summary: ClinicalSummary) -> Flowable:
    risk, chart = summary.risk, summary.risk_chart
    if isinstance(risk, Unavailable):
        return _text(risk.why, lead="No risk class.")
    headline, peers = explanation.against_peers(risk, chart)
    words = [
        _text(f"{explanation.probability_text(risk)}.", lead=f"{risk.risk_class.capitalize()}:"),
        _text(peers, lead=f"{headline}."),
        _text(explanation.main_factors(risk)),
        *(_text(each) for each in (*risk.notes, summary.risk_review) if each),
        _text(
            f"An association in {explanation.training_population(risk)}, not a test of whether "
            f"exercise is safe. Model {risk.model.version}."
        ),
    ]
    return pdf_layout.columns([summary_charts.risk_waterfall(risk, 270), words], [280, "*"])


def _plan(summary: ClinicalSummary) -> list[Flowable]:
    if summary.plan is None:
        return [_text("No plan has been signed.")]
    signed, status = summary.plan.signed, summary.plan.status
    by = f"Signed by {signed.prescriber} on {long_date(signed.signed_on)}."
    if status is not Status.CURRENT:
        return [_text(" ".join([by, *summary.plan.reasons]), lead=f"NOT CURRENT ({status}).")]
    plan = signed.plan
    week = signed.week_on(summary.chart.as_of)
    pulse = f", pulse {zone} bpm" if (zone := wording.pulse(week.target)) else ""
    rungs = (each.rung(each.stage_in(week.number)) for each in plan.draft.practices)
    moves = ", ".join(each.name.lower() for each in rungs)
    effort = f", effort {wording.effort(week.target)} of 10{pulse}" if week.minutes else ""
    kind = "Interim plan, week" if plan.interim else "Week"
    return [
        _text(f"{week.dose}{effort}.", lead=f"{kind} {week.number} of {len(plan.weeks)}:"),
        _text(f"Exercises: {moves or 'none'}. {by} Review by {long_date(signed.review_on)}."),
    ]
