"""A patient's signed plans."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.formatting import long_date
from core.prescription.signed import PlanStanding, Status
from gui.prescription.summary import course
from gui.widgets.basics import Banner, button, column, label, row
from gui.widgets.table import TextTable


class History(QWidget):
    picked = Signal()
    copy_wanted = Signal(object)  # a draft

    def __init__(self) -> None:
        super().__init__()
        self._plans: list[PlanStanding] = []
        self.table = TextTable("Signed plans", ["Signed", "Status", "By"])
        self.table.selectionModel().selectionChanged.connect(self._describe)
        self._banner, self._details = Banner(), label()
        self._copy = button("Edit a copy as the new draft", self._ask_for_copy)
        self.setLayout(column(self._banner, self._details, row(self._copy, None), self.table))

    @property
    def chosen(self) -> PlanStanding | None:
        rows = self.table.selectedIndexes()
        return self._plans[rows[0].row()] if rows else None

    def show_plans(self, plans: list[PlanStanding], may_draft: bool = False) -> None:
        self._plans = plans
        self._copy.setVisible(may_draft and bool(plans))
        self.table.show_rows(
            [
                [
                    long_date(p.signed.signed_on),
                    p.status.capitalize() + (", interim" if p.signed.plan.interim else ""),
                    p.signed.prescriber,
                ]
                for p in plans
            ]
        )
        self.table.selectRow(0)

    def _describe(self) -> None:
        if chosen := self.chosen:
            plan = chosen.signed.plan
            suspended = chosen.status is Status.SUSPENDED
            self._banner.say(
                " ".join([f"Suspended since {long_date(chosen.until)}.", *chosen.reasons])
                * suspended
            )
            reason = f"\nReason for going beyond the suggestion: {plan.draft.reason}" * bool(
                plan.draft.reason
            )
            self._details.setText(course(plan) + reason)
            self.picked.emit()

    def _ask_for_copy(self) -> None:
        if self.chosen:
            self.copy_wanted.emit(self.chosen.signed.plan.draft)
