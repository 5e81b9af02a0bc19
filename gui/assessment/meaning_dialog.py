"""Asks a clinician what an unrecognised condition or medicine means."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from core.clinical.entries import ListEntry, State, likely_meanings, names_for, read_entry
from core.clinical.form_rules import general_meanings
from core.clinical.medicines import classes
from core.errors import UserError
from gui.assessment.entry_list import EntryList, SearchBox
from gui.widgets.controls import label
from gui.widgets.dialogs import ask
from gui.widgets.form import FormDialog
from gui.widgets.layouts import column

Remember = Callable[[frozenset[str]], None]


def explain_entry(entries: EntryList, entry: ListEntry, remember: Remember) -> None:
    """Asks what an entry means, and applies the answer to the list.

    `remember` stores a meaning for the whole clinic.
    """
    # A yes or no to the part that was read would discard the rest unseen.
    if entry.state in (State.UNRECOGNISED, State.CLASSIFIED) or entry.unread or not entry.mentions:
        MeaningDialog(entries, entry, remember).open()
        return
    names = ", ".join(names_for(entry.field)[key] for key in sorted(entry.mentions))
    remove, keep = partial(entries.replace, entry.text), partial(remember, entry.mentions)
    has_it = partial(remove, entry.mentions)
    answers: dict[Callable[[], None] | None, str]
    if entry.field == "medications":
        question = f"Does the patient take this now ({names})?"
        answers = {has_it: "Takes it", remove: "Does not: remove it"}
    elif entry.state is State.QUERY:
        question = f"Should the plan allow for this ({names})?"
        answers = {keep: "Treat as having it", remove: "Ruled out: remove it"}
    else:
        question = f"Does the patient have this ({names})?"
        answers = {partial(remember, frozenset()): "Does not have it", has_it: "Has it"}
    answers[None] = "Cancel"
    if action := ask(entries, f"“{entry.text}”\n\n{question}", answers, default=-1):
        action()


class MeaningDialog(FormDialog):
    """Asks which known conditions or medicine classes an entry stands for.

    Nothing starts ticked for an open entry, since its unread words may reverse the rest.
    """

    def __init__(self, parent: QWidget, entry: ListEntry, remember: Remember) -> None:
        self._field, self._remember = entry.field, remember
        self._understood = entry.mentions - entry.guesses if entry.is_open else frozenset()
        self._warned_of: frozenset[str] = frozenset()
        self.boxes: dict[str, QCheckBox] = {}
        self._choices = column(spacing=4)
        is_condition = entry.field == "conditions"
        self.harmless = QCheckBox(
            "It has no bearing on exercise"
            if is_condition
            else "It does not affect the pulse, glucose, bleeding, falls or standing pressure"
        )
        self.harmless.setChecked(entry.state is State.CLASSIFIED and not entry.mentions)
        for key in (
            *sorted(entry.mentions),
            *likely_meanings(entry),
            *general_meanings(entry.field),
        ):
            self._offer(key, key in entry.mentions and not entry.is_open)
        self.search = SearchBox(entry.field)
        self.search.setPlaceholderText("Search for one that it is like")
        self.search.entered.connect(self._found)
        super().__init__(
            parent,
            f"What does “{entry.text[:60]}” mean?",
            {"like": ("Treat it like", self.search)},
            "Remember",
            *([label(self._reading(entry), "chip", tone="caution")] if entry.is_open else []),
            label("Tick all that apply. The clinic remembers this for every patient.", "muted"),
            self._choices,
            self.harmless,
            width=600,
        )
        self.form.controls["like"].setFocus()

    def _reading(self, entry: ListEntry) -> str:
        """Says what was and was not understood."""
        unread = ", ".join(f"“{words}”" for words in entry.unread) or "part of this entry"
        lines = [f"Not understood: {unread}."]
        if self._understood:
            lines.append(f"The rest reads as: {self._names(self._understood)}.")
        if entry.guesses:
            lines.append(f"It could mean: {self._names(entry.guesses)}.")
        return "\n".join(lines)

    def _names(self, keys: frozenset[str]) -> str:
        return ", ".join(sorted(names_for(self._field)[key] for key in keys))

    def _offer(self, key: str, ticked: bool) -> None:
        if key not in self.boxes:
            words = names_for(self._field)[key]
            if self._field == "medications" and (effects := sorted(classes()[key].effects)):
                words += f" ({', '.join(each.label for each in effects)})"
            self.boxes[key] = QCheckBox(words.replace("&", "&&"))
            self._choices.addWidget(self.boxes[key])
        self.boxes[key].setChecked(ticked or self.boxes[key].isChecked())

    def _found(self, text: str) -> None:
        found = read_entry(self._field, text, {})
        self.form.banner.say(f"“{text}” is not in the list either." if found.is_open else "")
        for key in () if found.is_open else found.mentions:
            self._offer(key, True)
        self.refit()

    def submit(self) -> None:
        """Remembers the ticked meanings, after one warning if an understood part is left out."""
        if self.search.text().strip():  # Enter in the search box adds a match, and no more
            return
        keys = frozenset(key for key, box in self.boxes.items() if box.isChecked())
        if bool(keys) == self.harmless.isChecked():
            raise UserError("Tick what it means, or tick the last box, but not both.")
        left_out = self._understood - keys
        if left_out - self._warned_of:
            self._warned_of = left_out
            raise UserError(
                f"The entry also names: {self._names(left_out)}. Tick it to keep its rules, or "
                "press Remember again to leave it out."
            )
        self._remember(keys)
        self.accept()
