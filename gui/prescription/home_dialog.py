"""Asks what the patient has at home and wants to do, which choose their exercises."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from core.clinical.chart import Chart
from core.clinical.fields import FIELDS, Answer
from gui.assessment.answer_controls import ListAnswer
from gui.widgets.controls import label
from gui.widgets.form import Fields, FormDialog


class HomeDialog(FormDialog):
    """The `equipment` and `goals` answers. Those that change are passed to `save`."""

    def __init__(
        self, parent: QWidget, chart: Chart, save: Callable[[dict[str, Answer | None]], object]
    ) -> None:
        self._chart, self._save = chart, save
        self.controls = {name: ListAnswer(FIELDS[name]) for name in ("equipment", "goals")}
        for name, control in self.controls.items():
            control.show_answer(chart.answers.get(name), False)
        fields: Fields = {name: (FIELDS[name].label, each) for name, each in self.controls.items()}
        note = (
            "These are saved with their answers, and the exercises are suggested again. Those "
            "that you have edited, added or removed stay as you left them."
        )
        title = "Equipment and goals"
        super().__init__(parent, title, fields, "Save", label(note, "muted"), width=760)

    def submit(self) -> None:
        """Saves the answers that have changed."""
        given = {name: control.answer() for name, control in self.controls.items()}
        if new := {n: each for n, each in given.items() if each != self._chart.answers.get(n)}:
            self._save(new)
        self.accept()
