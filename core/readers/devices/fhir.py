"""Reads FHIR heart rate, steps and sleep in JSON: one resource, a Bundle, or one to a line.

The codes for calories do not say whether resting energy is included, so they are left out. So
are blood pressure and weight, since nothing says whether they were measured at home.
"""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date, timedelta
from typing import Any

from core.lifelog.recording import Total
from core.readers.devices import _standards
from core.readers.devices._standards import FileReadings, number
from core.readers.files import ExportFile
from core.readers.sample_collector import LayoutError, SampleCollector

NAME = "FHIR"
STANDS_ALONE = True
HEART_RATE, RESTING_HEART_RATE = "8867-4", "40443-4"
STEPS, STEPS_IN_A_DAY = "55423-8", "41950-7"
SLEEP_DURATION = "93832-4"

Resource = dict[str, Any]
_MARK = re.compile(rb'"resourceType"\s*:\s*"(Observation|Bundle|Patient)"')
_ADDRESS = re.compile(r"(?:(.*)/)?(Patient/[^/]+)(?:/_history/.*)?")
_WITHDRAWN = ("entered-in-error", "cancelled")
_PER_MINUTE = ("/min", "{beats}/min", "{beat}/min", "beats/min", "beats/minute", "count/min", "bpm")
_STEP_UNITS = ("", "1", "steps", "step", "{steps}", "{step}", "count", "{count}", "{#}")
_MINUTES = {"h": 60, "min": 1, "s": 1 / 60}
_PER_DAY = re.compile(r"(.*)/(d|day|24\.?h|\(24\.h\))")


def claims(name: str, head: bytes) -> bool:
    """Returns whether a file is one that this reader takes as FHIR."""
    return _standards.is_json(head) and bool(_MARK.search(head))


def read(files: list[ExportFile], collector: SampleCollector) -> None:
    """Adds the data in the FHIR files to the collector."""
    _standards.read_records(files, collector, _parse)


def _parse(documents: Iterator[Any], found: FileReadings) -> None:
    subjects: set[str] = set()
    known_as: dict[str, str] = {}
    for document in documents:
        for address, resource in _resources(document, ""):
            if resource.get("resourceType") == "Patient":
                name = f"Patient/{resource['id']}" if "id" in resource else address
                subjects.add(name or json.dumps(resource, sort_keys=True))
                for alias in (address, *map(_identifier, resource.get("identifier", ()))):
                    known_as[alias] = name or json.dumps(resource, sort_keys=True)
                found.sex = resource.get("gender")
                with suppress(ValueError):  # it may be only a year
                    found.birth_date = date.fromisoformat(resource.get("birthDate", ""))
            elif resource.get("resourceType") == "Observation":
                subjects.add(_subject(resource))
                _observation(resource, found)
    names = {known_as.get(each, each) for each in subjects if each}
    parts = [(name, _ADDRESS.fullmatch(name)) for name in names]
    # The same ID on two servers is two people.
    servers = {part[1] for _, part in parts if part and part[1]}
    found.subjects = names if len(servers) > 1 else {p[2] if p else name for name, p in parts}


def _resources(node: Any, address: str) -> Iterator[tuple[str, Resource]]:
    if isinstance(node, list):
        for each in node:
            yield from _resources(each, "")
    elif node.get("resourceType") == "Bundle":
        for entry in node.get("entry", ()):
            yield from _resources(entry.get("resource", {}), entry.get("fullUrl", ""))
    else:
        yield address, node


def _identifier(identifier: Resource) -> str:
    return f"{identifier.get('system', '')}|{identifier.get('value', '')}"


def _subject(observation: Resource) -> str:
    subject = observation.get("subject", {})
    reference = subject.get("reference", "")
    if reference.startswith("#"):  # such a name means something only within this resource
        inner = [each for each in observation.get("contained", ()) if each["id"] == reference[1:]]
        return json.dumps(inner, sort_keys=True)
    if not reference and "identifier" in subject:
        return _identifier(subject["identifier"])
    return reference or subject.get("display", "")


