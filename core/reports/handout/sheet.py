"""What every part of the handout is drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from reportlab.platypus import Flowable

from core.clinical.chart import Chart
from core.clinical.screening import Screening
from core.prescription.draft import ExerciseStage, PrescribedExercise
from core.prescription.plan import Plan
from core.prescription.timetable import longest_part
from core.reports import advice, pdf_layout
from core.reports.drawings import Likeness, picture
from core.reports.pagination import Story
from core.settings import Settings


class Part(Enum):
    TIMETABLE = auto()
    AEROBIC = auto()
    DIARY = auto()
    CARER = auto()


@dataclass(frozen=True)
class Sheet:
    plan: Plan
    chart: Chart
    screening: Screening
    settings: Settings
    pages: dict[Part | int, int] = field(default_factory=dict)
    mark: str = ""  # a word in the footer, such as DRAFT

    @cached_property
    def shown(self) -> Plan:
        """The weeks of the plan that are printed."""
        return self.plan.as_printed()

    @cached_property
    def longest_part(self) -> int | None:
        """The most minutes at a time, if some day must be done in parts to keep to that."""
        return longest_part(self.plan, self.chart, self.screening)

    @property
    def size(self) -> float:
        """The body text's size in points. Everything is laid out for 14, and then enlarged."""
        return advice.print_size(self.chart, self.screening)

    @property
    def width(self) -> float:
        return pdf_layout.room(self.settings, self.size)[0]

    @cached_property
    def height(self) -> float:
        return pdf_layout.room_above_footer(self.chart.patient, self.settings, self.mark, self.size)

    def together(self, section: list[Flowable]) -> Story:
        """Keeps a section on one page, unless it is so long that this could waste half a page."""
        short = 0 < pdf_layout.height_of(section, self.width) <= self.height / 2
        return [section] if short else [*section]

    def anchor(self, part: Part | int) -> Flowable:
        """Returns an unseen mark that notes in `pages` where a part falls."""
        return pdf_layout.PageMark(lambda page: self.pages.__setitem__(part, page))

    def grid(self, lines: list[list[str]], shares: Sequence[float], width: float = 0) -> Flowable:
        """Returns a compact table, by default across the page, whose first line is its header."""
        return pdf_layout.grid(lines[0], lines[1:], shares, tight=True, width=width or self.width)

    def picture(
        self, practice: PrescribedExercise, stage: ExerciseStage, width: float, small: bool = False
    ) -> Flowable:
        """Returns a stage's picture, drawn to resemble the patient."""
        likeness = Likeness.of(self.chart)
        return picture(practice.rung(stage), width, likeness, practice.side, stage.load > 0, small)


def move_number(place: int, practice: PrescribedExercise, stage: ExerciseStage) -> str:
    """Returns what the handout calls a rung: 3 at first, and then 3B and 3C."""
    rung = list(dict.fromkeys(each.exercise for each in practice.stages)).index(stage.exercise)
    return f"{place + 1}{chr(ord('A') + rung) if rung else ''}"
