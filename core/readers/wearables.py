"""Reads wearable exports, by giving each file to its brand's reader or reading it as a table."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from core.errors import EncodingError, UnknownHeadingsError, UserError
from core.progress import Progress, silent
from core.readers import devices, fitabase
from core.readers.brand_folders import BrandFolders
from core.readers.export import Export, recordings_by_person
from core.readers.file_report import FileReport, FileStatus, failed, skipped
from core.readers.files import ExportFile, find_files
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.sample_collector import SampleCollector
from core.readers.table import tables_in
from core.readers.table_header import TEXT_SUFFIXES
from core.readers.table_samples import ZoneOf
from core.readers.wearable_tables import layout_and_header, read_table_file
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
            if brand and part.compressed and part.name.lower().endswith(".csv"):
                part.check_size()
    tables, reports = claimed.pop(None, []), []
    for device, own in claimed.items():
        assert device is not None
        name = device.NAME
        collector = SampleCollector(name, zone_of(""), partial(advance, name), options)
        device.read(own, collector)
        reports += collector.reports()
    brands = BrandFolders(claimed)
    beside = (f for f in tables if brands.lies_among(f) or brands.may_hold(f, is_table=False))
    damaged = dict.fromkeys(filter(brands.is_damaged, beside))
    reports += (failed(f, f"{f.name} is damaged or cut off. Export it again.") for f in damaged)
    tables = [file for file in tables if file not in damaged]
    # A brand's export has many other tables, and one with "steps" in it would be misread.
    strays = {file for file in tables if brands.lies_among(file) and not _was_added(file, options)}
    reports += (skipped(file) for file in tables if file in strays)
    left = [file for file in tables if file not in strays]

    def read_one(file: ExportFile) -> list[FileReport]:
        return read_table_file(file, zone_of, options, partial(advance, file.name))

    with ThreadPoolExecutor(min(cores(), threads)) as pool:
        read = list(pool.map(read_one, left))
    has_fitabase = any(fitabase.NAME in report.sources for sheets in read for report in sheets)
    for file, sheets in zip(left, read, strict=True):
        in_export = brands.may_hold(file, is_table=bool(sheets[0].top)) or (
            has_fitabase and fitabase.comes_with(file.name)
        )
        unused = in_export and not is_workbook(file) and sheets[0].status is FileStatus.UNREAD
        reports += [replace(skipped(file), top=sheets[0].top)] if unused else sheets
    export = Export(reports, recordings_by_person(reports, options.twins), options.twins)
    if not export.people:
        why = "\n".join(export.failures[:5] or [report.message for report in reports[:5]])
        if export.undecoded:
            raise EncodingError(why, export.undecoded.sample, export.undecoded.cause)
        if unknown := next((report for report in reports if report.top), None):
            raise UnknownHeadingsError(why, unknown.top)
        raise UserError(why or "There are no files there. Choose a wearable export.")
    _refuse_two_owners(reports)
    return export


def _claims(
    file: ExportFile, options: ReadingOptions
) -> list[tuple[devices.DeviceFormat | None, ExportFile]]:
    """Returns a file with its brand, or each sheet with its own, if a workbook holds a brand's."""
    if is_workbook(file) or (options.encoding and file.name.lower().endswith(TEXT_SUFFIXES)):
        with suppress(UserError):  # reading it as a table reports this
            sheets = [(brand_of(sheet), sheet) for sheet in tables_in(file, options)]
            if is_workbook(file) or sheets[0][0]:
                return sheets if any(brand for brand, _ in sheets) else [(None, file)]
    return [(brand_of(file), file)]


def _was_added(file: ExportFile, options: ReadingOptions) -> bool:
    """Returns whether a file in a brand's export is plainly the user's own table."""
    if is_workbook(file):
        return True
    if len(file.trail) <= 1:
        with suppress(UserError):
            layout, _ = layout_and_header(file, options)
            return layout.machine_written or layout.person in ("patientid", "participantid")
    return False


def _refuse_two_owners(reports: list[FileReport]) -> None:
    born = {each.owner.birth_date: each.name for each in reports if each.owner.birth_date}
    if len(born) > 1:
        first, second, *_ = born.values()
        raise UserError(
            f"{first} and {second} give different birth dates, so they seem to be two people's. "
            "Import one at a time."
        )


def brand_of(file: ExportFile) -> devices.DeviceFormat | None:
    """Returns the brand whose reader claims a file, if any does."""
    try:
        with file.open() as stream:
            head = stream.read(devices.HEAD_BYTES)
    except UserError:
        return None  # reading it as a table reports the damage
    return next((each for each in devices.formats() if each.claims(file.name, head)), None)
