"""Draws each week's active minutes against the WHO target."""

from collections.abc import Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent

from core.formatting import short_date
from core.lifelog.averages import CHARTED_WEEKS, ActivityWeek
from core.lifelog.levels import DIARY_COLOUR, LEVEL_COLOURS, Level
from core.reports.activity_notes import rated_by
from gui import theme
from gui.charts.base import BaseChart, add_bars, add_text, dashed

MODERATE_COLOUR = LEVEL_COLOURS[Level.FAIRLY_ACTIVE]
VIGOROUS_COLOUR = LEVEL_COLOURS[Level.VERY_ACTIVE]


class WeeklyChart(BaseChart):
    """A stacked bar for each week.

    A week with unworn days is a lower bound, so it says how many days it has.
    """

    picked = Signal(ActivityWeek)

    def __init__(self, most: int = CHARTED_WEEKS) -> None:
        super().__init__("Active minutes each week, against the WHO target")
        self._most = most
        self.plot = self.add_plot()
        self.plot.getAxis("left").setWidth(34)
        self._key = self.addLabel(row=1, col=0, size="8pt", color=theme.MUTED, justify="left")
        self._key.setMinimumWidth(0)
        self._shown: dict[int, ActivityWeek] = {}
        self._at = 1  # weeks from the last, so that the first press of Left picks the last
        self.scene().sigMouseClicked.connect(self._clicked)

    def _clicked(self, event: Any) -> None:
        self._pick(round(self.plot.vb.mapSceneToView(event.scenePos()).x()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            self._pick(min(self._at + (1 if event.key() == Qt.Key.Key_Right else -1), 0))
        else:
            event.ignore()

    def _pick(self, at: int) -> None:
        if at in self._shown:
            self._at = at
            self.picked.emit(self._shown[at])

    def show_weeks(self, weeks: Sequence[ActivityWeek]) -> bool:
        """Draws the latest weeks. Returns False if none has a day to show."""
        self.plot.clear()
        self._shown, self._at = {}, 1
        if not weeks:
            return False
        last, target = weeks[-1].monday, weeks[-1].target
        shown = {at: w for w in weeks if (at := (w.monday - last).days // 7) > -self._most}
        self._shown = shown
        known = {at: week for at, week in shown.items() if week.known_days}
        self._draw_bars(known)
        for at, week in shown.items():
            if week.known_days < 7:
                top = (at, week.active_minutes)
                add_text(self.plot, f"{week.known_days}d", top, (0.5, 0.9), 10, theme.MUTED)
        self.plot.addItem(pg.InfiniteLine(target.minutes, 0, dashed(theme.INK)))
        first = min(*shown, -4)
        every = -(-(1 - first) * 3 // self._most) if self._most < 20 else -(-(1 - first) // 13)
        ticks = [(at, short_date(w.monday)) for at, w in shown.items() if at % every == 0]
        self.plot.getAxis("bottom").setTicks([ticks])
        highest = max([target.minutes, *(week.active_minutes for week in known.values())])
        self.plot.setRange(xRange=(first - 0.6, 0.9), yRange=(0, highest * 1.2), padding=0)
        vigorous = "vigorous ×2" if target.vigorous_worth == 2 else "vigorous"
        key = [(MODERATE_COLOUR, "moderate"), (VIGOROUS_COLOUR, vigorous)]
        if any(week.diary_minutes for week in known.values()):
            key.append((DIARY_COLOUR, "diary"))
        squares = " ".join(f'<font color="{colour}">■</font> {name}' for colour, name in key)
        part = next((week.known_days for week in shown.values() if week.known_days < 7), None)
        days = "" if part is None else f"“{part}d” marks a week with {part} of 7 days known"
        whose = rated_by(known.values())
        lines = f"{squares} ╌ WHO {target.minutes}", whose, days
        self._key.setText("<br>".join(filter(None, lines)))
        return bool(known)

    def _draw_bars(self, weeks: dict[int, ActivityWeek]) -> None:
        if not weeks:
            return
        for colour, tops in (
            (DIARY_COLOUR, [week.active_minutes for week in weeks.values()]),
            (VIGOROUS_COLOUR, [week.wearable_minutes for week in weeks.values()]),
            (MODERATE_COLOUR, [week.moderate_minutes for week in weeks.values()]),
        ):
            add_bars(self.plot, x=list(weeks), height=tops, width=0.7, brush=colour)
