"""A patient's diary, what it adds to their week, and their progress."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLineEdit

from core.clinical.chart import Chart
from core.clinical.diary_alerts import Alert
from core.clinical.fall_log import Fall, features_told
from core.errors import FieldError, explain
from core.formatting import long_date
from core.lifelog.diary import AlertStatus, DiaryEntry
from core.models.diary.classes import activity_words
from core.models.media.tagging import MEDIA_SUFFIXES
from core.prescription.achievements import Achievements
from core.prescription.concerns import EMERGENCY, needs_emergency_care, open_alerts
from core.prescription.diary_credit import alerts_of
from core.prescription.snapshot import PatientSnapshot
from core.readers.diary import COLUMN_CHOICES, DiaryRow
from core.readers.form_parsing import typed_date, typed_time
from core.readers.options import DEFAULT_OPTIONS, ReadingOptions
from core.store.clinic import Clinic
from core.workflows import diary
from core.workflows.achievements import achievements
from core.workflows.patients import log_fall
from core.workflows.printing import progress_document
from gui.assessment.fall_list import FallDialog
from gui.diary.correction_dialog import CorrectDialog
from gui.diary.entries import EntryTable
from gui.importing.questions import ask_about
from gui.patients.tab import Tab
from gui.tasks import Task, wait_for
from gui.widgets.basics import Banner, button, card, column, fill, label, panel, row
from gui.widgets.dialogs import confirm
from gui.widgets.document_dialog import show_document
from gui.widgets.files import TABLES, file_to_open


class DiaryTab(Tab):
    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._task, self._for, self._photo = Task(self), "", ""
        self.boxes = {
            "date": _box("Date", 104),
            "time": _box("Started at", 84),
            "text": _box("What they did, such as “swam for half an hour”"),
            "place": _box("Place", 110),
        }
        for box in self.boxes.values():
            box.returnPressed.connect(self._add)
        self._attach = button("Photo…", self._choose_photo)
        writing = row(
            *self.boxes.values(),
            self._attach,
            button("Add", self._add, primary=True),
            button("Import…", self._import),
            spacing=6,
        )
        self.banner, self.table = Banner(), EntryTable()
        self.table.activated.connect(lambda: self._with_chosen(self._correct))
        self._progress, self._waiting = row(spacing=10), column()
        self._empty = label(
            "No entries yet. A diary counts what a wearable misses, such as swimming. Type an "
            "entry above, or import a table with date, time and text.",
            "muted",
        )
        self._list = panel(
            column(
                self.table,
                row(
                    button("Correct…", lambda: self._with_chosen(self._correct)),
                    button("Remove…", lambda: self._with_chosen(self._remove)),
                    None,
                    label("Marked words decided the activity.", "small", wrap=False),
                ),
            )
        )
        parts = self._progress, writing, self.banner, self._waiting, self._empty, self._list
        layout = column(*parts, None)
        layout.setStretchFactor(self._list, 100)
        self.lay_out(layout, "Diary")

    def clear(self) -> None:
        self.table.show_credits([])
        fill(self._waiting)
        fill(self._progress)

    def draw(self, review: PatientSnapshot) -> None:
        if self._for != review.patient.patient_id:
            self._for = review.patient.patient_id
            self._reset(*self.boxes)
            self.boxes["date"].setText(long_date(review.as_of))
            self.banner.say()
        self.boxes["place"].setVisible(review.settings.keep_places)
        self._attach.setVisible(bool(review.settings.image_model))
        self.table.show_credits(review.credits[::-1])
        self._list.setVisible(bool(review.credits))
        self._empty.setVisible(not review.credits)
        if alerts := open_alerts(review.entries, review.as_of):
            self._raise_alert(review.chart, alerts[-1], len(alerts))
        elif unsure := [each.entry for each in review.credits if each.entry.unsure]:
            self._ask_about(unsure[-1], len(unsure))
        self._task.start(lambda _: achievements(self.clinic, review), self._show_progress)

    @property
    def unsaved(self) -> bool:
        return bool(self.boxes["text"].text().strip())

    def may_leave(self) -> bool:
        if not self.unsaved:
            return True
        if leaving := confirm(self, "The entry is not added yet.", "Discard", "Go back"):
            self._reset("text")
        return leaving

    def _show_progress(self, found: Achievements) -> None:
        goal = card(label("This week's goal", "muted"), label(found.goal or found.paused), margin=8)
        figures = {"Kept in a row": f"{found.streak} wk", "Points": f"{found.points:,}"}
        latest = {"Milestone": found.milestones[-1]} if found.milestones else {}
        fill(
            self._progress,
            goal,
            *(
                card(label(name, "muted"), label(value, "heading", wrap=False), margin=8)
                for name, value in (figures | latest if found.weeks else {}).items()
            ),
            button("Progress sheet…", self._sheet),
        )
        self._progress.setStretch(0, 1)

    def _raise_alert(self, chart: Chart, entry: DiaryEntry, waiting: int) -> None:
        action = "Speak to the patient today, and record any warning symptom in the assessment."
        if needs_emergency_care(chart, entry):
            action = f"Call the patient now about the knock on the head. {EMERGENCY}"
        words = f"Alert ({waiting} waiting), {long_date(entry.on)}: “{entry.text[:160]}”\n{action}"
        # A fall that was only followed up would never reach the falls tier.
        fell = Alert.FALL in alerts_of(entry)
        logged = any(fall.on == entry.on for fall in chart.logged_falls)
        follow_up = partial(self._settle, entry, AlertStatus.FOLLOWED_UP)
        line = row(
            label(words, "banner", tone="danger"),
            *([button("Log the fall…", partial(self._log_fall, entry))] if fell else []),
            *([button("Followed up", follow_up)] if logged or not fell else []),
            button("False alarm", partial(self._settle, entry, AlertStatus.FALSE_ALARM)),
        )
        line.setStretch(0, 1)
        fill(self._waiting, line)

    def _settle(self, entry: DiaryEntry, status: AlertStatus) -> None:
        diary.settle_alert(self.clinic, self._for, entry, status)
        self.changed.emit()

    def _log_fall(self, entry: DiaryEntry) -> None:
        def save(fall: Fall) -> None:
            log_fall(self.clinic, self._for, fall)
            self._settle(entry, AlertStatus.FOLLOWED_UP)

        told = features_told(entry.text)
        if self.review:
            FallDialog(self, Fall(entry.on, told, entry.text), self.review.as_of, save).open()

    def _ask_about(self, entry: DiaryEntry, waiting: int) -> None:
        question = label(
            f"Unsure ({waiting} waiting): “{entry.text[:120]}”", "banner", tone="caution"
        )
        agree = f"It was {activity_words(entry.activity).lower()}".replace("&", "&&")
        line = row(
            question,
            *([button(agree, partial(self._agree, entry))] if entry.confidence else []),
            button(
                "Something else…" if entry.confidence else "Say what it was…",
                partial(self._correct, entry),
            ),
        )
        line.setStretch(0, 1)
        fill(self._waiting, line)

    def _reset(self, *names: str) -> None:
        for name in names:
            self.boxes[name].clear()
        self._photo = ""
        self._attach.setText("Photo…")

    def _choose_photo(self) -> None:
        kinds = " ".join(f"*{suffix}" for suffix in sorted(MEDIA_SUFFIXES))
        self._photo = str(file_to_open(self, "Photo or video", f"Media ({kinds})") or "")
        self._attach.setText("Photo ✓" if self._photo else "Photo…")

    def _add(self) -> None:
        typed = {name: box.text().strip() for name, box in self.boxes.items()}
        try:
            day, at = typed_date("date", typed["date"]), typed_time("time", typed["time"])
        except FieldError as error:
            self._refuse(error)
            return
        entry = DiaryRow(typed["text"], day, at, typed["place"], self._photo)

        def added(_: object) -> None:
            self._reset("text", "time", "place")
            self.banner.say()
            self.boxes["text"].setFocus()
            self.changed.emit()

        work = partial(diary.add_entry, self.clinic, self._for, entry)
        wait_for(self, "Reading the entry", work, added, self._refuse)

    def _refuse(self, error: Exception) -> None:
        self.banner.say(explain(error))
        if isinstance(error, FieldError) and error.field in self.boxes:
            self.boxes[error.field].setFocus()

    def _import(self) -> None:
        if path := file_to_open(self, "Diary", TABLES):
            self.import_table(path)

    def import_table(self, path: Path, hints: ReadingOptions = DEFAULT_OPTIONS) -> None:
        def done(added: diary.Added) -> None:
            self.banner.say(str(added), "good")
            self.changed.emit()

        def failed(error: Exception) -> None:
            again = partial(self.import_table, path)
            if not ask_about(self, self.clinic, error, hints, COLUMN_CHOICES, again):
                self.banner.say(f"{explain(error)} Nothing was imported.")

        work = partial(diary.import_diary, self.clinic, self._for, path, hints)
        wait_for(self, "Reading the diary", work, done, failed)

    def _with_chosen(self, action: Callable[[DiaryEntry], None]) -> None:
        if entry := self.table.chosen:
            action(entry)
        else:
            self.banner.say("Choose an entry in the list first.", "plain")

    def _agree(self, entry: DiaryEntry) -> None:
        diary.confirm_entry(self.clinic, self._for, entry, entry.activity, entry.minutes)
        self.changed.emit()

    def _correct(self, entry: DiaryEntry) -> None:
        if self.review:
            dialog = CorrectDialog(self, self.clinic, self.review, entry)
            dialog.accepted.connect(self.changed)
            dialog.open()

    def _remove(self, entry: DiaryEntry) -> None:
        if confirm(self, f"Remove “{entry.text[:120]}”?", "Remove"):
            diary.remove_entry(self.clinic, self._for, entry)
            self.changed.emit()

    def _sheet(self) -> None:
        patient_id = self._for
        show_document(self, self.clinic, lambda _: progress_document(self.clinic, patient_id))


def _box(name: str, width: int = 0) -> QLineEdit:
    box = QLineEdit(placeholderText=name)
    box.setAccessibleName(name)
    if width:
        box.setFixedWidth(width)
    return box
