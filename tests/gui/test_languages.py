import pytest

from core.workflows.languages import language_of
from gui.export_help import ExportHelpPage
from gui.settings import languages
from gui.settings.page import SettingsPage
from tests.helpers import pdf_pages

FRENCH = 'msgid ""\nmsgstr "Language: fr\\n"\n\nmsgid "Bring your activity data"\nmsgstr "{}"\n'


@pytest.mark.slow
def test_a_clinician_adds_checks_prints_and_removes_a_language(qtbot, clinic, write, monkeypatch):
    qtbot.addWidget(page := SettingsPage(clinic, ["clinician"]))
    page.show()
    view = page.languages
    monkeypatch.setattr(languages, "confirm", lambda *_: True)
    for words, said in (("Apportez 2 choses", "numbers"), ("Apportez tout", "Loaded French")):
        path = write(FRENCH.format(words), "fr.po")
        monkeypatch.setattr(languages, "file_to_open", lambda *_, path=path: path)
        view.load.click()
        qtbot.waitUntil(lambda said=said: said in view.banner.text(), timeout=20_000)
    qtbot.waitUntil(lambda: len(view.table.rows) == 4, timeout=20_000)
    view.table.selectRow(3)
    view.check.click()
    qtbot.waitUntil(lambda: view.table.rows[3][3].startswith("Yes, by ana"), timeout=20_000)
    assert language_of(clinic, "fr").checked

    qtbot.addWidget(sheets := ExportHelpPage(clinic))
    sheets.show()
    sheets.language.choose("fr")
    sheets.language.chosen.emit("fr")
    qtbot.waitUntil(lambda: sheets.paper.document is not None, timeout=20_000)
    assert "Apportez tout" in pdf_pages(sheets.paper.document.pdf)[0]

    view.remove.click()
    qtbot.waitUntil(lambda: len(view.table.rows) == 3, timeout=20_000)
