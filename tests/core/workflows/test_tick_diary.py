"""Each figure of the paper diary counts for its own part of the plan, and a blank is unknown."""

import pytest

from core.clinical.intensity import Intensity
from core.errors import FieldError
from core.formatting import long_date
from core.prescription.draft import NO_AEROBIC, Dose, Stage
from core.prescription.exercise_review import Done, ExerciseReport, Felt
from core.prescription.minutes_done import Ticks
from core.prescription.tick_diary import Figure, figures_of, read_week
from core.reports import treatment
from core.reports.progress_sheet import progress_sheet
from core.store import prescriptions, records
from core.workflows import access
from core.workflows.achievements import achievements
from core.workflows.follow_up import carried_on, follow_up, record_ticks
from core.workflows.notes import latest_visit_note
from core.workflows.patients import add_patient
from core.workflows.prescribing import suggestion_for
from core.workflows.snapshots import snapshot_of
from tests.helpers import pdf_pages
from tests.plans import ANN, days_ago, sign, tell, wear

EXERCISES_ALONE = {"modes": (), "stages": (Stage(8, NO_AEROBIC),)}
WALKS = Dose(3, 10, Intensity.LIGHT)


@pytest.fixture
def clinic(clinic):
    access.change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def followed(clinic, at=0):
    now = snapshot_of(clinic, "F1")
    return follow_up(clinic, now, now.plans[at])


def adherence(clinic, at=0):
    found = followed(clinic, at)
    return str(treatment.adherence(treatment.PlanFollowed(found.standing, found.weeks, {})))


def two_weeks(clinic, edits=None, **figures):
    signed = sign(clinic, 14, edits)
    record_ticks(clinic, "F1", signed.number, dict.fromkeys((1, 2), Ticks(**figures)))
    return signed


@pytest.mark.slow
@pytest.mark.parametrize(
    ("figures", "minutes", "verdicts", "advice", "start", "points"),
    [
        ({"move_days": 3}, None, ("unknown", "kept"), "hold", None, 0),
        ({"move_days": 3, "minutes": (0,)}, 0, ("short", "kept"), "ease", 5, 0),
        ({"move_days": 3, "minutes": (15,)}, 15, ("short", "kept"), "ease", 5, 100),
        ({"move_days": 0, "minutes": (10, 15, 10)}, 35, ("kept", "short"), "progress", 15, 200),
        ({"minutes": (30,)}, 30, ("kept", "unknown"), "progress", 15, 200),
        ({"pain": 1}, None, ("unknown", "unknown"), "hold", None, 0),
    ],
)
def test_each_figure_counts_for_its_own_part(
    clinic, figures, minutes, verdicts, advice, start, points
):
    assert two_weeks(clinic, **figures).plan.weeks[1].dose == WALKS
    found, now = followed(clinic), snapshot_of(clinic, "F1")
    assert [(each.minutes, each.verdicts) for each in found.weeks[:2]] == [(minutes, verdicts)] * 2
    assert (found.advice, "aerobic minutes" in found.why) == (advice, True)
    next_plan = carried_on(clinic, now)
    assert (next_plan and next_plan[0].minutes) == start
    earned = achievements(clinic, now)
    assert (earned.points, earned.weeks[0].done) == (points, minutes)
    sheet = pdf_pages(progress_sheet(ANN, earned, [], now.as_of, now.settings))[0]
    assert ("Well done" in sheet) == (verdicts[0] == "kept")
    sentences = {
        "kept": "they kept to the {} in 2 of 2 weeks.",
        "short": "they did less of the {} than prescribed in 2 of 2 weeks.",
        "unknown": "we do not know how the {} went over 2 weeks.",
    }
    for part, verdict in zip(("aerobic activity", "exercises"), verdicts, strict=True):
        assert sentences[verdict].format(part) in adherence(clinic).lower()


@pytest.mark.slow
def test_ticks_for_the_exercises_do_not_hide_what_the_wearable_saw(clinic):
    two_weeks(clinic, move_days=3)
    wear(clinic, 14, [0] * 6)
    week = followed(clinic).weeks[0]
    assert (week.evidence, week.minutes, week.verdicts) == ("heart rate", 0, ("short", "kept"))


@pytest.mark.slow
def test_minutes_far_beyond_the_plan_stop_progress(clinic):
    two_weeks(clinic, minutes=(60, 60, 60))
    found = followed(clinic)
    assert (found.advice, "the diary has 180 minutes" in found.why) == ("ease", True)


