"""Offers the starting programmes and the clinic's templates, and saves a draft as a template."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QMenu

from core.errors import UserError
from core.prescription.draft import Draft
from core.prescription.editing import with_template
from core.prescription.exercise_selection import suggested_practices
from core.prescription.programmes import StartingProgramme, programme_for, programmes
from core.store.clinic import Clinic
from core.workflows import prescribing
from gui.prescription.editor import PlanEditor
from gui.tasks import result_of
from gui.widgets.controls import Banner, menu_button
from gui.widgets.dialogs import confirm


class StartingPoints(QObject):
    """Fills the menu of `button`. A choice replaces the editor's draft."""

    def __init__(self, clinic: Clinic, editor: PlanEditor, banner: Banner) -> None:
        super().__init__(editor)
        self._clinic, self._editor, self._banner = clinic, editor, banner
        self.button = menu_button("Start from", {})
        self.button.menu().aboutToShow.connect(self._list)

    def _list(self) -> None:
        def add(menu: QMenu, name: str, action: Callable[[], object]) -> None:
            menu.addAction(name.replace("&", "&&")).triggered.connect(lambda: action())

        menu = self.button.menu()
        saved = result_of(self._editor, prescribing.templates, self._clinic)
        menu.clear()
        menu.addAction("A programme, fitted to this patient").setEnabled(False)
        usual = programme_for(self._editor.ability)
        for each in programmes().values():
            name = f"{each.name} (suggested)" if each is usual else each.name
            add(menu, name, partial(self._use_programme, each))
        menu.addSeparator()
        menu.addAction("One of the clinic's templates").setEnabled(False)
        for name, template in saved.items():
            add(menu, name, partial(self._use_template, template))
        add(menu, "Save this plan as a template…", self._save_template)
        if saved:
            removals = menu.addMenu("Delete")
            for name in saved:
                add(removals, name, partial(self._delete_template, name))

    def _use_programme(self, programme: StartingProgramme) -> None:
        practices = suggested_practices(self._editor.ability, programme)
        self._editor.change_to(replace(self._editor.draft, practices=practices))

    def _use_template(self, template: Draft) -> None:
        editor = self._editor
        editor.change_to(with_template(editor.draft, template, editor.ability))

    def _delete_template(self, name: str) -> None:
        if confirm(self._editor, f"Delete the template “{name}”, for everyone?", "Delete"):
            result_of(self._editor, prescribing.delete_template, self._clinic, name)

    def _save_template(self) -> None:
        name, accepted = QInputDialog.getText(
            self._editor, "Save a template", "Its name, without any patient's:"
        )
        taken = name.strip().lower() in map(
            str.lower, result_of(self._editor, prescribing.templates, self._clinic)
        )
        if not accepted or (taken and not confirm(self._editor, f"Replace “{name}”?", "Replace")):
            return
        try:
            result_of(
                self._editor, prescribing.save_template, self._clinic, name, self._editor.draft
            )
        except UserError as error:
            self._banner.show_error(error)
        else:
            self._banner.say(f"Saved the template “{name.strip()}”.", "good")
