import pytest

from core.lifelog.diary import DiaryEntry
from core.workflows.patients import add_patient
from gui.diary.entry_table import highlighted_text
from tests.helpers import TODAY
from tests.plans import ANN

UNSURE = "the usual 30 min"


@pytest.mark.slow
def test_typing_confirming_and_importing(user, clinic, write):
    add_patient(clinic, ANN)
    user.window.enter(clinic)
    user.wait()
    user.open(ANN.name)
    user.tab("Diary")
    tab = user.page.diary
    assert user.sees("No entries yet")
    assert not tab.boxes["place"].isVisible()
    for words in ("<b>Swam</b> for half an hour", UNSURE):
        user.qtbot.keyClicks(tab.boxes["text"], words)
        user.qtbot.keyClick(tab.boxes["text"], "\r")
        user.wait()
    assert [row[2:] for row in tab.table.rows][1][::2] == ["Swimming", "30"]
    assert tab.table.rows[1][5] == "30 moderate min"
    assert user.sees("Unsure (1 waiting)")
    user.click("It was")
    assert (tab.table.rows[0][3], user.sees("Unsure (")) == ("Confirmed", False)

    tab.table.selectRow(0)
    user.click("Correct")
    user.fill(user.front.form, activity="Cycling", minutes="15")
    user.click("Confirm")
    assert user.page.snapshot.weeks[0].active_minutes == 45

    asked = user.will_answer("Day first")
    tab.import_table(write("Date;Entry\n03/04/2024;Gardening\n03/04/2024;Gardening\n"))
    user.wait()
    user.wait()
    assert asked
    assert user.sees("Entries added: 1. Repeats, so dropped: 1.")
    user.click("Progress sheet")
    user.click("Close")
    user.tab("Activity")
    assert len(user.page.activity.timeline.tracks.diary.opts["x0"]) == 3


def test_marks_land_on_their_words_after_an_emoji(qapp):
    layout = highlighted_text(DiaryEntry(TODAY, None, "🙂 swam", "swimming", words=((2, 6),)))
    assert [(each.start, each.length) for each in layout.formats()] == [(3, 4)]
