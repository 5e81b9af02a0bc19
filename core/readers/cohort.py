"""Finds each participant's files in a cohort. Where that is in doubt, people are never joined."""

import codecs
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from core.errors import EncodingError, PasswordNeededError, UnknownHeadingsError, UserError
from core.ids import id_key
from core.progress import Progress, silent
from core.readers import devices, epoch_tables, fitabase, tool_outputs
from core.readers.brand_folders import glance_at, is_fitabase_extra, shared_depth
from core.readers.files import LARGEST_FILE, ExportFile, TableFile, find_files, is_clutter
from core.readers.options import ReadingOptions
from core.readers.participant_files import ParticipantFiles, SpooledFile
from core.readers.patients import PatientTable, read_patients
from core.readers.splitting import CHUNK, LARGE_EXCERPT, KeepBlock, split_by_person
from core.readers.table import tables_in
from core.readers.table_header import UnrecognisedError
from core.readers.wearable_tables import UnusedError, layout_and_header
from core.readers.wearables import brand_of

TABLE_NAMES = ("participants", "patients")
_SUFFIXES = "csv|tsv|txt|xls[xm]?|ods|zip|gz|json|xml"
_WHAT_TO_CHOOSE = "Choose a merged export, or a folder of exports."
_OTHER_TABLE = "{}: skipped, since the participant table that you gave stands."
_DATED = re.compile(r"(19|20)\d\d\D?\d\d")
# ActiLife's "ID (date)". Its default is the serial number, which a study's people may share.
_ACTILIFE = re.compile(
    r"(?i)(?![a-z]{3}\d[a-z]\d{8} )(.+?) \(\d{4}-\d\d-\d\d\)(RAW\.csv|\.gt3x)(\.gz|\.zip)?"
)
_WHOLE_NAME = (
    "The ID is the file's whole name. To match files by how their names start, list the IDs in a "
    "participant table (--participants)."
)


@dataclass
class CohortFiles:
    participants: dict[str, ParticipantFiles] = field(default_factory=dict)  # by `id_key`
    skipped: list[str] = field(default_factory=list)  # known, and of no use
    unread: list[str] = field(default_factory=list)  # a message for each file or sheet not known
    undecoded: EncodingError | None = None
    unknown: list[list[str]] = field(default_factory=list)  # the top of a table not understood

    @property
    def has_large_files(self) -> bool:
        """Returns whether anyone's files are worth a worker, however few the participants are."""
        return any(files.is_large for files in self.participants.values())

    def files_of(self, person: str, source: str) -> ParticipantFiles:
        """Returns a participant's files, and notes `source` as one place that they come from."""
        participant = self.participants.setdefault(id_key(person), ParticipantFiles(person))
        participant.sources.append(source)
        return participant


def participant_table(paths: Sequence[Path]) -> Path | None:
    """Returns the file among the paths that is named as a participant table, if any is."""
    beside = (each for path in paths for each in (_children(path) if path.is_dir() else [path]))
    named = (each for each in beside if _stem(each.name).lower() in TABLE_NAMES)
    return next(filter(Path.is_file, named), None)


def read_participant_table(
    paths: Sequence[Path], table: TableFile | None, options: ReadingOptions
) -> PatientTable:
    """Returns the chosen participant table, or the one among the files, or else an empty one."""
    table = table or participant_table(paths)
    return read_patients(table, options, True) if table else PatientTable([], [], [], [])


def find_cohort(
    paths: Sequence[Path],
    known: Collection[str],
    options: ReadingOptions,
    keep: KeepBlock,
    progress: Progress = silent,
    table: TableFile | None = None,
    windows: TableFile | None = None,
) -> CohortFiles:
    """Sorts a cohort's files by participant.

    An ID in a table says whose a row is. Any other file is named by the outermost folder or archive
    that has a `known` ID, the participant table's, or else by where it lies.
    """
    if missing := [path for path in paths if not path.exists()]:
        raise UserError(f"{missing[0]} does not exist. Check the name and the folder.")
    entries = _children(paths[0]) if len(paths) == 1 and paths[0].is_dir() else list(paths)
    tables = [each.resolve() for each in (table, windows) if isinstance(each, Path)]
    finder = _Finder({id_key(each): each for each in known}, options, keep, progress)
    finder.table_given = bool(table)
    if (beside := participant_table(paths)) and beside.resolve() not in tables:
        tables.append(beside.resolve())
        if table:
            finder.cohort.skipped.append(_OTHER_TABLE.format(beside.name))
    finder.add_all([each.absolute() for each in entries if each.resolve() not in tables], 0, 1)
    cohort = finder.finished()
    if not any(files.names or files.faults for files in cohort.participants.values()):
        why = (cohort.unread + cohort.skipped)[:3] or [_WHAT_TO_CHOOSE]
        message = " ".join(["No participant's data was found.", *why])
        if cohort.unknown:
            raise UnknownHeadingsError(message, cohort.unknown)
        raise UserError(message)
    cohort.participants = dict(sorted(cohort.participants.items()))
    return cohort


