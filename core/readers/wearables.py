"""The one entry point for wearable exports: paths in, each person's recordings out."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from core.errors import AmbiguousDatesError, EncodingError, UnknownHeadingsError, UserError
from core.ids import id_key
from core.lifelog.merge import joined
from core.lifelog.recording import Recording
from core.progress import Progress, silent
from core.readers import devices, fitabase, plain_table
from core.readers.brand_folders import BrandFolders
from core.readers.file_report import FileReport, FileStatus, Owner
from core.readers.files import ExportFile, find_files
from core.readers.layout import Layout, TableFormat
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.readers.owners import owners_in
from core.readers.sample_collector import SampleCollector
from core.readers.table import (
    Header,
    HeaderTest,
    NoRowsError,
    UnrecognisedError,
    read_header,
    read_table,
    tables_in,
)
from core.readers.table_samples import ZoneOf, read_samples
from core.readers.workbooks import is_workbook
from core.workers import cores

TABLE_FORMATS: tuple[TableFormat, ...] = (fitabase, plain_table)
MOST_THREADS = 2  # each holds a whole file's columns
_EXPECTED = "A wearable table needs a time column and one of heart_rate, steps or kcal."


@dataclass(frozen=True)
class Export:
    files: list[FileReport]
    people: dict[str, Recording]  # by the ID in the files, or "" where they name no one
    twins: frozenset[str] = frozenset()

    def files_of(self, person: str) -> list[str]:
        wanted = id_key(person, self.twins)
        return [
            file.name
            for file in self.files
            if any(id_key(each, self.twins) == wanted for each in file.recordings)
        ]

    def messages(self, *outcomes: FileStatus) -> list[str]:
        return [file.message for each in outcomes for file in self.files if file.outcome is each]

    @property
    def undecoded(self) -> EncodingError | None:
        return next((file.undecoded for file in self.files if file.undecoded), None)

    @property
    def failures(self) -> list[str]:
        """Every file or sheet that was left out, and should not have been."""
        return self.messages(FileStatus.FAILED, FileStatus.UNREAD)

    def report(self) -> str:
        """What was used, skipped and why, with anything amiss first."""
        counts = Counter(file.outcome for file in self.files)
        head = ", ".join(
            f"{counts[each]:,} {each.name.lower()}" for each in FileStatus if counts[each]
        )
        ranked = sorted(
            self.files,
            key=lambda f: (
                f.outcome not in (FileStatus.FAILED, FileStatus.UNREAD),
                "Set aside" not in f.message,
                f.outcome.value,
            ),
        )
        return "\n".join([f"Files: {head}.", *(file.message for file in ranked)])

    @property
    def owners(self) -> set[Owner]:
        return {file.owner for file in self.files}

    def owners_of(self, person: str) -> set[Owner]:
        """What the files say of one person: a brand's profile, or a table's own columns."""
        wanted = id_key(person, self.twins)
        listed = (each for file in self.files for each in file.listed_owners)
        own = {owner for whose, owner in listed if id_key(whose, self.twins) == wanted}
        return own if person else own | self.owners


def read_exports(
    paths: Sequence[Path],
    zone_of: ZoneOf,
    hints: ReadingOptions = DEFAULT_OPTIONS,
    progress: Progress = silent,
) -> Export:
    """`zone_of` gives the zone in which to read an ID's times that have no offset."""
    with find_files(paths, hints.password) as files:
        return read_files(files, zone_of, hints, progress)


def read_files(
    files: Sequence[ExportFile],
    zone_of: ZoneOf,
    hints: ReadingOptions,
    progress: Progress = silent,
    threads: int = MOST_THREADS,
) -> Export:
    total, done = sum(file.size for file in files) or 1, 0

    def advance(doing: str, size: int) -> None:
        nonlocal done
        done += size
        progress(min(done / total, 1), f"Reading {doing}")

    claimed: dict[devices.DeviceFormat | None, list[ExportFile]] = {}
    for file in files:
        advance("the list of files", 0)
        claimed.setdefault(brand := brand_of(file), []).append(file)
        if brand and file.compressed and file.name.lower().endswith(".csv"):
            file.check_size()
    tables, reports = claimed.pop(None, []), []
    for device, own in claimed.items():
        assert device is not None
        device.read(
            own,
            job := SampleCollector(device.NAME, zone_of(""), partial(advance, device.NAME), hints),
        )
        reports += job.reports()
    brands = BrandFolders(claimed)
    beside = (f for f in tables if brands.lies_among(f) or brands.may_hold(f, is_table=False))
    damaged = set(filter(brands.is_damaged, beside))
    reports += (
        FileReport(
            file.name, FileStatus.FAILED, f"{file.name} is damaged or cut off. Export it again."
        )
        for file in tables
        if file in damaged
    )
    tables = [file for file in tables if file not in damaged]
    # A brand's export has many other tables, and one with "steps" in it would be misread.
    strays = {file for file in tables if brands.lies_among(file) and not _was_added(file, hints)}
    reports += (_unused(file.name) for file in tables if file in strays)
    left = [file for file in tables if file not in strays]
    with ThreadPoolExecutor(min(cores(), threads)) as pool:
        read = [*pool.map(lambda f: _read_file(f, zone_of, hints, partial(advance, f.name)), left)]
    sources = {each.source for sheets in read for r in sheets for each in r.recordings.values()}
    for file, sheets in zip(left, read, strict=True):
        in_export = brands.may_hold(file, is_table=bool(sheets[0].top)) or (
            fitabase.NAME in sources and fitabase.comes_with(file.name)
        )
        unused = in_export and not is_workbook(file) and sheets[0].outcome is FileStatus.UNREAD
        reports += [replace(_unused(file.name), top=sheets[0].top)] if unused else sheets
    export = Export(reports, _by_person(reports, hints.twins), hints.twins)
    if not export.people:
        why = "\n".join(export.failures[:5] or [report.message for report in reports[:5]])
        if export.undecoded:
            raise EncodingError(why, export.undecoded.sample, export.undecoded.cause)
        if unknown := next((report for report in reports if report.top), None):
            raise UnknownHeadingsError(why, unknown.top)
        raise UserError(why or "There are no files there. Choose a wearable export.")
    _refuse_two_owners(reports)
    return export


