"""Shows one kind of model: its versions, their cards, and which is in use."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from core.lab.kinds import ModelKind
from core.models.card import Card
from core.models.trained import TrainedModel, shipped
from core.store.clinic import Clinic
from core.workflows.lab import activation
from core.workflows.lab.activation import ModelInUse, ModelVersions
from core.workflows.lab.results import export_card
from core.workflows.lab.training import add_from_folder
from gui.models.activate_dialog import ActivateDialog
from gui.tasks import BackgroundTask, result_of, wait_for
from gui.widgets.controls import button, label, menu_button, named
from gui.widgets.dialogs import confirm, tell
from gui.widgets.files import file_to_save, folder_to_open
from gui.widgets.layouts import SideBySide, Stretched, column, fill, panel, row, scrolling
from gui.widgets.model_card import model_card

_FORMATS = {".pdf": "PDF", ".csv": "CSV"}


def export_results(parent: QWidget, clinic: Clinic, card: Card) -> None:
    """Asks where to save a card, and saves it."""
    if path := file_to_save(parent, "Export results", f"{card.kind}-{card.version}", _FORMATS):
        work, note = partial(export_card, clinic, card, path), f"Saved {path.name}."
        wait_for(parent, "Exporting", lambda _: work(), lambda _: tell(parent, note))


class VersionsView(QWidget):
    """One version's card, with buttons to train, activate, export, add and delete."""

    training_wanted = Signal(object, list)  # a kind, and the clinic's studies
    added = Signal(object)
    activated = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task = clinic, BackgroundTask(self)
        self._shown: tuple[ModelKind, ModelVersions, TrainedModel] | None = None
        self.version = named("Version", QComboBox())
        self.version.setMinimumContentsLength(30)
        self.version.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.version.activated.connect(lambda: self.refresh(self.version.currentData()))
        self.train = button("Train…", self._train, primary=True)
        self._activate = button("Compare and activate…", self._ask_to_activate)
        more = {"Add a model from a folder…": self._add, "Delete this version…": self._delete}
        which = row(label("Version", wrap=False), Stretched(self.version))
        export = button("Export results…", self._export)
        doing = row(None, self._activate, export, menu_button("More", more), self.train)
        actions = SideBySide(panel(which), panel(doing))
        self._uses, self._card = column(spacing=4), column()
        self._area = scrolling(self._card, "Model card")
        self.setLayout(column(actions, self._uses, self._area))

    def show_kind(self, kind: ModelKind, version: str | None = None) -> None:
        """Shows a version of this kind, or else the one that the clinic uses."""

        def read(_: object) -> tuple[ModelKind, ModelVersions, TrainedModel]:
            shelf = activation.list_versions(self._clinic, kind)
            wanted = version if version in shelf.labels else shelf.uses[0].model.version
            return kind, shelf, activation.model_version(self._clinic, kind, str(wanted))

        self._task.start(read, self._show)

    def refresh(self, version: str | None = None) -> None:
        """Reads the versions again, and shows the given one or the same one as before."""
        if self._shown and not self._task.busy:
            self.show_kind(self._shown[0], version or self._shown[2].version)

    def _show(self, found: tuple[ModelKind, ModelVersions, TrainedModel]) -> None:
        kind, shelf, model = found
        uses = shelf.uses if kind.activation_changes else []
        self.version.clear()
        for version, words in shelf.labels.items():
            used = " · in use" if any(use.model.version == version for use in uses) else ""
            self.version.addItem(f"{version} · {words}{used}", version)
        self.version.setCurrentIndex(self.version.findData(model.version))
        self._activate.setVisible(any(use.model != model for use in uses))
        fill(self._uses, *(self._use_row(use) for use in uses if use.before))
        if not self._shown or self._shown[2].card != model.card:
            fill(self._card, model_card(model.card), None)
            self._area.verticalScrollBar().setValue(0)
        self._shown = found

    def _use_row(self, use: ModelInUse) -> QWidget:
        words = label(f"In use for {use.scope}: version {use.model.version}")
        return panel(row(Stretched(words), button("Go back…", partial(self._go_back, use))))

    def _train(self) -> None:
        if self._shown:
            kind, shelf, _ = self._shown
            self.training_wanted.emit(kind, [use.study for use in shelf.uses[1:]])

    def _ask_to_activate(self) -> None:
        if self._shown:
            dialog = ActivateDialog(self, self._clinic, *self._shown)
            dialog.open_then(self.refresh, self.activated.emit)

    def _go_back(self, use: ModelInUse) -> None:
        assert use.before is not None
        question = f"Go back to version {use.before.version} for {use.scope}?"
        if confirm(self, question, "Go back"):
            result_of(self, activation.go_back, self._clinic, use)
            self.refresh(use.before.version)
            self.activated.emit()

    def _export(self) -> None:
        if self._shown:
            export_results(self, self._clinic, self._shown[2].card)

    def _add(self) -> None:
        if folder := folder_to_open(self, "A folder that “striderx train” wrote"):
            work = partial(add_from_folder, self._clinic, folder)
            wait_for(self, "Adding the model", lambda _: work(), self.added.emit)

    def _delete(self) -> None:
        if not self._shown:
            return
        model = self._shown[2]
        if model.card is shipped(model.kind).card:
            tell(self, "This version came with StrideRx, and cannot be deleted.")
        elif confirm(self, f"Delete version {model.version}?", "Delete"):
            result_of(self, activation.delete, self._clinic, model)
            self.refresh()
