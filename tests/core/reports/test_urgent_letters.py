"""The letter and the patient's sheet when a doctor is needed now or today."""

import pytest

from core.clinical.fall_log import Fall, Feature
from core.clinical.fields import NOT_CLEARED
from core.clinical.limits import Limits
from core.clinical.notes import DischargeReason
from core.clinical.screening import screen
from core.clinical.visit import still_needed
from core.formatting import long_date
from core.reports.catalogues import language_for
from core.reports.letter import letter
from core.reports.letter_text import LetterKind
from core.settings import Settings
from core.translation import _, in_language
from core.workflows.notes import discharge
from core.workflows.patients import add_patient
from core.workflows.printing import letter_document
from core.workflows.snapshots import snapshot_of
from tests.helpers import ago, answers, chart, pdf_pages
from tests.plans import ANN, days_ago, tell

SETTINGS = Settings("UTC", "Riverside Health Centre", "555 0100", "112")
BLEEDING = (
    "You hit your head, and you take a blood thinner. You could be bleeding inside your head, "
    "even days later."
)


def fell(feature):
    return {"falls_last_year": 1, "fall_log": {str(Fall(ago(2), frozenset({feature})))}}


HEAD_KNOCK = fell(Feature.HEAD_KNOCK) | {"medications": {"Eliquis 2.5mg bd"}}
ON_CHEMOTHERAPY = {"conditions": {"cancer_treatment"}, "contraindications": {"acute_illness"}}
PAINFUL_FALL = {"conditions": {"osteoporosis"}, "falls_last_year": 1, "fall_pain": True}


def printed(code="en", **given):
    patient = chart(**given)
    with in_language(language_for(code)):
        return pdf_pages(letter(patient, screen(patient, Limits()), SETTINGS))


@pytest.mark.parametrize(
    ("given", "when", "to_the_doctor", "to_the_patient"),
    [
        (HEAD_KNOCK, "now", "knock on the head", BLEEDING),
        (ON_CHEMOTHERAPY, "now", "neutropenic sepsis", "A fever or feeling ill"),
        ({"conditions": {"strangulated hernia"}}, "now", "hernia", "Your hernia may be trapped"),
        (fell(Feature.LONG_LIE), "today", "on the floor", "You were on the floor"),
        (PAINFUL_FALL, "today", "may be a fracture", "You have new pain since a fall"),
        ({"symptoms": {"chest_discomfort"}}, "today", "chest", "You have had pain or tightness"),
        ({"falls_last_year": 1, "fall_blackout": True}, "today", "blackout", "You blacked out"),
        ({"systolic": 210}, "today", "210", "Your blood pressure, pulse or oxygen"),
        ({"haemoglobin_g_dl": 7}, "today", "Haemoglobin", "Your blood count is low"),
        ({"contraindications": {"acute_illness"}}, "today", "fever", "You have a health problem"),
    ],
)
def test_both_papers_lead_with_the_urgent_matter(given, when, to_the_doctor, to_the_patient):
    doctor, *others = printed(**given)
    assert doctor.count("Emergency referral" if when == "now" else "Same-day referral") == 1
    opening = doctor.partition(f"Dear Doctor, Why they must be seen {when}")[2]
    assert to_the_doctor in opening.partition("We have told them not to exercise")[0]
    assert "would like to prescribe" not in doctor
    (sheet,) = (page for page in others if f"Get help {when}" in page)
    assert f"Why you must go • {to_the_patient}" in sheet
    assert "Before you exercise" not in sheet
    call = "at once if you feel" if when == "now" else "for chest pain that lasts 5 minutes"
    assert f"Call 112 {call}" in sheet


HEAD_SIGNS = "• sick, or you vomit • sleepy or confused • a headache that gets worse"


