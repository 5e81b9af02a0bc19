"""Regroups a merged table's lines by person, in memory that does not grow with the table."""

import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa

from core.errors import UserError
from core.ids import id_key
from core.readers.arrow_arrays import as_arrow, as_numpy
from core.readers.csv_rows import LONGEST_LINE, rows_in, too_long
from core.readers.dates import evident_order
from core.readers.files import LARGEST_FILE, ExportFile, too_large
from core.readers.numbers import is_blank, is_footer, read_id
from core.readers.options import DateOrder
from core.readers.table import CODED_TEXT, parse_quickly
from core.readers.table_header import Header
from core.workers import cores

Block = Callable[[], bytes]
KeepBlock = Callable[[bytes | memoryview], Block]
Group = tuple[str, Block | bytes, int]  # an ID, its lines and their size
CHUNK, MOST_HELD = 8 << 20, 192 << 20
WORTH_KEEPING = 128 << 10  # smaller runs, as in a table sorted by time, are gathered first
DATE_EVERY = 16 << 10  # bytes
MOST_BLANK = 64 << 20  # bytes of rows that are no one's
LARGE_EXCERPT = 256 << 20  # from one person's share of this size, a gzip is measured


@dataclass
class SplitTable:
    people: dict[str, list[Block]] = field(default_factory=dict)  # by ID, as first spelled
    order: DateOrder | None = None  # where the whole table shows it, though one person's may not


def split_by_person(
    file: ExportFile,
    header: Header,
    person: int,
    date: int,
    keep: KeepBlock,
    advance: Callable[[int], None],
) -> SplitTable:
    """Returns each person's lines, as blocks with no header. `person` and `date` are columns."""
    split, spelling, dates = SplitTable(), dict[str, str](), set[str]()
    held: dict[str, bytearray] = {}
    sizes, measured = Counter[str](), not file.compressed
    stamp = file.path.stat().st_size if file.path else 0

    def flush(name: str) -> None:
        if name in held:
            split.people[name].append(keep(bytes(held.pop(name))))

    def sort(chunk: bytes, place: int) -> list[Group]:
        if not chunk.isascii():
            chunk.decode()  # so that another encoding is found before anyone is read
        dates.update(_some_dates(chunk, header, date))
        cells, bounds, moved = _grouped(file, chunk, header, person)
        groups: list[Group] = []
        for cell, (start, end) in zip(cells, pairwise(bounds), strict=True):
            lines = memoryview(chunk if moved is None else moved)[start:end]
            if end - start < WORTH_KEEPING:
                groups.append((cell, bytes(lines), end - start))
            elif file.path and moved is None:  # they can be read again where they lie
                again = partial(_read_again, file.path, stamp, place + start, end - start)
                groups.append((cell, again, end - start))
            else:
                groups.append((cell, keep(lines), end - start))
        return groups

    for size, groups in _in_threads(sort, file, header):
        advance(size)
        for cell, lines, length in groups:
            nobody = _is_nobody(file.name, cell, header.cells[person], lines)
            name = "" if nobody else read_id(cell, file.name)
            name = spelling.setdefault(id_key(name), name)
            sizes[name] += length
            if nobody and sizes[name] > MOST_BLANK:
                raise UserError(f"{file.name} has millions of empty rows. Remove them.")
            if nobody:
                continue
            if sizes[name] > LARGEST_FILE:
                raise too_large(f"{file.name}, for {name} alone,")
            if sizes[name] > LARGE_EXCERPT and not measured:
                file.check_size()
                measured = True
            blocks = split.people.setdefault(name, [])
            if isinstance(lines, bytes):
                held.setdefault(name, bytearray()).extend(lines)
            else:
                flush(name)
                blocks.append(lines)
        for name in list(held) if sum(map(len, held.values())) > MOST_HELD else ():
            flush(name)
    for name in list(held):
        flush(name)
    with suppress(UserError):  # each person's own rows will say what is wrong
        split.order = evident_order(file.name, dates)[0]
    return split


def _read_again(path: Path, file_size: int, start: int, size: int) -> bytes:
    try:
        with path.open("rb") as file:
            if file.seek(0, io.SEEK_END) != file_size:
                raise UserError(f"{path.name} has changed since it was chosen. Choose it again.")
            file.seek(start)
            return file.read(size)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error


def _is_nobody(name: str, cell: str, heading: str, lines: Block | bytes) -> bool:
    if not is_blank(cell):
        return is_footer(cell) or cell.strip("\ufeff ") == heading.strip()
    for line in re.finditer(rb"(?m)^[^\n\d]*+\d.*", lines if isinstance(lines, bytes) else lines()):
        if b"total" not in line[0].lower():
            raise UserError(f"{name} has rows with no ID. Fill it in on every row.")
    return True


