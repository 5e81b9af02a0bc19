"""Leads from the screening's decision to a signed plan, with the page always in view."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QInputDialog, QMenu, QTabWidget

from core.clinical.screening import Decision
from core.errors import UserError
from core.prescription.checks import RANGES, beyond
from core.prescription.draft import USUAL_GAIN, Draft, with_template
from core.prescription.plan import plan_from
from core.prescription.signed import SignedPlan, Status
from core.prescription.signing import unconfirmed, unsettled
from core.prescription.snapshot import PatientSnapshot
from core.prescription.suggestion import Suggestion
from core.reports.overview import TabKey
from core.store.clinic import Clinic
from core.workflows import prescribing, printing
from core.workflows.printing import Document
from gui.patients.base_tab import DECISION_TONES, PatientTab
from gui.prescription.editor import PlanEditor
from gui.prescription.questions_dialog import QuestionsDialog
from gui.prescription.sign_dialog import SignDialog
from gui.prescription.signed_plans import SignedPlansView
from gui.prescription.summary import (
    describe_changes,
    describe_course,
    screening_cards,
    weekly_energy,
)
from gui.tasks import BackgroundTask
from gui.widgets.controls import button, button_row, label, menu_button, timer
from gui.widgets.dialogs import ask, confirm
from gui.widgets.document_view import DocumentView
from gui.widgets.form import NumberBox
from gui.widgets.layouts import ALL_ROOM, Part, Stretched, card, column, fill, panel, row, scrolling

SUMMARY, EDIT, SIGNED, LETTER = range(4)
MOST_UNSETTLED = 3


class PrescriptionTab(PatientTab):
    """The Prescription tab: summary, editor, signed plans and letter, beside a preview."""

    def __init__(self, clinic: Clinic) -> None:
        super().__init__(clinic)
        self._suggesting, self._rendering = BackgroundTask(self), BackgroundTask(self)
        self.suggestion: Suggestion | None = None
        self.unsigned: dict[str, Draft] = {}  # edits, by patient, kept while the window is open
        self._view_next: int | None = None
        self._plan_to_replace: SignedPlan | None = None  # the plan whose successor is being drafted
        self._typing = timer(self, 200, self._render, once=True)

        self._summary, self.editor, self.history = (
            column(spacing=8),
            PlanEditor(),
            SignedPlansView(),
        )
        self.editor.edited.connect(self._edited)
        self.history.picked.connect(self._render)
        self.history.copy_wanted.connect(self._copy)
        self.gain = NumberBox(*RANGES["wanted_gain"], USUAL_GAIN)
        self.gain.setAccessibleName("Wanted gain in VO2max, percent")
        self._templates = menu_button("Templates", {})
        self._templates.menu().aboutToShow.connect(self._list_templates)
        again = row(
            label("Gain", wrap=False),
            self.gain,
            label("%", wrap=False),
            button("Suggest again", self._suggest_again),
            None,
            self._templates,
            spacing=4,
        )
        self.views = QTabWidget()
        letter = label("A request to the doctor, such as for clearance to exercise vigorously.")
        for title, content in (
            ("Summary", column(scrolling(self._summary, "Summary"))),
            ("Edit", column(again, scrolling(column(self.editor), "Edit"))),
            ("Signed plans", column(self.history)),
            ("Letter", column(letter, None)),
        ):
            content.setContentsMargins(0, 8, 0, 0)
            self.views.addTab(panel(content), title)
        self.views.setFixedWidth(396)
        self.views.currentChanged.connect(self._render)
        sign = button("Sign and print…", self._sign, primary=True)
        sign.setShortcut("Ctrl+S")
        self.paper = DocumentView(clinic, sign)
        self.paper.settings_changed.connect(self._reload_here)
        layout = row(self.views, Stretched(self.paper, ALL_ROOM), None, spacing=8)
        layout.setContentsMargins(0, 6, 0, 10)
        self.setLayout(layout)

    @property
    def draft(self) -> Draft | None:
        """The patient's edited draft, or else the suggested one, or None if there is no plan."""
        if self.suggestion is None or self.suggestion.draft is None:
            return None
        return self.unsigned.get(self.suggestion.chart.patient.patient_id, self.suggestion.draft)

    def clear(self) -> None:
        """Hides the last patient's plan. Their unsigned edits are kept."""
        self.suggestion = self.paper.after_refresh = None
        self._typing.stop()
        self.paper.show_document(None)
        self.paper.hide()
        self.views.hide()

    def draw(self, snapshot: PatientSnapshot) -> None:
        """Works out the suggested plan in the background, and shows it."""
        edits = self.unsigned.get(snapshot.patient.patient_id)
        self._suggest(
            snapshot, edits.wanted_gain if edits else USUAL_GAIN, partial(self._show, snapshot)
        )

    def _suggest(
        self, snapshot: PatientSnapshot, gain: int, show: Callable[[Suggestion], None]
    ) -> None:
        self.paper.mark_out_of_date()
        self._rendering.cancel()
        self._suggesting.start(
            lambda _: prescribing.suggestion_for(self.clinic, snapshot, gain), show
        )

    def _show(self, snapshot: PatientSnapshot, suggestion: Suggestion) -> None:
        may_draft = suggestion.draft is not None
        self.suggestion = None  # nothing is drawn until the views are set up
        self.views.setTabEnabled(EDIT, may_draft)
        self.views.setTabVisible(LETTER, may_draft)
        self.views.setTabEnabled(SIGNED, bool(snapshot.plans))
        self.history.show_plans(snapshot.plans, may_draft)
        current = snapshot.plan_that_is(Status.CURRENT)
        edited = snapshot.patient.patient_id in self.unsigned
        if current and current.signed.plan.interim and not suggestion.screening.interim:
            current = None  # the clearance has come, so the full plan is next
        usual = (
            SIGNED
            if current and current.signed != self._plan_to_replace and not edited
            else SUMMARY
        )
        self.views.setCurrentIndex(usual if self._view_next is None else self._view_next)
        self.suggestion, self._view_next = suggestion, None
        if draft := self.draft:
            self.editor.load(suggestion, draft)
            self.gain.setValue(draft.wanted_gain)
        self._course, self._changes = label(), label()
        fill(self._summary, *self._summary_cards(snapshot, suggestion), None)
        self.views.show()
        self._render()

    def _summary_cards(self, snapshot: PatientSnapshot, suggestion: Suggestion) -> list[Part]:
        decision = suggestion.screening.decision
        parts: list[Part] = [label(decision.label, "verdict", tone=DECISION_TONES[decision])]
        if suspended := snapshot.plan_that_is(Status.SUSPENDED):
            if decision is Decision.GO:
                parts = [label("A new plan is needed", "verdict", tone="caution")]
            why = suspended.reasons[0]
            parts.append(label(f"The signed plan is suspended. {why}", "banner", tone="danger"))
        if suggestion.screening.interim:
            words = "A gentle interim plan may be signed. Send the doctor the letter too."
            parts.append(label(words, "banner", tone="plain"))
        if suggestion.signed:
            parts.append(card(label("Changed from the signed plan", "heading"), self._changes))
        parts += screening_cards(suggestion)
        if suggestion.draft:
            basis = (label(each, "muted") for each in suggestion.basis)
            parts.append(card(label("Plan", "heading"), self._course, *basis))
        if not suggestion.draft or unconfirmed(snapshot):
            parts.append(
                button_row("Open the assessment", lambda: self.go_to.emit(TabKey.ASSESSMENT))
            )
        return parts

    def _edited(self, draft: Draft) -> None:
        if self.snapshot:
            self.unsigned[self.snapshot.patient.patient_id] = draft
            self._rendering.cancel()
            self.paper.mark_out_of_date()
            self._typing.start()

    def _replace_draft(self, draft: Draft) -> None:
        if self.suggestion:
            self.editor.load(self.suggestion, draft)
            self._edited(draft)

    def _copy(self, signed: Draft) -> None:
        self._replace_draft(replace(signed, reason="", wanted_gain=self.gain.value()))
        self.views.setCurrentIndex(EDIT)

    def _suggest_again(self) -> None:
        """Suggests a plan from the answers alone, without the signed plan's or any other edits."""
        snapshot, suggestion, draft = self.snapshot, self.suggestion, self.draft
        if snapshot is None or suggestion is None or draft is None:
            return
        edited = snapshot.patient.patient_id in self.unsigned or suggestion.signed
        if edited and not confirm(self, "Replace the edits with a new suggestion?", "Replace"):
            return

        def show(found: Suggestion) -> None:
            if fresh := found.afresh or found.draft:
                kept = replace(fresh, goal=draft.goal, note=draft.note)
                self.unsigned[snapshot.patient.patient_id] = kept
                if kept == found.draft:
                    del self.unsigned[snapshot.patient.patient_id]
            self._show(snapshot, found)

        self._view_next = EDIT
        self._suggest(snapshot, self.gain.value(), show)

    def _render(self) -> None:
        snapshot, suggestion = self.snapshot, self.suggestion
        draft = None if self.views.currentIndex() == LETTER else self.draft
        self._typing.stop()
        if snapshot is None or suggestion is None:
            return
        self._rendering.cancel()
        self.paper.mark_out_of_date()
        self.paper.banner.say()
        signed = self.history.table.selected_item if self.views.currentIndex() == SIGNED else None
        make: Callable[[], Document] = partial(printing.letter_document, snapshot)
        if signed:
            patient_id, number = snapshot.patient.patient_id, signed.signed.number
            make = partial(printing.signed_document, self.clinic, patient_id, number)
        elif draft:
            try:
                plan = plan_from(suggestion, draft)
                energy = weekly_energy(plan, suggestion.chart)
                self._course.setText(f"{describe_course(plan)}\n{energy}".strip())
                self._changes.setText(describe_changes(suggestion, draft))
            except UserError as error:
                self.paper.show()
                self.paper.show_document(None)
                self.paper.banner.say(f"{error}\nChange this under Edit.")
                return
            waiting = (each.text for each in unsettled(snapshot)[:MOST_UNSETTLED])
            notes = [unconfirmed(snapshot), *waiting, *beyond(draft, suggestion)]
            self.paper.banner.say("\n".join(filter(None, notes)), "caution")
            make = partial(printing.draft_document, suggestion, snapshot.settings, draft)
        visible = bool(signed) or suggestion.screening.decision is not Decision.INCOMPLETE
        self.paper.setVisible(visible)
        if visible:
            to_sign = bool(draft and not signed)
            self._rendering.start(
                lambda _: make(), partial(self.paper.show_document, to_sign=to_sign)
            )

    def _reload_here(self) -> None:
        if self.snapshot and self.draft and self.draft.wanted_gain != USUAL_GAIN:
            self.unsigned[self.snapshot.patient.patient_id] = self.draft
        self._view_next = self.views.currentIndex()
        self.changed.emit()

    def _sign(self) -> None:
        if self.snapshot and (missing := unconfirmed(self.snapshot)):
            if ask(self, missing, {True: "Open the assessment", False: "Cancel"}):
                self.go_to.emit(TabKey.ASSESSMENT)
            return
        if self.snapshot and (waiting := unsettled(self.snapshot)):
            question = waiting[0].question
            action = "Open the assessment" if question else "Open the diary"
            if not ask(self, waiting[0].text, {True: action, False: "Cancel"}):
                return
            if question:
                self.question_wanted.emit(question)
            else:
                self.go_to.emit(TabKey.DIARY)
            return
        self.paper.ensure_phones_then(self._ask_questions)

    def _ask_questions(self) -> None:
        if self.snapshot and self.snapshot.screening.questions:
            answered, skipped = self._reload_here, self._confirm_signing
            QuestionsDialog(self, self.clinic, self.snapshot, answered, skipped).open()
        else:
            self._confirm_signing()

    def _confirm_signing(self) -> None:
        snapshot, suggestion, draft = self.snapshot, self.suggestion, self.draft
        if snapshot is None or suggestion is None or draft is None:
            return

        def signed(_: SignedPlan) -> None:
            self.unsigned.pop(snapshot.patient.patient_id, None)
            self.changed.emit()
            self.paper.after_refresh = self.paper.print_now

        dialog = SignDialog(
            self, self.clinic, snapshot, draft, list(beyond(draft, suggestion)), signed
        )
        dialog.rejected.connect(self._reload_here)  # it may have been refused as out of date
        dialog.limits_wanted.connect(lambda: self.question_wanted.emit("restrictions"))
        dialog.open()

    def _list_templates(self) -> None:
        def add(menu: QMenu, name: str, action: Callable[[], object]) -> None:
            menu.addAction(name.replace("&", "&&")).triggered.connect(lambda: action())

        def use(template: Draft) -> None:
            if self.draft:
                self._replace_draft(with_template(self.draft, template))

        menu, saved = self._templates.menu(), prescribing.templates(self.clinic)
        menu.clear()
        for name, template in saved.items():
            add(menu, name, partial(use, template))
        menu.addSeparator()
        add(menu, "Save this plan as a template…", self._save_template)
        if saved:
            removals = menu.addMenu("Delete")
            for name in saved:
                add(removals, name, partial(self._delete_template, name))

    def _delete_template(self, name: str) -> None:
        if confirm(self, f"Delete the template “{name}”, for everyone?", "Delete"):
            prescribing.delete_template(self.clinic, name)

    def _save_template(self) -> None:
        name, accepted = QInputDialog.getText(
            self, "Save a template", "Its name, without any patient's:"
        )
        taken = name.strip().lower() in map(str.lower, prescribing.templates(self.clinic))
        if (
            not accepted
            or self.draft is None
            or (taken and not confirm(self, f"Replace “{name}”?", "Replace"))
        ):
            return
        try:
            prescribing.save_template(self.clinic, name, self.draft)
        except UserError as error:
            self.paper.banner.show_error(error)
        else:
            self.paper.banner.say(f"Saved the template “{name.strip()}”.", "good")

    def start_draft(self) -> None:
        """Shows the suggestion even though a signed plan is current.

        It goes on doing so after a visit to the assessment.
        """
        if self.snapshot and self.snapshot.latest_plan:
            self._plan_to_replace = self.snapshot.latest_plan.signed
        if self.suggestion:
            self.views.setCurrentIndex(SUMMARY)
