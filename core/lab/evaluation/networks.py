"""Fits any network to a LearningTask in one way, so that comparisons differ only in the network."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from core.lab.devices import one_thread
from core.lab.evaluation.task import Encoder, LearningTask, Predictions, Rows
from core.lab.evaluation.training_loop import stop_early, to_tensors, train_epochs
from core.lab.run import Watch, unwatched

# From the encoded inputs' shape and the number of outputs: a logit a class, then the amount.
Build = Callable[[tuple[int, int], int], nn.Module]
DECAY, PATIENCE = 1e-5, 10  # the risk paper's weight decay, and its patience in epochs
CHUNK = 1024  # rows. Twice as many take the attention network longer a row


@dataclass(frozen=True)
class Schedule:
    """Says how long and how fast a network learns."""

    epochs: int
    batch: int = 256
    rate: float = 5e-3
    annealed: bool = True  # the rate rises and falls once, which needs far fewer epochs


@dataclass(frozen=True)
class FittedNetwork:
    """Predicts with a trained network, when it is called with rows of inputs."""

    network: nn.Module
    scaling: Encoder

    def encoded(self, inputs: np.ndarray) -> Tensor:
        """Returns the encoded inputs, on the network's device."""
        device = next(self.network.parameters()).device
        return torch.from_numpy(self.scaling.encode(inputs)).to(device)

    @one_thread()
    def __call__(self, inputs: np.ndarray) -> Predictions:
        outputs = _outputs(self.network, self.encoded(inputs)).cpu()
        mean, spread = self.scaling.amount
        return Predictions(
            outputs[:, :-1].double().softmax(1).numpy(), outputs[:, -1].numpy() * spread + mean
        )


def joint_loss(outputs: Tensor, label: Tensor, amount: Tensor, weight: Tensor) -> Tensor:
    """Returns cross-entropy plus absolute error, each averaged over the rows with its target."""
    entropy = nn.functional.cross_entropy(
        outputs[:, :-1], label.nan_to_num().long(), reduction="none"
    )
    error = (outputs[:, -1] - amount.nan_to_num()).abs()
    return _mean(entropy, weight * ~label.isnan()) + _mean(error, weight * ~amount.isnan())


def _mean(values: Tensor, weight: Tensor) -> Tensor:
    return (values * weight).sum() / weight.sum().clamp(min=1e-9)


@one_thread()
def fit_network(
    build: Build, schedule: Schedule, task: LearningTask, seed: int, watch: Watch = unwatched
) -> FittedNetwork:
    """Fits with Adam, and keeps the epoch that did best on the stopping rows.

    `watch` is given their loss after each epoch.
    """
    scaling = Encoder.of(task)
    training = _tensors(task.training, scaling, task.device)
    stopping, *targets = _tensors(task.stopping, scaling, task.device)
    # Even batches, because batch normalisation cannot learn from a last one of a single row.
    batches = math.ceil(len(task.training) / schedule.batch)

    def batch_losses(epoch: int) -> Iterator[Tensor]:
        order = torch.randperm(len(task.training)).to(task.device)
        for step, rows in enumerate(order.tensor_split(batches)):
            done = (epoch + (step + 0.5) / batches) / schedule.epochs
            if schedule.annealed:
                adam.param_groups[0]["lr"] = schedule.rate * min(10 * done, 1 - done)
            inputs, *wanted = (each[rows] for each in training)
            yield joint_loss(network(inputs), *wanted)

    def validate(epoch: int, _: float) -> float:
        watch(epoch, loss := float(joint_loss(_outputs(network, stopping), *targets)))
        return loss

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = build(scaling.shape, task.classes + 1).to(task.device)
        adam = torch.optim.Adam(network.parameters(), schedule.rate, weight_decay=DECAY, fused=True)
        losses = train_epochs(network, adam, batch_losses, schedule.epochs)
        stop_early(network, losses, validate, PATIENCE)
    return FittedNetwork(network.eval(), scaling)


def _tensors(rows: Rows, scaling: Encoder, device: str) -> list[Tensor]:
    amount = (rows.amount - scaling.amount[0]) / scaling.amount[1]
    return to_tensors(device, scaling.encode(rows.inputs), rows.label, amount, rows.weight)


def _outputs(network: nn.Module, encoded: Tensor) -> Tensor:
    network.eval()
    with torch.no_grad():
        return torch.cat([network(chunk) for chunk in torch.split(encoded, CHUNK)])