@pytest.mark.parametrize("given", [HEAD_KNOCK, ON_CHEMOTHERAPY])
def test_nothing_on_an_emergency_sheet_says_to_wait(given):
    others = {"medications": {"Eliquis", "Gliclazide", "GTN spray"}, "falls_last_year": 3}
    sheet = printed(**given | others)[-1]
    assert "Get help now" in sheet
    for words in ("same day", "that day", "your doctor", "call us", "minutes"):
        assert words not in sheet
    assert (f"Call 112 at once if you feel: {HEAD_SIGNS}" in sheet) == (given is HEAD_KNOCK)


@pytest.mark.parametrize(
    "given", [{"medications": {"Eliquis"}}, {"symptoms": {"murmur"}}, {"systolic": 210}]
)
def test_signs_of_a_head_injury_are_an_emergency_after_an_older_knock(given):
    knock = {str(Fall(ago(30), frozenset({Feature.HEAD_KNOCK})))}
    sheet = " ".join(printed(falls_last_year=1, fall_log=knock, **given)[1:])
    assert "Get help now" not in sheet
    assert f"Even weeks later, call 112 at once if you feel: {HEAD_SIGNS}" in sheet
    same_day = sheet.partition("the same day if you feel:")[2].partition("Call your doctor")[0]
    assert "dizzy" in same_day
    assert "confused" not in same_day
    assert "sick" not in same_day


def test_the_letter_says_which_symptoms_were_asked_about():
    assert "Warning symptoms: none" in printed(**HEAD_KNOCK)[0]


REFUSED = "Your doctor says not to exercise for now."


@pytest.mark.parametrize(
    "reply", [{"clearance_intensity": NOT_CLEARED}, {"clearance_limits": "No exercise"}]
)
def test_the_sheet_after_a_refusal_leads_with_it_unless_a_doctor_is_needed_today(reply):
    sheet = printed(clearance_date=ago(2), **reply)[-1]
    assert "Do not exercise for now" in sheet
    assert f"{REFUSED} Stop any plan from us." in sheet.partition("Until then")[0]
    assert "Before you exercise" not in sheet
    urgent = printed(clearance_date=ago(2), systolic=210, **reply)[-1]
    assert urgent.index("Please see your doctor today.") < urgent.index(REFUSED)


def test_a_matter_that_can_wait_is_not_made_urgent():
    doctor, sheet = printed(symptoms={"murmur"})
    assert "Dear Doctor, We would like to prescribe" in doctor
    assert "Before you exercise" in sheet
    assert "Why you must go" not in sheet


@pytest.mark.parametrize("code", ["es", "zh", "ko"])
@pytest.mark.parametrize("size", [14, 22])
def test_the_reason_is_translated_and_where_to_go_is_on_the_first_page(code, size):
    _doctor, *sheet = printed(code, **HEAD_KNOCK, print_size=size)
    with in_language(language_for(code)):
        reason = _(BLEEDING)
    assert reason != BLEEDING
    assert "Go to the emergency department now." in sheet[0]
    (page,) = (each for each in sheet[:2] if BLEEDING in each)
    assert "".join(reason.split()) in "".join(page.split())
    assert not [each for each in sheet if each.endswith("If you fall")]


@pytest.mark.parametrize("kind", LetterKind)
def test_every_kind_of_letter_opens_with_the_urgent_matter_and_says_it_once(clinic, kind):
    add_patient(clinic, ANN)
    tell(clinic, **answers(systolic=210))
    if kind is LetterKind.DISCHARGE:
        discharge(clinic, "F1", DischargeReason.UNWELL, "Too unwell to go on.")
    text = letter_document(clinic, snapshot_of(clinic, "F1"), kind).text
    assert "Dear Doctor,\n\nWhy they must be seen today:\n- Systolic" in text
    assert text.count("needs medical review today") == 1


@pytest.mark.parametrize(
    "given", [HEAD_KNOCK, fell(Feature.HEAD_KNOCK), {"falls_last_year": 1, "fall_head_knock": True}]
)
def test_no_letter_seems_to_rule_out_a_head_injury(given):
    doctor = printed(**given)[0]
    assert "Warning symptoms: none on our heart and circulation checklist." in doctor
    assert "Head injury: not ruled out. Our screening does not ask about headache" in doctor


