"""Reads GPS Exchange Format: timed tracks, and heart rate in Garmin's TrackPointExtension."""

from core.readers.devices import _xml
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "GPX"
SUFFIXES = ("gpx",)
STANDS_ALONE = True
_POINTS = ("trkpt", "wpt")
_TRACK = {"type": _xml.KIND, "name": _xml.TITLE}
_PULSES = {f"http://www.garmin.com/xmlschemas/TrackPointExtension/v{n} hr" for n in (1, 2)}


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as GPX."""
    return _xml.root_of(head) == b"gpx"


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the GPX files to the collector."""
    for file in files:
        _xml.read_points(file, collector, _role, always_utc=True)


def _role(trail: _xml.Trail) -> str | None:
    if trail[-1] in _PULSES:
        return _xml.PULSE
    name = _xml.local_name(trail[-1])
    parent = _xml.local_name(trail[-2]) if len(trail) > 1 else ""
    if name == "time" and parent in _POINTS:
        return _xml.TIME
    if name == "trk":
        return _xml.WORKOUT
    if parent == "trk":
        return _TRACK.get(name)
    return _xml.POINT if name in _POINTS else None
