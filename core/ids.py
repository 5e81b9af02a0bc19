"""The one way in which patient IDs are compared."""

import re
import string
import unicodedata
from collections.abc import Collection

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_ROUNDED = re.compile(r"\d(?:[.,]\d+E\+?|E\+)\d\d", re.IGNORECASE)


def id_key(patient_id: str, twins: Collection[str] = ()) -> str:
    """Returns a key that is the same for two spellings of one ID, whatever their letter case or way
    of typing an accent. A clinic from 0.2.1 may hold both Ö1 and ö1, which stay apart if their key
    is in `twins`."""
    text = patient_id.strip()
    if text.isascii():
        return text.lower()
    key = unicodedata.normalize("NFC", text).lower().replace("ς", "σ")
    return text.translate(_ASCII_LOWER) if key in twins else key


def is_rounded(patient_id: str) -> bool:
    """Returns whether a spreadsheet has written a long number as, say, 1.23457E+11."""
    return bool(_ROUNDED.fullmatch(patient_id.strip()))