def test_a_fall_without_a_knock_raises_no_head_injury():
    assert "Head injury" not in printed(**fell(Feature.LONG_LIE))[0]


CHEST_PAIN = {"symptoms": {"chest_discomfort"}}


@pytest.mark.parametrize(
    "given",
    [
        CHEST_PAIN | {"symptoms_now": True},
        {"symptoms": {"breathlessness"}, "symptoms_now": True},
        CHEST_PAIN | {"contraindications": {"unstable_coronary_disease"}},
        {"symptoms": {"dizziness"}, "resting_hr": 38},
        CHEST_PAIN | {"systolic": 190},
        CHEST_PAIN
        | {
            "symptoms_now": True,
            "clearance_date": ago(9),
            "cleared_symptoms": {"chest_discomfort"},
        },
    ],
)
def test_a_symptom_that_is_happening_now_needs_an_ambulance(given):
    *to_the_doctor, sheet = printed(**given)
    assert "Emergency referral" in to_the_doctor[0]
    assert "Call 112 now. Sit and rest until the ambulance comes." in sheet
    assert sheet.index("Why you must go") < sheet.index("You ")
    assert "Go to the emergency department" not in sheet
    assert "assessment today" not in to_the_doctor[0]


@pytest.mark.parametrize(
    "given",
    [
        CHEST_PAIN,
        CHEST_PAIN | {"symptoms_now": False},
        CHEST_PAIN | {"symptoms_now": False, "contraindications": {"unstable_coronary_disease"}},
    ],
)
def test_a_symptom_that_has_passed_needs_a_doctor_today_and_says_when_to_call(given):
    pages = printed(**given)
    assert "Same-day referral" in pages[0]
    sheet = next(each for each in pages if "Get help today" in each)
    assert sheet.index("Call 112 for chest pain") < sheet.index("Why you must go")


def test_an_answer_about_earlier_symptoms_says_nothing_of_todays(clinic):
    add_patient(clinic, ANN)
    tell(clinic, 9, **answers(**CHEST_PAIN, symptoms_now=False))
    tell(clinic, **CHEST_PAIN, systolic=190)
    assert snapshot_of(clinic, "F1").screening.needs_ambulance
    tell(clinic, symptoms_now=False)
    assert not snapshot_of(clinic, "F1").screening.emergency


def test_an_emergency_of_an_earlier_day_is_dated_and_needs_a_doctor_today(clinic):
    add_patient(clinic, ANN)
    tell(clinic, 56, **answers(**CHEST_PAIN, symptoms_now=True))
    found = snapshot_of(clinic, "F1").screening
    assert (found.same_day, found.emergency, found.needs_ambulance) == (True, False, False)
    assert f"needed an ambulance on {long_date(days_ago(56))}" in found.urgent[0].text


@pytest.mark.parametrize(
    ("symptom", "worse", "today"),
    [
        ("dizziness", False, False),
        ("dizziness", True, True),
        ("dizziness", None, True),
        ("chest_discomfort", False, True),
    ],
)
def test_an_unchanged_symptom_can_wait_for_clearance_unless_it_is_the_chest(symptom, worse, today):
    found = screen(chart(symptoms={symptom}, symptoms_now=False, symptoms_worse=worse), Limits())
    assert (found.decision, found.same_day, found.interim) == ("clearance_needed", today, False)


