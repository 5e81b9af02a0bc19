"""Defines the paper's TS-CNN-BiLSTM."""

import numpy as np
import torch
from torch import Tensor, nn

from core.models.diary.inputs import CLOCK_FEATURES, OWN_VECTORS, POOL
from core.models.diary.negation import MARKS

OWN_WIDTH, FILTERS, STATE, JOINED = 24, 128, 64, 96
DROPOUT, WORD_DROPOUT = 0.2, 0.02


class DiaryNetwork(nn.Module):
    """Reads a text by embedding, convolution, pooling and a BiLSTM.

    The time, a photo's tags and, in the Geo variant only, the place join it before the output.
    """

    vectors: Tensor

    def __init__(self, vectors: np.ndarray, classes: int, with_place: bool) -> None:
        super().__init__()
        width = vectors.shape[1] + OWN_WIDTH
        self.register_buffer("vectors", torch.from_numpy(vectors), persistent=False)
        self.own = nn.Embedding(OWN_VECTORS, OWN_WIDTH, padding_idx=0)
        self.marks = nn.Embedding(MARKS, OWN_WIDTH, padding_idx=0)
        self.convolution = nn.Linear(3 * width, FILTERS)  # over three words at a time
        self.onward = nn.LSTM(FILTERS, STATE, batch_first=True)
        self.backward = nn.LSTM(FILTERS, STATE, batch_first=True)
        self.joined = nn.Linear(2 * STATE, JOINED)
        self.clock = nn.Linear(CLOCK_FEATURES, JOINED, bias=False)
        self.tags = nn.Linear(width, JOINED, bias=False)
        self.place = nn.Linear(width, JOINED, bias=False) if with_place else None
        self.output = nn.Linear(JOINED, classes)
        self.dropout = nn.Dropout(DROPOUT)
        # From zero, so that what training never sees has no say in an answer.
        for layer in (self.own, self.clock, self.tags, self.place):
            if layer is not None:
                nn.init.zeros_(layer.weight)

    def forward(self, text: Tensor, tags: Tensor, place: Tensor, clock: Tensor) -> Tensor:
        present = text[..., 1] > 0
        words = self._embedded(text)
        if self.training:
            words = words * (torch.rand_like(words[..., :1]) > WORD_DROPOUT)
            words = words * self.dropout(torch.ones_like(words[:, :1]))
        words = nn.functional.pad(words, (0, 0, 1, 1))
        windows = torch.cat([words[:, :-2], words[:, 1:-1], words[:, 2:]], -1)
        local = self.convolution(windows).relu() * present[..., None]
        pooled, present = local.unflatten(1, (-1, POOL)).max(2).values, present[:, ::POOL]
        # Each text is turned round within its own length, so neither direction starts on padding.
        places = torch.arange(present.shape[1], device=text.device)
        turned = (present.sum(1, keepdim=True) - 1 - places).clamp(min=0)
        mirrored = pooled.gather(1, turned[..., None].expand_as(pooled))
        states = torch.cat([self.onward(pooled)[0], self.backward(mirrored)[0]], -1)
        read = states.masked_fill(~present[..., None], -1).max(1).values
        context = self.clock(clock) + self.tags(self._mean(tags))
        if self.place is not None:
            context = context + self.place(self._mean(place))
        return self.output((self.joined(self.dropout(read)) + context).relu())

    def _embedded(self, codes: Tensor) -> Tensor:
        own = self.own(codes[..., 1]) + self.marks(codes[..., 2])
        return torch.cat([self.vectors[codes[..., 0]], own], -1)

    def _mean(self, codes: Tensor) -> Tensor:
        return self._embedded(codes).sum(1) / (codes[..., 1] > 0).sum(1, keepdim=True).clamp(min=1)
