"""A study's rules, and exporting a cohort."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from core.cohort.rules import PRESETS, RANGES, StudyRules
from core.cohort.scope import Scope
from core.errors import FieldError
from core.store.clinic import Clinic
from core.workflows.cohort import exports, study
from gui.tasks import wait_for
from gui.widgets.basics import label, panel, row
from gui.widgets.dialogs import confirm, tell
from gui.widgets.files import TABLE_FORMATS, folder_to_make
from gui.widgets.form import Choice, FormDialog, Number


class RulesDialog(FormDialog):
    def __init__(self, parent: QWidget, clinic: Clinic, scope: Scope) -> None:
        self._clinic, self._study = clinic, str(scope.study)
        self.preset = Choice(
            {**{rules: words for words, rules in PRESETS.values()}, None: "Our own"}
        )
        self.numbers = {
            name: Number(each.low, each.high, each.low) for name, each in RANGES.items()
        }
        self.count_rule = Choice({"choi": "Choi 2011", "troiano": "Troiano 2008"})
        fields: dict[str, tuple[str, QWidget]] = {"preset": ("Start from", self.preset)}
        for name, number in self.numbers.items():
            number.setSuffix(f" {RANGES[name].unit}")
            fields[name] = RANGES[name].label, number
        fields["count_rule"] = "ActiGraph non-wear, at import", self.count_rule
        note = label(
            "Every participant's days are worked out again. Exports record these.", "muted"
        )
        super().__init__(parent, f"Rules of {scope.study}", fields, "Save", note)
        self._seen = study.rules_of(clinic, scope)
        self._show(self._seen)
        self.preset.chosen.connect(self._show)
        self.count_rule.chosen.connect(self._name_preset)
        for number in self.numbers.values():
            number.valueChanged.connect(self._name_preset)

    def _rules(self) -> StudyRules:
        values = {name: number.value() for name, number in self.numbers.items()}
        return StudyRules.of({**values, "count_rule": self.count_rule.value})

    def _show(self, rules: StudyRules | None) -> None:
        if rules:
            self.count_rule.choose(rules.count_rule)
            for name, number in self.numbers.items():
                number.setValue(rules.flat()[name])
            self._name_preset()

    def _name_preset(self) -> None:
        self.preset.choose(rules if (rules := self._rules()) in self.preset.values else None)

    def submit(self) -> None:
        study.change_rules(self._clinic, self._study, self._rules(), self._seen)
        self.accept()


class ExportDialog(FormDialog):
    def __init__(self, parent: QWidget, clinic: Clinic, scope: Scope) -> None:
        self._clinic, self._scope = clinic, scope
        self.tables = {name: QCheckBox(name.capitalize()) for name in exports.TABLES}
        for name, box in self.tables.items():
            box.setChecked(name in exports.ExportOptions.tables)
        self.suffix = Choice(
            {suffix: words.partition(" (")[0] for words, suffix in TABLE_FORMATS.items()}
        )
        self.excluded = Choice({False: "Those who meet the wear rules", True: "Everyone"})
        self.identified = Choice(
            {
                False: "De-identified: pseudonyms and made-up dates",
                True: "Identified: names and real dates",
            }
        )
        fields: dict[str, tuple[str, QWidget]] = {
            "tables": ("Tables", panel(row(*self.tables.values()))),
            "suffix": ("Format", self.suffix),
            "excluded": ("Days of", self.excluded),
            "identified": ("Privacy", self.identified),
        }
        note = label(
            f"{scope}. It makes a folder with the tables, a data dictionary, the rules and "
            "versions used, and a count of who was excluded.",
            "muted",
        )
        super().__init__(parent, "Export", fields, "Export…", note)

    def submit(self) -> None:
        tables = [name for name, box in self.tables.items() if box.isChecked()]
        if not tables:
            raise FieldError("tables", "Choose at least one table.")
        identified, excluded = bool(self.identified.value), bool(self.excluded.value)
        warning = (
            "These files will identify people, and will not be encrypted. The export is audited."
        )
        if identified and not confirm(self, warning, "Export identified"):
            return
        if folder := folder_to_make(self, "Name the new folder", "striderx-export"):
            wanted = exports.ExportOptions(
                tables, str(self.suffix.value), identified, excluded, for_excel=True
            )
            work = partial(exports.export_cohort, self._clinic, self._scope, wanted, folder)
            wait_for(self, "Exporting", work, partial(self._done, folder), self.form.refuse)

    def _done(self, folder: Path, _: object) -> None:
        tell(self, f"Exported to {folder}.")
        self.accept()