def test_a_clearance_covers_angina_only_while_it_is_known_to_be_stable(clinic):
    def visit(days, **given):
        tell(clinic, days, **answers(**CHEST_PAIN, **given))
        return snapshot_of(clinic, "F1", days_ago(days))

    add_patient(clinic, ANN)
    stable = {"symptoms_now": False, "symptoms_worse": False}
    reply = {"clearance_intensity": "moderate", "cleared_symptoms": {"chest_discomfort"}}
    first = visit(30, clearance_date=days_ago(30), **reply, **stable)
    assert (first.screening.verdict[0], still_needed(first.chart)) == ("May start exercise", [])
    unasked = visit(20)
    assert unasked.screening.verdict[0].startswith("Ask whether")
    assert still_needed(unasked.chart) == ["symptoms_now", "symptoms_worse"]
    assert visit(10, **stable | {"symptoms_worse": True}).screening.same_day
    assert visit(0, **stable).screening.decision == "clearance_needed"


@pytest.mark.parametrize(("days", "today"), [(10, True), (30, True), (31, False)])
def test_a_knock_on_a_blood_thinner_needs_a_doctor_today_for_a_month(days, today):
    log = {"fall_log": {str(Fall(ago(days), frozenset({Feature.HEAD_KNOCK})))}}
    paper = " ".join(printed(**HEAD_KNOCK | log))
    assert ("Please see your doctor today." in paper, BLEEDING in paper) == (today, today)


@pytest.mark.parametrize(("allowed", "told"), [(None, False), (True, False), (False, True)])
def test_a_patient_is_told_to_keep_weight_off_only_if_someone_has_said_so(allowed, told):
    hip = {"conditions": {"hip_fracture"}, "fracture_date": ago(40), "haemoglobin_g_dl": 7}
    paper = " ".join(printed(**hip, full_weight_bearing=allowed))
    assert ("Keep weight off" in paper) == told


def test_low_platelets_are_in_the_letter_and_have_their_own_warning():
    paper = " ".join(printed(platelets=19))
    assert "⁹/L or less" in paper
    assert "Call 112 for bleeding that will not stop" in paper
    assert "We have told them" not in paper


@pytest.mark.parametrize(
    ("medicines", "sure"),
    [({"Warfarin stopped 2024"}, False), ({"Warfarin stopped", "Apixaban"}, True)],
)
def test_a_blood_thinner_that_is_in_doubt_is_not_stated_as_a_fact(medicines, sure):
    paper = " ".join(printed(medications=medicines, systolic=210))
    assert ("You take a blood thinner." in paper, "If you take a blood" in paper) == (
        sure,
        not sure,
    )


@pytest.mark.parametrize("question", ["symptoms_now", "symptoms_worse"])
@pytest.mark.parametrize(("entered", "allowed"), [(20, False), (0, True)])
def test_a_reply_of_the_same_day_settles_a_symptom_only_if_it_was_entered_later(
    clinic, question, entered, allowed
):
    add_patient(clinic, ANN)
    reply = {"clearance_intensity": "moderate", "cleared_symptoms": {"chest_discomfort"}}
    tell(clinic, 20, **answers(**CHEST_PAIN | {"symptoms_now": False, question: True}))
    tell(clinic, entered, clearance_date=days_ago(20), **reply)
    assert snapshot_of(clinic, "F1", days_ago(20)).screening.same_day
    tell(clinic, **answers())
    assert (snapshot_of(clinic, "F1").screening.decision == "go") == allowed


def test_an_emergency_outlasts_a_visit_without_symptoms(clinic):
    add_patient(clinic, ANN)
    tell(clinic, 42, **answers(**CHEST_PAIN, symptoms_now=True))
    tell(clinic, **answers())
    found = snapshot_of(clinic, "F1").screening
    assert (found.decision, found.same_day) == ("hold", True)
    assert f"{long_date(days_ago(42))}: warning symptoms at rest (chest" in found.urgent[0].text


@pytest.mark.parametrize(
    ("conditions", "asked"), [({"heart_failure"}, ["symptoms_worse"]), (set(), [])]
)
def test_swollen_ankles_are_asked_about_only_with_heart_failure(conditions, asked):
    given = {"symptoms": {"ankle_swelling"}, "conditions": conditions}
    assert still_needed(chart(**given)) == asked
    assert not screen(chart(**given, symptoms_worse=False), Limits()).same_day
