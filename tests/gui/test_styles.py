"""Signing in makes Qt's style anew, perhaps where a deleted layout item was."""

import subprocess
import sys

import pytest

# In a process of its own, since each change of the style sheet restyles every open widget.
SIGNING_IN_AGAIN = """
from PySide6.QtWidgets import QApplication, QLabel, QVBoxLayout, QWidget
from gui import theme
from gui.widgets.controls import restyle
from gui.widgets.keyboard import tab_to_next

theme.apply(app := QApplication([]))
layout = QVBoxLayout(window := QWidget())
window.show()
for _ in range(100):
    with theme.styled_afterwards(window):
        labels = [QLabel() for _ in range(30)]
        for each in labels:
            layout.addWidget(each)
            each.show()
        {visit_the_items}
        for each in labels:
            each.setParent(None)
    restyle(window, "tone", "caution")
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    "how",
    [
        "tab_to_next(window, True)",
        # PySide does this itself when a layout is added to one that is in a window.
        pytest.param(
            "[layout.itemAt(at) for at in range(30)]",
            marks=pytest.mark.skipif(sys.platform == "win32", reason="PySide itself crashes"),
        ),
    ],
)
def test_a_widget_can_be_restyled_after_every_sign_in(how):
    script = SIGNING_IN_AGAIN.format(visit_the_items=how)
    done = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert done.returncode == 0, done.stderr