def _children(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if not is_clutter([each.name]))


def _stem(name: str) -> str:
    """Returns a file's name without the endings of tables, archives and brands' files."""
    brands = (each for brand in devices.formats() for each in getattr(brand, "SUFFIXES", ()))
    return re.sub(rf"(?i)(\.({'|'.join([_SUFFIXES, *brands])}))+$", "", name)


def _id_in(name: str) -> str:
    """Returns the ID of the participant whom a file or folder is named for."""
    return found[1] if (found := _ACTILIFE.fullmatch(name)) else _stem(name)


def _kind(name: str) -> str:
    """Returns a name without its digits, so that it is the same for P01.csv and P02.csv."""
    return name if _DATED.match(name) else re.sub(r"\d+", "", name)


class _Finder:
    def __init__(
        self, known: dict[str, str], options: ReadingOptions, keep: KeepBlock, progress: Progress
    ) -> None:
        self.cohort = CohortFiles()
        self._known, self._options, self._keep, self._progress = known, options, keep, progress
        self._done, self._per_byte, self._end = 0.0, 0.0, 1.0
        self._companions: list[str] = []  # unread, unless they prove to come with Fitabase's files
        self._has_fitabase = self.table_given = False
        self._runs: dict[str, tuple[str, ...]] = {}  # where each of a tool's time series lies
        self._with_time_series: set[str] = set()  # whose GGIR files mark non-wear, by `id_key`

    def finished(self) -> CohortFiles:
        """Returns the cohort, once every file has been added."""
        (self.cohort.skipped if self._has_fitabase else self.cohort.unread).extend(self._companions)
        for files in map(self.cohort.participants.__getitem__, sorted(self._with_time_series)):
            for piece in [e for e in files.pieces if tool_outputs.GGIR_EPOCHS.fullmatch(e.name)]:
                files.pieces.remove(piece)
                self.cohort.skipped.append(f"{piece.name}: skipped for GGIR's own time series.")
        return self.cohort

    def _advance(self, size: int) -> None:
        self._done = min(self._done + size * self._per_byte, self._end)
        self._progress(self._done, "Finding participants")

    def _listed(self, *names: str) -> str | None:
        """Returns the ID that a name starts with, if any does.

        01-05-2024 does not start with 01.
        """
        for stem in map(_stem, names):
            if stem not in self._known.values() and tool_outputs.THRESHOLDS.fullmatch(stem):
                continue
            cuts = [cut.start() for cut in re.finditer(r"[_ ]|[-.](?!\d)|$", stem)]
            for start in (id_key(stem[:cut]) for cut in reversed(cuts)):
                if start in self._known:
                    return self._known[start]
        return None

    def add_all(self, entries: list[Path], start: float, width: float) -> None:
        """Adds files and folders. `start` and `width` are their part of the progress bar."""
        holders = [each for each in entries if each.is_dir() or each.suffix.lower() == ".zip"]
        if len(holders) == 1 and any(self._is_raw(e) for e in entries if e not in holders):
            holders = []  # beside people's own recordings, it is one more person's
        for done, entry in enumerate(entries):
            self._done = start + width * done / len(entries)
            self._end = self._done + width / len(entries)
            self._advance(0)
            self._add(entry, alone=holders == [entry] and not self._listed(entry.name))

    def _is_raw(self, path: Path) -> bool:
        with suppress(UserError), find_files([path], self._options.password, None) as files:
            return any(devices.is_raw(brand_of(file)) for file in files)
        return False

    def _add(self, entry: Path, alone: bool) -> None:
        """Adds a file, folder or archive. One that is `alone` may hold the whole cohort."""
        inside = entry.rglob("*") if entry.is_dir() else [entry]
        stats = [each.stat() for each in inside if each.is_file()]
        source = f"{entry.name} {sorted((each.st_size, int(each.st_mtime)) for each in stats)}"
        listed = self._listed(entry.name)
        name = listed or _id_in(entry.name)
        with ExitStack() as opened:
            try:
                files = opened.enter_context(find_files([entry], self._options.password, None))
            except PasswordNeededError:
                raise
            except UserError as error:
                self.cohort.files_of(name, source).faults.append(str(error))
                return
            self._per_byte = (self._end - self._done) / (sum(file.size for file in files) or 1)
            kinds = {(file.trail, re.sub(r"\d+", "", file.name)): file for file in files}
            found = {key: brand for key, file in kinds.items() if (brand := brand_of(file))}
            brands = {key: brand.NAME for key, brand in found.items()}
            holds_listed = not listed and any(self._listed(*f.trail, f.name) for f in files)
            depth = None if listed else _people_depth(brands, alone)
            if depth is None and alone:
                depth = _raw_depth(
                    files, [k for k, brand in found.items() if devices.is_raw(brand)]
                )
            if brands and depth is None and not holds_listed:
                self.cohort.files_of(name, source).paths.append(entry)
                is_raw_file = entry.is_file() and any(map(devices.is_raw, found.values()))
                notes = self.cohort.participants[id_key(name)].notes
                if is_raw_file and not listed and re.search("[_ ]", name) and not notes:
                    notes.append(_WHOLE_NAME)
            elif brands and not (alone or holds_listed):
                self.cohort.files_of(name, source).faults.append(
                    f"{entry.name} holds several exports, which may be several people's. List "
                    "the IDs in a participant table."
                )
            elif entry.is_dir() and ((alone and _has_folders(files)) or brands):
                self.add_all(_children(entry), self._done, self._end - self._done)
            else:
                self._add_files(files, entry.name, source, brands, depth, alone)

    def _add_files(
        self,
        files: list[ExportFile],
        entry: str,
        source: str,
        brands: Collection[tuple[tuple[str, ...], str]],
        depth: int | None,
        alone: bool,
    ) -> None:
        side = set(filter(tool_outputs.is_side_file, files))
        self.cohort.skipped += sorted(f"{file.name} {tool_outputs.SIDE_FILE}" for file in side)
        files = [file for file in files if file not in side]
        if depth is None and alone and _has_folders(files):
            depth = int(
                len({file.trail[:1] for file in files}) == 1 and any(f.trail[1:] for f in files)
            )
        alike = Counter((file.trail, _kind(file.name)) for file in files)
        owners = {}
        for file in files:
            own = alone and (depth is not None or alike[file.trail, _kind(file.name)] > 1)
            parts = (*file.trail, file.name)
            place = parts[min(depth or 0, len(parts) - 1)] if own else entry
            listed = self._listed(entry, *parts)
            owners[file] = listed, listed or _id_in(place)
        branded = {owners[f][1] for f in files if (f.trail, re.sub(r"\d+", "", f.name)) in brands}
        for file, (listed, owner) in owners.items():
            if owner in branded:
                self.cohort.files_of(owner, source).pieces.append(self._whole(file, owner))
            else:
                loose = entry.startswith(file.name) or (
                    alone and not listed and owner == _stem(entry)
                )
                self._add_tables(file, listed, owner, loose, source)

    def _whole(self, file: ExportFile, origin: str = "") -> SpooledFile:
        """Copies a file to the spool.

        Without a brand's `origin` it is a table, and must be UTF-8.
        """
        blocks, size, decoder = [], 0, codecs.getincrementaldecoder("utf-8")()
        with file.open() as stream:
            for part in iter(partial(stream.read, CHUNK), b""):
                if not origin:
                    decoder.decode(part)
                blocks.append(self._keep(part))
                size += len(part)
                if len(blocks) == LARGE_EXCERPT // CHUNK:
                    file.check_size(2 * LARGEST_FILE if origin else LARGEST_FILE)
        self._advance(file.size)
        trail = file.trail if origin else ()
        return SpooledFile(file.name, blocks, b"", origin, file.sheet, trail, size)

    def _add_tables(
        self, file: ExportFile, listed: str | None, owner: str, loose: bool, source: str
    ) -> None:
        damaged_archive = file.name.lower().endswith(".zip")  # a whole one has been opened
        try:
            sheets = tables_in(replace(file, chosen=damaged_archive), self._options)
        except UserError as error:
            self.cohort.files_of(owner, source).faults.append(str(error))
            return
        for sheet in sheets:
            named = listed or self._listed(sheet.sheet or "")
            try:
                self._add_table(sheet, named, owner, loose, source)
            except EncodingError as error:
                if loose and not named:
                    raise  # it may hold anyone's rows
                self.cohort.undecoded = error
                self.cohort.files_of(named or owner, source).faults.append(str(error))

    def _wearer_of(self, file: ExportFile, source: str) -> str:
        """Returns whom a tool's time series is named for. One name in two folders is in doubt."""
        person, run = tool_outputs.recording_named(file.name), tool_outputs.run_of(file)
        if self._runs.setdefault(file.name, run) != run:
            self.cohort.files_of(person, source).faults.append(
                f"Two folders hold {file.name}, which may be two people's. List the IDs in a "
                "participant table."
            )
        return person

    def _add_table(
        self, file: ExportFile, listed: str | None, owner: str, loose: bool, source: str
    ) -> None:
        seen = glance_at(file, replace(self._options, encoding=""))  # it is UTF-8 by now
        is_extra = is_fitabase_extra(file, seen)
        try:
            layout, header = layout_and_header(file, self._options)
        except UnusedError as error:
            self.cohort.skipped.append(str(error))
            return
        except UnrecognisedError as error:
            is_table = _stem(file.name).lower() in TABLE_NAMES
            if is_table and self.table_given:
                if (note := _OTHER_TABLE.format(file.name)) not in self.cohort.skipped:
                    self.cohort.skipped.append(note)
                return
            advice = " If it is the participant table, choose it as that." if is_table else ""
            unread = self._companions if is_extra else self.cohort.unread
            unread.append(f"{error}{advice}")
            self.cohort.unknown = self.cohort.unknown or error.top
            if seen.keys and not (is_table or is_extra) and (listed or not loose):
                self.cohort.files_of(owner, source).notes.append(str(error))
            return
        except UserError as error:
            if is_extra and seen.keys and not seen.layout:
                self._companions.append(str(error))
            elif isinstance(error, EncodingError):
                raise
            else:
                self.cohort.files_of(owner, source).faults.append(str(error))
            return
        self._has_fitabase |= layout.source == fitabase.NAME
        if not layout.person:
            person = listed or layout.person_in_name or owner
            if not listed and layout.source in epoch_tables.NAMED_FOR_WEARER:
                person = self._wearer_of(file, source)
            if layout.source == epoch_tables.GGIR and layout.epochs and layout.epochs.imputed:
                self._with_time_series.add(id_key(person))
            self.cohort.files_of(person, source).pieces.append(self._whole(file))
            return
        columns = header.keys.index(layout.person), header.keys.index(layout.date)
        try:
            split = split_by_person(file, header, *columns, self._keep, self._advance)
        except UserError as error:
            if not listed or isinstance(error, EncodingError):
                raise  # it may hold anyone's rows, so no one's data would be whole
            self.cohort.files_of(listed, source).faults.append(str(error))
            return
        for person, blocks in split.people.items():
            # In a participant's own file, an ID that is no one's is the device's.
            own = listed and len(split.people) == 1 and id_key(person) not in self._known
            files = self.cohort.files_of(str(listed) if own else person, source)
            files.pieces.append(
                SpooledFile(file.name, blocks, header.text.encode(), sheet=file.sheet)
            )
            files.order = files.order or split.order