def _in_threads(
    sort: Callable[[bytes, int], list[Group]], file: ExportFile, header: Header
) -> Iterator[tuple[int, list[Group]]]:
    started: deque[tuple[int, Future[list[Group]]]] = deque()
    with file.open() as stream, ThreadPoolExecutor(threads := min(cores(), 8)) as pool:
        place = 0
        for _ in range(header.line + 1):
            if b"\r" in (line := stream.readline(LONGEST_LINE)).rstrip():
                raise UserError(f"{file.name} has an old Mac's line ends. Save it as “CSV UTF-8”.")
            place += len(line)
        while chunk := _whole_lines(file.name, stream):
            started.append((len(chunk), pool.submit(sort, chunk, place)))
            place += len(chunk)
            if len(started) > threads:
                size, future = started.popleft()
                yield size, future.result()
        yield from ((size, future.result()) for size, future in started)


def _whole_lines(name: str, stream: IO[bytes]) -> bytes:
    chunk = stream.read(CHUNK) + (rest := stream.readline(LONGEST_LINE))
    if len(rest) == LONGEST_LINE:
        raise too_long(name)
    if b'"' in chunk and chunk.count(b'"') % 2:  # a quoted cell may hold line breaks
        for _ in range(1000):
            chunk += (line := stream.readline(LONGEST_LINE))
            if line.count(b'"') % 2:
                break
    return chunk


def _grouped(
    file: ExportFile, chunk: bytes, header: Header, person: int
) -> tuple[list[str], list[int], pa.Buffer | None]:
    """Returns each ID and the bounds of its lines, and a sorted copy if they lay mixed."""
    if chunk.isspace():
        return [""], [0, len(chunk)], None
    letters, step = np.frombuffer(chunk, np.uint8), 256 << 10  # which fits the processor's cache
    ends = np.concatenate(
        [
            np.flatnonzero(letters[at : at + step] == ord("\n")) + (at + 1)
            for at in range(0, len(chunk), step)
        ]
    )
    if not chunk.endswith(b"\n"):
        ends = np.append(ends, len(chunk))
    if person == 0 and (runs := _runs(chunk, header.separator.encode(), ends)):
        return *runs, None
    parsed = parse_quickly(chunk, header, {person: CODED_TEXT})
    ids = None if parsed is None else parsed[0].combine_chunks()
    if ids is None or len(ids) != len(ends):
        ids, ends = _ids_slowly(file, chunk, header, person, ends)
    codes, cells = as_numpy(ids.indices), ids.dictionary.to_pylist()
    edges, moved = np.concatenate(([0], ends)), None
    if (np.diff(codes) < 0).any():
        order = np.argsort(codes, kind="stable")
        buffers = [None, pa.py_buffer(edges), pa.py_buffer(chunk)]
        _, offsets, moved = (
            pa.Array.from_buffers(pa.large_binary(), len(ends), buffers)
            .take(as_arrow(order))
            .buffers()
        )
        codes, edges = codes[order], np.frombuffer(offsets, np.int64)
    return cells, edges[np.searchsorted(codes, np.arange(len(cells) + 1))].tolist(), moved


def _runs(chunk: bytes, separator: bytes, ends: np.ndarray) -> tuple[list[str], list[int]] | None:
    """Finds the IDs without parsing, in the usual table where they come first and seldom change."""
    if b'"' in chunk or not 0 < (width := chunk.find(separator) + 1) <= 24:
        return None
    starts = np.concatenate(([0], ends[:-1]))
    if starts[-1] + width > len(chunk):
        return None
    differs, word = np.zeros(len(starts), bool), min(1 << (width.bit_length() - 1), 8)
    words = np.ndarray(len(chunk) - word + 1, f"u{word}", chunk, strides=(1,))
    for at in {*range(0, width - word, word), width - word}:  # numpy compares numbers quickest
        heads = words[at:][starts]
        differs[1:] |= heads[1:] != heads[:-1]
    firsts = np.append(0, np.flatnonzero(differs))
    if len(firsts) > CHUNK // WORTH_KEEPING:
        return None
    ids = [chunk[start : start + width] for start in starts[firsts].tolist()]
    if any(each.find(separator) != width - 1 or b"\n" in each for each in ids):
        return None
    bounds = [*starts[firsts].tolist(), len(chunk)]
    return [each[:-1].decode(errors="replace") for each in ids], bounds


def _ids_slowly(
    file: ExportFile, chunk: bytes, header: Header, person: int, line_ends: np.ndarray
) -> tuple[pa.DictionaryArray, np.ndarray]:
    """Finds the IDs in rows of uneven length or several lines.

    A fault within a row is its person's alone.
    """
    text = chunk.decode().replace("\r", "")
    found = rows_in(file, text, header.separator, header.text)
    rows = [(row[person] if person < len(row) else "", lines - 1) for row, lines in found]
    cells, last_lines = zip(*rows, strict=True)
    return pa.array(cells).dictionary_encode(), line_ends[list(last_lines)]


def _some_dates(chunk: bytes, header: Header, date: int) -> Iterator[str]:
    for at in range(0, len(chunk), DATE_EVERY):
        for line in chunk[at : at + 2048].split(b"\n", 2)[1:-1]:
            for cell in line.decode(errors="replace").split(header.separator)[date : date + 1]:
                yield cell.strip('" \r').partition(" ")[0]
