"""Reads QS Access, an iPhone app that tabulates Apple Health by hours or by days."""

import numpy as np

from core.errors import UserError
from core.readers.devices import _iphone
from core.readers.devices._iphone import HEADINGS, HOUR, Metric
from core.readers.devices._table import BrandTable, heading_rows
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "QS Access"
STANDS_ALONE = True
_TIMES = ("start", "finish")
# Headings that a list of someone's own walks would not have.
_OWN = {"stepscount", "heartratecountmin", "restingcalorieskcal", "bloodpressuresystolicmmhg"}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as QS Access."""
    return any(
        row >= set(_TIMES) and row & _OWN and not _iphone.names_people(row)
        for row in heading_rows(head)
    )


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the QS Access files to the collector."""
    for file in files:
        with collector.reading(file):
            table = BrandTable(file, collector, _TIMES, HEADINGS)
            rows = _iphone.rows_of(table, "start")
            seconds = table.clock_times("finish") - rows.wall
            if (seconds == HOUR).sum() > (seconds >= 0).sum() / 2:
                # When the clocks change, an hour seems to last for two, or for none.
                seconds = np.where(np.isin(seconds, [0, 2 * HOUR]), HOUR, seconds)
            stepped = rows.has(Metric.STEPS)
            start, first = np.unique(rows.wall[stepped], return_index=True)
            if (np.diff(start) < seconds[stepped][first][:-1] - 60).any() and (start % HOUR).any():
                raise UserError(
                    f"{file.name} has steps that overlap, as when a phone and a watch both count. "
                    "Create the table again by hours or days."
                )
            _iphone.add_rows(file.name, rows, seconds, collector)
