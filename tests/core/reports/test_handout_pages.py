"""How long a handout is, and where its warnings fall, in large print and in translation."""

import re
from dataclasses import replace
from datetime import timedelta
from io import BytesIO

import pytest
from pypdf import PdfReader

from core.clinical.limits import Limits
from core.models.trained import shipped
from core.prescription.aerobic_modes import MODES
from core.prescription.plan import plan_from
from core.prescription.suggestion import suggest
from core.prescription.timetable import every_day, timetable
from core.reports import advice
from core.reports.catalogues import language_for
from core.reports.handout import DRAFT, handout, this_week
from core.reports.handout.aerobic import ACTIVITIES
from core.reports.handout.sheet import Part, Sheet
from core.settings import Settings
from core.translation import _, in_language
from tests.helpers import TODAY, ago, chart, pdf_pages
from tests.people import CARED_FOR, FRAIL_FALLER, RUNNER

pytestmark = pytest.mark.slow

SETTINGS = Settings("UTC", "Riverside Health Centre", "555 0100", "112")


def printed(code, size, crowded=False, given=CARED_FOR):
    """The pages, and where each part starts. A crowded page 1 has all that can lengthen it."""
    found = chart(**given, print_size=size)
    settings, mark, goal = SETTINGS, "", "Getting out of a chair"
    if crowded:
        name = "María de los Ángeles Consuelo Inventada de la Santísima Trinidad"
        found = replace(found, patient=replace(found.patient, name=name))
        settings = replace(SETTINGS, letter_paper=True, fictitious=True)
        mark, goal = DRAFT, "To walk to the shops and church again. " * 3
    suggestion, starts = suggest(found, [], Limits(), shipped("dose")), {}
    plan = plan_from(suggestion, replace(suggestion.draft, goal=goal, carer_page=True))
    with in_language(language_for(code)):
        return pdf_pages(handout(plan, suggestion, settings, "Pat Example", mark, starts)), starts


@pytest.mark.parametrize("code", ["en", "es", "zh", "ko"])
@pytest.mark.parametrize(("size", "crowded"), [(14, True), (18, True), (22, True), (22, False)])
def test_the_stop_signs_are_on_page_one_and_their_english_follows(code, size, crowded):
    pages, _starts = printed(code, size, crowded)
    with in_language(language_for(code)):
        signs = ["".join(_(each).split()) for each in advice.STOP_SIGNS]
    assert [each for each in signs if each not in "".join(pages[0].split())] == []
    assert "Stop and rest" in pages[0] + pages[1]
    assert code == "en" or "We have not checked it" in pages[0]


def test_no_page_before_the_exercises_is_nearly_empty():
    pages, starts = printed("es", 22)
    assert min(len(page.split()) for page in pages[: starts[0] - 1]) > 50


@pytest.mark.parametrize("code", ["en", "es"])
def test_a_carer_is_told_the_patients_own_warnings(code):
    pages, starts = printed(code, 14)
    carers = " ".join(pages[starts[Part.CARER] :])
    for words in ("if they cannot", "Test your blood sugar first", "do not start", "blood thinner"):
        assert carers.count(words) == 1
    assert "Call 112 if it is still low" in carers


def test_a_carer_of_someone_with_no_warnings_gets_no_empty_section():
    pages, starts = printed("en", 14, given={})
    assert "When to get help" not in " ".join(pages[starts[Part.CARER] :])


def plan_of(edits=None, **given):
    suggestion = suggest(chart(**given), [], Limits(), shipped("dose"))
    return plan_from(suggestion, replace(suggestion.draft, **edits or {})), suggestion


def pages_of(edits=None, code="en", **given):
    with in_language(language_for(code)):
        return pdf_pages(handout(*plan_of(edits, **given), SETTINGS, "Pat Example", ""))


def fills(pdf):
    """The share of each page's height that lies above its lowest words, apart from the footer."""
    found = []
    for page in PdfReader(BytesIO(pdf)).pages:
        heights = []

        def seen(words, outer, inner, *_font, heights=heights):
            if words.strip():
                heights.append(outer[5] + inner[5] * outer[3])

        page.extract_text(visitor_text=seen)
        found.append(1 - min(y for y in heights if y > 50) / float(page.mediabox.height))
    return found


