"""Asks the user to tick some of a long list."""

from collections.abc import Collection, Mapping

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from gui.widgets.controls import Banner, button, label, named
from gui.widgets.dialogs import Dialog
from gui.widgets.layouts import row

_TICKS = {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked}


class ChecklistDialog(Dialog):
    """A list of ticks that can be searched. `options` maps each key to its words."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        note: str,
        options: Mapping[str, str],
        ticked: Collection[str],
        needs_one: bool = False,
    ) -> None:
        super().__init__(parent, title)
        self._needs_one, self._banner = needs_one, Banner()
        self.list = named(title, QListWidget())
        self.list.setSpacing(2)
        self.items = {key: QListWidgetItem(words, self.list) for key, words in options.items()}
        for key, item in self.items.items():
            item.setCheckState(_TICKS[key in ticked])
        self.search = named("Search", QLineEdit(placeholderText="Search"))
        self.search.textChanged.connect(self._narrow)
        actions = row(None, button("Cancel", self.reject), button("Use these", self._use, True))
        parts = label(title, "title"), label(note, "muted"), self.search, self.list, self._banner
        self.lay_out(*parts, actions=actions, width=520, height=560)

    @property
    def ticked(self) -> list[str]:
        """The keys that are ticked, in the list's order."""
        return [key for key, item in self.items.items() if item.checkState() is _TICKS[True]]

    def _narrow(self, typed: str) -> None:
        for item in self.items.values():
            item.setHidden(typed.casefold() not in item.text().casefold())

    def _use(self) -> None:
        if self._needs_one and not self.ticked:
            self._banner.say("Tick at least one.")
        else:
            self.accept()
