"""Shows fitness tests beside their norms."""

from PySide6.QtWidgets import QGridLayout, QWidget

from core.clinical.fitness import Finding
from core.formatting import long_date
from gui.widgets.controls import label
from gui.widgets.layouts import card, column


def findings_card(findings: list[Finding]) -> QWidget:
    """Returns a card with each test's date, result and meaning."""
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setColumnStretch(2, 1)
    grid.setColumnMinimumWidth(1, 200)
    for at, found in enumerate(findings):
        name = column(
            label(found.test, wrap=False),
            label(long_date(found.on), "small", wrap=False),
            spacing=0,
        )
        grid.addLayout(name, at, 0)
        result = label(f"⚠ {found.result}", "error") if found.concern else label(found.result)
        grid.addWidget(result, at, 1)
        grid.addWidget(
            label("\n".join(filter(None, [found.meaning, found.change])), "muted"), at, 2
        )
    return card(label("Test results", "heading"), grid)
