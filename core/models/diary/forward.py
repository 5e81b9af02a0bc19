"""Runs the diary network in NumPy, so that reading an entry never waits for torch to load."""

from collections.abc import Mapping

import numpy as np

from core.models.diary.inputs import POOL, NetworkInputs

Weights = Mapping[str, np.ndarray]


def network_scores(weights: Weights, vectors: np.ndarray, inputs: NetworkInputs) -> np.ndarray:
    """Returns the same logits as the torch network in `core.lab.diary.network`."""

    def layer(name: str, values: np.ndarray) -> np.ndarray:
        flat = values.reshape(-1, values.shape[-1]) @ weights[f"{name}.weight"].T
        return flat.reshape(*values.shape[:-1], -1) + weights.get(f"{name}.bias", 0)

    def embedded(codes: np.ndarray) -> np.ndarray:
        own = weights["own.weight"][codes[..., 1]] + weights["marks.weight"][codes[..., 2]]
        return np.concatenate([vectors[codes[..., 0]], own], -1)

    def mean(codes: np.ndarray) -> np.ndarray:
        count = (codes[..., 1] > 0).sum(1, keepdims=True).clip(1)
        return embedded(codes).sum(1) / count.astype(np.float32)

    present = inputs.text[..., 1] > 0
    words = np.pad(embedded(inputs.text), ((0, 0), (1, 1), (0, 0)))
    windows = np.concatenate([words[:, :-2], words[:, 1:-1], words[:, 2:]], -1)
    local = np.maximum(layer("convolution", windows), 0) * present[..., None]
    pooled = local.reshape(len(local), -1, POOL, local.shape[-1]).max(2)
    present = present[:, ::POOL]
    read = [
        _lstm(weights, "onward", pooled, present),
        _lstm(weights, "backward", pooled[:, ::-1], present[:, ::-1]),
    ]
    context = layer("clock", inputs.clock) + layer("tags", mean(inputs.tags))
    if "place.weight" in weights:
        context += layer("place", mean(inputs.place))
    return layer("output", np.maximum(layer("joined", np.concatenate(read, -1)) + context, 0))


def _lstm(weights: Weights, name: str, steps: np.ndarray, present: np.ndarray) -> np.ndarray:
    """Runs one direction of the LSTM, and returns each unit's highest state along the text."""
    bias = weights[f"{name}.bias_ih_l0"] + weights[f"{name}.bias_hh_l0"]
    given = steps.reshape(-1, steps.shape[-1]) @ weights[f"{name}.weight_ih_l0"].T + bias
    given = given.reshape(*present.shape, -1)
    recurrent = weights[f"{name}.weight_hh_l0"].T
    state = cell = np.zeros((len(steps), len(recurrent)), np.float32)
    highest = state - 1
    for at in range(present.shape[1]):
        gates, here = given[:, at] + state @ recurrent, present[:, at, None]
        enter, keep, _, show = np.split(0.5 + 0.5 * np.tanh(gates / 2), 4, 1)
        cell = (keep * cell + enter * np.tanh(np.split(gates, 4, 1)[2])) * here
        state = show * np.tanh(cell)
        highest = np.where(here, np.maximum(highest, state), highest)
    return highest
