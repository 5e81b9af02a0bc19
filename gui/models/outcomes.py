"""Shows the models of researchers' own outcomes, and what can be done with each."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox, QWidget

from core.cohort.scope import Scope
from core.lab.outcome.held_out import HeldOut
from core.models.trained import TrainedModel
from core.progress import Progress
from core.store.clinic import Clinic
from core.workflows.cohort.members import scopes
from core.workflows.lab import activation, outcome
from core.workflows.roles import CLINICIAN, RESEARCHER, roles_held
from gui.models.participant_dialog import ParticipantDialog
from gui.models.versions import export_results
from gui.tasks import BackgroundTask, result_of, wait_for
from gui.widgets.controls import button, empty_state, label, menu_button, named
from gui.widgets.dialogs import ask, confirm, tell
from gui.widgets.files import DATA_FORMATS, file_to_save
from gui.widgets.form import Dropdown, FormDialog
from gui.widgets.layouts import SideBySide, Stretched, column, fill, panel, row, scrolling
from gui.widgets.model_card import model_card

_ADVICE = (
    "A researcher can train a model of any yes-or-no or dated outcome in a study, such as falls or "
    "admissions. It is for research, and never reaches a patient's plan."
)


class OutcomesView(QWidget):
    """One model's card, with buttons to train, explain, export and delete."""

    training_wanted = Signal(str)  # on this study
    deleted = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task = clinic, BackgroundTask(self)
        self._roles = result_of(self, roles_held, clinic)
        self.version = named("Model", Dropdown({None: ""}))
        self.version.setMinimumContentsLength(24)
        self.version.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.version.chosen.connect(self._show_card)
        self.train = button("Train…", self._train, primary=True)
        explain = button("Explain a participant…", self._explain)
        more = {"Export results…": lambda: export_results(self, clinic, self._model.card)}
        if RESEARCHER in self._roles:
            more["Export each person's predictions…"] = self._export_predictions
        more["Delete this model…"] = self._delete
        self._of_a_model = panel(row(explain, menu_button("More", more)))
        self._which = panel(row(label("Model", wrap=False), Stretched(self.version)))
        actions = SideBySide(self._which, panel(row(None, self._of_a_model, self.train)))
        self._card = column()
        self.setLayout(column(actions, Stretched(scrolling(self._card, "Model card"))))
        for each in (explain, self.train):
            each.setVisible(RESEARCHER in self._roles)

    @property
    def _model(self) -> TrainedModel:
        assert isinstance(self.version.value, TrainedModel)
        return self.version.value

    def showEvent(self, event: QShowEvent) -> None:
        if not (event.spontaneous() or self._task.busy):
            self.refresh(self.version.value)

    def refresh(self, wanted: object = None) -> None:
        """Reads the models again, and shows the given one or else the newest."""

        def show(found: dict[TrainedModel, str]) -> None:
            options = {each: f"{words} · {each.card.title}" for each, words in found.items()}
            self.version.set_options(options or {None: ""}, wanted)
            for each in (self._which, self._of_a_model):
                each.setVisible(bool(found))
            self._show_card()

        self._task.start(lambda _: activation.outcome_models(self._clinic), show)

    def _show_card(self) -> None:
        if self.version.value:
            fill(self._card, model_card(self._model.card), None)
        else:
            fill(self._card, empty_state("flask-outline", "Your own outcome", _ADVICE))

    def _train(self) -> None:
        studies = [each for each in result_of(self, scopes, self._clinic) if each.study]
        if len(studies) > 1:
            _StudyDialog(self, studies).open()
        elif studies:
            self.training_wanted.emit(studies[0].study)
        else:
            tell(self, "There is no study yet. Import one on the Cohort page.")

    def _explain(self) -> None:
        model = self._model

        def read(progress: Progress) -> tuple[HeldOut, list[list[str]]]:
            return (held := outcome.held_out(self._clinic, model, progress)), held.listed()

        wait_for(self, "Reading the study", read, lambda e: ParticipantDialog(self, *e).open())

    def _export_predictions(self) -> None:
        model, identified = self._model, False
        if CLINICIAN in self._roles:
            options = {False: "Pseudonyms", True: "Real IDs", None: "Cancel"}
            if (answer := ask(self, "How should the participants be named?", options)) is None:
                return
            identified = answer
        if path := file_to_save(self, "Export predictions", "predictions", DATA_FORMATS):
            work = partial(outcome.export_predictions, self._clinic, model, path, identified)
            wait_for(self, "Exporting", work, lambda _: tell(self, f"Saved {path.name}."))

    def _delete(self) -> None:
        if confirm(self, f"Delete “{self._model.card.title}”?", "Delete"):
            result_of(self, activation.delete, self._clinic, self._model)
            self.refresh()
            self.deleted.emit()


class _StudyDialog(FormDialog):
    def __init__(self, view: OutcomesView, studies: list[Scope]) -> None:
        self._view, self._study = view, Dropdown({each.study: str(each) for each in studies})
        super().__init__(view, "Predict an outcome", {"study": ("In", self._study)}, "Next")

    def submit(self) -> None:
        self.accept()
        self._view.training_wanted.emit(self._study.value)
