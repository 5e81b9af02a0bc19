"""Shows a model's card, on the Models page and wherever its result is shown."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFormLayout, QWidget

from core.models.card import Card
from gui.charts.card_plot import CardPlot
from gui.widgets.controls import label
from gui.widgets.dialogs import show_dialog
from gui.widgets.layouts import Part, card
from gui.widgets.table import result_table


def model_card(model: Card) -> QWidget:
    """Returns a widget with a card's facts, tables and plots."""
    facts = QFormLayout()
    for title, text in model.facts.items():
        facts.addRow(name := label(title, "muted", wrap=False), label(text))
        name.setAlignment(Qt.AlignmentFlag.AlignTop)
    parts: list[Part] = [label(model.title, "figure"), facts]
    for result in model.tables:
        parts += [label(result.title, "heading"), result_table(result)]
    for plot in model.plots:
        parts += [label(plot.title, "heading"), CardPlot(plot)]
    return card(*parts, spacing=10, margin=16)


def show_card(parent: QWidget, model: Card) -> None:
    """Opens a model's card in a dialog."""
    show_dialog(parent, "Model card", model_card(model), width=1140, height=640)