def _unused(name: str) -> FileReport:
    message = f"{name} is a part of the export that StrideRx does not use."
    return FileReport(name, FileStatus.SKIPPED, message)


def _was_added(file: ExportFile, hints: ReadingOptions) -> bool:
    """Whether a file in a brand's export is plainly the user's own table."""
    if is_workbook(file):
        return True
    if len(file.trail) <= 1:
        with suppress(UserError):
            layout, _ = layout_and_header(file, hints)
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
    try:
        with file.open() as stream:
            head = stream.read(devices.HEAD_BYTES)
    except UserError:
        return None  # reading it as a table reports the damage
    return next((each for each in devices.formats() if each.claims(file.name, head)), None)


def _layout_of(name: str, keys: list[str]) -> Layout | None:
    return next(filter(None, (each.recognise(name, keys) for each in TABLE_FORMATS)), None)


def wearable_columns(name: str) -> HeaderTest:
    def columns(keys: list[str]) -> dict[int, str]:
        layout = _layout_of(name, keys)
        if layout and not (layout.signals or layout.totals):
            raise UnusedError(f"{name} holds nothing StrideRx uses.")
        needed = layout.keys() if layout else set()
        return {position: key for position, key in enumerate(keys) if key in needed}

    return columns


def layout_and_header(file: ExportFile, hints: ReadingOptions) -> tuple[Layout, Header]:
    header = read_header(file, wearable_columns(file.name), hints)
    layout = _layout_of(file.name, header.keys)
    assert layout is not None
    return layout, header


def _read_file(
    file: ExportFile, zone_of: ZoneOf, hints: ReadingOptions, advance: Callable[[int], None]
) -> list[FileReport]:
    """A report for each sheet."""
    try:
        sheets = tables_in(file, hints)
    except UserError as error:
        return [FileReport(file.name, FileStatus.FAILED, str(error))]
    reports = [_read_table(sheet, zone_of, hints, advance) for sheet in sheets]
    try:
        _check_sheets_apart(reports)
    except UserError as error:
        return [FileReport(file.name, FileStatus.FAILED, str(error))]
    return reports


def _check_sheets_apart(sheets: list[FileReport]) -> None:
    """Refuses sheets that name no one and cover the same thing, as if each were a person's."""
    first: dict[object, str] = {}
    for sheet in sheets if len(sheets) > 1 else ():
        if (recording := sheet.recordings.get("")) is None:
            continue
        covered: list[object] = [(d, kind) for d, of in recording.totals.items() for kind in of]
        for series in recording.series:
            covered += ((series.signal, series.span, start) for start in series.starts.tolist())
        for each in covered:
            if first.setdefault(each, sheet.name) != sheet.name:
                raise UserError(
                    f"{first[each]} and {sheet.name} cover the same times and name no one, so "
                    "they may be two people's. Add a patient_id column."
                )


def _read_table(
    file: ExportFile, zone_of: ZoneOf, hints: ReadingOptions, advance: Callable[[int], None]
) -> FileReport:
    try:
        advance(0)
        table = read_table(file, wearable_columns(file.name), hints, advance)
        layout = _layout_of(file.name, table.keys)
        assert layout is not None
        samples = read_samples(table, layout, zone_of, hints)
    except UnusedError as error:
        return FileReport(file.name, FileStatus.SKIPPED, str(error))
    except AmbiguousDatesError:
        raise
    except UnrecognisedError as error:
        outcome = FileStatus.FAILED if file.chosen and file.sheet is None else FileStatus.UNREAD
        advice = f" {_EXPECTED}" if error.top or file.chosen else ""
        return FileReport(file.name, outcome, f"{error}{advice}", top=error.top)
    except EncodingError as error:
        return FileReport(file.name, FileStatus.FAILED, str(error), undecoded=error)
    except NoRowsError as error:
        outcome = FileStatus.FAILED if file.sheet is None else FileStatus.SKIPPED
        return FileReport(file.name, outcome, str(error))
    except UserError as error:
        return FileReport(file.name, FileStatus.FAILED, str(error))
    notes = [f"Set aside {count:,} {why}." for why, count in samples.set_aside.items()]
    if table.unread and not layout.machine_written:
        notes.append(f"Columns not used: {', '.join(table.unread)}.")
    if not samples.recordings:
        message = f"{file.name} has no usable values: its rows are blank or were set aside."
        return FileReport(file.name, FileStatus.FAILED, " ".join([message, *notes]))
    message = " ".join([f"{file.name}: {len(table):,} rows.", *notes])
    return FileReport(
        file.name,
        FileStatus.USED,
        message,
        samples.recordings,
        top=[] if layout.machine_written else table.top,
        listed_owners=owners_in(table, layout, hints.order),
    )


class UnusedError(UnrecognisedError):
    """A known format, such as Fitabase's METs, with no signal that StrideRx keeps."""


def _by_person(reports: list[FileReport], twins: frozenset[str]) -> dict[str, Recording]:
    spelling: dict[str, str] = {}
    parts: dict[str, list[Recording]] = {}
    for report in reports:
        for person, recording in report.recordings.items():
            spelled = spelling.setdefault(id_key(person, twins), person)
            parts.setdefault(spelled, []).append(recording)
    return {person: joined(own) for person, own in sorted(parts.items())}
