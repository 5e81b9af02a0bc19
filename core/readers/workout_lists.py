"""Recognises and reads a list of workouts: Garmin Connect's, Strava's, or one typed by hand."""

import re
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from core.errors import UserError
from core.lifelog.recording import Recording, Signal
from core.readers import plain_table
from core.readers.durations import UNITS, read_durations
from core.readers.events import Events
from core.readers.layout import WALK_HEADINGS, Layout, WorkoutColumns, first_of
from core.readers.numbers import read_numbers
from core.readers.table_header import UnrecognisedError
from core.readers.table_rows import TableRows, ZoneOf

NAME, GARMIN, STRAVA = "Workout list", "Garmin Connect", "Strava"
ACTIVITY_HEADINGS = (
    *("activitytype", "workouttype", "exercisetype", "sport", "sporttype", "workout"),
    *("workoutname", "exercise", "exercisename", "activity", "activityname", "type"),
)
DURATION = re.compile(
    rf"(?:(?:duration|length|(?:elapsed|moving|total|workout|exercise)time)(?:in)?|time(?=m[im])|)"
    rf"({'|'.join(UNITS)}|hhmmss|)"
)
# By itself, a heading such as "hr" or "minute" is no duration.
_ALONE = ("minutes", "mins", "min", "seconds", "hours")
_LONGEST_BY_CLOCK = 12 * 60  # minutes
_FIGURES = (
    ("avghr", "øhf", "øherzfrequenz", "durchschnittlicheherzfrequenz"),
    ("schritte",),
)
# The headings of the date, the activity and the durations, in English and in German.
_GARMIN = (("date", "activitytype", "time"), ("datum", "aktivitätstyp", "zeit"))
_STRAVA = (
    ("activitydate", "activitytype", "movingtime", "elapsedtime", "activityid"),
    ("aktivitätsdatum", "aktivitätsart", "bewegungszeit", "verstrichenezeit", "aktivitätsid"),
)


def recognise(file_name: str, keys: list[str]) -> Layout | None:
    """Returns the layout of a table that names activities, or None if it does not."""
    walks = WALK_HEADINGS if duration_in(keys) else ()
    headings = (*ACTIVITY_HEADINGS, "aktivitätstyp", "aktivitätsart", *walks)
    if not (activity := first_of(headings, keys)):
        return None
    pulse, steps = (
        first_of((*plain_table.SIGNALS[signal], *more), keys)
        for signal, more in zip((Signal.HEART_RATE, Signal.STEPS), _FIGURES, strict=True)
    )
    columns, timed = WorkoutColumns(activity, (), "", pulse, steps), _timed(keys)
    person = timed.person if timed and timed.person != "name" else None
    for date, kind, time in _GARMIN:
        if {date, kind, time} <= set(keys) and {"title", "titel"} & set(keys):
            columns = replace(columns, durations=(time,), unit="mmss")
            return Layout(GARMIN, date, None, person, workouts=columns, machine_written=True)
    for date, kind, moving, elapsed, number in _STRAVA:
        if {date, kind, elapsed, number} <= set(keys):
            durations = tuple(key for key in (moving, elapsed) if key in keys)
            columns = replace(columns, durations=durations, unit="s")
            return Layout(STRAVA, date, utc=True, workouts=columns, machine_written=True)
    if timed is None:
        return None
    series = plain_table.recognise(file_name, keys)
    if duration := duration_in(keys):
        columns = replace(columns, durations=(duration[0],), unit=duration[1])
    elif "time" in keys and "time" not in (timed.date, timed.clock):
        columns = replace(columns, durations=("time",))
    elif not (timed.end or series or (timed.clock == "time" and activity != "type")):
        return None
    return replace(series or replace(timed, source=NAME, person=person), workouts=columns)


def _timed(keys: list[str]) -> Layout | None:
    return plain_table.timed_layout(keys, ("activitydate", "workoutdate", "sessiondate"), ("from",))


def duration_in(keys: list[str]) -> tuple[str, str] | None:
    """Returns the key of the column that says how long each row lasted, and its unit if given."""
    for key in filter(None, keys):
        if (match := DURATION.fullmatch(key)) and (match[1] != key or key in _ALONE):
            return key, match[1] if match[1] in UNITS else ""
    return None


def read_workouts(rows: TableRows, zone_of: ZoneOf) -> dict[str, Recording]:
    """Returns each person's workouts, under "" if no one is named."""
    table, layout, columns = rows.table, rows.layout, rows.layout.workouts
    assert columns is not None
    has_starts = layout.machine_written or rows.has_times_of_day
    if not (has_starts and (layout.end or columns.durations)):
        raise UnrecognisedError(
            f"{table.name} seems to be a list of workouts, but does not give the start time and "
            "the length of each. Import it as a diary, which needs no times, or give it “Start” "
            "and “Minutes” columns. If its rows are whole days, leave out "
            f"“{table.columns[columns.activity].heading}”.",
            table.top,
        )
    seconds, names = _lengths(rows, columns), table.columns[columns.activity]
    pulse, steps = (
        read_numbers(table, table.columns[key], whole=True) if key else np.full(len(table), np.nan)
        for key in (columns.heart_rate, columns.steps)
    )
    rows.count_undated([seconds])
    source, found = layout.source if layout.machine_written else NAME, {}
    for person, own in rows.people():
        events = Events(zone_of(person), rows.filter)
        for row in own.tolist():
            (start, local), name = rows.moment(row), str(names.texts[names.codes[row]])
            name = "walk" if columns.activity in WALK_HEADINGS else name
            events.add_workout(
                start, seconds[row], name, heart_rate=pulse[row], steps=steps[row], local=local
            )
        found[person] = Recording(source, workouts=tuple(events.workouts))
    return found


def _lengths(rows: TableRows, columns: WorkoutColumns) -> NDArray[np.float64]:
    """Returns each row's seconds. A duration of unstated unit gives way to an end column."""
    table = rows.table
    if not (columns.durations and columns.unit) and rows.lengths is not None:
        long = rows.usable & (rows.lengths > _LONGEST_BY_CLOCK)
        if rows.layout.clock and long.any():
            raise UserError(
                f"{table.place(int(long.argmax()))} lasts over 12 hours. Write its times on the "
                "24-hour clock, or with am and pm."
            )
        return rows.lengths.astype(np.float64) * 60
    seconds = np.full(len(table), np.nan)
    for key in columns.durations:
        own = read_durations(table, table.columns[key], columns.unit)
        seconds = np.where(seconds > 0, seconds, own)
    return seconds
