"""Puts one person's rows of a data set under a pseudonym, and in a made-up calendar."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.cohort.deidentify import Pseudonym
from core.cohort.member import Member
from core.lifelog.days import Day
from core.reports.data_set import participant_rows


def participant_row(member: Member, pseudonym: Pseudonym, days: Sequence[Day]) -> pa.Table:
    """Returns the person's row of the participants table. `days` have their real dates."""
    last = str(pseudonym.made_up(days[0].date) + (days[-1].date - days[0].date)) if days else None
    shown = replace(pseudonym.applied_to(member), last_data=last)
    return participant_rows([shown]).drop_columns("name")


def shifted_rows(rows: pa.Table, pseudonym: Pseudonym, first: date) -> pa.Table:
    """Returns rows of days, epochs or minutes with the pseudonym, made-up dates and `study_day`.

    `study_day` counts from the real date `first`. The times must all have one UTC offset. It is
    left out, as it shows the zone and the season.
    """
    name = rows.column_names[1]
    start = np.datetime64(pseudonym.made_up(first))
    shift = start - np.datetime64(first)
    if name == "date":
        moved = rows[name].to_numpy() + shift
        column = pa.array(moved, pa.date32())
    else:
        wall = pc.utf8_slice_codeunits(rows[name], 0, 19).cast(pa.timestamp("s"))
        moved = wall.to_numpy() + shift
        column = pa.array(np.datetime_as_string(moved), pa.string())
    study_day = (moved.astype("datetime64[D]") - start).astype(np.int64) + 1
    return (
        rows.set_column(0, "patient_id", pa.repeat(pseudonym.pseudonym, len(rows)))
        .set_column(1, name, column)
        .append_column("study_day", pa.array(study_day))
    )
