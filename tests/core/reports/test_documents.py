import re
import zlib
from base64 import a85decode
from dataclasses import replace
from io import BytesIO

import pytest
from PIL import Image
from pypdf import PdfReader

from core.clinical.conditions import conditions
from core.clinical.limits import Limits
from core.clinical.screening import screen
from core.errors import UserError
from core.models.trained import shipped
from core.prescription.plan import plan_from
from core.prescription.suggestion import suggest
from core.reports.handout import DRAFT, handout
from core.reports.letter import letter
from core.reports.logo import read_logo
from core.settings import Settings
from tests.helpers import ago, chart, pdf_pages
from tests.patients import FRAIL, ULCER
from tests.people import FRAIL_FALLER

SETTINGS = Settings("UTC", "Test <i>Centre</i>", "555 0100", "112")
BETA_BLOCKER = {"medications": {"beta_blocker"}, "angina_hr": 120, "clearance_date": ago(3)}


def plan_pdf(settings=SETTINGS, edits=None, **given):
    suggestion = suggest(chart(**given), [], Limits(), shipped("dose"))
    return handout(
        plan_from(suggestion, replace(suggestion.draft, **edits or {})),
        suggestion,
        settings,
        "",
        DRAFT,
    )


def reading_grade(text):
    """Flesch-Kincaid, counting each group of vowels as a syllable."""
    words = re.findall(r"[a-z']+", text.lower())
    syllables = sum(
        max(len(re.findall("[aeiouy]+", re.sub(r"(?<=[^lcg])es?$", "", w))), 1) for w in words
    )
    return (
        0.39 * len(words) / len(re.findall(r"[.:]\s", text)) + 11.8 * syllables / len(words) - 15.59
    )


@pytest.mark.slow
@pytest.mark.parametrize("given", [{"regular_exerciser": True}, FRAIL, ULCER, BETA_BLOCKER])
@pytest.mark.parametrize("letter_paper", [False, True])
def test_page_one_is_enough_in_large_plain_words(given, letter_paper):
    pdf = plan_pdf(replace(SETTINGS, letter_paper=letter_paper), **given)
    pages = pdf_pages(pdf)
    precautions = screen(chart(**given), Limits()).precautions
    for words in (
        "Monday",
        "Tuesday, Thursday and Saturday",
        "You can talk",
        "Stop and rest",
        "555 0100",
        "Call 112",
        "See us again by",
    ):
        assert " ".join(str(words).split()) in pages[0]
    text = " ".join(pages)
    for each in precautions:
        sentences = " ".join(each.for_patient.split()).split(". ")
        assert all(words in " ".join(pages[:2]) for words in sentences)
    parts = "How to do your moves", "If a move hurts", "1. ", "How hard it feels", "Your diary"
    places = [text.index(each, text.index(parts[0])) for each in parts]
    assert places == sorted(places)
    assert "Borg" not in text
    assert "risk" not in text.lower()
    assert reading_grade(text) <= 6
    assert (b"612 792" in pdf) == letter_paper
    streams = re.findall(rb"stream\r?\n([^\s]*?~>)", pdf)
    drawn = b"".join(zlib.decompress(a85decode(each, adobe=True)) for each in streams)
    sizes = re.findall(rb"([\d.]+) Tf(?:(?!Tf|ET).)*?Tj", drawn, re.S)
    assert min(map(float, sizes)) >= 14


def test_every_precaution_is_plain_english():
    rules = [rule.precaution for each in conditions().values() for rule in each.rules]
    words = " ".join(f"{each.for_patient} {each.on_foot} {each.warning}" for each in rules)
    assert reading_grade(words) <= 6
    assert "risk" not in words.lower()


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", ["Łucja <b>O'Neil</b> & Søn", "王秀英", "김영희", "Наталья Ελένη", "Nguyễn Thị Hằng"]
)
def test_any_name_prints_as_typed_on_every_page(name):
    pages = pdf_pages(plan_pdf(name=name, edits={"goal": "<b>Dance</b> & sing", "note": "a < b"}))
    for number, page in enumerate(pages, 1):
        assert all(words in page for words in (name, "DRAFT", f"Page {number}"))
    assert "<b>Dance</b> & sing" in pages[0]


