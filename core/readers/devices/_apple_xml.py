"""Cuts Apple's export.xml into pieces that a strict parser accepts, and reads its times."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO

import numpy as np

from core.errors import UserError
from core.readers.devices._columns import stamps
from core.readers.files import ExportFile
from core.readers.sample_collector import LayoutError

LARGEST_EXPORT = 8 << 30
LONGEST_TAG = 4 << 20
DEEPEST = 10_000
PIECE = 1 << 20

ROOT = re.compile(rb"<HealthData[\s>/]")
_CONTROLS = bytes(code for code in range(32) if code not in b"\t\n\r")
# iOS 16 gave these the same date twice, and their dates are not used.
_STATISTICS = re.compile(rb"<WorkoutStatistics [^<>]*/>")
_DATE = re.compile(rb' (?:start|end)Date="[^"]*"')
Attributes = dict[str, str]


def pieces(file: ExportFile, stream: IO[bytes], advance: Callable[[int], None]) -> Iterator[bytes]:
    """Yields the XML from its root element on. With no DOCTYPE, there are no entities to expand."""
    rest, size, depth = b"", 0, 0
    while block := stream.read(PIECE):
        advance(len(block))
        if max(size + len(block), file.size) > LARGEST_EXPORT:
            raise UserError(f"{file.name} is over 8 GB unpacked, which is more than can be read.")
        text = rest + block.translate(None, _CONTROLS)
        if not size:
            text = _from_root(file, text)
        size += len(block)
        cut = max(text.rfind(b"<"), 0)
        text, rest = text[:cut], text[cut:]
        # Counted here, since a handler for every closing tag would slow the parser.
        depth += text.count(b"<") - 2 * text.count(b"</") - text.count(b"/>")
        if len(rest) > LONGEST_TAG or depth > DEEPEST:
            raise LayoutError("Far larger or deeper than any real element.")
        yield _STATISTICS.sub(lambda found: _DATE.sub(b"", found[0]), text)
    yield rest


def instants(texts: list[str]) -> np.ndarray:
    """Returns UTC seconds. The offset is the phone's at export, and is not the wearer's clock."""
    found = stamps(texts, "YYYY-MM-DD hh:mm:ss ±HHII")
    for at in np.flatnonzero(np.isnan(found)).tolist():
        with suppress(ValueError):  # a phone may write its own 12-hour clock
            day, time, *half, offset = texts[at].split()
            pattern = f"%Y-%m-%d {'%I' if half else '%H'}:%M:%S %z"
            moment = datetime.strptime(f"{day} {time.partition('.')[0]} {offset}", pattern)
            afternoon = ("am", "pm").index(half[0].lower()) if half else 0
            found[at] = moment.timestamp() + 43200 * afternoon
    return found


def _from_root(file: ExportFile, text: bytes) -> bytes:
    root = ROOT.search(text)
    if b"<!ENTITY" in text[: root.start() if root else None]:
        raise UserError(
            f"{file.name} declares XML entities, which Apple Health never does, so it was not "
            "read. Export it again."
        )
    if not root:
        raise LayoutError("No root element.")
    return text[root.start() :]
