"""Lists everyone in a scope, with actions for many of them at once."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from core.cohort import columns
from core.cohort.member import Member
from core.cohort.scope import Scope
from core.reports.result_types import Table
from core.store.clinic import Clinic
from core.workflows.classes import class_names
from core.workflows.cohort import groups
from core.workflows.printing import Document
from gui.classes.dialogs import warn_then_add
from gui.cohort.member_table import MemberTable
from gui.cohort.sections import CohortView
from gui.tasks import result_of
from gui.widgets.controls import button, label, named, search_box
from gui.widgets.dialogs import tell
from gui.widgets.document_view import show_document
from gui.widgets.form import FormDialog
from gui.widgets.layouts import Stretched, column, panel, row


class PeopleView(CohortView):
    """The first tab of the Cohort page, which lists the people."""

    groups_changed = Signal()

    def __init__(self, clinic: Clinic, for_clinician: bool) -> None:
        super().__init__(clinic)
        self._for_clinician = for_clinician
        self._filters: dict[str, columns.Filter] = {}
        self.table, self._count = MemberTable("People"), label(role="muted")
        self.search = search_box("Search the table")
        self.search.setFixedWidth(220)
        self.filter = QComboBox(sizeAdjustPolicy=QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.filter.setAccessibleName("Who to list")
        self.search.textChanged.connect(self._refilter)
        self.filter.activated.connect(self._refilter)
        self.table.selectionModel().selectionChanged.connect(self._say_count)
        self._join = button(
            "Add to a group…", self._add_to_group, icon="account-multiple-plus-outline"
        )
        self._leave = button("Remove from this group", self._remove_from_group)
        self._handouts = button(
            "Signed handouts…", partial(self._print, groups.handouts), icon="printer-outline"
        )
        self._totals = button("Class totals…", self._class_totals)
        self._save = named("Save the list", button("Save…", self._save_list))
        assess = button("Assess…", partial(self._print, groups.summaries))
        actions = panel(row(assess, self._handouts, self._totals, None, self._join, self._leave))
        top = row(self.search, self.filter, Stretched(self._count), self._save)
        self.setLayout(column(top, self.table, actions, margin=8))
        actions.setVisible(for_clinician)

    def show_members(self, scope: Scope, members: Sequence[Member]) -> None:
        """Lists the members, with the columns, filters and buttons that suit the scope."""
        filters = columns.PARTICIPANT_FILTERS if scope.study else columns.PATIENT_FILTERS
        if filters is not self._filters or scope != self.scope:
            self._filters = filters
            self.filter.clear()
            self.filter.addItems(list(filters))
            self.search.clear()
        self.scope, self._everyone = scope, [each.patient_id for each in members]
        for action in (self._join, self._handouts):
            action.setVisible(not scope.study)
        for action in (self._leave, self._totals):
            action.setVisible(bool(scope.group))
        self._save.setVisible(bool(scope.study))
        self.members = members
        self.show_columns(columns.PARTICIPANTS if scope.study else columns.PATIENTS)

    def show_columns(self, shown: Sequence[columns.MemberColumn]) -> None:
        """Lists the same members with these columns."""
        self.table.show_members(self.members, shown)
        self._refilter()

    def _refilter(self) -> None:
        if self._filters:
            wanted = list(self._filters.values())[self.filter.currentIndex()]
            self.table.filter_by(self.search.text(), wanted)
            self._say_count()

    def _say_count(self) -> None:
        selected, listed = len(self.table.selected), len(self.table.listed)
        acting = f"the {selected:,} selected" if selected else "all of them"
        note = (
            f"The buttons below act on {acting}."
            if self._for_clinician
            else "IDs are pseudonyms, and dates are shifted."
        )
        self._count.setText(f"{listed:,} listed. {note}")

    def _save_list(self) -> None:
        listed = Table(self.table.as_text("Participants"))
        self.save_table(listed, "participants", self._count.setText)

    def _print(self, make: Callable[..., Document]) -> None:
        if chosen := self.table.chosen:
            show_document(self, self.clinic, partial(make, self.clinic, chosen))

    def _class_totals(self) -> None:
        make = partial(groups.class_totals, self.clinic, str(self.scope.group), self._everyone)
        show_document(self, self.clinic, make)

    def _add_to_group(self) -> None:
        if chosen := self.table.chosen:
            GroupDialog(self, self.clinic, chosen).open_then(self.groups_changed.emit)

    def _remove_from_group(self) -> None:
        if selected := self.table.selected:
            result_of(self, groups.remove_from_group, self.clinic, str(self.scope.group), selected)
            self.groups_changed.emit()
        else:
            tell(self, "Select the people to remove first.")


class GroupDialog(FormDialog):
    """Asks which group to add some patients to."""

    def __init__(self, parent: QWidget, clinic: Clinic, patient_ids: list[str]) -> None:
        self._clinic, self._ids, self.name = clinic, patient_ids, QComboBox(editable=True)
        self.name.addItems(result_of(parent, class_names, clinic))
        note = label("Choose a group, or type a new name, such as “Tuesday class”.", "muted")
        title = f"Add {len(patient_ids):,} to a group"
        super().__init__(parent, title, {"group": ("Group", self.name)}, "Add", note)

    def submit(self) -> None:
        """Adds the patients to the group, after a warning about any who must not exercise."""
        name = groups.checked_name(self.name.currentText())
        warn_then_add(self, self._clinic, name, self._ids, self.accept)
