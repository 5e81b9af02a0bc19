"""Reads Garmin: the account export's JSON, and FIT files from that export or from a watch.

The export has both for the same days. FIT gives the minutes, and the account's own daily figures
and workouts outrank those that are worked out from FIT.
"""

from core.readers.devices import _garmin_fit, _garmin_json
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

NAME = "Garmin"
SUFFIXES = ("fit",)


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as Garmin's."""
    return _garmin_fit.is_fit(head) or _garmin_json.is_account_file(name, head)


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the Garmin files to the collector."""
    fit = dict.fromkeys(file for file in files if _garmin_fit.is_fit(file.head(12)))
    stated = _garmin_json.read([file for file in files if file not in fit], collector)
    _garmin_fit.read(list(fit), collector, stated)
