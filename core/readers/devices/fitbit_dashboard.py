"""Reads the CSV or workbook from fitbit.com's dashboard: titled sections, with a row for each day.

Any section may be absent, and headings, numbers and dates follow the account's language.
"""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from core.clinical.fields import POUND
from core.errors import UserError
from core.lifelog.recording import Total
from core.readers.dates import parse_date, settle_order, without_clock
from core.readers.devices import _whole
from core.readers.devices._table import heading_rows
from core.readers.files import ExportFile
from core.readers.numbers import is_blank, is_footer
from core.readers.options import DateOrder, heading_key
from core.readers.sample_collector import LayoutError, SampleCollector
from core.readers.samples import LONGEST_DAY

NAME = "Fitbit dashboard"
STANDS_ALONE = True

_LEVELS = ("minutessedentary", "minuteslightlyactive", "minutesfairlyactive", "minutesveryactive")
_ACTIVITIES = (
    "date",
    "caloriesburned",
    "steps",
    "distance",
    "floors",
    *_LEVELS,
    "activitycalories",
)
_NIGHT = ("minutesasleep", "minutesawake", "numberofawakenings", "timeinbed")
_STAGES = ("minutesremsleep", "minuteslightsleep", "minutesdeepsleep")
_SLEEP = ("starttime", "endtime", *_NIGHT, *_STAGES)
_BODY = ("date", "weight", "bmi", "fat")
_LAYOUTS = (
    _ACTIVITIES,
    tuple(key for key in _ACTIVITIES if key != "floors"),
    _SLEEP,
    _SLEEP[: -len(_STAGES)],
    ("date", *_NIGHT),
    _BODY,
    ("date", "caloriesin"),
)
# In another language, a section is known by its title and its number of columns.
_TITLES = {
    **dict.fromkeys(("aktivitäten", "activités", "actividades", "attività"), _ACTIVITIES),
    **dict.fromkeys(("schlaf", "sommeil", "sueño", "sonno"), _SLEEP),
    **dict.fromkeys(("körper", "corps", "cuerpo", "corpo"), _BODY),
}
_OPENINGS = {"body", "foods", *_TITLES}
_SHORTEST, _TALLEST = 1.3, 2.1  # metres
_SHEET = re.compile(r"sheet “(Body|Foods|Food Log \d{8})”$")
_WHOLE = re.compile(r"\d+|[1-9]\d{0,2}([.,\s'’]\d{3})+")


@dataclass(frozen=True)
class _Row:
    place: str
    cells: dict[str, str]

    @property
    def day_text(self) -> str:
        """Returns the text of its date. A night belongs to the day on which it ends."""
        return without_clock(self.cells.get("endtime") or self.cells.get("date", ""))

    def day(self, order: DateOrder) -> date:
        """Returns its date."""
        try:
            return parse_date(self.day_text, order)
        except ValueError as error:
            raise UserError(
                f"{self.place}: “{self.day_text[:40]}” is not a date that StrideRx can read. "
                "Write it like 2024-03-31."
            ) from error

    def decimal(self, key: str) -> float:
        """Returns a figure under a thousand, or 0 if there is none."""
        text = self.cells.get(key, "").replace(",", ".")
        return float(text) if re.fullmatch(r"\d+(\.\d+)?", text) else 0

    def whole(self, key: str) -> float:
        """Returns a figure, or NaN. All are whole, so any mark in one separates thousands."""
        text = re.sub(r"[.,]0$", "", self.cells[key])
        if is_blank(text):
            return math.nan
        if not _WHOLE.fullmatch(text):
            raise UserError(
                f"{self.place}: “{text[:40]}” is not a whole number. A spreadsheet may have taken "
                "thousands for decimals. Use the file as it was downloaded."
            )
        return float(re.sub(r"\D", "", text))


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Fitbit dashboard."""
    rows = heading_rows(head)
    titled = bool(rows) and any(len(row) == 1 and row <= _OPENINGS for row in rows)
    if not (titled or any("minutesasleep" in row or _LEVELS[0] in row for row in rows)):
        return bool(_SHEET.search(name))
    try:
        return next(_rows(name, head.decode("utf-8-sig", "replace")), None) is not None
    except (csv.Error, LayoutError):  # reading it reports this
        return True
    except UserError:
        return False


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Fitbit dashboard files to the collector."""
    for file in files:
        with collector.reading(file) as stream:
            rows = list(_rows(file.name, _whole.text(file, stream, collector).decode("utf-8-sig")))
            weights = [row for row in rows if row.decimal("weight")]
            days = [row for row in rows if "steps" in row.cells]
            nights = [row for row in rows if "minutesasleep" in row.cells]
            if days or nights or weights:
                dates = (row.day_text for row in rows)
                order = settle_order(file.name, dates, collector.options.order)
                for row in days:
                    _add_day(row, row.day(order), collector)
                _add_nights(nights, order, collector)
                _add_weights(weights, order, collector)


