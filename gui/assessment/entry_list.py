"""Edits a list of conditions or medicines by searching, typing or pasting."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QStringListModel, Qt, QTimer, Signal
from PySide6.QtWidgets import QCheckBox, QCompleter, QGridLayout, QLineEdit, QWidget

from core.clinical.entries import (
    ListEntry,
    Meanings,
    State,
    matches,
    meaning_of,
    read_entry,
    typed_entries,
)
from core.clinical.fields import Answer, Field
from gui.tasks import result_of
from gui.widgets.controls import button, label, named, remove_button
from gui.widgets.layouts import column, fill, row

_PROMPTS = {
    "conditions": "Search by name or ICD-10 code, or paste a problem list",
    "medications": "Type a medicine with its dose, or paste a list",
}


class SearchBox(QLineEdit):
    """A box that offers matches as the user types. Enter takes the chosen one, or the text."""

    entered = Signal(str)

    def __init__(self, field: str) -> None:
        super().__init__(placeholderText=_PROMPTS[field])
        self._field, self._matches = field, QStringListModel(self)
        self._completer = QCompleter(self._matches, self)
        self._completer.setCompletionMode(QCompleter.CompletionMode.UnfilteredPopupCompletion)
        self._completer.setWidget(self)
        self._completer.activated[str].connect(self._enter)  # type: ignore[index]
        self.textEdited.connect(self._typed)
        # After the completer, which has the same key press.
        self.returnPressed.connect(lambda: QTimer.singleShot(0, self, self._enter))

    def _typed(self, text: str) -> None:
        if "\n" in text or "\r" in text:
            self._enter()
            return
        self._matches.setStringList(found := matches(self._field, text))
        if popup := self._completer.popup():
            popup.setAccessibleName("Matches")
            popup.hide()
            if found:
                self._completer.complete()
                popup.setCurrentIndex(self._matches.index(-1))

    def _enter(self, chosen: str = "") -> None:
        text = chosen or self.text()
        self.clear()
        if popup := self._completer.popup():
            popup.hide()
        if text.strip():
            self.entered.emit(text)


class EntryList(QWidget):
    """A search box above the entries, each shown with what it was read to mean."""

    edited = Signal()
    explanation_wanted = Signal(object)  # an entry

    def __init__(self, spec: Field, read: Callable[[str, frozenset[str]], Meanings]) -> None:
        super().__init__()
        self._field, self._read = spec.name, read
        self.meanings: Meanings = {}
        self._texts: frozenset[str] = frozenset()
        self.search, self.none = SearchBox(spec.name), QCheckBox("None")
        self.search.setAccessibleName(f"Add to {spec.label.lower()}")
        self.search.entered.connect(self.add)
        self.search.textEdited.connect(self.edited)
        self.none.setAccessibleName(f"{spec.label}: none")
        self.none.setStyleSheet("font-weight: 600")
        self.none.clicked.connect(self.edited)
        self._rows = column(spacing=4)
        self.setLayout(column(row(self.search, self.none), self._rows, spacing=6))
        self.setFocusProxy(self.search)

    def show_answer(self, answer: Answer | None, us_units: bool) -> None:
        """Lists the answer's entries, and empties the search box."""
        self._texts = answer if isinstance(answer, frozenset) else frozenset()
        self.search.clear()
        self.none.setChecked(answer == frozenset())
        self.refresh()

    def answer(self) -> Answer | None:
        """Returns the entries, with any text still in the box so that saving never drops it."""
        typed = self.search.text().strip()
        texts = self._texts | (typed_entries(self._field, typed) if typed else frozenset())
        return texts if texts or typed or self.none.isChecked() else None

    def add(self, text: str) -> None:
        """Adds the entries in a typed or pasted text."""
        self.replace("", typed_entries(self._field, text))

    def replace(self, text: str, others: frozenset[str] = frozenset()) -> None:
        """Removes the entry `text`, and adds `others`."""
        self._texts = self._texts - {text} | others
        # Taking the last entry out leaves the question open, unless “none” was typed.
        self.none.setChecked(not (text or self._texts))
        self.search.setFocus()
        self.refresh()
        self.edited.emit()

    def refresh(self) -> None:
        """Reads the entries' meanings again, and redraws the list."""
        self.meanings = result_of(self, self._read, self._field, self._texts) if self._texts else {}
        entries = [read_entry(self._field, text, self.meanings) for text in self._texts]
        entries.sort(key=lambda each: (not each.is_open, each.label.casefold()))
        grid = QGridLayout()
        grid.setVerticalSpacing(4)
        for at, entry in enumerate(entries):
            for place, cell in enumerate(self._cells(entry)):
                grid.addWidget(cell, at, place, Qt.AlignmentFlag.AlignVCenter)
        grid.setColumnStretch(1, 1)
        grid.setColumnStretch(2, 1)
        fill(self._rows, grid)
        self.none.setVisible(not entries)

    def _cells(self, entry: ListEntry) -> list[QWidget]:
        role, tone = ("chip", "caution") if entry.is_open else ("muted", "")
        cells: list[QWidget] = [
            remove_button(entry.label, partial(self.replace, entry.text)),
            label(entry.label),
            label(meaning_of(entry), role, tone=tone),
        ]
        if entry.state is not State.KNOWN:
            words = "Say what it means…" if entry.is_open else "Change…"
            explain = button(words, partial(self.explanation_wanted.emit, entry))
            cells.append(named(f"{words} {entry.label}", explain))
        return cells
