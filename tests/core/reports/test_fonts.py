from io import BytesIO

import pytest
from fontTools.ttLib import TTCollection, TTFont
from pypdf import PdfReader
from PySide6.QtCore import QBuffer, QByteArray, QSize
from PySide6.QtPdf import QPdfDocument

from core.reports import fonts, pdf_layout
from core.reports.pdf_layout import BODY, STRONG, bullets, grid, masthead, text
from core.reports.typesetting import bidi, font_search
from core.reports.typesetting.font_search import EM, unprintable
from core.reports.typesetting.line_breaks import break_lines, width_of
from core.reports.typesetting.shaping import shape
from core.settings import Settings
from core.translation import Language, in_language
from tests.helpers import chart, pdf_pages

SETTINGS = Settings("UTC", "Test Centre", "555 0100", "112")
NOTICE = "Some letters could not be printed"
HINDI, THAI = "लक्ष्मी द्विवेदी", "สมศักดิ์ น้ำผึ้ง"
CHINESE = "每天步行10分钟，然后休息（约2.5分钟）。请拨打555 0100，联系StrideRx诊所！"


def pdf_of(*story, name="Ann"):
    return pdf_layout.render(list(story), "Test", chart(name=name).patient, SETTINGS)


def shaped(words, language="en"):
    return shape(words, bidi.levels(words, bidi.base_level(words)), False, language)


def glyph_numbers(words, language="en"):
    return [number for each in shaped(words, language) for number, _, _ in each.glyphs.placed]


def lines_of(words, ems):
    return ["".join(each.text for each in line) for line in break_lines(shaped(words), ems * EM)]


def drawn(pdf):
    """Each shaped line of page 1 as it is drawn, from left to right."""
    page = PdfReader(BytesIO(pdf)).pages[0]
    table = page["/Resources"]["/Font"]["/Shaped"]["/ToUnicode"].get_data().decode()
    pairs = (line.split() for line in table.split("beginbfchar")[1].splitlines() if "> <" in line)
    letters = {code[1:-1]: bytes.fromhex(each[1:-1]).decode("utf-16-be") for code, each in pairs}
    lines, font = [], ""
    for operands, operator in page.get_contents().operations:
        font = operands[0] if operator == b"Tf" else font
        if font == "/Shaped" and operator == b"Tm":
            lines.append("")
        elif font == "/Shaped" and operator == b"Tj":
            codes = operands[0].original_bytes.hex(" ", 2).upper().split()
            lines[-1] += "".join(letters[code] for code in codes)
    return lines


def ink(pdf):
    """How dark the top of page 1 is, as a viewer draws it."""
    buffer, document = QBuffer(), QPdfDocument()
    buffer.setData(QByteArray(pdf))
    buffer.open(QBuffer.OpenModeFlag.ReadOnly)
    document.load(buffer)
    top = document.render(0, QSize(1190, 1684)).copy(0, 0, 1190, 300)
    document.close()
    return sum(bytes(top.constBits())[3::4])


@pytest.fixture
def font_folder(tmp_path, monkeypatch):
    """Stands for the font folders of a computer that has no fonts until a test adds one."""

    def forget():
        font_search._installed.cache_clear()
        font_search.font_for.cache_clear()

    monkeypatch.setattr(font_search, "font_folders", lambda: [tmp_path, tmp_path / "absent"])
    forget()
    yield tmp_path
    forget()


def font_with(letter, rights=0):
    """A small font that has this letter, which none of the bundled fonts has."""
    font = TTFont(fonts.file_of("DejaVuSansDisplay"))
    for table in font["cmap"].tables:
        if table.isUnicode():
            table.cmap[ord(letter)] = font.getGlyphName(5)
    font["OS/2"].fsType = rights
    return font


# Capitals stand for Hebrew letters, as in the standard's own examples.
@pytest.mark.parametrize(
    ("typed", "seen"),
    [
        ("ABC DE", "ED CBA"),
        ("by ABC DE. see", "by ED CBA. see"),
        ("ABC 30 DE", "ED 30 CBA"),
        ("ABC 2.5% one two DE!", "!ED one two 2.5% CBA"),
        ("AB one (two) CD", "DC one (two) BA"),
        ("one AB (CD) two", "one )DC( BA two"),
        ("\u2068AB\u2069 12 may", "BA 12 may"),
        ("go \u202bAB one\u202c 12", "go one BA 12"),
    ],
)
def test_mixed_directions_are_drawn_in_the_standards_order(typed, seen):
    hebrew = str.maketrans("ABCDE", "אבגדה")
    assert drawn(pdf_of(text(typed.translate(hebrew)))) == [seen.translate(hebrew)]


def test_right_to_left_text_wraps_from_its_first_word():
    first, *_, last = drawn(pdf_of(text("אחד " + "שלום " * 60 + "סוף", lead="My goal:")))
    assert first.startswith("My goal: ")
    assert first.endswith("אחד"[::-1])
    assert last.startswith("סוף"[::-1])


def test_a_right_to_left_name_leaves_its_line_in_order():
    patient, clinic = chart(name="שרה כהן").patient, Settings("UTC", "הנור")
    assert drawn(pdf_of(masthead("Plan", patient, clinic, "2 May 2026"))) == [
        f"{'שרה כהן'[::-1]} (ID {patient.patient_id})",
        f"{'הנור'[::-1]} · 2 May 2026",
    ]


