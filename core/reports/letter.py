"""For a patient who cannot start yet: a request to their doctor, and a sheet to take home."""

from reportlab.platypus import Flowable, KeepTogether, PageBreak, Spacer

from core.clinical.chart import Chart
from core.clinical.fields import FIELDS
from core.clinical.screening import Decision, Screening
from core.reports import page, wording
from core.reports.page import bullets, heading, text
from core.settings import Settings
from core.spelling import long_date

_REPORTED = (
    *("conditions", "medications", "symptoms", "cardiac_event_date", "regular_exerciser"),
    *("resting_hr", "systolic", "diastolic", "spo2", "glucose_mmol_l", "falls_last_year"),
)


def letter(chart: Chart, screening: Screening, settings: Settings) -> bytes:
    title = "Request for review" if screening.decision is Decision.HOLD else "Request for clearance"
    details = " · ".join(filter(None, [settings.clinic_phone, long_date(chart.as_of)]))
    blanks = ("Stable symptoms covered", "Pulse limit, other limits", "Name, signature, date")
    reply = [
        heading("Your reply"),
        text("Cleared for:   ☐ light   ☐ moderate   ☐ vigorous   ☐ not cleared"),
        *(
            part
            for blank in blanks
            for part in (Spacer(0, 10), page.columns([text(blank), text("_" * 40)], [205, "*"]))
        ),
    ]
    story: list[Flowable] = [
        page.masthead(title, chart.patient, settings, details),
        *([page.box([text("Please see this patient today.", page.STRONG)])] * screening.same_day),
        text(
            "Dear Doctor, we would like to prescribe home exercise for this patient. Please advise."
        ),
        heading("Why we are asking"),
        *bullets(reason.text for reason in screening.reasons),
        heading("What we recorded"),
        *_findings(chart, settings),
        KeepTogether(reply),
    ]
    if screening.decision is not Decision.GO:
        story += [PageBreak(), *_while_you_wait(chart, screening, settings)]
    return page.render(story, title, chart.patient, settings)


def _while_you_wait(chart: Chart, screening: Screening, settings: Settings) -> list[Flowable]:
    when = "today" if screening.same_day else "soon"
    avoid = ["Do not start a new exercise plan.", "Do not lift heavy things, rush, or strain."]
    if (
        chart.items("symptoms")
        or screening.decision is Decision.HOLD
        or chart.says("regular_exerciser")
    ):
        avoid.insert(0, "Stop your usual exercise, and any plan from us.")
    if chart.has("foot_ulcer"):
        avoid.append("Keep weight off your sore foot.")
    return [
        page.masthead("Before you exercise", chart.patient, settings, long_date(chart.as_of)),
        page.box(
            [
                text(f"Please see your doctor {when}.", page.HEADING),
                text("Take our letter. Then bring the reply to us."),
            ],
            shaded=True,
        ),
        heading("Until then"),
        *bullets(avoid),
        heading("Warning signs"),
        page.box(
            [
                text("Stop, rest and get help the same day if you feel:", page.STRONG),
                *bullets(wording.STOP_SIGNS),
                text(f"Call your doctor, or {wording.call_clinic(settings)}."),
                text(wording.call_emergency(settings), page.STRONG),
            ]
        ),
    ]


def _findings(chart: Chart, settings: Settings) -> list[Flowable]:
    by_date: dict[str, list[str]] = {}
    for name in _REPORTED:
        if name in chart.answers:
            spec = FIELDS[name]
            found = f"{spec.label}: {spec.describe(chart.answers[name], settings.us_units)}."
            by_date.setdefault(long_date(chart.dates[name]), []).append(found)
    return [text(" ".join(found), lead=f"{day}.") for day, found in by_date.items()]
