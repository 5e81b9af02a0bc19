"""Estimates the energy of one bout. It belongs to no patient, and saves nothing."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from core.clinical.energy import ACTIVITIES
from core.clinical.fields import SEXES
from core.models.energy.estimates import BENCHMARK_ONLY, DEFAULT, METHODS, Estimate, needed
from core.readers.bout_form import questions
from core.store.clinic import Clinic
from core.workflows import energy
from core.workflows.access import settings_of
from gui.tasks import BackgroundTask, result_of
from gui.widgets.controls import Banner, button_row, label
from gui.widgets.form import Dropdown, Form
from gui.widgets.layouts import Part, SideBySide, card, column, fill, panel, row, scrolling

_CAPTIONS = {"method": "Method", "activity": "Activity", "sex": "Sex"}


class EnergyCalculator(QWidget):
    """A form that describes a bout of exercise, beside its estimate."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task, self.form = clinic, BackgroundTask(self), Form()
        self._us_units = result_of(self, settings_of, clinic).us_units
        self._choices = {
            "method": Dropdown(METHODS),
            "activity": Dropdown({key: each.words for key, each in ACTIVITIES.items()}),
            "sex": Dropdown({"": "Not given", **SEXES}),
        }
        specs = questions(self._us_units)
        self._boxes = {name: QLineEdit() for name in specs if name not in self._choices}
        self._units = {name: label(role="small", wrap=False) for name in self._boxes}
        section = self._section = self.form.section()
        for name, choice in self._choices.items():
            self.form.add(section, name, _CAPTIONS[name], choice)
            choice.currentIndexChanged.connect(self._changed)
        for name, box in self._boxes.items():
            box.setFixedWidth(70)
            self.form.add(section, name, specs[name].label, box, self._units[name], None)
            box.textChanged.connect(self._changed)
            box.returnPressed.connect(self._calculate)
        action = button_row("Calculate", self._calculate, primary=True)
        asking = card(label("A bout of exercise", "heading"), section, self.form.banner, action)
        self._benchmark, self._answer = Banner(), column()
        answering = column(self._benchmark, card(self._answer), None)
        halves = SideBySide(panel(column(asking, None)), panel(answering))
        self.setLayout(column(scrolling(column(halves, None, margin=12), "Energy calculator")))
        self._changed()

    def showEvent(self, event: QShowEvent) -> None:
        if (us_units := result_of(self, settings_of, self._clinic).us_units) != self._us_units:
            self._us_units = us_units
            for name in ("height_cm", "weight_kg", "body_temp"):  # they would now mean otherwise
                self._boxes[name].clear()
            self._changed()
        super().showEvent(event)

    @property
    def _method(self) -> str:
        return str(self._choices["method"].value)

    def _changed(self) -> None:
        """Clears the answer, which must never stay beside other inputs, and updates the form."""
        self._task.cancel()
        self.form.clear_errors()
        by_mets, specs = self._method == DEFAULT, questions(self._us_units)
        self._benchmark.say("" if by_mets else BENCHMARK_ONLY, "caution")
        self._unused = ("sex", "body_temp") if by_mets else ("activity",)
        for at, name in enumerate(self.form.controls):
            self._section.setRowVisible(at, name not in self._unused)
            self.form.errors[name].hide()  # showing a row shows all of it
        for name, unit in self._units.items():
            optional = "" if name in needed(self._method) else ", optional"
            unit.setText(specs[name].shown_in(self._us_units).name + optional)
        self._say("Describe the bout, and press Calculate.")

    def _say(self, text: str) -> None:
        fill(self._answer, label("Energy", "heading"), label(text, "muted"))

    def _calculate(self) -> None:
        self._changed()
        self._say("Calculating…")
        typed = {name: str(choice.value) for name, choice in self._choices.items()}
        typed |= {name: box.text() for name, box in self._boxes.items()}
        typed |= dict.fromkeys(self._unused, "")
        asked = (self._clinic, self._method, typed, self._us_units)
        self._task.start(lambda progress: energy.calculate(*asked), self._show, self._refuse)

    def _refuse(self, error: Exception) -> None:
        self._changed()
        self.form.show_error(error)

    def _show(self, found: Estimate) -> None:
        def line(name: str, value: str) -> Part:
            return row(label(name, "muted", wrap=False), None, label(value, wrap=False))

        warning, index, load = Banner(), found.bmi, found.metabolic_load
        fill(
            self._answer,
            label("Energy", "heading"),
            label(f"{found.kcal:,.0f} kcal", "display"),
            warning,
            line("Intensity, by METs", found.intensity),
            line("BMI", f"{index:.1f} kg/m²" if index else "needs height"),
            line(
                "Metabolic load", f"{load:,.0f} thousand beats × kg" if load else "needs heart rate"
            ),
            label(f"Includes resting energy. {found.source}", "small"),
        )
        warning.say(found.warning)
