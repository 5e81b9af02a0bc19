"""Reads a wearable table or workbook, in whichever table format its headings show."""

from collections.abc import Callable
from dataclasses import replace

from core.errors import AmbiguousDatesError, EncodingError, UserError
from core.readers import fitabase, plain_table
from core.readers.file_report import FileReport, FileStatus, failed
from core.readers.files import ExportFile
from core.readers.layout import Layout, TableFormat
from core.readers.options import ReadingOptions
from core.readers.owners import owners_in
from core.readers.table import NoRowsError, read_table, tables_in
from core.readers.table_header import Header, HeaderTest, UnrecognisedError, read_header
from core.readers.table_samples import ZoneOf, read_samples

TABLE_FORMATS: tuple[TableFormat, ...] = (fitabase, plain_table)
_EXPECTED = "A wearable table needs a time column and one of heart_rate, steps or kcal."


def _layout_of(name: str, keys: list[str]) -> Layout | None:
    return next(filter(None, (each.recognise(name, keys) for each in TABLE_FORMATS)), None)


def _wearable_columns(name: str) -> HeaderTest:
    def columns(keys: list[str]) -> dict[int, str]:
        layout = _layout_of(name, keys)
        if layout and not (layout.signals or layout.totals):
            raise UnusedError(f"{name} holds nothing StrideRx uses.")
        needed = layout.keys() if layout else set()
        return {position: key for position, key in enumerate(keys) if key in needed}

    return columns


def layout_and_header(file: ExportFile, options: ReadingOptions) -> tuple[Layout, Header]:
    """Returns a wearable table's layout and header without reading the rest."""
    header = read_header(file, _wearable_columns(file.name), options)
    layout = _layout_of(file.name, header.keys)
    assert layout is not None
    return layout, header


def read_table_file(
    file: ExportFile, zone_of: ZoneOf, options: ReadingOptions, advance: Callable[[int], None]
) -> list[FileReport]:
    """Reads a table or workbook, and returns a report for each sheet."""
    try:
        sheets = tables_in(file, options)
    except UserError as error:
        return [failed(file, error)]
    reports = [_read_table(sheet, zone_of, options, advance) for sheet in sheets]
    return [failed(file, why)] if (why := _overlap_of(reports)) else reports


def _overlap_of(sheets: list[FileReport]) -> str:
    """Returns why sheets are refused, if they name no one and cover the same times."""
    first: dict[object, str] = {}
    for sheet in sheets if len(sheets) > 1 else ():
        if (recording := sheet.recordings.get("")) is None:
            continue
        covered: list[object] = [(d, kind) for d, of in recording.totals.items() for kind in of]
        for series in recording.series:
            covered += ((series.signal, series.span, start) for start in series.starts.tolist())
        for each in covered:
            if first.setdefault(each, sheet.name) != sheet.name:
                return (
                    f"{first[each]} and {sheet.name} cover the same times and name no one, so "
                    "they may be two people's. Add a patient_id column."
                )
    return ""


def _read_table(
    file: ExportFile, zone_of: ZoneOf, options: ReadingOptions, advance: Callable[[int], None]
) -> FileReport:
    try:
        advance(0)
        table = read_table(file, _wearable_columns(file.name), options, advance)
        layout = _layout_of(file.name, table.keys)
        assert layout is not None
        recordings, set_aside = read_samples(table, layout, zone_of, options)
    except UnusedError as error:
        return FileReport(file.name, FileStatus.SKIPPED, str(error))
    except AmbiguousDatesError:
        raise
    except UnrecognisedError as error:
        status = FileStatus.FAILED if file.chosen and file.sheet is None else FileStatus.UNREAD
        advice = f" {_EXPECTED}" if error.top or file.chosen else ""
        return FileReport(file.name, status, f"{error}{advice}", top=error.top)
    except EncodingError as error:
        return replace(failed(file, error), undecoded=error)
    except NoRowsError as error:
        status = FileStatus.FAILED if file.sheet is None else FileStatus.SKIPPED
        return FileReport(file.name, status, str(error))
    except UserError as error:
        return failed(file, error)
    unused = [] if layout.machine_written else table.unread
    if not recordings:
        why = f"{file.name} has no usable values: its rows are blank or were set aside."
        return replace(failed(file, why), set_aside=set_aside, unused_columns=unused)
    return FileReport(
        file.name,
        FileStatus.USED,
        f"{file.name}: {len(table):,} rows.",
        set_aside,
        recordings,
        top=[] if layout.machine_written else table.top,
        listed_owners=owners_in(table, layout, options.order),
        unused_columns=unused,
        sheet_of=file.sheet_of,
    )


class UnusedError(UnrecognisedError):
    """A known format, such as Fitabase's METs, with no signal that StrideRx keeps."""
