"""A patient's risk, how it has moved, and whether a clinician should review it."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from core.errors import FieldError
from core.lifelog.averages import recent
from core.models.risk import model
from core.models.risk.model import Risk, RiskClass, Unavailable
from core.spelling import long_date
from core.store import risk_reviews
from core.store.clinic import Clinic
from core.store.risk_reviews import RiskReview
from core.workflows.assessment import Review, review
from core.workflows.roles import CLINICIAN, open_to

MOST_POINTS, MONTH, REVIEW_LASTS_DAYS, LONGEST_NOTE = 36, 30, 365, 400
_RANK = {each: rank for rank, each in enumerate(RiskClass)}


@dataclass(frozen=True)
class Point:
    on: date
    probability: float
    used_steps: bool


@dataclass(frozen=True)
class Assessment:
    of: Review
    risk: Risk | Unavailable
    history: list[Point]  # by today's model, ending at this assessment
    last_review: RiskReview | None
    needs_review: str  # why, or empty


@open_to(CLINICIAN)
def assess(clinic: Clinic, patient_id: str, as_of: date | None = None) -> Assessment:
    """By default as of today or, for a study's participant, their last wearable day.

    Slow the first time, while the model loads.
    """
    of = review(clinic, patient_id, as_of)
    if as_of is None and of.patient.study and of.last_day:
        of = replace(of, as_of=of.last_day)
    risk = model.lacks_inputs(of.chart) or model.loaded(of.risk_model).assess(
        of.chart, of.recent_days
    )
    with clinic.reading() as db:
        reviews = [
            r for r in risk_reviews.of_patient(db, of.patient.patient_id) if r.as_of <= of.as_of
        ]
    last = reviews[-1] if reviews else None
    if isinstance(risk, Unavailable):
        return Assessment(of, risk, [], last, "")
    history = _history(of)
    return Assessment(of, risk, history, last, _why_review(of, risk, history, last))


def _history(of: Review) -> list[Point]:
    """At each visit, and monthly while there is wearable data."""
    visits = {each.measured_on for each in of.observations}
    monthly = {day.date for day in of.days if day.date.toordinal() % MONTH == 0}
    points, in_use = [], model.loaded(of.risk_model)
    for day in sorted(each for each in visits | monthly | {of.as_of} if each <= of.as_of)[
        -MOST_POINTS:
    ]:
        chart = of.chart_on(day)
        if not in_use.declines(chart):
            walking, _ = in_use.walking(chart, recent(of.days, day, of.settings.recent_days))
            points.append(Point(day, in_use.probability(chart, walking), walking is not None))
    return points


def _why_review(of: Review, risk: Risk, history: list[Point], last: RiskReview | None) -> str:
    rank = _RANK[risk.risk_class]
    covered = last if last and _RANK[RiskClass.of(last.probability)] >= rank else None
    # Steps coming or going is not a change in the patient, so like is compared with like.
    ranks = [
        (p.on, _RANK[RiskClass.of(p.probability)])
        for p in history
        if p.used_steps == risk.used_steps
    ]
    since, before = next(
        ((on, other) for on, other in reversed(ranks) if other != rank), (date.min, rank)
    )
    if before < rank and not (covered and covered.as_of > since):
        return f"The class has risen from {list(RiskClass)[before]} since {long_date(since)}."
    ratio = of.settings.limits.review_percent_of_peers / 100
    high = risk.peers and rank > 0 and risk.probability >= ratio * risk.peers
    if high and not (covered and covered.as_of >= of.as_of - timedelta(REVIEW_LASTS_DAYS)):
        return "The risk is well above that of peers."
    return ""


def review_words(assessment: Assessment) -> str:
    last = assessment.last_review
    if assessment.needs_review:
        return f"{assessment.needs_review} A clinician should review it."
    return f"Reviewed by {last.by} as of {long_date(last.as_of)}: {last.note}" if last else ""


@open_to(CLINICIAN)
def record_review(clinic: Clinic, assessment: Assessment, note: str) -> None:
    assert isinstance(assessment.risk, Risk)
    if not 0 < len(note.strip()) <= LONGEST_NOTE:
        raise FieldError("note", f"Say what you found or did, in up to {LONGEST_NOTE} characters.")
    with clinic.changing() as change:
        risk_reviews.add(change, assessment.of.chart, assessment.risk, note.strip())
        change.audit(
            "reviewed the risk", assessment.of.patient.patient_id, assessment.risk.risk_class
        )
