"""Lays out SHAP values as the steps of a waterfall chart."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.models.trees import Contribution


@dataclass(frozen=True)
class WaterfallStep:
    label: str
    start: float
    end: float


def waterfall(
    baseline: float, contributions: Sequence[Contribution], most: int
) -> list[WaterfallStep]:
    """Returns up to `most` steps, largest first. The rest share the last, so the total holds."""
    ranked = [(c.label, c.value) for c in sorted(contributions, key=lambda c: -abs(c.value))]
    if len(ranked) > most:
        rest = ranked[most - 1 :]
        ranked[most - 1 :] = [(f"{len(rest)} smaller factors", sum(value for _, value in rest))]
    steps, level = [], baseline
    for label, value in ranked:
        steps.append(WaterfallStep(label, level, level + value))
        level += value
    return steps
