"""Reads wearable exports, by giving each file to its brand's reader or reading it as a table."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Any

from core.errors import EncodingError, UnknownHeadingsError, UserError
from core.ids import id_key
from core.lifelog.accelerometry import disagree
from core.lifelog.recording import ACCELERATION, Recording, worn_at
from core.lifelog.wear_site import SITES
from core.progress import Progress, silent
from core.readers import devices, tool_outputs
from core.readers.brand_folders import BrandFolders
from core.readers.export import Export, recordings_by_person
from core.readers.file_report import FileReport, FileStatus, skipped
from core.readers.files import ExportFile, find_files
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.sample_collector import SampleCollector
from core.readers.table import tables_in
from core.readers.table_header import TEXT_SUFFIXES
from core.readers.table_rows import ZoneOf
from core.readers.wearable_tables import read_table_file
from core.readers.workbooks import is_workbook
from core.workers import cores

MOST_THREADS = 2  # each holds a whole file's columns


def read_exports(
    paths: Sequence[Path],
    zone_of: ZoneOf,
    options: ReadingOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> Export:
    """Returns each person's recording in some files, folders or archives.

    `zone_of` gives the zone in which to read an ID's times that have no offset.
    """
    with find_files(paths, options.password) as files:
        return read_files(files, zone_of, options, progress)


def read_files(
    files: Sequence[ExportFile],
    zone_of: ZoneOf,
    options: ReadingOptions,
    progress: Progress = silent,
    threads: int = MOST_THREADS,
) -> Export:
    """Does the work of `read_exports` for files that are already found. Raises if none has data."""
    total, done = sum(file.size for file in files) or 1, 0

    def advance(doing: str, size: int) -> None:
        nonlocal done
        done += size
        progress(min(done / total, 1), f"Reading {doing}")

    claimed: dict[devices.DeviceFormat | None, list[ExportFile]] = {}
    for file in files:
        advance("the list of files", 0)
        for brand, part in _claims(file, options):
            claimed.setdefault(brand, []).append(part)
            is_packed_table = part.compressed and part.name.lower().endswith(".csv")
            if brand and is_packed_table and not devices.is_raw(brand):
                part.check_size()
    _claim_beside(claimed, options)
    tables, reports = claimed.pop(None, []), []
    for device, own in claimed.items():
        assert device is not None
        name = device.NAME
        collector = SampleCollector(name, zone_of(""), partial(advance, name), options)
        device.read(own, collector)
        reports += collector.reports()
    brands = BrandFolders(claimed, tables, options)

    def read_one(file: ExportFile) -> list[FileReport]:
        if tool_outputs.is_side_file(file):
            return [skipped(file, tool_outputs.SIDE_FILE)]
        read = partial(read_table_file, file, zone_of, options, partial(advance, file.name))
        return brands.reports_of(file, read)

    with ThreadPoolExecutor(min(cores(), threads)) as pool:
        reports += (report for sheets in pool.map(read_one, tables) for report in sheets)
    if options.wear_site:
        reports = [_with_site(report, options.wear_site) for report in reports]
    export = Export(reports, recordings_by_person(reports, options.twins), options.twins)
    if not export.people:
        why = "\n".join(export.failures[:5] or [report.message for report in reports[:5]])
        if export.undecoded:
            raise EncodingError(why, export.undecoded.sample, export.undecoded.cause)
        amiss = (each for each in reports if each.status is not FileStatus.SKIPPED)
        if unknown := next((report for report in amiss if report.top), None):
            raise UnknownHeadingsError(why, unknown.top)
        raise UserError(why or "There are no files there. Choose a wearable export.")
    _refuse_two_owners(reports)
    _refuse_two_wearers(reports, options.twins)
    return export


def _with_site(report: FileReport, site: str) -> FileReport:
    """Gives the site that the user chose to whatever in a file states none."""
    stated = {series.site for each in report.recordings.values() for series in each.series}
    notes = [
        f"The file gives the wear site as “{own}”, which stands over the one that was chosen."
        for own in sorted(stated & SITES.keys() - {site})
    ]
    recordings = {person: worn_at(each, site) for person, each in report.recordings.items()}
    return replace(report, recordings=recordings, set_aside=[*report.set_aside, *notes])


def _claim_beside(
    claimed: dict[devices.DeviceFormat | None, list[ExportFile]], options: ReadingOptions
) -> None:
    """Offers the unclaimed files again, to the brands that have claimed another file."""
    present = [brand for brand in claimed if hasattr(brand, "claims_beside")]
    for file in claimed.pop(None, []) if present else ():
        for brand, part in _claims(file, options, present):
            claimed.setdefault(brand, []).append(part)


def _claims(
    file: ExportFile, options: ReadingOptions, present: Sequence[Any] = ()
) -> list[tuple[devices.DeviceFormat | None, ExportFile]]:
    """Returns a file with its brand, or each sheet with its own, if a workbook holds a brand's."""
    if file.excerpt and not present:  # no brand claimed the table that it was cut from
        return [(None, file)]
    if is_workbook(file) or (options.encoding and file.name.lower().endswith(TEXT_SUFFIXES)):
        with suppress(UserError):  # reading it as a table reports this
            sheets = [(brand_of(sheet, present), sheet) for sheet in tables_in(file, options)]
            if is_workbook(file) or sheets[0][0]:
                return sheets if any(brand for brand, _ in sheets) else [(None, file)]
    return [(brand_of(file, present), file)]


def _refuse_two_owners(reports: list[FileReport]) -> None:
    born = {each.owner.birth_date: each.name for each in reports if each.owner.birth_date}
    if len(born) > 1:
        first, second, *_ = born.values()
        raise UserError(
            f"{first} and {second} give different birth dates, so they seem to be two people's. "
            "Import one at a time."
        )


def _refuse_two_wearers(reports: list[FileReport], twins: frozenset[str]) -> None:
    own: dict[str, list[tuple[str, Recording]]] = {}
    for report in reports:
        for person, recording in report.recordings.items():
            if any(each.signal in ACCELERATION for each in recording.series):
                own.setdefault(id_key(person, twins), []).append((report.name, recording))
    for files in own.values():
        for (name, one), (other_name, other) in combinations(files, 2):
            if disagree(one, other):
                raise UserError(
                    f"{name} and {other_name} disagree about the same minutes, so they may be two "
                    "people's. Give each participant a folder, or import one file at a time."
                )


def brand_of(file: ExportFile, present: Sequence[Any] = ()) -> devices.DeviceFormat | None:
    """Returns the brand whose reader claims a file, if any does.

    Given the brands that are `present` in an import, it asks their `claims_beside` instead.
    """
    try:
        with file.open() as stream:
            head = stream.read(devices.HEAD_BYTES)
            if head.startswith(b"SQLite format 3"):  # a long schema lies beyond the first pages
                head += stream.read(1 << 20)
    except UserError:
        return None  # reading it as a table reports the damage
    if present:
        return next((each for each in present if each.claims_beside(file.name, head)), None)
    return next((each for each in devices.formats() if each.claims(file.name, head)), None)
