"""Tells which of the files in Fitbit's account export a file is."""

import re

from core.readers.devices._table import has_headings

UNUSED, NAMELESS = "unused", "nameless"
LEVELS = ("sedentary", "lightly_active", "moderately_active", "very_active")
# The heading of the value in each of the newer CSVs.
COLUMNS = {
    "heart_rate": "beatsperminute",
    "steps": "steps",
    "calories": "calories",
    "activity_level": "level",
    "weight": "weightgrams",
}
DATED_NAME = re.compile(r"([a-z_]+)[-_](\d{4}-\d\d-\d\d)")

_ROWS = re.compile(
    rb'\s*\[\s*\{\s*"dateTime"\s*:\s*"\d\d/\d\d/\d\d [\d:]{8}"\s*,\s*"value"\s*:\s*'
    rb'(?:\{\s*"(?P<key>\w+)"|(?P<decimal>"\d+\.\d+"))?'
)
_VALUE_KINDS = {b"bpm": "heart_rate.json", b"date": "resting.json"}
_LOGS = re.compile(rb'\s*\[\s*\{\s*"logId"\s*:\s*\d+\s*,\s*"(dateOfSleep|activityName|weight)"')
_LOG_KINDS = {b"dateOfSleep": "sleep", b"activityName": "exercise", b"weight": "weight"}
_COUNTS = ("steps", "calories", *(f"{level}_minutes" for level in LEVELS))
_ZONED = re.compile(rb"\d-\d\d[T ][\d:.]+(Z|[+-]\d\d)")
_ODD_MINUTE = re.compile(rb":\d[^05]:00Z")  # which a table of quarter hours or hours lacks
_LABEL = re.compile(rb"SEDENTARY|[YE]_ACTIVE")
_TABLES = {
    "profile.csv": ("dateofbirth", "membersince", "stridelengthwalking"),
    "devices.csv": ("wireid", "devicetype", "serialnumber"),
    "exercise.csv": ("exerciseid", "exercisestart", "exerciseend", "activityname"),
    "sleep.csv": ("sleepid", "sleepstagetype", "sleepstagestart", "sleepstageend"),
    # Its steps are a workout's second copy, and would pass for a plain table's.
    UNUSED: ("timestamp", "steps", "distancemillimeters"),
}


def kind_of(name: str, head: bytes, in_export: bool = False) -> str:
    """Returns what a file holds and its layout, such as "steps.json", or "" if not Fitbit's.

    `in_export` says that it came with other files of Fitbit's.
    """
    head, name = head.removeprefix(b"\xef\xbb\xbf"), name.lower()
    dated = DATED_NAME.search(name)
    named = dated[1] if dated else name.partition(".")[0]
    if rows := _ROWS.match(head):
        if rows["key"]:
            return _VALUE_KINDS.get(rows["key"], UNUSED)
        # Steps, distance, altitude and minutes all look alike inside. Only energy has decimals.
        if subject := next((each for each in _COUNTS if named.endswith(each)), None):
            return f"{subject}.json"
        if dated:
            return UNUSED
        return "calories.json" if rows["decimal"] else NAMELESS
    if logs := _LOGS.match(head):
        return f"{_LOG_KINDS[logs[1]]}.json"
    for subject, key in COLUMNS.items():
        sourced = has_headings(head, "timestamp", key, "datasource", exactly=True)
        if (sourced or has_headings(head, "timestamp", key, exactly=True)) and _ZONED.search(head):
            if subject == "heart_rate" and "resting" in name:
                return "resting.csv"
            # Without the last column, steps or energy could be anyone's table.
            telling = sourced or subject in ("heart_rate", "weight") or _LABEL.search(head)
            placed = (dated and named == subject) or (in_export and _ODD_MINUTE.search(head))
            return f"{subject}.csv" if telling or placed else ""
    return next((kind for kind, keys in _TABLES.items() if has_headings(head, *keys)), "")
