"""Asks the user when a file does not settle how it is to be read."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date

from PySide6.QtWidgets import QInputDialog, QLineEdit, QWidget

from core.errors import (
    AmbiguousDatesError,
    EncodingError,
    PasswordNeededError,
    UnknownHeadingsError,
    YearNeededError,
)
from core.readers.options import DateOrder, ReadingOptions
from core.store.clinic import Clinic
from gui.importing.columns_dialog import ColumnsDialog
from gui.importing.encoding_dialog import EncodingDialog
from gui.widgets.dialogs import ask


def ask_how_to_read(
    parent: QWidget,
    clinic: Clinic,
    error: Exception,
    options: ReadingOptions,
    choices: dict[str, str],
    retry: Callable[[ReadingOptions], object],
) -> bool:
    """Asks the question that a reading error raises, and retries with the answer.

    Returns False if no answer would help. `choices` are what a column may mean.
    """
    if isinstance(error, YearNeededError):
        if year := ask_year(parent, str(error)):
            retry(replace(options, year=year))
    elif isinstance(error, AmbiguousDatesError):
        if order := ask_date_order(parent, str(error)):
            retry(replace(options, order=order))
    elif isinstance(error, PasswordNeededError):
        question = "That password did not open it." if options.password else "This zip is locked."
        password, given = QInputDialog.getText(
            parent, "StrideRx", f"{question} Its password:", QLineEdit.EchoMode.Password
        )
        if given:
            retry(replace(options, password=password))
    elif isinstance(error, EncodingError):
        EncodingDialog(parent, error, lambda name: retry(replace(options, encoding=name))).open()
    elif isinstance(error, UnknownHeadingsError) and len(error.top[0]) > 1:
        why = str(error).partition("\n")[0]
        dialog = ColumnsDialog(parent, clinic, error.top, choices, options, error.unread, why)
        dialog.open_then(lambda: retry(dialog.with_choices()))
    else:
        return False
    return True


def ask_date_order(parent: QWidget, doubt: str) -> DateOrder | None:
    """Asks whether dates have the day or the month first. Returns None if the user cancels."""
    orders = {
        DateOrder.DAY_FIRST: "Day first",
        DateOrder.MONTH_FIRST: "Month first",
        None: "Cancel",
    }
    return ask(parent, f"{doubt} Which is it?", orders, default=-1)


def ask_year(parent: QWidget, doubt: str) -> int | None:
    """Asks for the year of a file's latest date. Returns None if the user cancels."""
    question, now = f"{doubt}\nWhich year is the latest date in?", date.today().year
    year, given = QInputDialog.getInt(parent, "StrideRx", question, now, 1990, now)
    return year if given else None


def ask_to_replace_figures(parent: QWidget, differences: str) -> bool | None:
    """Asks whether a table's lower figures replace the stored ones.

    Returns None if the user cancels.
    """
    answers = {True: "Use the table's", False: "Keep the larger", None: "Cancel"}
    question = f"{differences}\n\nWhich figures stand? Undoing the import brings the old ones back."
    return ask(parent, question, answers, default=-1)
