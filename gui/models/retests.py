"""Compares the dose model's expected gains with this clinic's retests."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from core.prescription.retests import HIT_TOLERANCE, LEAST_FOR_AGREEMENT, Retest, agreement
from core.store.clinic import Clinic
from core.workflows.follow_up import completed_programmes
from gui.charts.agreement import AgreementChart
from gui.tasks import BackgroundTask
from gui.widgets.controls import label
from gui.widgets.layouts import Part, card, column, fill


class RetestsView(QWidget):
    """The hit rates and the Bland-Altman plot of the clinic's retests."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__()
        self._clinic, self._task, self._outcomes = clinic, BackgroundTask(self), column()
        self.setLayout(column(self._outcomes, None))

    def showEvent(self, event: QShowEvent) -> None:
        self._task.start(
            lambda progress: completed_programmes(self._clinic, progress=progress), self._show
        )

    def _show(self, outcomes: list[Retest]) -> None:
        parts: list[Part] = [label("Retests against the expected gain", "heading")]
        if found := agreement(outcomes):
            rates = (
                f"{len(found.means)} programmes. Hit rate: {found.fixed_hit_rate:.0%} were within "
                f"{HIT_TOLERANCE:g} mL/kg/min of the expected VO2max, a tolerance that is a "
                "working convention. Expecting no change would have hit "
                f"{found.no_change_hit_rate:.0%}."
            )
            papers = (
                f"By the paper's measure, {found.hit_rate(1):.0%} were within one SD and "
                f"{found.hit_rate(1.96):.0%} within 1.96 SD. That SD is of these same differences "
                f"({found.spread:.1f} mL/kg/min), so large errors do not lower those rates."
            )
            parts += [label(rates), AgreementChart(found), label(papers, "muted")]
        else:
            needs = (
                f"This needs {LEAST_FOR_AGREEMENT} signed plans with an expected gain, a "
                "six-minute walk or VO2max at signing, and a retest."
            )
            parts.append(label(needs, "muted"))
        if outcomes:
            known = sum(each.programme is not None for each in outcomes)
            usable = (
                f"Retests whose programme can train the dose network: {known} of {len(outcomes)}. "
                "That takes wearable data or a tick diary that shows what was done."
            )
            parts.append(label(usable, "muted"))
        fill(self._outcomes, card(*parts))
