"""Shows the screening's decision as it forms, and the answers that it still needs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from core.clinical.fields import FIELDS
from core.clinical.screening import Decision, Screening
from core.clinical.visit import decision_so_far
from core.reports.treatment import REASSESS
from gui import theme
from gui.icons import icon
from gui.patients.base_tab import DECISION_TONES
from gui.widgets.controls import button, label, restyle
from gui.widgets.layouts import Part, column, fill, scrolling

WIDTH, MOST_REASONS = 236, 2
_STYLE = f"""
QScrollArea, QScrollArea QWidget#qt_scrollarea_viewport, QFrame#inside {{ background: white; }}
QPushButton {{ border: 2px solid transparent; background: transparent; text-align: left;
    padding: 1px 2px; }}
QPushButton:hover {{ background: {theme.TINT}; }}
QPushButton:focus {{ border-color: {theme.ACCENT}; padding: 1px 2px; }}
QLabel[role="verdict"] {{ font-size: 15px; }}
"""


class NeedsPanel(QFrame):
    """The decision and its reasons, above a button that leads to each open question."""

    question_wanted = Signal(str)
    confirmation_wanted = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setFixedWidth(WIDTH)
        self.setStyleSheet(_STYLE)
        self.verdict, self._reasons = label(role="verdict"), label(role="muted")
        self.urgency, self._list = label(role="verdict", tone="danger"), column(spacing=0)
        self.urgency.hide()
        self._listed: object = None
        area = scrolling(column(self._reasons, self._list, None), "Still needed")
        if inside := area.widget():
            inside.setObjectName("inside")
        self.setLayout(column(self.urgency, self.verdict, area, margin=10))

    def show_needs(
        self,
        screening: Screening,
        setbacks: list[str],
        needed: dict[str, str],
        unconfirmed: bool,
        no_sex: bool,
    ) -> list[str]:
        """Shows the decision and the `needed` questions, and returns each need in words.

        `setbacks` are the reasons to reassess, which take the place of a plain go.
        """
        first = ["What has changed"] if unconfirmed else []
        last = ["Sex, in the patient's details"] if no_sex else []
        missing = [*first, *needed.values(), *last]
        decision = decision_so_far(screening, not missing)
        verdict, tone = decision.label, DECISION_TONES[decision]
        listed_below = decision is Decision.INCOMPLETE and missing
        reasons = [] if listed_below else [each.text for each in screening.reasons[:MOST_REASONS]]
        if decision is Decision.GO and setbacks:
            verdict, tone, reasons = REASSESS, "danger", setbacks
        elif decision is Decision.GO and (ask := screening.ask_first):
            verdict, tone, reasons = ask.title, "caution", list(ask.reasons)
        self.urgency.setText(screening.urgent_need)
        self.urgency.setVisible(screening.same_day)
        self.verdict.setText(verdict)
        restyle(self.verdict, "tone", tone)
        self._reasons.setText("\n".join(reasons))
        self._reasons.setVisible(bool(reasons))
        others = {name: FIELDS[name].label for name in screening.questions if name not in needed}
        if self._listed != (missing, others):  # or a button could go from under the pointer
            self._listed = missing, others
            parts: list[Part] = [label("Still needed", "heading")] if missing else []
            parts += [_link(each, self.confirmation_wanted.emit) for each in first]
            parts += [*self._links(needed), *map(label, last)]
            if others:
                heading = label("Would change the plan", "heading")
                heading.setContentsMargins(0, 8, 0, 0)
                parts += [heading, *self._links(others)]
            fill(self._list, *parts)
        return missing

    def _links(self, questions: dict[str, str]) -> list[QWidget]:
        return [
            _link(words, partial(self.question_wanted.emit, name))
            for name, words in questions.items()
        ]


def _link(words: str, action: Callable[[], object]) -> QWidget:
    made = button(f" {words}", action)
    made.setIcon(icon("checkbox-blank-circle-outline", theme.MUTED))
    made.setMinimumWidth(1)
    return made