def _has_folders(files: list[ExportFile]) -> bool:
    return any(file.trail for file in files)


def _raw_depth(files: list[ExportFile], raw: list[tuple[tuple[str, ...], str]]) -> int | None:
    """Returns how deep several raw recordings or their folders lie, as each may be a person's."""
    trails = [file.trail for file in files if (file.trail, re.sub(r"\d+", "", file.name)) in raw]
    if len(trails) < 2:
        return None
    depth = shared_depth(trails)
    dated = all(trail[depth:] and _DATED.match(trail[depth]) for trail in trails)
    return None if dated else depth


def _people_depth(brands: dict[tuple[tuple[str, ...], str], str], alone: bool) -> int | None:
    """Returns how deep the folders are that seem to be one person's each, if any do.

    They have the same file of a brand or, in a folder that is alone, different brands. Folders
    named for dates are not people's.
    """
    for depth in (0, 1):
        deep = {(trail, name): brand for (trail, name), brand in brands.items() if trail[depth:]}
        folders = {trail[depth] for trail, _ in deep}
        if len(folders) > 1 and not all(map(_DATED.match, folders)):
            places = {(trail[:depth], trail[depth + 1 :], name) for trail, name in deep}
            if len(places) < len(deep) or (alone and len(set(deep.values())) > 1):
                return depth
    return None
