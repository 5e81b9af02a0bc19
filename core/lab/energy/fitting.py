"""Fits one network: Adam on squared error, as in the paper, with averaged weights."""

import copy
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import nn

from core.lab.energy.training_set import Bouts
from core.lab.evaluation.training_loop import stop_early, to_tensors, train_epochs
from core.models.energy.bouts import without_temperature
from core.models.energy.networks import build
from core.models.energy.scaling import BoutScaling

RATE, BATCH, EPOCHS, PATIENCE = 6e-3, 128, 80, 25
LEAST_BATCHES = 10  # in an epoch, so that a small clinic's network still gets enough steps
BETAS, AVERAGED_STEPS = (0.9, 0.95), 30


@dataclass(frozen=True)
class ScaledBouts:
    """Holds bouts on the device. Inputs are [with or without temperature, bout, feature]."""

    inputs: torch.Tensor
    kcal: torch.Tensor


def scale_bouts(bouts: Bouts, rows: np.ndarray, scaling: BoutScaling, device: str) -> ScaledBouts:
    """Returns these rows of the bouts, scaled and on the device."""
    given = bouts.inputs[rows]
    inputs = np.stack([scaling.scaled(given), scaling.scaled(without_temperature(given))])
    kcal = (bouts.kcal[rows, None] - scaling.kcal[0]) / scaling.kcal[1]
    return ScaledBouts(*to_tensors(device, inputs, kcal))


def start_training(
    name: str, training: ScaledBouts, seed: int, epochs: int = EPOCHS
) -> tuple[nn.Module, Iterator[float]]:
    """Returns a network, and an iterator that trains it for an epoch and yields the loss.

    The network is a running average of the weights, which takes out the noise of a high learning
    rate.
    """
    device, count = training.kcal.device, len(training.kcal)
    torch.manual_seed(seed)
    learner = build(name).to(device)
    average = copy.deepcopy(learner).requires_grad_(False)
    weights, averaged = tuple(learner.parameters()), tuple(average.parameters())
    adam = torch.optim.Adam(weights, RATE, BETAS, fused=True)
    size = min(BATCH, math.ceil(count / LEAST_BATCHES))
    batches = math.ceil(count / size)
    # Half of each epoch's bouts, drawn afresh, lose their temperature.
    hidden = torch.arange(count, device=device) % 2

    def batch_losses(epoch: int) -> Iterator[torch.Tensor]:
        order = torch.randperm(count, device=device)
        inputs, kcal = training.inputs[hidden, order], training.kcal[order]
        pairs = zip(torch.split(inputs, size), torch.split(kcal, size), strict=True)
        for step, (batch, wanted) in enumerate(pairs, epoch * batches):
            adam.param_groups[0]["lr"] = RATE * (1 - step / (epochs * batches))
            yield nn.functional.mse_loss(learner(batch), wanted)
            with torch.no_grad():
                torch._foreach_lerp_(averaged, weights, max(1 / AVERAGED_STEPS, 9 / (step + 9)))

    return average, train_epochs(learner, adam, batch_losses, epochs)


def fit(
    name: str,
    training: ScaledBouts,
    stopping: ScaledBouts,
    seed: int,
    epochs: int,
    watch: Callable[[int, float, float], None],
) -> nn.Module:
    """Returns the best epoch's network, on the CPU. `watch` hears each epoch and both losses."""
    network, losses = start_training(name, training, seed, epochs)

    def validate(epoch: int, training_loss: float) -> float:
        error = network(stopping.inputs.flatten(0, 1)) - stopping.kcal.repeat(2, 1)
        watch(epoch, training_loss, loss := error.square().mean().item())
        return loss

    stop_early(network, losses, validate, PATIENCE)
    return network.cpu()
