"""The risk model's arithmetic: from rows of inputs to log-odds and their SHAP values."""

import json
from dataclasses import asdict, dataclass, field

import numpy as np

from core.models.risk.optional import OPTIONAL
from core.models.risk.shallow_trees import ShallowTrees
from core.models.risk.terms import Term, context_of


@dataclass(frozen=True)
class RiskTrees:
    """Clinical trees give the log-odds, and each optional input that is present adds its term."""

    clinical: ShallowTrees
    terms: dict[str, Term] = field(default_factory=dict)
    line: tuple[float, float] = (0, 1)  # the intercept and slope of a clinic's recalibration
    # A model that 0.2.1 trained has no terms. With steps and cadence it scales the clinical trees
    # and adds these.
    scale: float = 1
    steps: ShallowTrees | None = None

    def margin(self, inputs: np.ndarray, optional: np.ndarray | None = None) -> np.ndarray:
        """Returns each row's log-odds. `optional` has a column for each of OPTIONAL, or NaN."""
        margin = self.clinical.margin(inputs)
        if optional is not None:
            margin = margin + self.term_values(inputs, margin, optional).sum(axis=1)
            if self.steps and (walks := ~np.isnan(optional[:, -1])).any():
                margin[walks] = margin[walks] * self.scale + self.steps.margin(optional[walks, -2:])
        return self.line[0] + self.line[1] * margin

    def term_values(
        self, inputs: np.ndarray, margin: np.ndarray, optional: np.ndarray
    ) -> np.ndarray:
        """Returns what each optional input adds to the clinical trees' `margin`."""
        context, values = context_of(inputs, margin), np.zeros(optional.shape)
        for at, each in enumerate(OPTIONAL):
            if term := self.terms.get(each.name):
                values[:, at] = term.value(optional[:, at], context)
        return values

    def explain(self, inputs: np.ndarray, optional: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Returns each row's baseline, and what each input adds to it to make `margin`.

        The columns are CLINICAL and then OPTIONAL. An input that is absent or not weighed has NaN.
        """
        start, shares = self.clinical.shap_values(inputs)
        baselines = np.full(len(inputs), start)
        added = self.term_values(inputs, start + shares.sum(axis=1), optional)
        added[np.isnan(optional) | [each.name not in self.terms for each in OPTIONAL]] = np.nan
        if self.steps and (walks := ~np.isnan(optional[:, -1])).any():
            step_start, added[walks, -2:] = self.steps.shap_values(optional[walks, -2:])
            baselines[walks] = start * self.scale + step_start
            shares[walks] *= self.scale
        intercept, slope = self.line
        return intercept + slope * baselines, slope * np.hstack([shares, added])

    @classmethod
    def read(cls, stored: bytes) -> "RiskTrees":
        """Reads what `to_json` wrote, or the list of three that 0.2.1 did."""
        parts = json.loads(stored)
        if isinstance(parts, list):
            clinical, scale, steps = parts
            return cls(ShallowTrees(clinical), scale=scale, steps=steps and ShallowTrees(steps))
        terms = {name: Term(**each) for name, each in parts["terms"].items()}
        return cls(ShallowTrees(parts["clinical"]), terms, tuple(parts["line"]))

    def to_json(self) -> bytes:
        """Returns the trees, the terms and the recalibration as one line of JSON."""
        terms = {name: asdict(each) for name, each in self.terms.items()}
        parts = {"clinical": self.clinical.parsed, "terms": terms, "line": self.line}
        return json.dumps(parts, separators=(",", ":")).encode()
