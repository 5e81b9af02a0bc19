"""Fitting one network: Adam on squared error, as in the paper, with averaged weights."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from core.lab.energy.training_set import Bouts
from core.models.energy.bouts import without_temperature
from core.models.energy.networks import build
from core.models.energy.scaling import BoutScaling

RATE, BATCH, EPOCHS, PATIENCE = 6e-3, 128, 80, 25
LEAST_BATCHES = 10  # in an epoch, so that a small clinic's network still gets enough steps
BETAS, AVERAGED_STEPS = (0.9, 0.95), 30


@dataclass(frozen=True)
class Examples:
    """Scaled, and on the device. Inputs are [with or without temperature, bout, feature]."""

    inputs: torch.Tensor
    kcal: torch.Tensor


def examples(bouts: Bouts, rows: np.ndarray, scaling: BoutScaling, device: str) -> Examples:
    given = bouts.inputs[rows]
    inputs = np.stack([scaling.scaled(given), scaling.scaled(without_temperature(given))])
    kcal = (bouts.kcal[rows, None] - scaling.kcal[0]) / scaling.kcal[1]
    return Examples(*(torch.tensor(a, dtype=torch.float32, device=device) for a in (inputs, kcal)))


def epochs_of(
    name: str, training: Examples, seed: int, epochs: int = EPOCHS
) -> Iterator[tuple[nn.Module, torch.Tensor]]:
    """After each epoch, the network and its training loss. The network is a running average of
    the weights, which takes out the noise of a high learning rate."""
    device, count = training.kcal.device, len(training.kcal)
    torch.manual_seed(seed)
    learner = build(name).to(device)
    average = copy.deepcopy(learner).requires_grad_(False)
    weights, averaged = tuple(learner.parameters()), tuple(average.parameters())
    adam = torch.optim.Adam(weights, RATE, BETAS, fused=True)
    size = min(BATCH, math.ceil(count / LEAST_BATCHES))
    step, steps = 0, epochs * math.ceil(count / size)
    # Half of each epoch's bouts, drawn afresh, lose their temperature.
    hidden = torch.arange(count, device=device) % 2
    for _ in range(epochs):
        order = torch.randperm(count, device=device)
        inputs, kcal = training.inputs[hidden, order], training.kcal[order]
        losses = []
        for batch, wanted in zip(torch.split(inputs, size), torch.split(kcal, size), strict=True):
            adam.param_groups[0]["lr"] = RATE * (1 - step / steps)
            adam.zero_grad()
            loss = nn.functional.mse_loss(learner(batch), wanted)
            torch.autograd.backward(loss)
            adam.step()
            losses.append(loss.detach())
            with torch.no_grad():
                torch._foreach_lerp_(averaged, weights, max(1 / AVERAGED_STEPS, 9 / (step + 9)))
            step += 1
        yield average, torch.stack(losses).mean()


def fit(
    name: str,
    training: Examples,
    stopping: Examples,
    seed: int,
    epochs: int,
    watch: Callable[[int, float, float], None],
) -> nn.Module:
    """The best epoch's network, on the CPU. `watch` hears each epoch and its two losses."""
    best, lowest, best_epoch = build(name).requires_grad_(False), math.inf, 0
    best.to(training.kcal.device)
    for epoch, (network, loss) in enumerate(epochs_of(name, training, seed, epochs), 1):
        error = (network(stopping.inputs.flatten(0, 1)) - stopping.kcal.repeat(2, 1)).square()
        watch(epoch, loss.item(), held := error.mean().item())
        if held < lowest:
            best.load_state_dict(network.state_dict())
            lowest, best_epoch = held, epoch
        elif epoch - best_epoch >= PATIENCE:
            break
    return best.cpu()
