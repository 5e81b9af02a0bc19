"""Loads the four trained networks, and predicts with them."""

import copy
from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from safetensors.numpy import load
from torch import nn

from core.models.device import device_for, memory_explained, torch_device
from core.models.energy.bouts import NETWORKS
from core.models.energy.networks import build
from core.models.energy.scaling import BoutScaling
from core.models.trained import TrainedModel

FILE = "energy.safetensors"
_BATCH = 16_384


@dataclass(frozen=True, eq=False)
class Networks:
    scaling: BoutScaling
    by_name: dict[str, nn.Module]  # on the CPU

    def kcal(self, name: str, inputs: np.ndarray, device: str = "auto") -> np.ndarray:
        """Returns the named network's kcal for each bout, which is never below zero."""
        device = torch_device(device_for(len(inputs)) if device == "auto" else device)
        with memory_explained():
            network = copy.deepcopy(self.by_name[name]).to(device)
            parts = torch.split(torch.from_numpy(self.scaling.scaled(inputs)), _BATCH)
            scaled = torch.cat([network(part.to(device)) for part in parts]).cpu().numpy()
        mean, spread = self.scaling.kcal
        return np.maximum(scaled[:, 0].astype(float) * spread + mean, 0)


@cache
def loaded(trained: TrainedModel) -> Networks:
    """Returns the networks in these files, which are built once for each version."""
    parts: dict[str, dict[str, np.ndarray]] = {}
    for key, value in load(trained.files[FILE]).items():
        part, _, inner = key.partition(".")
        parts.setdefault(part, {})[inner] = value
    by_name = {name: build(name).requires_grad_(False) for name in NETWORKS}
    for name, network in by_name.items():
        network.load_state_dict({key: torch.tensor(value) for key, value in parts[name].items()})
    return Networks(BoutScaling(**parts["scaling"]), by_name)
