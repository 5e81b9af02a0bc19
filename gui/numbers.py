"""Makes numbers read the same on every desktop."""

import locale

from PySide6.QtCore import QLocale


def use_english_numbers() -> None:
    """Undoes Qt's choice of the desktop's digits and decimal mark. Call it once Qt has started."""
    QLocale.setDefault(QLocale(QLocale.Language.English, QLocale.Country.UnitedKingdom))
    locale.setlocale(locale.LC_NUMERIC, "C")  # for libraries that read and write numbers in C
