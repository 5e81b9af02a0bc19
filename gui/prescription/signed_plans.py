"""Lists a patient's signed plans."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from core.formatting import long_date
from core.prescription.signed import PlanStanding, Status
from gui.prescription.summary import describe_course
from gui.widgets.controls import Banner, button, label
from gui.widgets.layouts import column, row
from gui.widgets.table import ItemTable


class SignedPlansView(QWidget):
    """The table of signed plans, under a description of the selected one."""

    picked = Signal()
    copy_wanted = Signal(object)  # a draft

    def __init__(self) -> None:
        super().__init__()
        self.table = ItemTable("Signed plans", ["Signed", "Status", "By"], _cells)
        self.table.selectionModel().selectionChanged.connect(self._describe)
        self._banner, self._details = Banner(), label()
        self._copy = button("Edit a copy as the new draft", self._ask_for_copy)
        self.setLayout(column(self._banner, self._details, row(self._copy, None), self.table))

    def show_plans(self, plans: list[PlanStanding], may_draft: bool = False) -> None:
        """Lists the plans, and selects the first. A plan can be copied only if `may_draft`."""
        self._copy.setVisible(may_draft and bool(plans))
        self.table.show_items(plans, select_first=True)

    def _describe(self) -> None:
        if chosen := self.table.selected_item:
            plan, suspension = chosen.signed.plan, []
            if chosen.status is Status.SUSPENDED:
                suspension = [f"Suspended since {long_date(chosen.until)}.", *chosen.reasons]
            self._banner.say(" ".join(suspension))
            details = describe_course(plan)
            if plan.draft.reason:
                details += f"\nReason for going beyond the suggestion: {plan.draft.reason}"
            self._details.setText(details)
            self.picked.emit()

    def _ask_for_copy(self) -> None:
        if chosen := self.table.selected_item:
            self.copy_wanted.emit(chosen.signed.plan.draft)


def _cells(standing: PlanStanding) -> list[str]:
    signed = standing.signed
    status = standing.status.capitalize() + (", interim" if signed.plan.interim else "")
    return [long_date(signed.signed_on), status, signed.prescriber]
