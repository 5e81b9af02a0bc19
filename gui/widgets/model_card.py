"""A model's card, for the Models page and wherever its result is shown."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFormLayout, QWidget

from core.models.card import Card
from gui.charts.card_plot import CardPlot
from gui.widgets.basics import Part, button, card, column, label, row, scrolling
from gui.widgets.table import TextTable


def model_card(model: Card) -> QWidget:
    facts = QFormLayout()
    for title, text in model.facts.items():
        facts.addRow(label(title, "muted", wrap=False), label(text))
    parts: list[Part] = [label(model.title, "figure"), facts]
    for result in model.tables:
        table = TextTable(result.title, result.columns)
        table.show_rows(result.rows)
        table.fit_height()
        parts += [label(result.title, "heading"), table]
    for plot in model.plots:
        parts += [label(plot.title, "heading"), CardPlot(plot)]
    return card(*parts, spacing=10, margin=16)


def show_card(parent: QWidget, model: Card) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Model card")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setLayout(
        column(
            scrolling(column(model_card(model))),
            row(None, button("Close", dialog.accept)),
            margin=12,
        )
    )
    dialog.resize(1140, 640)
    dialog.open()
