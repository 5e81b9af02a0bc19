"""Reads Withings: the account export's CSVs, and saved answers of the intraday activity API."""

import json
import re
from datetime import date
from functools import partial
from itertools import accumulate
from typing import Any

from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows, _whole
from core.readers.devices._rows import Row
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Withings"
_API = re.compile(rb'"body"\s*:\s*\{\s*"series"\s*:\s*\{\s*"\d{9,10}"\s*:\s*\{')
# Every measure has the same headings, so only the name says which this is.
_TABLE = re.compile(r"((?:raw|aggregates)_[\w -]+?)(?: ?\(\d+\))?\.(?i:csv)")
_LISTS = re.compile(rb'[^\n]*\n\d{4}-[^,\n]+,"?\[')
_RAW = {
    "raw_tracker_steps": Signal.STEPS,
    "raw_tracker_hr": Signal.HEART_RATE,
    "raw_hr_hr": Signal.HEART_RATE,
}
_RAW_HEADINGS = ["start", "duration", "value"]


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Withings."""
    if not (table := _TABLE.fullmatch(name)):
        return bool(_API.search(head))
    names = _rows.headings(head)
    if table[1].startswith("raw"):
        return names == _RAW_HEADINGS or (len(names) == 3 and bool(_LISTS.match(head)))
    # Headings can be translated.
    return names == ["date", "value"] or (table[1] == "aggregates_steps" and len(names) == 2)


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Withings files to the collector."""
    for file in files:
        table = _TABLE.fullmatch(file.name)
        if table and table[1] not in (*_RAW, "aggregates_steps"):
            collector.skip(file)  # calories-earned leaves out resting burn
            continue
        with collector.reading(file) as stream:
            if not table:
                series = _whole.load_json(file, stream, collector)["body"]["series"]
                _rows.add_rows(series.items(), collector, _api)
                continue
            lines = _rows.cells(stream, collector)
            next(lines, None)
            if table[1] in _RAW:
                rows = _rows.named(lines, collector, _RAW_HEADINGS)
                _rows.add_rows(rows, collector, partial(_raw, _RAW[table[1]]))
            else:
                rows = _rows.named(lines, collector, ["date", "value"])
                _rows.each(rows, collector, lambda row: _daily(row, collector))


def _daily(row: Row, collector: SampleCollector) -> None:
    _rows.total(collector, date.fromisoformat(row["date"]), Total.STEPS, row["value"])


def _raw(signal: Signal, row: Row) -> _rows.Samples:
    lengths, values = _numbers(row["duration"]), _numbers(row["value"])
    starts = accumulate(lengths[:-1], initial=_rows.zoned(row["start"]))
    for start, value, seconds in list(zip(starts, values, lengths, strict=True)):  # all, or none
        yield signal, start, value, seconds, ""


def _numbers(cell: str) -> list[float]:
    found = json.loads(cell)
    return [_rows.number(each) for each in (found if isinstance(found, list) else [found])]


def _api(item: tuple[str, Any]) -> _rows.Samples:
    stamp, entry = item
    device = str(entry.get("deviceid") or entry.get("model"))
    for key, signal in (("steps", Signal.STEPS), ("heart_rate", Signal.HEART_RATE)):
        if key in entry:
            seconds = float(entry.get("duration", None if signal.adds_up else 0))
            yield signal, int(stamp), _rows.number(entry[key]), seconds, device
