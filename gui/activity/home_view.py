"""Shows a patient's home blood pressure and weight: the figures, the chart and the method."""

from PySide6.QtWidgets import QWidget

from core.prescription.snapshot import PatientSnapshot
from core.reports import home_readings
from core.reports.findings import home_findings
from gui.charts.home_readings import CLINIC_COLOUR, HOME_COLOURS, HomeChart
from gui.widgets.controls import label
from gui.widgets.layouts import ALL_ROOM, Stretched, card, column, row


def home_figures(snapshot: PatientSnapshot) -> list[QWidget]:
    """Returns a line for the home blood pressure and one for the weight, where there are any."""
    return [label(str(each)) for each in home_findings(snapshot.chart, snapshot.settings.us_units)]


def home_card(snapshot: PatientSnapshot) -> QWidget:
    """Returns the card with the chart, for a patient who has home readings."""
    chart = snapshot.chart
    plots = home_readings.plots(chart, snapshot.settings.us_units)
    drawn = HomeChart(plots, home_readings.span(chart), snapshot.patient.zone)
    key = [("● At home", HOME_COLOURS[0])]
    key += [("● Diastolic, at home", HOME_COLOURS[1])] if chart.home.pressures else []
    key.append(("◆ In the clinic", CLINIC_COLOUR))
    entries = [label(words, "small", wrap=False) for words, _ in key]
    for entry, (_, colour) in zip(entries, key, strict=True):
        entry.setStyleSheet(f"color: {colour}")
    hint = label("Drag to move, and scroll to zoom.", "small", wrap=False)
    return card(
        column(*home_figures(snapshot), spacing=2),
        Stretched(drawn, ALL_ROOM),
        row(*entries, None, hint, spacing=14),
        *(label(each, "small") for each in home_readings.notes(chart)),
        spacing=6,
    )
