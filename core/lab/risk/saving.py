"""Writes the risk model's trees in the form that `RiskTrees.read` reads."""

from core.models.risk.model import RiskTrees


def fit_to_json(fit: RiskTrees) -> bytes:
    """Returns one line of JSON: the clinical trees, their scale, and the trees for steps."""
    steps = fit.steps.stored if fit.steps else b"null"
    return b"[%s,%r,%s]" % (fit.clinical.stored, fit.scale, steps)
