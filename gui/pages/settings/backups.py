"""Where the backups are, how old they are, and making one now."""

from datetime import date, timedelta
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from core.errors import explain
from core.store.backups import SUFFIX
from core.store.clinic import Clinic
from core.workflows import backups
from core.workflows.access import change_settings
from gui.tasks import wait_for
from gui.widgets.basics import Banner, button, card, column, fill, label, row
from gui.widgets.files import file_to_save, folder_to_open


class BackupsView(QWidget):
    changed = Signal()

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._places, self.banner = clinic, column(), Banner()
        self._stop = button("Stop using the second folder", partial(self._use, ""))
        actions = row(
            button("Back up now", self._back_up, primary=True),
            button("Choose a second folder…", self._choose),
            self._stop,
            button("Save a backup as…", self._save),
            None,
        )
        note = label(
            "Backups are automatic and encrypted, and are kept for five weeks. To restore one, "
            "sign out and choose “Restore a backup”.",
            "muted",
        )
        self.setLayout(column(note, self._places, actions, self.banner, None, margin=8))

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self, _: object = None) -> None:
        places = backups.places(self._clinic)
        cards = [
            card(label(f"{title}: {place.words}", "heading"), label(str(place.folder), "muted"))
            for title, place in zip(("Last backup", "In the second folder"), places, strict=False)
        ]
        alone = "These would be lost with this disk. Choose a second folder, such as a USB drive."
        fill(
            self._places, *cards, *([] if places[1:] else [label(alone, "banner", tone="caution")])
        )
        self._stop.setVisible(len(places) > 1)
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self.banner.say(explain(error))
        self._list()

    def _back_up(self) -> None:
        self.banner.say()
        work = partial(backups.back_up_if_due, self._clinic, every=timedelta())
        wait_for(self, "Backing up", work, self._list, self._failed)

    def _choose(self) -> None:
        if folder := folder_to_open(self, "A second folder for backups"):
            self._use(str(folder))

    def _use(self, folder: str) -> None:
        change_settings(self._clinic, {"backup_folder": folder})
        self._back_up()

    def _save(self) -> None:
        formats = {f"StrideRx backup (*{SUFFIX})": SUFFIX}
        if path := file_to_save(self, "Save a backup", f"striderx-{date.today()}", formats):
            work = partial(backups.save_backup, self._clinic, path)
            wait_for(
                self,
                "Backing up",
                work,
                lambda _: self.banner.say(f"Saved {path.name}.", "good"),
                self._failed,
            )
