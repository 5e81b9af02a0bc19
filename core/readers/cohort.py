"""Whose data is where, in a cohort's files. Each participant can then be read by themselves."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import partial
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from zoneinfo import ZoneInfo

from core.errors import PasswordNeededError, UnknownHeadingsError, UserError
from core.lifelog.clock import DAY
from core.lifelog.merge import joined
from core.lifelog.recording import Recording
from core.progress import Progress, silent
from core.readers.files import ExportFile, clutter, find_files
from core.readers.hints import DateOrder, Hints
from core.readers.report import FileReport
from core.readers.splitting import CHUNK, Keep, Kept, split_by_person
from core.readers.table import WORKBOOK_SUFFIXES, UnrecognisedError, workbook_as_text
from core.readers.wearables import brand_of, layout_and_header, read_files, wearable_columns

TABLE_NAMES = ("participants", "patients")


@dataclass(frozen=True)
class Piece:
    """A file, or one person's rows of it, held in the spool."""

    name: str
    blocks: Sequence[Kept]
    header: bytes = b""
    origin: str = ""

    def as_file(self) -> ExportFile:
        content = b"".join([self.header, *(block() for block in self.blocks)])
        return ExportFile(self.name, len(content), partial(BytesIO, content), False, self.origin)


@dataclass
class Share:
    """Everything that is one participant's."""

    person: str
    paths: list[Path] = field(default_factory=list)
    pieces: list[Piece] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # enough of each file to tell if it changes
    faults: list[str] = field(default_factory=list)
    order: DateOrder | None = None

    @property
    def names(self) -> list[str]:
        return [*(each.name for each in self.paths), *(each.name for each in self.pieces)]

    @property
    def mark(self) -> str:
        return hashlib.sha256(repr((self.person, sorted(self.sources))).encode()).hexdigest()[:32]


@dataclass
class Cohort:
    shares: dict[str, Share] = field(default_factory=dict)  # by ID, casefolded
    skipped: list[str] = field(default_factory=list)
    unknown: list[list[str]] = field(default_factory=list)  # the top of a table not understood

    def share(self, person: str, source: str) -> Share:
        share = self.shares.setdefault(person.casefold(), Share(person))
        share.sources.append(source)
        return share


def is_participant_table(name: str) -> bool:
    return name.lower().partition(".")[0] in TABLE_NAMES


def participant_table(paths: Sequence[Path]) -> Path | None:
    beside = (each for path in paths for each in (_children(path) if path.is_dir() else [path]))
    return next(
        (each for each in beside if is_participant_table(each.name) and each.is_file()), None
    )


def find_cohort(
    paths: Sequence[Path],
    known: Collection[str],
    hints: Hints,
    keep: Keep,
    progress: Progress = silent,
) -> Cohort:
    """An ID in a table says whose a row is. Any other file is named by its folder or archive, or
    else by itself. `known` are the participant table's IDs, which a file's name may start with."""
    finder = _Finder({each.casefold(): each for each in known}, hints, keep, progress)
    if missing := [path for path in paths if not path.exists()]:
        raise UserError(f"{missing[0]} does not exist. Check the name and the folder.")
    entries = _children(paths[0]) if len(paths) == 1 and paths[0].is_dir() else list(paths)
    holders = [each for each in entries if each.is_dir() or each.suffix.lower() == ".zip"]
    for done, entry in enumerate(entries):
        finder.span = done / len(entries), 1 / len(entries)
        finder.advance(0)
        if not is_participant_table(entry.name):
            finder.add(entry.absolute(), alone=holders == [entry])
    if not finder.cohort.shares:
        why = finder.cohort.skipped[:3] or ["Choose a merged export, or a folder of exports."]
        message, top = " ".join(["No participant's data was found.", *why]), finder.cohort.unknown
        raise UnknownHeadingsError(message, top) if top else UserError(message)
    finder.cohort.shares = dict(sorted(finder.cohort.shares.items()))
    return finder.cohort


def _children(folder: Path) -> list[Path]:
    return sorted(each for each in folder.iterdir() if not clutter([each.name]))