@pytest.mark.parametrize("given", [CARED_FOR, FRAIL_FALLER, RUNNER])
@pytest.mark.parametrize(("code", "size"), [("en", 14), ("en", 18), ("es", 22)])
def test_no_page_is_nearly_empty(given, code, size):
    with in_language(language_for(code)):
        pdf = handout(*plan_of(**given, print_size=size), SETTINGS, "Pat Example", "")
    assert min(fills(pdf)) > 0.3


@pytest.mark.parametrize("size", [14, 18, 22])
def test_a_warning_is_whole_on_one_page_with_its_english(size):
    pages = pages_of(code="es", **CARED_FOR, print_size=size)
    assert all(page.count("(") == page.count(")") for page in pages)
    (back,) = (page for page in pages if "Mantenga la espalda recta" in page)
    assert "Keep your back straight. Do not do sit-ups" in back


def test_the_handout_stops_at_the_review_unless_every_week_is_asked_for():
    short, whole = (pages_of({"print_all_weeks": on}, **FRAIL_FALLER) for on in (False, True))
    weeks = len(plan_of(**FRAIL_FALLER)[0].weeks)
    assert len(short) <= 8 < len(whole)
    for pages, last in ((short, 6), (whole, weeks)):
        text = " ".join(pages)
        assert re.findall(r"Week (\d+), ", text) == [str(each + 1) for each in range(last)]
        assert max(map(int, re.findall(r"\d–(\d+) \d \d+ (?:Easy|Steady)", text))) == last
        assert ("Harder moves" in text) == (last == weeks)
        assert ("stop at week 6. If we have not seen you by then, call us." in text) == (last == 6)


def test_a_harder_move_that_starts_before_the_review_is_printed():
    text = " ".join(pages_of({"review_weeks": 10}, **FRAIL_FALLER))
    named = re.findall(r"change to move (\w+),", text)
    assert named
    assert named == re.findall(r"(\d+[B-Z])\. ", text)


def test_a_reprint_after_the_review_stays_at_the_last_printed_week():
    plan, suggestion = plan_of(**FRAIL_FALLER)
    sheet = Sheet(plan, suggestion.chart, suggestion.screening, SETTINGS)
    sixth, tenth = (
        " ".join(pdf_pages(this_week(sheet, TODAY - timedelta(weeks=each)))) for each in (5, 9)
    )
    assert "These pages stop at week 6" in tenth
    assert f"Walk for {plan.weeks[5].minutes} minutes" in tenth
    assert plan.weeks[5].minutes < plan.weeks[9].minutes
    assert re.findall(r"Do it \d+ times", tenth) == re.findall(r"Do it \d+ times", sixth)


IN_PARTS = "If a day takes longer, do it in parts, with a long rest between."


@pytest.mark.parametrize(
    "limit",
    [
        {"max_minutes": 20},
        {"max_minutes": 15, "restrictions": {"no_aerobic"}},
        {"clearance_date": ago(2), "clearance_limits": "max 20 mins at a time"},
    ],
)
def test_a_limit_on_minutes_is_kept_when_only_a_later_week_would_break_it(limit):
    plan, _suggestion = plan_of(**limit)
    first, last = (max(day.minutes for day in timetable(plan, week)) for week in (1, 12))
    most = limit.get("max_minutes", 20)
    assert first <= most < last
    assert f"Do {most} minutes at most at a time. {IN_PARTS}" in pages_of(**limit)[0].replace(
        "Count your moves and your other exercise together. ", ""
    )


def test_moves_and_walking_on_one_day_count_together_for_the_patient_and_a_carer():
    given = RUNNER | {"max_minutes": 45}
    days = timetable(plan_of(**given)[0], 1)
    assert max(day.exercise_minutes for day in days) <= 45 < max(day.minutes for day in days)
    pages = pages_of({"carer_page": True}, **given)
    assert "Do this in parts." in pages[0]
    for page in (pages[0], pages[-1]):
        assert f"Count your moves and your other exercise together. {IN_PARTS}" in page


