"""Shows the audit trail, and lets an administrator filter and verify it."""

from datetime import datetime

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from core.errors import FieldError
from core.formatting import date_and_time
from core.readers.form_parsing import typed_date
from core.store.audit import AuditCheck
from core.store.clinic import Clinic
from core.workflows import auditing
from gui.tasks import BackgroundTask, wait_for
from gui.widgets.controls import Banner, button, label, named
from gui.widgets.layouts import column, row
from gui.widgets.table import TextTable


class AuditView(QWidget):
    """The Audit trail tab of the Settings page."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task = clinic, BackgroundTask(self)
        captions = ("User, action or detail", "Patient ID", "From date", "To date")
        self.boxes = [
            named(each, QLineEdit(placeholderText=each, clearButtonEnabled=True))
            for each in captions
        ]
        for box in self.boxes:
            box.editingFinished.connect(self._list)
        self.banner, self._count = Banner(), label(role="small")
        self.table = TextTable(
            "Audit trail", ["No.", "When", "User", "Action", "Patient", "Detail"]
        )
        top = row(*self.boxes, button("Filter", self._list), button("Verify", self._verify))
        self.setLayout(column(top, self.banner, self.table, self._count, margin=8))

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        words, patient_id, *typed = (box.text() for box in self.boxes)
        try:
            days = [typed_date("date", each) for each in typed]
        except FieldError as error:
            self.banner.say(str(error))
            return
        self.banner.say()
        self._task.start(
            lambda _: auditing.audit_trail(self._clinic, words, patient_id, *days), self._show
        )

    def _show(self, entries: list[dict[str, str]]) -> None:
        rows = []
        for entry in entries:
            at = datetime.fromisoformat(entry["at"]).astimezone()
            rest = (entry[name] or "" for name in ("user", "action", "patient_id", "detail"))
            rows.append([str(entry["id"]), date_and_time(at), *rest])
        self.table.show_rows(rows)
        more = len(rows) == auditing.MOST_SHOWN
        self._count.setText(
            f"The latest {len(rows):,}. Filter to see earlier ones."
            if more
            else f"{len(rows):,} listed"
        )

    def _verify(self) -> None:
        def show(found: AuditCheck) -> None:
            whole = f"All {found.entries:,} entries are whole. The seal is {found.seal[:16]}."
            fault = f"The trail is not whole. {found.fault} Compare it with a backup."
            self.banner.say(*((fault, "danger") if found.fault else (whole, "good")))

        wait_for(self, "Checking every entry", lambda _: auditing.verify_audit(self._clinic), show)
