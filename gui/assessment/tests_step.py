"""Lays out the Test step: a list of the tests, and each one's method, clock and result."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QStackedWidget, QWidget

from core.clinical.fields import FIELDS, UNABLE_AT_ZERO
from core.clinical.fitness import Finding
from core.clinical.protocols import PROTOCOLS, Protocol, Timing, needs_guarding, reasons_not_to_test
from core.errors import FieldError
from gui import theme
from gui.assessment.clock import Clock
from gui.assessment.findings_card import findings_card
from gui.assessment.protocol_picture import ProtocolPicture
from gui.assessment.questions import Questions
from gui.assessment.typed_visit import ScreenedVisit
from gui.icons import icon
from gui.widgets.controls import Banner, button, label, named
from gui.widgets.layouts import Part, Stretched, card, column, fill, row, scrolling

LIST_WIDTH, MOST_OFFERED = 236, 3
# A panel's parts grow between these two sizes of the panel, in pixels.
TIGHT, ROOMY = QSize(700, 460), QSize(1400, 800)


class ProtocolPanel(QWidget):
    """One test's picture and method, its clock, its result, and what that means."""

    def __init__(self, protocol: Protocol, questions: Questions) -> None:
        super().__init__()
        self.protocol, self._questions, self._field = protocol, questions, protocol.fields[0]
        self._tries: list[float] = []
        self._results: list[float] = []  # all that were timed, or that a try replaced
        self._others = row()
        self.warning, self._picture = Banner(), ProtocolPicture(self._field)
        self._tried, self._meaning = label(role="small"), column(spacing=4)
        self.clock = None if protocol.timing is Timing.NONE else Clock(protocol)
        top: list[Part] = [None]
        if self.clock:
            self.clock.timed.connect(self._timed)
            self.clock.ran_out.connect(self._ran_out)
            top = [self.clock, Stretched(self._tried)]
        if self._field in UNABLE_AT_ZERO:
            top.append(button("Unable", partial(self._choose, 0.0)))
        self._steps = QWidget()
        steps = []
        for at, text in enumerate(protocol.steps, 1):
            steps.append(row(number := label(f"{at}.", "muted", False), Stretched(label(text))))
            steps[-1].setAlignment(number, Qt.AlignmentFlag.AlignTop)
        self._steps.setLayout(column(*steps, spacing=5))
        method = column(label(protocol.title, "figure"), self._steps, None, spacing=5)
        result = card(row(*top), questions.section(protocol.fields), self._others, self._meaning)
        body = column(self.warning, card(row(Stretched(method), self._picture)), result, None)
        self._area = scrolling(body, protocol.title)
        self.setLayout(column(self._area))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Fills the room, since the clock is read from beside the patient and not from the desk."""
        spare, most = event.size() - TIGHT, ROOMY - TIGHT
        room = max(0, min(spare.width() / most.width(), spare.height() / most.height(), 1))
        self._picture.enlarge(1 + 1.2 * room)
        self._steps.setStyleSheet(f"font-size: {round(13 + 7 * room)}px")
        if self.clock:
            self.clock.set_size(round(48 + 112 * room))

    def start_typing(self, text: str) -> None:
        """Puts what was typed in the list into the first box, and carries on there."""
        box = self._questions.controls[self._field]
        assert isinstance(box, QLineEdit)
        box.setFocus()
        box.selectAll()
        box.insert(text)
        self._area.ensureWidgetVisible(box)

    def work_clock(self) -> None:
        """Starts or stops the clock, if there is one, and brings it into view."""
        if self.clock:
            self.clock.toggle()
            self._area.ensureWidgetVisible(self.clock)

    def reset(self) -> None:
        """Stops the clock, and forgets the tries."""
        self._tries.clear()
        self._results.clear()
        self._tried.clear()
        fill(self._others)
        if self.clock:
            self.clock.reset()

    def _timed(self, seconds: float) -> None:
        if not self.protocol.is_possible(seconds):
            self._tried.setText(f"{seconds:g} s is too quick to be real, so it was not entered.")
            return
        self._tried.clear()
        self._tries.append(seconds)
        self._enter(self.protocol.timed_result(self._tries))

    def _enter(self, result: float) -> None:
        """Fills in the result, and offers the other tries and whatever it replaces."""
        with suppress(FieldError):
            if isinstance(was := self._questions.controls[self._field].answer(), int | float):
                self._results.append(was)
        self._results += self._tries[-1:]
        self._questions.enter(self._field, result)
        others = [each for each in dict.fromkeys(reversed(self._results)) if each != result]
        words = partial(
            FIELDS[self._field].describe, us_units=self._questions.snapshot.settings.us_units
        )
        offers = (
            button(f"Use {words(e)}", partial(self._choose, e)) for e in others[:MOST_OFFERED]
        )
        fill(self._others, *offers, None)

    def _choose(self, result: float) -> None:
        """Enters a result by hand, so that no earlier try outranks it."""
        self._tries = [result] if result else []
        self._tried.clear()
        if self.clock:
            self.clock.reset()
            self.clock.button.setFocus()  # so that Space goes on working the clock
        self._enter(result)

    def _ran_out(self) -> None:
        self._tried.setText("Time is up. Enter the result.")
        if self.isVisible() and len(self.protocol.fields) == 1:
            self._questions.controls[self._field].setFocus()

    def refresh(self, visit: ScreenedVisit, missing: list[str]) -> None:
        """Shows any reason not to test, and what this visit's result means."""
        screening, done = visit.screening, self._field in visit.meanings
        reasons = reasons_not_to_test(self.protocol, screening)
        if reasons and screening.same_day:  # the step's own banner gives the reason
            self.warning.say("" if done else "Do not do this test.")
        elif reasons:
            self.warning.say("\n".join(["Do not do this test.", *reasons]))
        elif missing:
            self.warning.say(
                "The screening is not finished, so this test may not be safe.", "caution"
            )
        elif "fall_head_knock" in screening.questions:
            self.warning.say("Ask about a recent knock on the head before you test.", "caution")
        elif "fall_pain" in screening.questions:
            self.warning.say("Ask about new pain since the fall before you test.", "caution")
        elif needs_guarding(self.protocol, screening) and not done:
            self.warning.say("A test was recorded as Unable, so guard them closely.", "caution")
        else:
            self.warning.say()
        self._picture.resemble(visit.chart)
        # What is left without a refused figure could read as a better result than the real one.
        if refused := self._questions.why_refused(self.protocol.fields):
            fill(self._meaning, label(refused, "banner", tone="caution"))
        else:
            fill(self._meaning, *map(_meaning, visit.meanings.get(self._field, [])))


