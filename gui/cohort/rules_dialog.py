"""Edits a study's rules for wear and inclusion."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from core.cohort.rules import MVPA_CHOICES, PRESETS, RANGES, StudyRules
from core.cohort.scope import Scope
from core.lifelog.cut_points import CUT_POINTS
from core.lifelog.wear_site import SITES
from core.store.clinic import Clinic
from core.workflows.cohort import study
from gui.tasks import result_of
from gui.widgets.controls import label
from gui.widgets.form import Dropdown, Fields, FormDialog, NumberBox


class RulesDialog(FormDialog):
    """Asks for a study's rules, starting from a preset or from those in force."""

    def __init__(self, parent: QWidget, clinic: Clinic, scope: Scope) -> None:
        self._clinic, self._study = clinic, str(scope.study)
        self.preset = Dropdown(
            {**{rules: words for words, rules in PRESETS.values()}, None: "Our own"}
        )
        self.numbers = {
            name: NumberBox(each.low, each.high, each.low) for name, each in RANGES.items()
        }
        self.count_rule = Dropdown({"choi": "Choi 2011", "troiano": "Troiano 2008"})
        self.mvpa = Dropdown(MVPA_CHOICES)
        self.wear_site = Dropdown({"": "Not known", **SITES})
        titles = {key: each.title for key, each in CUT_POINTS.items()}
        self.cut_points = Dropdown({"": "The usual ones for each site", **titles})
        self.cut_points.setMinimumContentsLength(30)
        self.cut_points.setSizeAdjustPolicy(
            Dropdown.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.cut_points.view().setMinimumWidth(self.cut_points.view().sizeHintForColumn(0) + 30)
        for at, each in enumerate(CUT_POINTS.values(), 1):
            self.cut_points.setItemData(at, each.thresholds, Qt.ItemDataRole.ToolTipRole)
        fields: Fields = {"preset": ("Start from", self.preset)}
        for name, number in self.numbers.items():
            number.setSuffix(f" {RANGES[name].unit}")
            fields[name] = RANGES[name].label, number
        fields["count_rule"] = "ActiGraph non-wear, at import", self.count_rule
        fields["mvpa_choice"] = "Intensity is defined by", self.mvpa
        fields["wear_site"] = "Wear site, if none is given", self.wear_site
        fields["cut_points"] = "Accelerometer cut-points", self.cut_points
        self._seen = result_of(parent, study.rules_of, clinic, scope)
        in_force = MVPA_CHOICES[str(self._seen.wear.mvpa_definition)].lower()
        note = label(
            f"Intensity is now defined by {in_force}, and is blank on a day that cannot support "
            "that. The level model puts every device that gives steps by the minute on a Fitbit's "
            "scale. Phones and daily totals cannot show wear, so their steps decide. Every "
            "participant's days are worked out again, and exports record these rules.",
            "muted",
        )
        super().__init__(parent, f"Rules of {scope.study}", fields, "Save", note, width=760)
        self.wear_site.choose(self._seen.wear.wear_site)
        self.cut_points.choose(self._seen.wear.cut_points)
        self._show(self._seen)
        self.preset.chosen.connect(self._show)
        self.count_rule.chosen.connect(self._name_preset)
        self.mvpa.chosen.connect(self._name_preset)
        for number in self.numbers.values():
            number.valueChanged.connect(self._name_preset)

    def _rules(self) -> StudyRules:
        values = {name: number.value() for name, number in self.numbers.items()}
        return StudyRules.of(
            {**values, "count_rule": self.count_rule.value, "mvpa_choice": self.mvpa.value}
        )

    def _show(self, rules: StudyRules | None) -> None:
        if rules:
            self.count_rule.choose(rules.count_rule)
            self.mvpa.choose(rules.mvpa_choice)
            for name, number in self.numbers.items():
                number.setValue(rules.flat()[name])
            self._name_preset()

    def _name_preset(self) -> None:
        self.preset.choose(rules if (rules := self._rules()) in self.preset.values else None)

    def submit(self) -> None:
        """Saves the rules, unless someone else has changed them meanwhile."""
        site, cuts = str(self.wear_site.value), str(self.cut_points.value)
        rules = self._rules().for_accelerometers(site, cuts)
        result_of(self, study.change_rules, self._clinic, self._study, rules, self._seen)
        self.accept()
