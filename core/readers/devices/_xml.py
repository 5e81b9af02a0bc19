"""Reads heart rate from the points of a workout in XML. Positions are never looked at."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from xml.parsers import expat

from core.errors import UserError
from core.lifelog.recording import Signal
from core.readers.devices._rows import Batches
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

Trail = list[str]  # the open elements, each as "namespace name"
POINT, TIME, PULSE = "point", "time", "pulse"
DEEPEST = 64
LONGEST_TAG = 16 << 20  # the parser holds a whole tag or comment in memory
_BLOCK, _LONGEST_TEXT = 1 << 18, 200
_BOM = b"\xef\xbb\xbf"
_COMMENT = re.compile(rb"<!--.*?-->", re.DOTALL)
_FIRST_NAME = re.compile(rb"<(?:!DOCTYPE\s+)?(?:[\w.-]+:)?([\w.-]+)")


def root_of(head: bytes) -> bytes:
    """Returns the name of the outermost element without a prefix, or nothing if it is not XML."""
    if not head.removeprefix(_BOM).lstrip().startswith(b"<"):
        return b""
    found = _FIRST_NAME.search(_COMMENT.sub(b"", head))
    return found[1] if found else b""


def local_name(element: str) -> str:
    """Returns an element's name without its namespace."""
    return element.rpartition(" ")[2]


def read_points(
    file: ExportFile,
    collector: SampleCollector,
    role_of: Callable[[Trail], str | None],
    *,
    always_utc: bool,
) -> None:
    """Adds a workout's heart rate.

    `role_of` says whether the innermost element is a POINT, its TIME or its PULSE.
    """
    with collector.reading(file) as stream:
        universal = Batches(collector)
        naive = universal if always_utc else Batches(collector, local=True)
        points = _Points(file.name, collector, role_of, (universal, naive))
        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = points.start, points.end
        parser.CharacterDataHandler, parser.EntityDeclHandler = points.text, points.refuse_entity
        # Some services put spaces before the declaration, which XML forbids.
        block, fed = stream.read(_BLOCK).removeprefix(_BOM).lstrip(), 0
        while block:
            parser.Parse(block)
            fed += len(block)
            if fed - parser.CurrentByteIndex > LONGEST_TAG:
                raise UserError(f"{file.name} has a tag of over 16 MB, which no workout has.")
            collector.advance(len(block))
            block = stream.read(_BLOCK)
        parser.Parse(b"", True)
        universal.flush()
        naive.flush()


@dataclass
class _Points:
    name: str
    collector: SampleCollector
    role_of: Callable[[Trail], str | None]
    batches: tuple[Batches, Batches]  # for times with an offset, and for those without
    trail: Trail = field(default_factory=list)
    roles: list[str | None] = field(default_factory=list)
    point: dict[str, str] = field(default_factory=dict)

    def refuse_entity(self, *_: object) -> None:
        """Refuses a file that declares an entity."""
        raise UserError(
            f"{self.name} declares XML entities, which no wearable's export does, so it was not "
            "read. Export it again from the device's own app."
        )

    def start(self, element: str, _: object) -> None:
        """Notes an element that has opened."""
        self.trail.append(element)
        if len(self.trail) > DEEPEST:
            raise UserError(f"{self.name} is nested over {DEEPEST} deep, which no workout is.")
        self.roles.append(role := self.role_of(self.trail))
        if role == POINT:
            self.point = {}
        elif role:
            self.point[role] = ""

    def text(self, text: str) -> None:
        """Keeps the text of a point's time or pulse."""
        if (role := self.roles[-1]) in (TIME, PULSE):
            assert role is not None
            self.point[role] = (self.point.get(role, "") + text).lstrip()[:_LONGEST_TEXT]

    def end(self, _: str) -> None:
        """Adds a point's heart rate when its element closes."""
        self.trail.pop()
        if self.roles.pop() != POINT or not self.point.get(PULSE):
            return
        try:
            at = datetime.fromisoformat(self.point.get(TIME, "").strip())
            pulse = float(self.point[PULSE])
        except ValueError:
            self.collector.set_aside("with no readable time or value")
            return
        start = at.replace(tzinfo=at.tzinfo or UTC).timestamp()
        self.batches[at.tzinfo is None].add(Signal.HEART_RATE, start, pulse)
