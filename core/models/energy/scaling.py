"""Z-scores, and what the training bouts covered. Both travel with the networks."""

from dataclasses import dataclass

import numpy as np

from core.models.energy.bouts import INPUTS, TEMPERATURE, features, without_temperature

ODD_MIX = "an unusual mix of values"
_LABELS = [each.label.lower() for each in INPUTS.values()]


@dataclass(frozen=True, eq=False)
class Scaling:
    features: np.ndarray  # rows: mean, SD
    kcal: np.ndarray  # mean, SD
    ranges: np.ndarray  # rows: each input's lowest and highest, NaN if it was never given
    precision: np.ndarray  # of the scaled features, for the Mahalanobis distance
    farthest: np.ndarray  # that distance, squared, for the oddest training bout

    def scaled(self, inputs: np.ndarray) -> np.ndarray:
        """A missing temperature becomes the mean, and the last feature tells the two apart."""
        if np.isnan(self.ranges[0, TEMPERATURE]):
            inputs = without_temperature(inputs)
        return z_scores(features(inputs), self.features).astype(np.float32)

    def unfamiliar(self, inputs: np.ndarray) -> list[str]:
        """For each bout, how it is unlike the training bouts, or ""."""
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
    return np.nan_to_num((values - scale[0]) / scale[1])


def squared_distance(scaled: np.ndarray, precision: np.ndarray) -> np.ndarray:
    return (scaled @ precision * scaled).sum(1)