def test_no_pulse_is_printed_where_it_misleads_but_a_cap_is():
    text = " ".join(pdf_pages(plan_pdf(**BETA_BLOCKER)))
    assert "Pulse" not in text
    assert "Never let your pulse go over 110" in text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("given", "size"),
    [
        ({}, 14),
        ({"conditions": {"low_vision"}}, 18),
        ({"print_size": 16}, 18),
        ({"conditions": {"low_vision"}, "print_size": 22}, 22),
    ],
)
def test_the_print_size_and_the_stop_box_on_page_one(given, size):
    first = PdfReader(BytesIO(plan_pdf(edits={"goal": "The shops"}, **given))).pages[0]
    sizes = set()

    def seen(words, page, _text, _font, points):
        if words.strip():
            sizes.add(round(points * page[0]))

    words = " ".join(first.extract_text(visitor_text=seen).split())
    assert min(sizes) == size
    assert all(each in words for each in ("Stop and rest", "Call 112", "The shops"))
    assert "Monday" in words or size == 22


def test_every_stage_and_later_exercise_is_printed():
    text = " ".join(pdf_pages(plan_pdf(edits={"print_all_weeks": True}, **FRAIL_FALLER)))
    assert "Times 8 12 8 12 8 12 Sets 1 1 2 2 2 2 Weight 1 kg 1 kg 1 kg 1 kg 1.5 kg 1.5 kg" in text
    (number,) = re.findall(r"(\d+)\. Sit to stand On", text)
    assert f"From week 9, change to move {number}B" in text
    assert f"{number}B. Stand with one hand From week 9." in text


def test_a_short_or_easy_walk_has_no_warm_up_around_it():
    assert "minutes before" not in " ".join(pdf_pages(plan_pdf(**FRAIL_FALLER)))
    assert "From week 5, move gently for 5 minutes before" in " ".join(pdf_pages(plan_pdf()))


def test_on_a_blood_thinner_every_line_says_to_call_for_any_knock_on_the_head():
    text = " ".join(pdf_pages(plan_pdf(falls_last_year=2, medications={"apixaban"})))
    assert text.count("even if you feel fine") == 2
    assert "and then vomit" not in text


def test_the_pain_rule_is_not_printed_for_a_recent_fracture():
    text = " ".join(pdf_pages(plan_pdf(fracture_site={"wrist"}, fracture_date=ago(20))))
    assert "Stop the move, and call us" in text
    assert "out of 10: carry on" not in text


@pytest.mark.parametrize(("given", "page"), [({}, False), ({"conditions": {"dementia"}}, True)])
def test_a_carer_gets_a_page(given, page):
    assert ("For the person who helps" in " ".join(pdf_pages(plan_pdf(**given)))) == page


@pytest.mark.parametrize(
    ("symptom", "when"), [("ankle_swelling", "soon"), ("chest_discomfort", "today")]
)
def test_the_letter_and_the_patients_sheet(symptom, when):
    patient = chart(symptoms={symptom})
    doctor, sheet = pdf_pages(letter(patient, screen(patient, Limits()), SETTINGS))
    assert all(
        words in doctor for words in ("Heart or lung symptoms", "Test <i>Centre</i>", "Your reply")
    )
    assert all(
        words in sheet
        for words in (f"see your doctor {when}", "Stop your usual exercise", "Call 112")
    )


def test_the_logo(tmp_path, write):
    Image.new("RGB", (3000, 1000), "navy").save(tmp_path / "logo.jpg")
    assert b"/Subtype /Image" in plan_pdf(replace(SETTINGS, logo=read_logo(tmp_path / "logo.jpg")))
    with pytest.raises(UserError, match="PNG or JPEG"):
        read_logo(write("text", "logo.png"))
