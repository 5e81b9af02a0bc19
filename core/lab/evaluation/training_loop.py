"""Runs the gradient descent and early stopping of every network that Adam trains."""

import copy
import math
from collections.abc import Callable, Iterable, Iterator

import numpy as np
import torch
from torch import Tensor, nn


def train_epochs(
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    batch_losses: Callable[[int], Iterator[Tensor]],
    epochs: int,
) -> Iterator[float]:
    """Yields each epoch's mean training loss, with the network in evaluation mode.

    `batch_losses` is given the epoch, counted from 0, and yields the loss of each batch. The
    optimiser steps at each yield, so the generator can set the learning rate before it and read
    the new weights after it.
    """
    for epoch in range(epochs):
        network.train()
        losses = []
        for loss in batch_losses(epoch):
            optimiser.zero_grad()
            torch.autograd.backward(loss)
            optimiser.step()
            losses.append(loss.detach())
        network.eval()
        yield torch.stack(losses).mean().item()


def stop_early(
    network: nn.Module,
    training_losses: Iterable[float],
    validate: Callable[[int, float], float],
    patience: int,
) -> None:
    """Trains until `patience` epochs bring no better validation loss, and keeps the best weights.

    `training_losses` comes from `train_epochs`. `validate` is given the epoch, counted from 1,
    and its training loss, and returns the validation loss.
    """
    best, lowest, best_epoch = copy.deepcopy(network.state_dict()), math.inf, 0
    for epoch, training_loss in enumerate(training_losses, 1):
        with torch.no_grad():
            loss = validate(epoch, training_loss)
        if loss < lowest:
            best, lowest, best_epoch = copy.deepcopy(network.state_dict()), loss, epoch
        elif epoch - best_epoch >= patience:
            break
    network.load_state_dict(best)


def to_tensors(device: str, *arrays: np.ndarray) -> list[Tensor]:
    """Copies arrays to a device in single precision, because MPS has no float64."""
    return [torch.tensor(each, dtype=torch.float32, device=device) for each in arrays]
