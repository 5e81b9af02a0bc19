"""What a card keeps of a training itself: its learning curves, and a trace of its data."""

from dataclasses import replace

import numpy as np

from core.lab.run import Run
from core.models.card import Plot, fingerprint

FINGERPRINTS = 64


def with_curves(run: Run, title: str, across: str, loss: str) -> tuple[Run, Plot]:
    """The plot fills with whatever the returned run draws live."""
    plot = Plot(title, "curves", {}, [across, loss])

    def curve(name: str, step: float, value: float) -> None:
        steps, values = plot.series.setdefault(name, [[], []])
        steps.append(step)
        values.append(float(f"{value:.4g}"))
        run.curve(name, step, value)

    return replace(run, curve=curve), plot


def fingerprints(rows: np.ndarray) -> list[str]:
    """The lowest few, so that two sets that share many rows keep some of the same ones."""
    alike = np.nan_to_num(rows.astype("<f4"), nan=-1)
    return sorted({fingerprint(row.tobytes()) for row in alike})[:FINGERPRINTS]