@pytest.mark.parametrize("given", [{}, {"max_minutes": 120}])
def test_nothing_is_said_of_parts_if_no_day_nears_a_limit(given):
    assert "in parts" not in " ".join(pages_of(**given))


@pytest.mark.parametrize("cleared", [{}, {"clearance_date": ago(2)}])
def test_a_patient_with_gtn_is_told_to_carry_it_though_angina_is_not_listed(cleared):
    pages = pages_of(conditions={"IHD"}, medications={"GTN spray prn"}, **cleared)
    assert ("Your plan while you wait" in pages[0]) == (not cleared)
    assert "Keep your angina spray or tablets (GTN) with you." in pages[0]
    assert "sit down and take your GTN as you were shown. Call 112" in pages[0] + pages[1]


@pytest.mark.parametrize("conditions", [set(), {"asthma"}])
def test_a_patient_with_a_reliever_is_told_once_to_carry_it(conditions):
    text = " ".join(pages_of(medications={"Ventolin inhaler prn"}, conditions=conditions))
    assert text.count("Keep your rescue inhaler with you.") == 1


@pytest.mark.parametrize("minutes", [15, 120])
@pytest.mark.parametrize("size", [14, 22])
def test_a_doctors_limits_head_the_timetable(size, minutes):
    limits = {"clearance_limits": f"max {minutes} mins at a time", "clearance_hr": 110}
    pages = pages_of(**CARED_FOR | limits | {"clearance_date": ago(1)}, print_size=size)
    assert "Stop and rest" in pages[0]
    week = next(page for page in pages if "Your week" in page).partition("Your week")[2]
    above, first_day, _rest = week.partition("Monday")
    assert first_day
    assert re.search(r"Do \d+ minutes at most at a time", above)
    assert "Never let your pulse go over 110" in above


@pytest.mark.parametrize(
    ("modes", "what"),
    [
        (("walking", "brisk_walking"), "walking"),
        (("stationary_cycling",), "cycling"),
        (("walking", "water_exercise"), "walking or pool exercise"),
    ],
)
def test_the_diary_names_the_activity(modes, what):
    assert ACTIVITIES.keys() == MODES.keys()
    text = " ".join(pages_of({"modes": modes}))
    assert f"Your {what}, week by week" in text
    assert f"Write in only your minutes of {what}." in text
    assert text.count(f"Minutes of {what}") == text.count("Worst pain") > 0


@pytest.mark.parametrize("days", [3, 7])
def test_moves_come_before_the_walk_only_if_they_share_a_day(days):
    practices = plan_of(**FRAIL_FALLER)[0].draft.practices
    edits = {"practices": tuple(replace(each, days=days) for each in practices)}
    plan, _suggestion = plan_of(edits, **FRAIL_FALLER)
    assert any(day.has_both for day in every_day(plan.as_printed())) == (days == 7)
    assert ("moves before you walk" in " ".join(pages_of(edits, **FRAIL_FALLER))) == (days == 7)


@pytest.mark.parametrize("given", [{}, FRAIL_FALLER])
def test_page_one_gives_each_first_dose_and_the_weeks_for_which_it_holds(given):
    plan, suggestion = plan_of(**given)
    first = pages_of(**given)[0]
    last = int(re.search(r"These amounts are for weeks 1–(\d+)\.", first)[1])
    practices = plan.draft.practices
    for number, each in enumerate(practices, 1):
        for stage in map(each.stage_in, range(1, last + 1)):
            unit = " s" if each.rung(stage).unit == "seconds" else ""
            assert f" {number} {stage.sets} × {stage.amount}{unit} " in first
    assert any(each.stage_in(last + 1) != each.stages[0] for each in practices)
    assert first.count("each side") == sum(each.rung().each_side for each in practices)
    assert "signs of a stroke" in first
    sheet = Sheet(plan, suggestion.chart, suggestion.screening, SETTINGS)
    assert "×" not in " ".join(pdf_pages(this_week(sheet, TODAY - timedelta(weeks=last))))


def test_the_doses_give_way_to_a_note_and_the_stop_box():
    first = pages_of({"note": "Word of advice. " * 20}, **FRAIL_FALLER)[0]
    assert "A note for you" in first
    assert "signs of a stroke" in first
    assert "×" not in first