class _Finder:
    def __init__(self, known: dict[str, str], hints: Hints, keep: Keep, progress: Progress) -> None:
        self.cohort, self.span = Cohort(), (0.0, 1.0)
        self._known, self._hints, self._keep, self._progress = known, hints, keep, progress
        self._read, self._size = 0, 1

    def advance(self, size: int) -> None:
        self._read += size
        start, width = self.span
        self._progress(
            start + width * min(self._read / self._size, 1) * bool(size), "Finding participants"
        )

    def _listed(self, name: str) -> str | None:
        """The longest ID in the participant table that the name starts with."""
        starts = [name[: cut.start()].casefold() for cut in re.finditer(r"[-_ .]|$", name)]
        return next((self._known[each] for each in reversed(starts) if each in self._known), None)

    def _named(self, name: str) -> str:
        return self._listed(name) or re.sub(r"(\.[A-Za-z]\w{1,4})+$", "", name)

    def add(self, entry: Path, alone: bool = False) -> None:
        inside = entry.rglob("*") if entry.is_dir() else [entry]
        stats = [each.stat() for each in inside if each.is_file()]
        source = f"{entry.name} {sorted((each.st_size, int(each.st_mtime)) for each in stats)}"
        with ExitStack() as opened:
            try:
                files = opened.enter_context(find_files([entry], self._hints.password, None))
            except PasswordNeededError:
                raise
            except UserError as error:
                self.cohort.share(self._named(entry.name), source).faults.append(str(error))
                return
            self._read, self._size = 0, sum(file.size for file in files) or 1
            depth = _participants_depth(files)
            if depth is None:
                # The whole cohort may be one archive of P01.csv, P02.csv and so on.
                alike = Counter((file.trail, _undated_kind(file.name)) for file in files)
                for file in files:
                    apart = (
                        alone
                        and not file.trail[1:]
                        and alike[file.trail, _undated_kind(file.name)] > 1
                    )
                    holders = [*[file.name] * apart, *reversed(file.trail), entry.name]
                    damaged = file.name.lower().endswith(".zip")
                    self._add_table(replace(file, chosen=damaged), holders, source)
            elif depth < 0:
                self.cohort.share(self._named(entry.name), source).paths.append(entry)
            elif entry.is_dir():
                for child in _children(entry):
                    self.add(child)
            else:
                for file in (each for each in files if len(each.trail) > depth):
                    person = self._named(file.trail[depth])
                    self.cohort.share(person, source).pieces.append(self._whole(file, person))

    def _whole(self, file: ExportFile, origin: str = "") -> Piece:
        with file.open() as stream:
            blocks = [self._keep(part) for part in iter(partial(stream.read, CHUNK), b"")]
        self.advance(file.size)
        return Piece(file.name, blocks, origin=origin)

    def _add_table(self, file: ExportFile, holders: list[str], source: str) -> None:
        if is_participant_table(file.name):
            return
        holder = next(filter(None, map(self._listed, [file.name, *holders])), None)
        holder = holder or self._named(holders[0])
        try:
            if file.name.lower().endswith(WORKBOOK_SUFFIXES):
                file = workbook_as_text(file, wearable_columns(file.name), self._hints)
            layout, header = layout_and_header(file, self._hints)
        except UnrecognisedError as error:
            self.cohort.skipped.append(str(error))
            self.cohort.unknown = self.cohort.unknown or error.top
            return
        except UserError as error:
            self.cohort.share(holder, source).faults.append(str(error))
            return
        if not layout.person:
            share = self.cohort.share(
                self._listed(file.name) or layout.person_in_name or holder, source
            )
            share.pieces.append(self._whole(file))
            return
        columns = header.keys.index(layout.person), header.keys.index(layout.date)
        try:
            split = split_by_person(file, header, *columns, self._keep, self.advance)
        except UserError as error:
            if not (listed := self._listed(holder)) and holders[-1].startswith(
                file.name.removesuffix(".csv")
            ):
                raise  # it may hold anyone's rows, so no one's data would be whole
            self.cohort.share(listed or holder, source).faults.append(str(error))
            return
        for person, blocks in split.people.items():
            share = self.cohort.share(person, source)
            share.pieces.append(Piece(file.name, blocks, header.text.encode()))
            share.order = share.order or split.order


def _undated_kind(name: str) -> str:
    return name if re.search(r"(19|20)\d\d\D?\d\d", name) else re.sub(r"\d+", "", name)


def _participants_depth(files: list[ExportFile]) -> int | None:
    """How deep the folders are that hold a participant each, -1 if this is all one person's export,
    and None if no brand claims any of it. Two folders with a brand's same file are two people."""
    kinds = {(file.trail, re.sub(r"\d+", "", file.name)): file for file in files}
    claimed = [key for key, file in kinds.items() if brand_of(file)]
    for depth in (0, 1):
        deep = [(trail, name) for trail, name in claimed if len(trail) > depth]
        places = [(trail[:depth], trail[depth + 1 :], name) for trail, name in deep]
        if len(set(places)) < len(places) and not all(
            re.fullmatch(r"(19|20)\d\d\D?\d\d.*", trail[depth]) for trail, _ in deep
        ):  # folders named for dates are one person's
            return depth
    return -1 if claimed else None


def read_share(
    share: Share, zone: ZoneInfo, hints: Hints
) -> tuple[Recording, list[str], list[str]]:
    """The recording, the files that it came from, and notes. Whole, or it raises."""
    if share.faults:
        raise UserError(" ".join(share.faults[:3]))
    hints = replace(hints, order=share.order or hints.order)
    with find_files(share.paths, hints.password) as files:
        files += map(Piece.as_file, share.pieces)
        try:
            export = read_files(files, lambda person: zone, hints, threads=1)
            if export.failures:
                raise UserError(" ".join(export.failures[:3]))
        except UserError as error:
            if any(each.header for each in share.pieces):
                error.args = (re.sub(r"line (\d+)", _own_row, str(error)),)
            raise
    if len(named := [person for person in export.people if person]) > 1:
        raise UserError(f"These files hold several people, such as {named[0]} and {named[1]}.")
    used = [file for file in export.files if file.recordings]
    if not share.paths:
        _refuse_lookalikes(used)
    notes = [file.message for file in used if "Set aside" in file.message]
    return joined(list(export.people.values())), [file.name for file in used], notes


def _refuse_lookalikes(files: list[FileReport]) -> None:
    """Such as P01.csv and P02.csv in one folder, with no IDs in them and for the same days."""
    periods = sorted(
        (_undated_kind(file.name), int(each.starts[0]), int(each.starts[-1]), file.name)
        for file in files
        if "" in file.recordings and file.recordings[""].source == "Table"
        for each in file.recordings[""].series[:1]
    )
    for (kind, _, end, name), (other_kind, start, _, other) in pairwise(periods):
        if kind == other_kind and name != other and end - start > DAY:
            raise UserError(
                f"{name} and {other} cover the same days, so they may be two people's. List the "
                "IDs in a participant table, or give each participant a folder."
            )


def _own_row(line: re.Match[str]) -> str:
    return f"this participant's row {int(line[1]) - 1}"