def test_arabic_letters_join():
    assert len(set(glyph_numbers("ببب ب")) - set(glyph_numbers(" "))) == 4
    assert len(glyph_numbers("لا")) == 1


@pytest.mark.skipif(bool(unprintable(HINDI)), reason="needs a font for Devanagari")
def test_a_hindi_vowel_is_drawn_before_its_consonant():
    assert glyph_numbers("कि")[1:] == glyph_numbers("क")


@pytest.mark.parametrize("name", ["محمد", "שרה", HINDI, THAI, "王秀英", "김영희"])
def test_a_name_can_be_read_back_from_every_place(name):
    if unprintable(name):
        pytest.skip("needs a font for this script")
    story = [text("a", lead=name), *bullets([name]), grid([name], [[name]], [1])]
    (page,) = pdf_pages(pdf_of(*story, name=name))
    assert page.count(name) == 5
    assert NOTICE not in page


def test_letters_that_no_font_has_are_announced_on_every_page(font_folder):
    assert unprintable("Ann\tकक 王\u200d محمد\x00\n") == "क\x00"
    pages = pdf_pages(pdf_of(*[text("a")] * 60, name="Ann क"))
    assert len(pages) > 1
    assert all(f"Ann \ufffd ({NOTICE}.)" in page for page in pages)


def test_a_font_is_found_in_a_collection_among_damaged_files(font_folder):
    (font_folder / "damaged.ttf").write_bytes(b"not a font")
    (font_folder / "empty.otf").touch()
    (font_folder / "more").mkdir()
    collection = TTCollection()
    collection.fonts = [font_with("ख"), font_with("क")]
    collection.save(font_folder / "more" / "Both.TTC")
    assert unprintable("कखग") == "ग"
    assert ink(pdf_of(text("क"))) > 0


def test_a_font_that_forbids_embedding_or_holds_only_boxes_is_not_used(font_folder):
    font_with("क", rights=2).save(font_folder / "restricted.ttf")
    font_with("ख").save(font_folder / "LastResort.otf")
    assert unprintable("कख") == "कख"


def test_the_computers_fonts_are_not_searched_for_bundled_scripts(font_folder):
    pdf_of(text("Łucja Наталья"), text(CHINESE), text("김영희 محمد שרה"))
    assert font_search._installed.cache_info().misses == 0


def test_chinese_gets_its_own_forms_of_characters():
    japanese = [font_search.cjk_font().get_nominal_glyph(ord(letter)) for letter in "直骨"]
    assert glyph_numbers("直骨の")[:2] == japanese
    assert not set(glyph_numbers("直骨", "zh")) & set(japanese)
    assert glyph_numbers("直骨", "en") == glyph_numbers("直骨", "zh") != glyph_numbers("直骨", "ko")


def test_bold_chinese_is_darker_and_the_text_after_it_is_not():
    plain, bold = (ink(pdf_of(text("每天步行", style))) for style in (BODY, STRONG))
    assert bold > 1.2 * plain > 0
    both = ink(pdf_of(text("每天步行", lead="每天步行")))
    assert both == pytest.approx(plain + bold, rel=0.05)


@pytest.mark.parametrize("ems", range(7, 20))
def test_chinese_wraps_between_characters_but_not_within_words_or_before_punctuation(ems):
    lines = lines_of(CHINESE, ems)
    assert "".join(lines) == CHINESE
    assert all(width_of(shaped(line)) <= ems * EM for line in lines)
    assert not any(line[0] in "，。）！" or line[-1] == "（" for line in lines)
    for whole in ("10分", "2.5分", "555 0100", "StrideRx"):
        assert any(whole in line for line in lines)


def test_korean_wraps_at_spaces_unless_a_word_is_wider_than_the_line():
    assert lines_of("의자에서 천천히 10회씩 일어나세요.", 6) == [
        "의자에서",
        "천천히",
        "10회씩",
        "일어나세요.",
    ]
    assert lines_of("일어나세요", 3) == ["일어나", "세요"]


def test_a_long_note_runs_over_pages_and_embeds_each_glyph_once():
    pdf = pdf_of(text("步行", STRONG), *bullets(["每天步行，" * 600]))
    pages = pdf_pages(pdf)
    assert len(pages) > 2
    assert "".join(pages).count("每") == 600
    assert "".join(pages).count("•") == 1
    font = PdfReader(BytesIO(pdf)).pages[0]["/Resources"]["/Font"]["/Shaped"]
    file = font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"].get_data()
    assert TTFont(BytesIO(file))["maxp"].numGlyphs == len("每天步行，") + 1


def test_the_footer_is_in_the_sheets_language():
    with in_language(Language("zh", {"Page {number}": ("第{number}页",)})):
        assert "第1页" in pdf_pages(pdf_of(text("a")))[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    "odd",
    ["\u200f", "\u0301", "\u2069א\u2068", "\u2067" * 2000 + "א", "王\n\n王", "\ud800", " \u3000"],
)
def test_odd_text_still_prints(odd):
    assert "after" in " ".join(pdf_pages(pdf_of(text(odd, lead=odd), text("after"))))
