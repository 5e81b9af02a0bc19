"""Defines the paper's network: embedding, residual layers, attention and two heads."""

from dataclasses import fields

import numpy as np
import torch
from safetensors.numpy import load, save
from torch import Tensor, nn

from core.lab.devices import one_thread
from core.lab.evaluation.networks import FittedNetwork
from core.lab.evaluation.task import Encoder

EMBEDDING, HIDDEN, HEADS, DROPOUT = 64, 128, 4, 0.3
FILE = "attention.safetensors"


class AttentionNetwork(nn.Module):
    """Predicts a class and calories, with attention over the features.

    The paper attends over one vector, which does nothing. Here that vector is the query, and each
    feature has a token of its own, so each has a weight.
    """

    def __init__(self, shape: tuple[int, int], outputs: int) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.empty(*shape, EMBEDDING).uniform_(-0.3, 0.3))
        self.normalise = nn.BatchNorm1d(EMBEDDING)
        self.first, self.second = nn.Linear(EMBEDDING, HIDDEN), nn.Linear(HIDDEN, HIDDEN)
        self.widen = nn.Linear(EMBEDDING, HIDDEN, bias=False)  # 64 cannot be added to 128
        self.query = nn.Linear(HIDDEN, EMBEDDING)
        self.key, self.value = nn.Linear(EMBEDDING, EMBEDDING), nn.Linear(EMBEDDING, EMBEDDING)
        self.mix = nn.Linear(EMBEDDING, HIDDEN)
        self.class_head, self.calorie_head = nn.Linear(HIDDEN, outputs - 1), nn.Linear(HIDDEN, 1)

    def forward(self, encoded: Tensor) -> Tensor:
        features = self.attend(encoded)[0]
        return torch.cat([self.class_head(features), self.calorie_head(features)], 1)

    def attend(self, encoded: Tensor) -> tuple[Tensor, Tensor]:
        """Returns what the heads read, and the attention as [row, feature, head]."""
        terms = torch.einsum("nfc,fce->nfe", encoded, self.embedding)
        # The terms add up to the paper's dense layer. Kept apart, they are the tokens.
        embedded = self._drop(self.normalise(terms.sum(1).relu()))
        deep = self.widen(embedded) + self._drop(self.first(embedded).relu())
        deep = deep + self._drop(self.second(deep).relu())
        tokens, size = terms.relu(), EMBEDDING // HEADS
        query = self.query(deep).view(-1, 1, HEADS, size)
        key, value = (
            layer(tokens).view(*tokens.shape[:2], HEADS, size) for layer in (self.key, self.value)
        )
        scores = (query * key).sum(3) / size**0.5
        weights = scores.masked_fill(encoded[:, :, -1:] == 0, -1e9).softmax(1)
        attended = (weights[..., None] * value).sum(1).flatten(1)
        return deep + self._drop(self.mix(attended)), weights

    def _drop(self, values: Tensor) -> Tensor:
        """Works as nn.Dropout does, whose Bernoulli draws are slow on a CPU."""
        if not self.training:
            return values
        return values * torch.rand_like(values).ge_(DROPOUT).div_(1 - DROPOUT)


@one_thread()
def attention_map(model: FittedNetwork, inputs: np.ndarray) -> np.ndarray:
    """Returns each head's mean weight on each feature."""
    assert isinstance(model.network, AttentionNetwork)
    with torch.no_grad():
        weights = model.network.attend(model.encoded(inputs))[1]
    return weights.mean(0).T.cpu().numpy()


def to_bytes(model: FittedNetwork) -> bytes:
    """Returns the weights and scaling as a safetensors file."""
    arrays = {name: each.cpu().numpy() for name, each in model.network.state_dict().items()}
    return save(arrays | {f"scaling.{name}": each for name, each in vars(model.scaling).items()})


def from_bytes(stored: bytes, device: str = "cpu") -> FittedNetwork:
    """Reads what `to_bytes` wrote."""
    arrays = load(stored)
    scaling = Encoder(*(arrays.pop(f"scaling.{each.name}") for each in fields(Encoder)))
    network = AttentionNetwork(scaling.shape, len(arrays["class_head.bias"]) + 1)
    network.load_state_dict({name: torch.tensor(each) for name, each in arrays.items()})
    return FittedNetwork(network.to(device).eval(), scaling)
