"""A wrong answer about a table's columns can be forgotten."""

import pytest

from core.errors import UnknownHeadingsError
from core.readers.diary import read_diary
from core.readers.options import ReadingOptions, signature
from core.workflows import column_mappings
from gui.sidebar import PageKey


@pytest.mark.slow
def test_a_forgotten_answer_is_asked_again_and_the_others_stay(signed_in, clinic, write):
    diary = write("Wann,Was\n2024-05-01,Walked for 30 minutes\n")
    other = {signature(["Zeit", "Puls"]): {"Zeit": "time", "Puls": "heart_rate"}}
    chosen = {signature(["Wann", "Was"]): {"Wann": "date", "Was": "text"}}
    column_mappings.remember(clinic, ReadingOptions(columns=chosen | other))

    def read():
        return read_diary(diary, column_mappings.with_remembered(clinic, ReadingOptions()))

    assert read().rows[0].text == "Walked for 30 minutes"
    signed_in.window.workspace.go_to(PageKey.SETTINGS)
    signed_in.click("Remembered columns…")
    table = signed_in.front.table
    table.selectRow(table.rows.index(["wann, was", "Wann: date\nWas: text"]))
    signed_in.click("Forget this one")
    assert column_mappings.all_remembered(clinic) == other
    with pytest.raises(UnknownHeadingsError):
        read()
    signed_in.click("Forget this one")
    assert signed_in.sees("No answer about a table's columns is remembered")
