"""The note, the letters and page 1 of the handout, for a frail faller."""

from datetime import date

import pytest

from core.formatting import long_date
from core.readers.form_parsing import latest_day_of
from core.reports.letter_text import LetterKind
from core.workflows import notes, printing, today
from core.workflows.access import change_settings
from core.workflows.follow_up import record_ticks
from core.workflows.patients import add_patient
from core.workflows.snapshots import snapshot_of
from tests.helpers import answers, pdf_pages
from tests.plans import ANN, both_parts, days_ago, sign, tell

pytestmark = pytest.mark.slow

FALLER = {"age": 86, "falls_last_year": 3, "walking_aid": True, "aid": "rollator"} | {
    "fall_could_not_rise": True,
    "fall_pain": False,
    "lying_systolic": 142,
    "lying_diastolic": 78,
    "standing_systolic": 116,
    "standing_diastolic": 68,
    "walk_4m_s": 7.7,
    "up_and_go_s": 21.2,
    "five_rises_s": 24,
    "feet_together_s": 10,
    "semi_tandem_s": 4,
    "can_stand": True,
}
EDITH = FALLER | {
    "helper_available": False,
    "conditions": {"AF", "Macular degeneration", "OA knee", "Osteoporosis", "T2DM"},
    "medications": {"apixaban 2.5mg bd", "bisoprolol 2.5mg od", "furosemide 40mg"}
    | {"gliclazide 80mg bd", "zopiclone 3.75mg nocte"},
}


@pytest.fixture
def clinic(clinic):
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    return clinic


def note(clinic):
    return notes.latest_visit_note(clinic, snapshot_of(clinic, "F1")).text


def letter(clinic, kind=LetterKind.CLEARANCE):
    return notes.draft_letter(clinic, snapshot_of(clinic, "F1"), kind)


def decline_after_a_fall(clinic):
    first = FALLER | {"conditions": {"Osteoporosis"}, "medications": {"Zopiclone"}, "pain_score": 0}
    sign(clinic, 44, **first)
    tell(
        clinic,
        16,
        walk_4m_s=6.5,
        up_and_go_s=17,
        five_rises_s=17.5,
        feet_together_s=10,
        semi_tandem_s=4,
    )
    tell(
        clinic,
        fall_log={f"{days_ago(5)} (bathroom at night)"},
        medications={"Zopiclone", "Co-codamol"},
        walk_4m_s=9,
        five_rises_s=0,
        feet_together_s=6,
        pain_score=4,
        fall_pain=False,
    )


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("2024", "2024"),
        ("3/2024", "Mar 2024"),
        ("this year", f"{days_ago(0):%Y}"),
        ("This month", f"{days_ago(0):%b %Y}"),
    ],
)
def test_a_rough_date_is_printed_as_roughly_as_it_was_given(clinic, typed, printed):
    day = latest_day_of("cardiac_event_date", typed, days_ago(0))
    tell(clinic, **answers(conditions={"wrist fracture"}, fracture_date=day))
    assert snapshot_of(clinic, "F1").chart.day("fracture_date") == day
    for text in (note(clinic), letter(clinic)):
        assert f"last fracture: {printed}." in text


def test_an_exact_last_day_stays_exact_and_a_year_in_an_entry_stays_a_year(clinic):
    year = days_ago(0).year
    conditions = {"wrist fracture", f"MI {year}"}
    tell(clinic, **answers(conditions=conditions, fracture_date=date(2024, 12, 31)))
    assert "last fracture: 31 Dec 2024." in note(clinic)
    assert f"cardiac event of {year} " in letter(clinic)


@pytest.mark.parametrize("size", [14, 18, 22])
def test_page_one_keeps_the_patient_safe(clinic, size):
    signed = sign(clinic, **EDITH, print_size=size)
    pages = pdf_pages(printing.signed_document(clinic, "F1", signed.number).pdf)
    whole = " ".join(pages)
    # In the largest print, the timetable itself moves to a later page, and they come before it.
    first = pages[0] if "Your week" in pages[0] else whole.partition("Your week")[0]
    for words in ("Use your rollator", "Learn the moves with us", "blood thinner", "Carry sugar"):
        assert words in first
        assert whole.count(words) == 1
    assert "Stop and rest" in pages[0]
    for words in ("fruit juice", "Test again in 15 minutes", "Call 112 if it is still low"):
        assert words in whole


def test_the_clearance_letter_asks_the_doctor_and_knows_of_the_interim_plan(clinic):
    tell(clinic, **answers(**EDITH))
    assert "we may give" in letter(clinic)
    sign(clinic, **EDITH)
    text = letter(clinic)
    assert f"We gave a gentle interim plan on {long_date(days_ago(0))}" in text
    for words in ("and takes apixaban", "and has osteoporosis", "Please review these medicines"):
        assert words in text.partition("What we recorded")[0]
    assert not any(words in text for words in ("prescriber", "Obtain", "may give"))


def test_an_unprinted_clearance_letter_is_left_to_finish(clinic):
    sign(clinic, **EDITH)
    printing.record_printing(
        clinic, printing.letter_document(clinic, snapshot_of(clinic, "F1"), LetterKind.PROGRESS)
    )
    assert [member.patient_id for _, member in today.agenda(clinic).letters] == ["F1"]
    printing.record_printing(clinic, printing.letter_document(clinic, snapshot_of(clinic, "F1")))
    assert not today.agenda(clinic).letters


def test_a_progress_letter_leads_with_the_setbacks_and_dates_old_gains(clinic):
    decline_after_a_fall(clinic)
    text = letter(clinic, LetterKind.PROGRESS)
    attention, _, progress = text.partition("Progress:")
    for words in (
        "bathroom at night",
        "New pain with exercise: 4 of 10",
        "medicines on",
        "has osteoporosis",
    ):
        assert words in attention
    assert f"since {long_date(days_ago(44))}" not in attention
    fall = long_date(days_ago(5))
    assert f"meaningfully better then, but not retested since the fall of {fall}" in progress


def test_the_note_states_a_decline_once_and_includes_balance(clinic):
    decline_after_a_fall(clinic)
    text = note(clinic)
    assert (text.count("Gait speed"), text.count("new fall")) == (2, 1)  # the result, the change
    assert "feet together from 10 to 6 s" in text.partition("CHANGE")[2]


def test_the_note_has_few_precautions_and_no_prompts(clinic):
    sign(clinic, **EDITH)
    text = note(clinic)
    precautions = text.partition("PRECAUTIONS")[2].partition("PLAN\n")[0]
    assert precautions.count("\n- ") <= 10
    for words in ("Light effort", "bending the spine", "gliclazide", "apixaban", "supervised"):
        assert words in precautions
    assert not any(words in text for words in ("low vision", "ACSM", "Borg", "reviewed"))


def test_someone_who_keeps_their_plan_is_not_told_how_to_start(clinic):
    signed = sign(clinic, 14)
    record_ticks(clinic, "F1", signed.number, {n: both_parts(signed, n, 7) for n in (1, 2)})
    tell(clinic, **answers())
    assert "May continue to exercise." in note(clinic)
    assert "egular exerciser" not in note(clinic)
