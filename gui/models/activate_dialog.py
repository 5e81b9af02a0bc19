"""Compares a model with the one in use, and then activates it."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from core.errors import UserError
from core.lab.kinds import ModelKind
from core.models.trained import TrainedModel
from core.store.clinic import Clinic
from core.workflows.lab.activation import ModelInUse, ModelVersions, activate, comparison
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.form import Dropdown, FormDialog
from gui.widgets.layouts import column, fill
from gui.widgets.table import result_table

MOST_HEIGHT = 330


class ActivateDialog(FormDialog):
    """Asks whether a model is for a study or the clinic, and compares it with theirs."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        kind: ModelKind,
        shelf: ModelVersions,
        model: TrainedModel,
    ) -> None:
        self._clinic, self._model, self._beside = clinic, model, column()
        widest_last = *shelf.uses[1:], shelf.uses[0]  # so that it is never the default
        clinic_words = "The clinic, and studies with no choice of their own"
        self.use = Dropdown(
            {
                use: f"Study {use.study}" if use.study else clinic_words
                for use in widest_last
                if use.model != model
            }
        )
        super().__init__(
            parent,
            f"Activate version {model.version}",
            {"use": ("Use it for", self.use)},
            "Activate",
            self._beside,
            label(f"{kind.activation_changes} You can go back at any time.", "muted"),
            width=720,
        )
        self.use.chosen.connect(self._compare)
        self._compare()

    @property
    def _chosen(self) -> ModelInUse:
        assert isinstance(self.use.value, ModelInUse)
        return self.use.value

    def _compare(self) -> None:
        self.refit()
        try:
            result = comparison(self._model, self._chosen)
        except UserError as error:
            fill(self._beside, label(str(error), "banner", tone="caution"))
            return
        if result is None:
            fill(self._beside, label("This is the version that came with StrideRx."))
            return
        named = replace(result, columns=[*result.columns[:-1], f"In use: {result.columns[-1]}"])
        table = result_table(named, MOST_HEIGHT)
        fill(self._beside, label(f"{result.title}."), table)

    def submit(self) -> None:
        """Activates the model for the chosen use."""
        result_of(self, activate, self._clinic, self._model, self._chosen)
        self.accept()
