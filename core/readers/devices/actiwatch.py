"""Reads Actiware's CSV export of an Actiwatch: sleep and non-wear, from the epochs at its end."""

import io
import re
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError
from core.lifelog.recording import Signal
from core.readers.dates import parse_date, read_times
from core.readers.devices import _fixed_clock, _whole
from core.readers.devices._sleep import add_sleep
from core.readers.files import ExportFile
from core.readers.options import DateOrder, heading_key
from core.readers.sample_collector import SampleCollector
from core.readers.table import Table, read_table

NAME = "Actiwatch"
STANDS_ALONE = True
# Heading keys in English, French and German.
_HEADINGS = {
    "date": "date|datum",
    "time": "time|heure|zeit",
    "activity": "activity|activité|aktivität",
    "off_wrist": "offwriststatus|.*poignet.*|statusnichtamhandgelenk",
    "score": "sleepwake|sommeiléveil|schlafwach",
    "interval": "intervalstatus|statutdelintervalle|intervallstatus",
}
_REST, _EXCLUDED = "rest|repos|ruhe", "exclu|ausgeschlossen"
_SLEEP = rf"s-({_REST})|({_REST})-s"  # the part of a rest interval from falling asleep to waking
_TITLE = re.compile(rb"[^\n]{0,40}Actiware[^\n]{0,40}\(\w+ \d")
_TABLE = re.compile(r"(?im)^\W*(?:line|ligne|zeile)\"?[,;\t].*$")
_IDENTITY = re.compile(r"(?im)^\W*(?:identity|identité|identität) ?:\W*(\w[^\",;\t\r\n]*)")


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Actiwatch."""
    return b"\0" not in head and any(map(_TITLE.match, head.splitlines()[:5]))


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Actiwatch files to the collector."""
    subjects: set[str] = set()
    for file in files:
        with collector.reading(file) as stream:
            text = re.sub("\r\n?", "\n", _whole.text(file, stream, collector).decode("utf-8-sig"))
            subjects.update(each.strip().casefold() for each in _IDENTITY.findall(text))
            _add(_epochs(file, text, collector), collector)
        if len(subjects) > 1:
            raise UserError(
                f"{file.name} holds another subject than the Actiwatch data before it. Import one "
                "person's files at a time."
            )


def _columns(keys: list[str]) -> dict[int, str]:
    found = {
        at: role
        for at, key in enumerate(keys)
        for role, pattern in _HEADINGS.items()
        if re.fullmatch(pattern, key)
    }
    return found if {"date", "time", "activity"} <= set(found.values()) else {}


def _epochs(file: ExportFile, text: str, collector: SampleCollector) -> Table:
    """Returns the table of epochs, which follows the settings, the statistics and the markers."""
    for line in _TABLE.finditer(text):
        if _columns([heading_key(cell) for cell in re.split("[,;\t]", line[0])]):
            content = text[line.start() :].encode()
            part = replace(file, opener=lambda: io.BytesIO(content), compressed=False)  # noqa: B023
            table = read_table(part, _columns, collector.options)
            return replace(table, first_line=table.first_line + text.count("\n", 0, line.start()))
    raise UserError(
        f"{file.name} is an Actiware export with no epochs that StrideRx can find. Export it again "
        "in English, French or German, with the epoch-by-epoch data."
    )


def _add(table: Table, collector: SampleCollector) -> None:
    order = _order(table) or collector.options.order
    times = read_times(table, table.columns["date"], table.columns["time"], order)
    start = np.where(times.possible, times.seconds, 0)[times.present].astype(np.float64)
    gaps = np.diff(start)
    if not len(gaps) or (seconds := float(np.median(gaps))) <= 0 or (gaps == 0).mean() > 0.1:
        raise UserError(
            f"{table.name} has too few epochs, or their times have lost their seconds. Export it "
            "again, and do not save it from a spreadsheet."
        )

    def has(role: str, pattern: str) -> NDArray[np.bool_]:
        if (column := table.columns.get(role)) is None:
            return np.zeros(len(start), bool)
        found = [bool(re.match(pattern, text.strip().lower())) for text in column.texts.to_pylist()]
        return np.array(found)[column.codes][times.present]

    local = True
    if not (np.abs(gaps - seconds) == 3600).any():  # or else Actiware has moved the clock itself
        shift, local = _fixed_clock.shift(start, collector.zone)
        start -= shift
    off = has("off_wrist", "1") | has("interval", _EXCLUDED)
    # Some models have no off-wrist sensor, and so cannot say that they were worn.
    worn = np.select([off, has("off_wrist", "0")], [0, 1], np.nan)
    collector.add(Signal.WORN, start, worn, seconds, local=local)

    # Actiware scores any stillness as sleep, so a score counts only in a rest interval.
    scored, sleeping = has("score", "0") & ~off, has("interval", _SLEEP)
    resting = (has("interval", _REST) | sleeping) & has("score", "[01]") & ~off
    asleep = scored & (sleeping if sleeping.any() else resting)
    spans = np.column_stack([start, start + seconds])
    add_sleep(collector, spans[asleep], spans[resting], local=local)
    if not resting.any():
        why = "epochs scored as sleep, as no rest interval is set. Set them in Actiware"
        collector.set_aside(why, int(scored.sum()))


def _order(table: Table) -> DateOrder | None:
    """Returns the only order in which the dates follow one another, as epochs' dates do."""
    texts = [text for text in table.columns["date"].texts.to_pylist() if text.strip()]
    fitting = []
    for order in DateOrder:
        with suppress(ValueError):
            days = sorted(parse_date(text, order) for text in texts)
            if all((after - before).days <= 1 for before, after in pairwise(days)):
                fitting.append(order)
    return fitting[0] if len(fitting) == 1 else None
