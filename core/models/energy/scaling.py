"""Scales bouts for the networks, and tells when a bout is unlike those that they trained on."""

from dataclasses import dataclass

import numpy as np

from core.models.energy.bouts import INPUTS, TEMPERATURE, features, without_temperature

ODD_MIX = "an unusual mix of values"
_LABELS = [each.label.lower() for each in INPUTS.values()]


@dataclass(frozen=True, eq=False)
class BoutScaling:
    features: np.ndarray  # rows: mean, SD
    kcal: np.ndarray  # mean, SD
    ranges: np.ndarray  # rows: each input's lowest and highest, NaN if it was never given
    precision: np.ndarray  # of the scaled features, for the Mahalanobis distance
    farthest: np.ndarray  # that distance, squared, for the oddest training bout

    def scaled(self, inputs: np.ndarray) -> np.ndarray:
        """Returns z-scores.

        A missing temperature becomes the mean, and the last feature marks it.
        """
        if np.isnan(self.ranges[0, TEMPERATURE]):
            inputs = without_temperature(inputs)
        return z_scores(features(inputs), self.features).astype(np.float32)

    def unfamiliar(self, inputs: np.ndarray) -> list[str]:
        """Says how each bout is unlike the training bouts, or gives "" for it."""
        low, high = self.ranges
        outside = (inputs < low) | (inputs > high)
        # Values that are each in range can still be new together, such as short and heavy.
        odd = squared_distance(self.scaled(inputs), self.precision) > self.farthest[0] * 1.001
        words = np.array(
            [
                f"{label} ({a:.4g}-{b:.4g} {spec.unit})" if spec.unit else label
                for label, a, b, spec in zip(_LABELS, low, high, INPUTS.values(), strict=True)
            ]
        )
        return [
            ", ".join(words[which]) or (ODD_MIX if mixed else "")
            for which, mixed in zip(outside, odd, strict=True)
        ]


def z_scores(values: np.ndarray, scale: np.ndarray) -> np.ndarray:
    """Returns z-scores, with 0 for what is missing. The rows of `scale` are the mean and the SD."""
    return np.nan_to_num((values - scale[0]) / scale[1])


def squared_distance(scaled: np.ndarray, precision: np.ndarray) -> np.ndarray:
    """Returns each row's squared Mahalanobis distance from the training bouts' mean."""
    return (scaled @ precision * scaled).sum(1)
