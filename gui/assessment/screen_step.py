"""Lays out the Screen step, and shows only the questions that this visit needs."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QCheckBox, QSizePolicy, QWidget

from core.clinical import acute_symptoms
from core.clinical.chart import Chart
from core.clinical.clearance import refusal
from core.clinical.falls import SEVERITY_QUESTIONS, checks_tested
from core.clinical.fields import FIELDS
from core.clinical.questions import follow_up_questions
from core.clinical.screening import Decision, Screening
from core.clinical.visit import ASKED_AFRESH, carried_forward, still_needed
from core.formatting import long_date
from gui.assessment.answer_controls import ListAnswer
from gui.assessment.needs_panel import NeedsPanel
from gui.assessment.questions import Questions
from gui.assessment.sections import CLEARANCE, FOLLOW_UPS, LIMITS, MAIN, MORE, OF_ONE_FALL, CardSpec
from gui.assessment.typed_visit import ScreenedVisit
from gui.widgets.controls import button, label
from gui.widgets.layouts import SideBySide, Stretched, card, column, row, scrolling

_MAIN = [name for cards in MAIN for _, names in cards for name in names]
_MORE = [name for cards in MORE for _, names in cards for name in names]
_FALLS = "falls_last_year"
_LISTED_FIRST = ("conditions", "medications")
NARROWEST_CARD = 430  # pixels, for one of a pair
_LAYOUT_DEPTH = 4  # a card, its row, the form and the scroll area each wait for the one inside


class _Pair(SideBySide):
    """Two cards whose widths never depend on what they show. One alone takes the whole row."""

    def __init__(self, *cards: QWidget) -> None:
        super().__init__(*cards)
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for each in cards:
            each.setSizePolicy(policy)

    def _widths(self) -> list[int]:
        return [NARROWEST_CARD, NARROWEST_CARD]


class ScreenStep(QWidget):
    """The questions, beside the decision so far and what is still needed."""

    changed = Signal()  # the user has asked for other questions
    confirmed = Signal()  # the user has confirmed last time's answers, or taken that back
    question_wanted = Signal(str)

    def __init__(self, questions: Questions) -> None:
        super().__init__()
        self._questions = questions
        self._cards: dict[QWidget, tuple[str, ...]] = {}
        self._asked_for: set[str] = set()  # questions that another screen has sent the user to
        self.missing: list[str] = []  # in words
        self.no_new_falls = QCheckBox("No new falls")
        self.unchanged = QCheckBox("Nothing else has changed")
        for box in (self.no_new_falls, self.unchanged):
            box.setStyleSheet("font-weight: 600")
        self.no_new_falls.clicked.connect(self._answer_falls)
        self.unchanged.clicked.connect(self._confirm)
        self.change = button("Change an answer", self.changed.emit)
        self.more = button("More questions", self.changed.emit)
        self.change.setCheckable(True)
        self.more.setCheckable(True)
        self._last_title, self._last = label(role="heading"), label()
        self._review = card(self._last_title, self._last, row(self.unchanged, self.change, None))
        rows = ([self._card(each) for each in cards] for cards in (*MAIN, *MORE))
        self._rows = {(_Pair if each[1:] else SideBySide)(*each): each for each in rows}
        note = label("A blank means not asked, never “no”.", "small")
        body = column(self._review, *self._rows, row(self.more, Stretched(note)), None, spacing=8)
        self.area = scrolling(body, "Screen")
        self.area.setViewportMargins(0, 0, 6, 0)
        self.area.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.needs = NeedsPanel()
        self.needs.question_wanted.connect(self.question_wanted)
        self.needs.confirmation_wanted.connect(lambda: self._bring_up(self.unchanged))
        self.setLayout(row(Stretched(self.area), self.needs, spacing=6))

    def _card(self, content: CardSpec) -> QWidget:
        title, names = content
        first = [self.no_new_falls] if _FALLS in names else []
        made = card(label(title, "heading"), *first, self._questions.section(names), None)
        self._cards[made] = names
        return made

    def start_again(self) -> None:
        """Goes back to the top, and to the fewest questions."""
        self._asked_for.clear()
        self.change.setChecked(False)
        self.more.setChecked(False)
        self.area.verticalScrollBar().setValue(0)

    def _confirm(self, confirmed: bool) -> None:
        self._questions.confirmed = confirmed
        self.confirmed.emit()

    def _answer_falls(self, none: bool) -> None:
        """Gives the count today's date, or takes that back."""
        if none:
            self._questions.touch(_FALLS)
        else:
            self._questions.untouch(_FALLS)
        self.changed.emit()

    def refresh(self, visit: ScreenedVisit) -> None:
        """Shows the questions that matter for the chart as it has been typed."""
        with self._holding_still():
            self._show_questions(visit)

    @contextmanager
    def _holding_still(self) -> Iterator[None]:
        """Keeps the question that is being answered in its place, if rows come or go above it."""
        held, bar = self.focusWidget(), self.area.verticalScrollBar()
        if not (held and held.isVisible() and any(c.isAncestorOf(held) for c in self._cards)):
            yield
            return

        def place() -> int:
            for _ in range(_LAYOUT_DEPTH):
                QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            return held.mapTo(self, QPoint()).y()

        before = place()
        yield
        moved = place() - before
        bar.setValue(bar.value() + moved)

    def _show_questions(self, visit: ScreenedVisit) -> None:
        chart, screening = visit.chart, visit.screening
        questions, saved = self._questions, self._questions.saved
        carried = carried_forward(saved)
        review = any(name in carried for name in (*_LISTED_FIRST, "regular_exerciser"))
        self._show_last_time(carried if review else [])
        new_falls = saved.dates.get(_FALLS, saved.as_of) < saved.as_of
        # Changing a fall that is already logged, as when a doctor has seen it, adds none.
        logged = len(chart.items("fall_log")) > len(saved.items("fall_log"))
        fell = logged or chart.falls != saved.falls
        self.no_new_falls.setVisible(new_falls)
        self.no_new_falls.setEnabled(not fell)  # hiding it would move the rows under it
        self.no_new_falls.setChecked(_FALLS in questions.touched and not fell)
        if new_falls:
            self.no_new_falls.setText(f"No new falls since {long_date(saved.dates[_FALLS])}")
        needed = still_needed(chart)
        shown = self._to_show(chart, screening, review) | {*needed, *screening.questions}
        for name in (*_MAIN, *_MORE):
            questions.show_row(name, name in shown)
        for each, names in self._cards.items():
            each.setVisible(not shown.isdisjoint(names))
        for place, cards in self._rows.items():
            place.setVisible(not all(each.isHidden() for each in cards))
        order = {name: at for at, name in enumerate((*_MAIN, *_MORE))}
        words = {
            name: "New falls" if name == _FALLS and new_falls else FIELDS[name].label
            for name in sorted(set(needed) - {"sex"}, key=lambda name: order.get(name, len(order)))
        }
        checks = questions.controls["falls_checked"]
        assert isinstance(checks, ListAnswer)
        checks.show_tested(checks_tested(chart))
        self.missing = self.needs.show_needs(
            screening, visit.setbacks, words, review and not questions.confirmed, "sex" in needed
        )

    def _to_show(self, chart: Chart, screening: Screening, review: bool) -> set[str]:
        questions = self._questions
        matter = follow_up_questions(chart, questions.snapshot.settings.limits)
        if chart.patient.birth_date is None:
            matter.add("age")
        shown = {*ASKED_AFRESH, "fall_log"} | questions.touched | self._asked_for
        shown |= {name for name in matter if name in FIELDS and FIELDS[name].each_visit}
        # What was measured last time is offered again, or an old reading could never be replaced.
        saved = questions.saved
        shown |= {n for n, on in saved.dates.items() if on == saved.as_of or FIELDS[n].each_visit}
        # A “no” about an old fall or symptom is not worth asking again.
        of_one_event = (*OF_ONE_FALL, *acute_symptoms.QUESTIONS)
        shown -= {n for n in of_one_event if not (n in matter | questions.touched or chart.says(n))}
        if (chart.falls or 0) > (saved.falls or 0):
            shown |= set(SEVERITY_QUESTIONS)
        if any(each.is_open for each in chart.entries("conditions")):
            shown.add("conditions")
        if screening.decision is Decision.CLEARANCE_NEEDED or refusal(chart):
            shown |= {"clearance_date", "clearance_by", "clearance_intensity"}
        # "Nothing has changed" cannot settle what was never asked.
        shown |= set(_MAIN) - FOLLOW_UPS - saved.answers.keys()
        if not review or self.change.isChecked():
            shown |= (set(_MAIN) - FOLLOW_UPS) | matter | chart.answers.keys()
        if "clearance_date" in shown and chart.day("clearance_date"):
            shown |= {*CLEARANCE, "cleared_symptoms"}
        return shown | (set(_MORE) - FOLLOW_UPS) if self.more.isChecked() else shown

    def _show_last_time(self, carried: list[str]) -> None:
        self._review.setVisible(bool(carried))
        self.unchanged.setChecked(self._questions.confirmed)
        if not carried:
            return
        saved, us_units = self._questions.saved, self._questions.snapshot.settings.us_units
        last = long_date(max(saved.dates[name] for name in carried))
        self._last_title.setText(f"What has changed since {last}?")
        said = {
            name: f"{FIELDS[name].label}: {FIELDS[name].describe(saved.answers[name], us_units)}"
            for name in carried
        }
        lines = [said.pop(name) for name in _LISTED_FIRST if name in said]
        self._last.setText("\n".join([*lines, " · ".join(said.values())]).strip())

    def ask_for(self, inputs: Collection[str]) -> str:
        """Has the form show the questions behind these inputs. Returns the first of them, or ""."""
        sizes = {"height_cm", "weight_kg"} - self._questions.saved.answers.keys()
        wanted = {*inputs, *(sizes if "bmi" in inputs else ())}
        names = [name for name in (*_MAIN, *_MORE) if name in wanted]
        self._asked_for.update(names)
        return names[0] if names else ""

    def go_to_question(self, name: str) -> None:
        """Shows a question, even one that was hidden, and gives it the keyboard."""
        self._asked_for.update(LIMITS if name in LIMITS else [name])
        self.changed.emit()
        afresh = (
            name == _FALLS and not self.no_new_falls.isHidden() and self.no_new_falls.isEnabled()
        )
        self._bring_up(self.no_new_falls if afresh else self._questions.controls[name])

    def _bring_up(self, control: QWidget) -> None:
        """Puts it near the top, so that the questions that follow it are in view too."""

        def scroll() -> None:
            if form := self.area.widget():
                self.area.verticalScrollBar().setValue(control.mapTo(form, QPoint()).y() - 56)

        control.setFocus()
        QTimer.singleShot(20, self, scroll)  # once the rows that were just shown are laid out
