"""Reads Withings: the account export's CSVs, and saved answers of the intraday activity API.

An export translates its headings but moves no column, so columns are taken by position. Its
offsets may be the account's and not the wearer's, so they do not say when a day began.
"""

import json
import math
import re
from functools import partial
from itertools import accumulate
from typing import IO, Any

import numpy as np

from core.errors import UserError
from core.lifelog.recording import Signal, Total
from core.readers.devices import _rows, _whole
from core.readers.devices._nights import Night, add_nights
from core.readers.devices._table import BrandTable, has_headings, heading_lists
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Withings"
_API = re.compile(rb'"body"\s*:\s*\{\s*"series"\s*:\s*\{\s*"\d{9,10}"\s*:\s*\{')
# Every measure has the same headings, so only the name says which this is.
_MEASURE = re.compile(r"(?:raw|aggregates)_[a-z0-9]+(?:[_-][a-z]+)*")
_LISTS = re.compile(rb'\n\d{4}-[^,;\n]+[,;]"?\[')
_RAW = {
    "raw_tracker_steps": Signal.STEPS,
    "raw_tracker_hr": Signal.HEART_RATE,
    "raw_hr_hr": Signal.HEART_RATE,
}
_DAILY_STEPS = "aggregates_steps"
_SLEEP, _WORKOUTS = ("rems",), ("timezone", "data", "gps")
_PHONE_MODELS = (1051, 1052, 1053, 1054, 1057)


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Withings."""
    if _API.search(head) or _columns(head, *_WORKOUTS) or _is_sleep(head):
        return True
    measure, width = _measure(name), len(_columns(head))
    if measure.startswith("aggregates"):
        return claims_beside(name, head) or (measure == _DAILY_STEPS and width == 2)
    if width == 3 and _LISTS.search(head):
        return True
    return bool(measure) and has_headings(head, "start", "duration", "value", exactly=True)


def claims_beside(name: str, head: bytes) -> bool:
    """Returns whether a file has the headings of Withings's daily figures."""
    return has_headings(head, "date", "value", exactly=True)


def _measure(name: str) -> str:
    return found[0] if (found := _MEASURE.search(name.lower())) else ""


def _columns(head: bytes, *keys: str) -> tuple[str, ...]:
    """Returns the keys of the first row of headings that has these among them."""
    rows = (tuple(filter(None, row)) for row in heading_lists(head))
    return next((row for row in rows if len(row) > 1 and set(keys) <= set(row)), ())


def _is_sleep(head: bytes) -> bool:
    keys = _columns(head, *_SLEEP)
    return keys[4:5] == _SLEEP


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Withings files to the collector."""
    has_daily_steps = any(_measure(file.name) == _DAILY_STEPS for file in files)
    for file in files:
        head, measure = file.head(8192), _measure(file.name)
        unused = measure and measure not in (*_RAW, _DAILY_STEPS)  # calories leave out rest
        if unused or (not measure and has_daily_steps and claims_beside(file.name, head)):
            collector.skip(file)
            continue
        with collector.reading(file) as stream:
            if _API.search(head):
                _api(file, stream, collector)
            elif measure in _RAW:
                _raw(file, _columns(head), _RAW[measure], collector)
            elif measure:
                _days(file, _columns(head), collector)
            elif _is_sleep(head):
                _sleep(file, _columns(head, *_SLEEP), collector)
            elif keys := _columns(head, *_WORKOUTS):
                _workouts(file, keys, collector)
            else:
                raise UserError(
                    f"{file.name} seems to be from Withings, but only its original name says what "
                    "it measures. Give it that name again, such as raw_tracker_steps.csv."
                )


def _days(file: ExportFile, keys: tuple[str, ...], collector: SampleCollector) -> None:
    table = BrandTable(file, collector, keys)
    steps = table.numbers(keys[1], whole=True)
    for row, day in table.days(keys[0]):
        collector.total(day, Total.STEPS, steps[row])


def _raw(
    file: ExportFile, keys: tuple[str, ...], signal: Signal, collector: SampleCollector
) -> None:
    table = BrandTable(file, collector, keys)
    starts, local = table.times(keys[0])
    rows = zip(starts.tolist(), table.texts(keys[1]), table.texts(keys[2]), strict=True)
    dated = (row for row in rows if not math.isnan(row[0]))
    _rows.add_rows(dated, collector, partial(_listed_samples, signal), local)


def _listed_samples(signal: Signal, row: tuple[float, str, str]) -> _rows.Samples:
    lengths, values = _numbers(row[1]), _numbers(row[2])
    starts = accumulate(lengths[:-1], initial=row[0])
    for start, value, seconds in list(zip(starts, values, lengths, strict=True)):  # all, or none
        yield signal, start, value, seconds, ""


def _numbers(cell: str) -> list[float]:
    found = json.loads(cell)
    return [_rows.number(each) for each in (found if isinstance(found, list) else [found])]


def _sleep(file: ExportFile, keys: tuple[str, ...], collector: SampleCollector) -> None:
    table = BrandTable(file, collector, keys[:5])
    (starts, local), (ends, _) = map(table.times, keys[:2])
    seconds = np.nansum([table.numbers(stage, whole=True) for stage in keys[2:5]], axis=0)
    add_nights(collector, map(Night, starts, ends, seconds / 60), local=local)


def _workouts(file: ExportFile, keys: tuple[str, ...], collector: SampleCollector) -> None:
    kind = keys[keys.index("data") - 1]
    table = BrandTable(file, collector, [*keys[:2], kind, "data"])
    (starts, local), (ends, _) = map(table.times, keys[:2])

    def take(row: tuple[float, float, str, str]) -> None:
        start, end, name, text = row
        data = json.loads(text or "{}") or {}
        rate, steps = (_rows.number(data.get(key)) for key in ("hr_average", "steps"))
        collector.events.add_workout(
            start, end - start, name, heart_rate=rate, steps=steps or math.nan, local=local
        )

    rows = zip(starts, ends, table.texts(kind), table.texts("data"), strict=True)
    _rows.each((row for row in rows if not math.isnan(row[0])), collector, take)


def _api(file: ExportFile, stream: IO[bytes], collector: SampleCollector) -> None:
    batches = _rows.Batches(collector)

    def take(item: tuple[str, Any]) -> None:
        stamp, entry = item
        device = str(entry.get("deviceid") or entry.get("model"))
        if entry.get("model_id") in _PHONE_MODELS:
            batches.phones.add(device)
        for key, signal in (("steps", Signal.STEPS), ("heart_rate", Signal.HEART_RATE)):
            if key in entry:
                seconds = float(entry.get("duration", None if signal.adds_up else 0))
                batches.add(signal, int(stamp), _rows.number(entry[key]), seconds, device)

    series = _whole.load_json(file, stream, collector)["body"]["series"]
    _rows.each(series.items(), collector, take)
    batches.flush()