def _rows(name: str, text: str) -> Iterator[_Row]:
    """Yields the rows of the sections that it knows."""
    separator = max(",;\t", key=re.sub(r'"[^"]*"', "", text[:2000]).count)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    title, keys = "", None
    for line in reader:
        cells = [cell.strip() for cell in line]
        named = [heading_key(cell) for cell in cells if cell]
        if not named or is_footer(cells[0]):
            continue
        if len(named) == 1 and not cells[0][:1].isdigit():
            title = named[0]
            continue
        place, section, title = f"{name}, line {reader.line_num}", title, ""
        # Under a title, a column may have been added. Without one, it is someone's own table.
        if any(
            set(each) <= set(named) and (section or len(each) == len(named)) for each in _LAYOUTS
        ):
            keys = [heading_key(cell) for cell in cells]
        elif section and not cells[0][:1].isdigit():
            keys = list(_TITLES[section]) if len(named) == len(_TITLES.get(section, ())) else None
            if not keys and section in ("activities", "sleep", *_TITLES):
                raise UserError(
                    f"{place} does not have the headings that Fitbit writes in English. Set the "
                    "account's language to English and export again."
                )
        elif keys is None:
            continue
        elif len(cells) < len(list(filter(None, keys))) or any(cells[len(keys) :]):
            raise LayoutError("The cells may be under the wrong headings.")
        else:
            yield _Row(place, dict(zip(keys, cells, strict=False)))


def _add_day(row: _Row, day: date, collector: SampleCollector) -> None:
    steps, kcal = row.whole("steps"), row.whole("caloriesburned")
    sedentary, light, moderate, vigorous = map(row.whole, _LEVELS)
    if light + moderate + vigorous > LONGEST_DAY:
        raise LayoutError("These columns are not minutes.")
    # A day without the tracker still has a row, with resting energy and a whole day of sitting.
    if not (steps > 0 or light + moderate + vigorous > 0):
        collector.set_aside("of the days, on which nothing was recorded")
        return
    collector.total(day, Total.STEPS, steps)
    collector.total(day, Total.KCAL, kcal or math.nan)
    if sedentary + light + moderate + vigorous > 0:
        collector.total(day, Total.MODERATE_MINUTES, moderate)
        collector.total(day, Total.VIGOROUS_MINUTES, vigorous)


def _add_weights(rows: list[_Row], order: DateOrder, collector: SampleCollector) -> None:
    """The file gives no unit, but weight over BMI is height squared, which may fit only one."""
    before = 0.0
    for row in sorted(rows, key=lambda row: row.day(order)):
        weight, bmi = row.decimal("weight"), row.decimal("bmi")
        in_kg = (weight, weight * POUND.in_metric)
        possible = [kg for kg in in_kg if bmi * _SHORTEST**2 <= kg <= bmi * _TALLEST**2]
        if len(possible) != 1:
            collector.set_aside("weights whose unit the BMI does not settle")
        elif weight == before:
            collector.set_aside("unchanged weights, which Fitbit may have copied from the last")
        else:
            collector.events.add_days_weight(row.day(order), possible[0])
        before = weight


def _add_nights(nights: list[_Row], order: DateOrder, collector: SampleCollector) -> None:
    totals: Counter[tuple[date, Total]] = Counter()
    for row in {tuple(row.cells.values()): row for row in nights}.values():
        if (asleep := row.whole("minutesasleep")) > 0:  # older files pad with nights of 0
            totals[row.day(order), Total.MINUTES_ASLEEP] += round(asleep)
            if (in_bed := row.whole("timeinbed")) > 0:
                totals[row.day(order), Total.MINUTES_IN_BED] += round(in_bed)
    for (day, total), minutes in totals.items():
        collector.total(day, total, minutes)
