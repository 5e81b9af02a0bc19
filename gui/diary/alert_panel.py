"""Raises the falls and symptoms of a diary entry, and takes an answer for each."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QWidget

from core.clinical.diary_alerts import Alert
from core.clinical.fall_log import Fall, features_told
from core.clinical.form_rules import may_mark_followed_up
from core.formatting import long_date
from core.lifelog.diary import AlertStatus, DiaryEntry
from core.prescription.concerns import EMERGENCY, needs_emergency_care, open_alerts
from core.prescription.diary_credit import alert_statuses, alerts_with
from core.prescription.snapshot import PatientSnapshot
from core.store.clinic import Clinic
from core.workflows import diary
from gui.assessment.fall_list import FallDialog
from gui.tasks import result_of
from gui.widgets.controls import button, label, named
from gui.widgets.dialogs import ask, confirm
from gui.widgets.layouts import Part, Stretched, column, row


class AlertPanel:
    """Builds the rows for one entry's alerts, and saves what a clinician says of them."""

    def __init__(
        self,
        parent: QWidget,
        clinic: Clinic,
        snapshot: PatientSnapshot,
        entry: DiaryEntry,
        changed: Callable[[], object],
    ) -> None:
        self._parent, self._snapshot, self._entry, self._changed = parent, snapshot, entry, changed
        self._about = clinic, snapshot.patient.patient_id, entry

    def rows(self) -> Part:
        """Returns the entry's words, and under them a row for each alert."""
        snapshot, entry = self._snapshot, self._entry
        action = "Speak to the patient today, and record any warning symptom under Visit."
        if needs_emergency_care(snapshot.chart, alerts_with(entry, AlertStatus.OPEN)):
            action = f"Call the patient now about the knock on the head. {EMERGENCY}"
        waiting = [
            alert
            for each in open_alerts(snapshot.entries, snapshot.as_of)
            for alert in alerts_with(each, AlertStatus.OPEN)
        ]
        words = f"Alert ({len(waiting)} waiting), {long_date(entry.on)}: “{entry.text[:160]}”"
        banner = label(f"{words}\n{action}", "banner", tone="danger")
        # Any alert may be a fall under another name.
        top = row(Stretched(banner), button("Log the fall…", self._log_fall))
        return column(top, *(self._row(*each) for each in alert_statuses(entry).items()), spacing=4)

    def _row(self, alert: Alert, status: AlertStatus) -> Part:
        """An answered alert keeps its row, so that a second click cannot land on the next one."""
        answers, note = {"Reopen": AlertStatus.OPEN}, status.capitalize()
        if status is AlertStatus.OPEN:
            answers = {"False alarm…": AlertStatus.FALSE_ALARM}
            note = "Waiting: log the fall, unless there was none"
            if may_mark_followed_up([alert], self._entry.on, self._snapshot.chart):
                answers, note = {"Followed up": AlertStatus.FOLLOWED_UP} | answers, "Waiting"
        return row(
            label(alert.capitalize(), "heading", wrap=False),
            Stretched(label(note, "muted")),
            *(
                named(f"{words}: {alert}", button(words, partial(self._settle, alert, answer)))
                for words, answer in answers.items()
            ),
        )

    def _settle(self, alert: Alert, status: AlertStatus) -> None:
        question = f"Dismiss the alert “{alert}” as a false alarm? You can reopen it later."
        if status is not AlertStatus.FALSE_ALARM or confirm(self._parent, question, "Dismiss"):
            result_of(self._parent, diary.settle_alert, *self._about, alert, status)
            self._changed()

    def _log_fall(self) -> None:
        def save(fall: Fall) -> None:
            result_of(self._parent, diary.log_fall_of, *self._about, fall)
            self._changed()

        told = Fall(self._entry.on, features_told(self._entry.text), self._entry.text)
        FallDialog(self._parent, told, self._snapshot.as_of, save).open()

    def reopen(self) -> bool:
        """Asks which answered alert to reopen. Returns False if the entry has none."""
        choices: dict[Alert | None, str] = {
            alert: f"{alert.capitalize()} ({status})"
            for alert, status in alert_statuses(self._entry).items()
            if status is not AlertStatus.OPEN
        }
        question = f"Which alert of “{self._entry.text[:120]}” should wait for an answer again?"
        if choices and (alert := ask(self._parent, question, choices | {None: "Cancel"}, -1)):
            self._settle(alert, AlertStatus.OPEN)
        return bool(choices)
