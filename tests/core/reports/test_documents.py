import re
import zlib
from base64 import a85decode
from dataclasses import replace

import pytest
from PIL import Image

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
    care = [each.for_patient for each in screen(chart(**given), Limits()).precautions]
    for words in (
        "minutes, on 3 days",
        "How hard",
        "Stop and rest",
        "555 0100",
        "Call 112",
        "See us again by",
        *care,
    ):
        assert " ".join(words.split()) in pages[0]
    text = " ".join(pages)
    assert text.index("Your moves") < text.index("Your diary")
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


def test_a_harder_form_that_is_ruled_out_is_not_printed():
    harder = "Cross your arms and use just your legs."
    assert [harder in " ".join(pdf_pages(plan_pdf(**given))) for given in ({}, FRAIL)] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("symptom", "when"), [("ankle_swelling", "soon"), ("chest_discomfort", "today")]
)
def test_the_letter_and_the_patients_sheet(symptom, when):
    patient = chart(symptoms={symptom})
    doctor, sheet = pdf_pages(letter(patient, screen(patient, Limits()), SETTINGS))
    assert all(
        words in doctor for words in ("Warning symptoms", "Test <i>Centre</i>", "Your reply")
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
