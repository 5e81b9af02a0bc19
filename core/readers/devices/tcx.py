"""Reads Training Center XML: workouts and their heart rate.

A lap's calories may leave out resting energy.
"""

from core.readers.devices import _xml
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "TCX"
SUFFIXES = ("tcx",)
STANDS_ALONE = True
_ROLES = {
    ("Activities", "Activity"): _xml.WORKOUT,
    ("FirstSport", "Activity"): _xml.WORKOUT,
    ("NextSport", "Activity"): _xml.WORKOUT,
    ("Activity", "Id"): _xml.START,
    ("Lap", "TotalTimeSeconds"): _xml.SECONDS,
    ("Track", "Trackpoint"): _xml.POINT,
    ("Trackpoint", "Time"): _xml.TIME,
    ("HeartRateBpm", "Value"): _xml.PULSE,
}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as TCX."""
    return _xml.root_of(head) == b"TrainingCenterDatabase"


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the TCX files to the collector."""
    for file in files:
        _xml.read_points(file, collector, _role, always_utc=False)


def _role(trail: _xml.Trail) -> str | None:
    # A course is a route to follow, with made-up times and perhaps someone else's pulse.
    if len(trail) < 3 or _xml.local_name(trail[1]) == "Courses":
        return None
    return _ROLES.get((_xml.local_name(trail[-2]), _xml.local_name(trail[-1])))