def _meaning(found: Finding) -> QWidget:
    lines = [f"{found.test}: {found.result}. {found.meaning}", found.change]
    tone = "caution" if found.concern else "plain"
    return label("\n".join(filter(None, lines)), "banner", tone=tone)


class _TestList(QListWidget):
    space_pressed = Signal()
    digit_typed = Signal(str)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.text().isdecimal():  # or the list would search its titles for it
            self.digit_typed.emit(event.text())
        elif event.key() != Qt.Key.Key_Space:
            super().keyPressEvent(event)
        elif not event.isAutoRepeat():
            self.space_pressed.emit()


class TestsStep(QWidget):
    """The tests, and last of all every result together.

    Space works the clock from the list or the clock's button, and never from a box. A number
    typed in the list goes into the chosen test's box.
    """

    def __init__(self, questions: Questions) -> None:
        super().__init__()
        self._questions = questions
        self.panels = [ProtocolPanel(each, questions) for each in PROTOCOLS]
        self.list, self._stack, self._results = _TestList(), QStackedWidget(), column()
        named("Tests", self.list).setObjectName("choices")
        self.list.setFixedWidth(LIST_WIDTH)
        self.list.setIconSize(QSize(18, 18))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.addItems([*(each.title for each in PROTOCOLS), "All results"])
        for page in (*self.panels, scrolling(self._results, "All results")):
            self._stack.addWidget(page)
        self.list.setCurrentRow(0)
        self.list.currentRowChanged.connect(self._stack.setCurrentIndex)
        self.list.space_pressed.connect(self._work_clock)
        self.list.digit_typed.connect(self._start_typing)
        self.urgent = Banner()
        self.setLayout(column(self.urgent, Stretched(row(self.list, Stretched(self._stack)))))

    @property
    def has_one_box(self) -> bool:
        """Whether the test in view has a single result."""
        panel = self._stack.currentWidget()
        return isinstance(panel, ProtocolPanel) and len(panel.protocol.fields) == 1

    def _work_clock(self) -> None:
        panel = self._stack.currentWidget()
        if isinstance(panel, ProtocolPanel):
            panel.work_clock()

    def _start_typing(self, text: str) -> None:
        panel = self._stack.currentWidget()
        if isinstance(panel, ProtocolPanel):
            panel.start_typing(text)

    def reset(self) -> None:
        """Stops every clock."""
        for panel in self.panels:
            panel.reset()

    def choose(self, field: str) -> bool:
        """Shows the test that has this field, and returns whether there is one."""
        for at, protocol in enumerate(PROTOCOLS):
            if field in protocol.fields:
                self.list.setCurrentRow(at)
                return True
        return False

    def refresh(self, visit: ScreenedVisit, missing: list[str]) -> None:
        """Shows the results and warnings for the chart as it has been typed."""
        chart, screening, results = visit.chart, visit.screening, visit.results
        settings = self._questions.snapshot.settings
        who = "emergency care now" if screening.emergency else "a doctor today"
        urgent = f"Stop testing. The patient needs {who}.\n{screening.reasons[0].text}"
        self.urgent.say(urgent if screening.same_day else "")
        for at, panel in enumerate(self.panels):
            panel.refresh(visit, missing)
            (name, *others), text = panel.protocol.fields, panel.protocol.title
            mark = icon("checkbox-blank-circle-outline", theme.MUTED)
            if chart.dates.get(name) == chart.as_of:
                mark = icon("check-circle", theme.ACCENT)
                result = FIELDS[name].describe(chart.answers[name], settings.us_units)
                text += "" if others else f": {result}"
            elif reasons_not_to_test(panel.protocol, screening):
                mark = icon("cancel", theme.TONES["danger"][0])
            self.list.item(at).setText(text)
            self.list.item(at).setIcon(mark)
        self.list.item(len(self.panels)).setIcon(icon("format-list-bulleted", theme.MUTED))
        longest = self.list.sizeHintForColumn(0) + 2 * self.list.frameWidth()
        self.list.setFixedWidth(max(LIST_WIDTH, longest))  # or a long title would lose its result
        shown = findings_card(results) if results else label("No test has a result yet.", "muted")
        fill(self._results, shown, None)
