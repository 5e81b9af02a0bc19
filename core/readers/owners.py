"""Reads the birth date and sex that a wearable table gives for each person."""

from contextlib import suppress
from datetime import date

import numpy as np

from core.clinical.vocabulary import SYNONYMS
from core.errors import UserError
from core.readers.dates import parse_date, settle_order, without_clock
from core.readers.file_report import Owner
from core.readers.layout import Layout
from core.readers.numbers import read_id
from core.readers.options import DateOrder
from core.readers.table import Table


def owners_in(
    table: Table, layout: Layout, order: DateOrder | None
) -> frozenset[tuple[str, Owner]]:
    """Returns each ID with what its rows say. It is only compared, so unclear cells are skipped."""
    if not (layout.born or layout.sex):
        return frozenset()
    columns = [table.columns.get(key or "") for key in (layout.person, layout.born, layout.sex)]
    codes = np.column_stack([each.codes for each in columns if each])
    found = set()
    for row in np.unique(codes, axis=0, return_index=True)[1]:
        person, born, sex = (str(c.texts[c.codes[row]]).strip() if c else "" for c in columns)
        owner = Owner.of(_birth_date(born, order), SYNONYMS.get(sex.lower(), sex.lower()))
        found.add((read_id(person, table.name), owner))
    return frozenset(found)


def _birth_date(text: str, order: DateOrder | None) -> date | None:
    with suppress(ValueError, UserError):
        return parse_date(without_clock(text), settle_order("", [text], order))
    return None
