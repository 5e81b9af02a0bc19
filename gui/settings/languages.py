"""Lists the languages of the patient's sheets, and lets the clinic correct, add and check them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from core.formatting import long_date
from core.store.clinic import Clinic
from core.workflows import languages
from core.workflows.languages import LanguageStatus
from gui.tasks import BackgroundTask, wait_for
from gui.widgets.controls import Banner, button, label
from gui.widgets.dialogs import confirm
from gui.widgets.files import file_to_open, file_to_save
from gui.widgets.layouts import column, row
from gui.widgets.table import ItemTable


def _cells(status: LanguageStatus) -> list[str]:
    checked = "No"
    if status.checked_on:
        who = f"{status.checked_by} on {long_date(status.checked_on)}"
        checked = f"Yes, by {who}" if status.checked else f"No: upgraded since the check by {who}"
    return [status.name, f"{status.translated} of {status.messages}", str(status.own), checked]


class LanguagesView(QWidget):
    """The Languages tab of the Settings page."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task, self.banner = clinic, BackgroundTask(self), Banner()
        headings = ["Language", "Translated", "The clinic's own", "Checked"]
        self.table: ItemTable[LanguageStatus] = ItemTable("Languages", headings, _cells)
        self.table.selectionModel().selectionChanged.connect(self._offer)
        self.save = button("Save its catalogue…", self._save)
        self.check = button("Mark as checked…", self._check)
        self.remove = button("Go back to the shipped one…", self._remove)
        self.load = button("Load a catalogue…", self._load, primary=True)
        note = label(
            "The shipped languages are machine translations. Until a clinician marks one as "
            "checked, its sheets say so, and their warnings carry the English too. To correct a "
            "language, save its catalogue, edit that in Poedit, and load it. To add one, start "
            "from the blank template.",
            "muted",
        )
        for_one = row(self.save, self.check, self.remove, None)
        for_any = row(self.load, button("Save the blank template…", self._save_template), None)
        self.setLayout(column(note, self.table, for_one, for_any, self.banner, None, margin=8))
        self._offer()

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        self._task.start(lambda _: languages.language_statuses(self._clinic), self._show)

    def _show(self, statuses: list[LanguageStatus]) -> None:
        codes, chosen = [each.code for each in statuses], self.table.selected_item
        self.table.show_items(statuses)
        self.table.fit_height(320)
        self.table.selectRow(codes.index(chosen.code) if chosen and chosen.code in codes else 0)

    def _offer(self) -> None:
        chosen = self.table.selected_item
        self.save.setEnabled(bool(chosen))
        self.check.setEnabled(bool(chosen))
        self.remove.setEnabled(bool(chosen and (chosen.own or not chosen.shipped)))
        if chosen:
            self.check.setText("Mark as unchecked" if chosen.checked else "Mark as checked…")
            back = "Go back to the shipped one…"
            self.remove.setText(back if chosen.shipped else "Remove this language…")

    def _run(self, work: Callable[[], str | None], note: str = "") -> None:
        def done(said: str | None) -> None:
            self.banner.say(said or note, "good")
            self._list()

        def failed(error: Exception) -> None:
            self.banner.show_error(error)
            self._list()

        wait_for(self, "Languages", lambda _: work(), done, failed)

    def _save(self) -> None:
        code = self.table.current_item.code
        if path := file_to_save(self, "Save a catalogue", code, {".po": "Gettext catalogue"}):
            work = partial(languages.save_catalogue, self._clinic, code, path)
            self._run(work, f"Saved {path.name}.")

    def _save_template(self) -> None:
        if path := file_to_save(self, "Save the template", "striderx", {".pot": "Template"}):
            work = partial(languages.save_catalogue, self._clinic, None, path)
            self._run(work, f"Saved {path.name}. Open it in Poedit, and choose the language.")

    def _load(self) -> None:
        if path := file_to_open(self, "Load a catalogue", "Gettext catalogues (*.po)"):
            self._run(partial(languages.load_catalogue, self._clinic, path))

    def _check(self) -> None:
        chosen = self.table.current_item
        question = (
            f"Has someone who reads {chosen.name} well checked its whole catalogue? Its sheets "
            "will stop carrying the English of their warnings. Your name is recorded."
        )
        if chosen.checked:
            self._run(partial(languages.mark_unchecked, self._clinic, chosen.code))
        elif confirm(self, question, "Mark as checked"):
            self._run(partial(languages.mark_checked, self._clinic, chosen))

    def _remove(self) -> None:
        chosen = self.table.current_item
        left = "the shipped translation, unchecked" if chosen.shipped else "English"
        question = f"Delete the clinic's own entries for {chosen.name}? New sheets will use {left}."
        if confirm(self, question, "Delete"):
            self._run(partial(languages.remove_own_catalogue, self._clinic, chosen.code))