@pytest.mark.slow
@pytest.mark.parametrize("edits", [None, EXERCISES_ALONE, {"practices": ()}])
def test_the_figures_asked_for_are_those_on_the_paper(clinic, edits):
    signed = sign(clinic, 0, edits)
    with clinic.reading() as db:
        paper = " ".join(pdf_pages(prescriptions.pdf(db, signed.number, True)))
    week = paper[paper.rindex("Week 1,") : paper.rindex("Week 2,")]
    rows = {
        "Moves": Figure.MOVE_DAYS,
        "Minutes": Figure.MINUTES,
        "Worst pain": Figure.PAIN,
        "Effort": Figure.EFFORT,
    }
    printed = sorted((each for each in rows if each in week), key=week.index)
    assert figures_of(signed.plan, []) == [rows[each] for each in printed]


@pytest.mark.parametrize(
    ("text", "minutes"),
    [("35", (35,)), ("10+15+10", (10, 15, 10)), (" 10 + 15 +", (10, 15)), ("0", (0,))],
)
def test_minutes_are_a_total_or_a_sum(text, minutes):
    assert read_week(1, {Figure.MINUTES: text, Figure.PAIN: " "}) == Ticks(minutes=minutes)


@pytest.mark.parametrize("figure", list(Figure))
@pytest.mark.parametrize("text", ["-5", "1,5", "1.5", "3x10", "1 h", "²", "9" * 5000], ids=range(7))
def test_what_is_not_a_whole_number_is_refused(figure, text):
    with pytest.raises(FieldError):
        read_week(1, {figure: text})


@pytest.mark.slow
def test_a_figure_that_cannot_be_true_saves_nothing_and_the_rest_are_exported_apart(clinic):
    number = two_weeks(clinic, move_days=2, minutes=(10, 15)).number
    wrong = {"move_days": 8, "session_days": 8, "minutes": (101510,), "pain": 11, "effort": 11}
    for name, value in wrong.items():
        with pytest.raises(FieldError):
            record_ticks(clinic, "F1", number, {1: None, 2: Ticks(**{name: value})})
    with clinic.reading() as db:
        rows = records.rows_of(db, "F1")["tick_diary"]
    assert [(each["move_days"], each["minutes"]) for each in rows] == [(2, "[10, 15]")] * 2


@pytest.mark.slow
@pytest.mark.parametrize("ago", [42, 40])
def test_a_plan_suspended_in_its_first_week_is_said_to_be(clinic, ago):
    sign(clinic, 42)
    tell(clinic, ago, symptoms={"chest_discomfort"})
    said = f"it was suspended on {long_date(days_ago(ago))}, before it had run for a week."
    assert adherence(clinic).endswith(said)


@pytest.mark.slow
def test_the_week_in_which_a_plan_stopped_is_never_short(clinic):
    two_weeks(clinic, move_days=1, minutes=(10,))
    tell(clinic, 5, symptoms={"chest_discomfort"})
    assert [each.verdicts for each in followed(clinic).weeks] == [
        ("short", "short"),
        ("stopped early", "stopped early"),
    ]
    said = f"in the first week. The plan was suspended on {long_date(days_ago(5))}, and nothing"
    assert said in adherence(clinic)


@pytest.mark.slow
def test_the_weeks_of_a_suspension_stay_uncounted_once_the_plan_is_replaced(clinic):
    number = sign(clinic, 35).number
    record_ticks(clinic, "F1", number, dict.fromkeys(range(1, 6), Ticks(move_days=0, minutes=(0,))))
    tell(clinic, 25, conditions={"glaucoma"})
    before = followed(clinic)
    assert [each.verdict for each in before.weeks] == ["short", "stopped early"]
    tell(clinic, 0, resting_hr=71)
    sign(clinic)
    after = followed(clinic, 1)
    assert (after.standing.status, after.suspended_on) == ("superseded", days_ago(25))
    assert after.weeks == before.weeks
    note = latest_visit_note(clinic, snapshot_of(clinic, "F1"))
    assert f"was suspended on {long_date(days_ago(25))}" in note.text
    assert "Glaucoma" in note.text.partition("nothing is counted from then.")[2].splitlines()[0]


@pytest.mark.slow
def test_a_plan_replaced_in_its_first_week_is_said_to_be(clinic):
    sign(clinic, 3)
    assert adherence(clinic).endswith("its first week is not over.")
    sign(clinic)
    assert f"it was replaced on {long_date(days_ago(0))}, before" in adherence(clinic, 1)


@pytest.mark.slow
def test_after_weeks_of_suspension_each_exercise_restarts_below_where_it_stood(clinic):
    signed = sign(clinic, 63)
    tell(clinic, 40, contraindications={"acute_illness"})
    tell(clinic, contraindications=set())
    now, practices = snapshot_of(clinic, "F1"), signed.plan.draft.practices
    week = now.plans[0].week_reached(now.as_of)
    assert week == 3
    report = ExerciseReport(now.as_of, practices[0].stage_in(week).week, Done.MOST, Felt.EASY)
    proposed = now.proposal_for(practices[0], report)
    assert (proposed.move, proposed.why) == ("down", "The plan has been suspended for 5 weeks.")
    assert suggestion_for(clinic, now).reached.week == 4
