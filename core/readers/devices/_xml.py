"""Reads workouts in XML, with the heart rate at their points. Positions are never looked at."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import pairwise
from xml.parsers import expat

from core.errors import UserError
from core.lifelog.recording import Signal
from core.readers.devices._rows import Batches
from core.readers.files import ExportFile
from core.readers.sample_collector import SampleCollector

Trail = list[str]  # the open elements, each as "namespace name"
POINT, TIME, PULSE = "point", "time", "pulse"
WORKOUT, KIND, TITLE, START, SECONDS = "workout", "kind", "title", "start", "seconds"
LONGEST_GAP = 600  # seconds between two points, beyond which the workout was paused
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
    """Adds a file's workouts and their heart rate.

    `role_of` says whether the innermost element is a WORKOUT, its KIND, TITLE or START, the SECONDS
    of one of its laps, a POINT, or a point's TIME or PULSE.
    """
    with collector.reading(file) as stream:
        universal, naive = Batches(collector), Batches(collector, local=True)
        points = _Points(file.name, collector, role_of, (universal, naive), always_utc)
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
    always_utc: bool
    trail: Trail = field(default_factory=list)
    roles: list[str | None] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # by role
    times: list[tuple[float, bool]] = field(default_factory=list)  # of the workout's points
    pulses: list[float] = field(default_factory=list)
    seconds: float = 0  # in its laps

    def refuse_entity(self, *_: object) -> None:
        """Refuses a file that declares an entity."""
        raise UserError(
            f"{self.name} declares XML entities, which no wearable's export does, so it was not "
            "read. Export it again from the device's own app."
        )

    def start(self, element: str, attributes: dict[str, str]) -> None:
        """Notes an element that has opened."""
        self.trail.append(element)
        if len(self.trail) > DEEPEST:
            raise UserError(f"{self.name} is nested over {DEEPEST} deep, which no workout is.")
        self.roles.append(role := self.role_of(self.trail))
        if role == WORKOUT:
            self.texts = {KIND: attributes.get("Sport", "")}
            self.times, self.pulses, self.seconds = [], [], 0
        elif role == POINT:
            self.texts |= {TIME: "", PULSE: ""}
        elif role:
            self.texts[role] = ""

    def text(self, text: str) -> None:
        """Keeps the text of an element that has a role."""
        if (role := self.roles[-1]) and role not in (WORKOUT, POINT):
            self.texts[role] = (self.texts.get(role, "") + text).lstrip()[:_LONGEST_TEXT]

    def end(self, _: str) -> None:
        """Adds a point or a workout when its element closes."""
        self.trail.pop()
        role = self.roles.pop()
        try:
            if role == POINT:
                self._add_point()
            elif role == SECONDS:
                self.seconds += float(self.texts[SECONDS])
            elif role == WORKOUT:
                self._add_workout()
        except ValueError:
            self.collector.set_aside("with no readable time or value")

    def _time(self, role: str) -> tuple[float, bool]:
        """Returns seconds since 1970, and whether they are on the wearer's clock."""
        at = datetime.fromisoformat(self.texts.get(role, "").strip())
        return at.replace(tzinfo=at.tzinfo or UTC).timestamp(), not (at.tzinfo or self.always_utc)

    def _add_point(self) -> None:
        if self.texts.get(TIME) or self.texts.get(PULSE):
            start, local = self._time(TIME)
            self.times.append((start, local))
            if self.texts.get(PULSE):
                self.pulses.append(float(self.texts[PULSE]))
                self.batches[local].add(Signal.HEART_RATE, start, self.pulses[-1])

    def _add_workout(self) -> None:
        gaps = (later[0] - earlier[0] for earlier, later in pairwise(sorted(self.times)))
        if seconds := self.seconds or sum(gap for gap in gaps if gap <= LONGEST_GAP):
            start, local = min(self.times) if self.times else self._time(START)
            kind = self.texts.get(KIND, "").strip()
            name = kind if re.search(r"\D", kind) else self.texts.get(TITLE, "")  # not a code
            known = [each for each in self.pulses if 0 < each < 255]
            rate = sum(known) / len(known) if known else math.nan
            self.collector.events.add_workout(start, seconds, name, heart_rate=rate, local=local)
