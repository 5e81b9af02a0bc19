"""Defines the paper's three feed-forward networks and a recurrent one. Each gives scaled kcal."""

from itertools import pairwise

import torch
from torch import nn

from core.models.energy.bouts import FEATURES

WIDTHS = {"ann": (256, 128), "dnn": (256, 128, 64, 32), "rnn": (256, 256, 128)}
SLICES, STATE = 4, 64


class BoutGru(nn.Module):
    """Steps through a bout in equal slices, and adds up their energy. A bout has only its mean
    heart rate, so the slices differ only in the time gone by and the state carried over."""

    def __init__(self) -> None:
        super().__init__()
        self.cell = nn.GRUCell(FEATURES + 1, STATE)
        self.head = nn.Linear(STATE, 1)

    def forward(self, bouts: torch.Tensor) -> torch.Tensor:
        """Returns each bout's scaled kcal."""
        states = [bouts.new_zeros(len(bouts), STATE)]
        for done in range(1, SLICES + 1):
            step = nn.functional.pad(bouts, (0, 1), value=done / SLICES)
            states.append(self.cell(step, states[-1]))
        return self.head(torch.stack(states[1:])).sum(0)


def build(name: str) -> nn.Module:
    """Returns the named network, untrained."""
    if name == "gru":
        return BoutGru()
    layers = [nn.Linear(*pair) for pair in pairwise((FEATURES, *WIDTHS[name]))]
    layers[0].weight.data *= 0.3  # it starts smoother, so has fewer random kinks to unlearn
    hidden = (part for layer in layers for part in (layer, nn.ReLU(inplace=True)))
    return nn.Sequential(*hidden, nn.Linear(WIDTHS[name][-1], 1))