def _observation(observation: Resource, found: FileReadings) -> None:
    for part in (observation, *observation.get("component", ())):
        codes = {
            coding.get("code")
            for coding in part.get("code", {}).get("coding", ())
            if "loinc" in coding.get("system", "")
        }
        if not codes & {HEART_RATE, RESTING_HEART_RATE, STEPS, STEPS_IN_A_DAY, SLEEP_DURATION}:
            continue
        if observation.get("status") in _WITHDRAWN:
            found.set_aside["that their source withdrew"] += 1
        else:
            try:
                _reading(observation, part, codes, found)
            except _standards.MALFORMED:
                found.set_aside[_standards.UNREADABLE] += 1


def _reading(observation: Resource, part: Resource, codes: set[str], found: FileReadings) -> None:
    sampled = part.get("valueSampledData") if HEART_RATE in codes else None
    quantity = sampled["origin"] if sampled else part.get("valueQuantity")
    quantity = quantity or {"value": part["valueInteger"]}
    if "comparator" in quantity:
        raise LayoutError("Only a bound.")
    value, unit = number(quantity["value"]), quantity.get("code", quantity.get("unit", "")).lower()
    if period := observation.get("effectivePeriod"):
        first, last = period["start"], period["end"]
    else:
        first = last = observation.get("effectiveDateTime") or observation["effectiveInstant"]
    source = observation.get("device", {})
    device = str(source.get("reference") or source.get("display") or source.get("identifier", ""))
    bare_date = len(first) <= len("2000-01-01")
    if SLEEP_DURATION in codes:
        _sleep(first, last, value, unit, found)
        return
    if codes & {HEART_RATE, RESTING_HEART_RATE}:
        if unit not in _PER_MINUTE:
            found.set_aside[_standards.OTHER_UNIT] += 1
        elif RESTING_HEART_RATE in codes:
            _daily(first, last, Total.RESTING_HEART_RATE, value, found)
        elif bare_date:
            found.set_aside[_standards.UNTIMED] += 1
        elif sampled:
            _samples(sampled, value, first, device, found)
        else:
            found.pulse(found.moment(first), found.moment(last), value, device)
        return
    per_day = _PER_DAY.fullmatch(unit)
    daily = per_day or STEPS_IN_A_DAY in codes
    if (per_day[1] if per_day else unit) not in _STEP_UNITS:
        found.set_aside[_standards.OTHER_UNIT] += 1
    elif first == last and (bare_date or daily):
        found.totals.append((date.fromisoformat(first[:10]), Total.STEPS, value))
    elif bare_date:  # a period includes its last day, so this is several days
        found.set_aside[_standards.SUMMARY] += 1
    else:
        found.steps(found.moment(first), found.moment(last), value, device)


def _daily(first: str, last: str, total: Total, value: float, found: FileReadings) -> None:
    """Holds one day's figure, unless its period is longer."""
    if first[:10] == last[:10]:
        found.totals.append((date.fromisoformat(first[:10]), total, value))
    elif "T" in first and (day := found.whole_day(found.moment(first), found.moment(last))):
        found.totals.append((day, total, value))
    else:
        found.set_aside[_standards.SUMMARY] += 1


def _sleep(first: str, last: str, value: float, unit: str, found: FileReadings) -> None:
    if unit not in _MINUTES:
        found.set_aside[_standards.OTHER_UNIT] += 1
    elif "T" in first and first != last:
        found.sleep(found.moment(first), found.moment(last), value * _MINUTES[unit])
    else:
        _daily(first, last, Total.MINUTES_ASLEEP, value * _MINUTES[unit], found)


def _samples(
    sampled: Resource, origin: float, first: str, device: str, found: FileReadings
) -> None:
    if sampled.get("dimensions", 1) != 1:
        raise LayoutError("Not one heart rate at a time.")
    start, step = found.moment(first), timedelta(milliseconds=number(sampled["period"]))
    for index, text in enumerate(sampled["data"].split()):
        if text not in ("E", "L", "U"):  # an error, or beyond what the sensor detects
            at = start + index * step
            found.pulse(at, at, origin + number(sampled.get("factor", 1)) * number(text), device)
