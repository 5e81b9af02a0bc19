"""Runs nested cross-validation: inner folds choose the L2 and the shares, and outer folds score."""

from dataclasses import dataclass, replace

import numpy as np

from core.lab.dose import network
from core.lab.dose.training_set import DoseRows
from core.lab.evaluation.splits import deal_folds
from core.lab.run import Run
from core.models.dose.weights import OUTPUTS, Weights, standardised

L2_GRID = (0.0, 0.001, 0.01)  # the paper's
INNER_FOLDS = 3
STOPPING_FOLDS = 9  # the paper fits on eight parts and stops early on a ninth
MARGIN = 1.96  # standard errors


@dataclass(frozen=True)
class HeldOutDoses:
    """Holds each person's doses, from models that saw nobody in their group."""

    network: np.ndarray
    pooled: np.ndarray
    shrunk: np.ndarray
    shares: np.ndarray  # a row a fold


@dataclass(frozen=True)
class DoseTraining:
    """Holds a trained model, and all that its card says about its validation."""

    people: DoseRows
    repeats: list[HeldOutDoses]  # one for each seed
    weights: Weights
    method: str


def make_folds(people: DoseRows, count: int, seed: int) -> list[np.ndarray]:
    """Returns each fold's test rows. Every fold has its part of the judged groups."""
    return deal_folds(people.groups, people.judged, count, seed)


def shares_of(people: DoseRows, adjustments: np.ndarray, pooled: np.ndarray) -> np.ndarray:
    """Returns, for each output, how much of the network's adjustment to the pooled dose to trust.

    It regresses the adjustment that unseen groups needed on the one that the network offered, with
    errors clustered by group. The share is the slope's lower 95% limit: with a few dozen groups,
    the bare slope would often reward luck.
    """
    shares = np.zeros(len(OUTPUTS))
    for output, true in enumerate(people.judged_doses.T):
        known = ~np.isnan(true)
        offered = adjustments[known, output]
        needed = true[known] - pooled[known, output]
        groups, of_row = np.unique(people.groups[known], return_inverse=True)
        if len(groups) > 1 and (size := offered @ offered) > 0:
            slope = offered @ needed / size
            scores = np.bincount(of_row, offered * (needed - slope * offered))
            error = np.sqrt(scores @ scores * len(groups) / (len(groups) - 1)) / size
            shares[output] = np.clip(slope - MARGIN * error, 0, 1)
    return shares


class Trainer:
    """Runs one training's fits, and reports how many of them are done."""

    def __init__(self, run: Run, folds: int, splits: float, start: Weights | None = None) -> None:
        """Prepares a training.

        `splits` is the summed cost of the cross-validations that it will run.
        """
        if folds < 2:
            raise ValueError("Cross-validation needs at least two folds.")
        self._run, self._device, self._start = run, run.torch_device, start
        self.folds, self.inner_folds = folds, min(folds, INNER_FOLDS)
        self._fits = (splits * folds + 1) * (len(L2_GRID) * self.inner_folds + 1)
        self._done, self._cost = 0.0, 1.0

    def train(self, people: DoseRows, seeds: int, validating: str, fitting: str) -> DoseTraining:
        """Cross-validates with each seed, and then fits everyone. The texts are for progress."""
        seed = self._run.seed
        repeats = [self.cross_validate(people, seed + n, validating, not n) for n in range(seeds)]
        weights, l2 = self.tune(people, seed, fitting, "Everyone")
        method = (
            f"Nested cross-validation: {self.folds} outer folds score, and {self.inner_folds} "
            f"inner folds choose the L2 penalty (finally {l2:g}) and the network's shares."
        )
        return DoseTraining(people, repeats, weights, method)

    def cross_validate(
        self, people: DoseRows, seed: int, doing: str, drawn: bool = False, cost: float = 1
    ) -> HeldOutDoses:
        """Returns everyone's held-out doses. If `drawn`, each fold has a learning curve."""
        own, pooled, shrunk = (np.empty_like(people.doses) for _ in range(3))
        shares, self._cost = [], cost
        for fold, test in enumerate(make_folds(people, self.folds, seed), 1):
            curve = f"Without fold {fold}" if drawn else ""
            weights, _ = self.tune(people[~test], seed, doing, curve)
            inputs = people.inputs[test]
            own[test], shrunk[test] = weights.network(inputs), weights.doses(inputs)
            pooled[test] = weights.pooled
            shares.append(weights.shares)
        self._cost = 1
        return HeldOutDoses(own, pooled, shrunk, np.array(shares))

    def tune(
        self, people: DoseRows, seed: int, doing: str, curve: str = ""
    ) -> tuple[Weights, float]:
        """Returns the model for these people and its L2, chosen without looking at anyone else."""
        proposed, adjustments = np.empty((2, len(L2_GRID), *people.doses.shape))
        pooled = np.empty_like(people.doses)
        for test in make_folds(people, self.inner_folds, seed):
            for choice, l2 in enumerate(L2_GRID):
                weights = self._fit(people[~test], l2, seed, doing)
                proposed[choice, test] = weights.network(people.inputs[test])
                adjustments[choice, test] = weights.adjustments(people.inputs[test])
                pooled[test] = weights.pooled
        errors = (proposed - people.judged_doses) / _scale(people.doses)[1]
        best = int(np.nanmean(errors**2, axis=(1, 2)).argmin())
        weights = self._fit(people, L2_GRID[best], seed, doing, curve)
        return replace(weights, shares=shares_of(people, adjustments[best], pooled)), L2_GRID[best]

    def _fit(self, people: DoseRows, l2: float, seed: int, doing: str, curve: str = "") -> Weights:
        weights = self._untrained(people, seed)
        inputs = standardised(people.inputs, weights.input_scale)
        targets = standardised(people.doses, weights.output_scale)
        stop = make_folds(people, STOPPING_FOLDS, seed)[0]
        training, stopping = (
            network.KnownOutputs.of(inputs[rows], targets[rows], self._device)
            for rows in (~stop, stop)
        )
        done = self._done / self._fits
        self._done += self._cost

        def watch(epoch: int, error: float) -> None:
            if curve:
                self._run.curve(curve, epoch, error)
            self._run.progress(done, doing)

        self._run.progress(done, doing)
        fitted = network.fit(weights.parameters, training, stopping, l2, watch)
        weights = replace(weights, parameters=fitted)
        known = ~np.isnan(people.judged_doses)
        return replace(weights, centre=weights.network(people.inputs).mean(axis=0, where=known))

    def _untrained(self, people: DoseRows, seed: int) -> Weights:
        pooled, shares = np.nanmean(people.judged_doses, axis=0), np.zeros(len(OUTPUTS))
        if start := self._start:
            # Its scales stay, because its weights mean nothing under others. The ranges are
            # rounded outward, so that they hold no patient's own value.
            return replace(
                start,
                input_range=_range(np.vstack([start.input_range, _rounded(people.inputs)])),
                output_range=_range(np.vstack([start.output_range, _rounded(people.doses)])),
                pooled=pooled,
                shares=shares,
            )
        return Weights(
            parameters=network.initial(np.random.default_rng(seed)),
            input_scale=_scale(people.inputs),
            output_scale=_scale(people.doses),
            input_range=_range(people.inputs),
            output_range=_range(people.doses),
            pooled=pooled,
            centre=pooled,
            shares=shares,
        )


def _scale(values: np.ndarray) -> np.ndarray:
    spread = np.nanstd(values, axis=0)
    return np.array([np.nanmean(values, axis=0), np.where(spread > 1e-9, spread, 1)])


def _range(values: np.ndarray) -> np.ndarray:
    return np.array([np.nanmin(values, axis=0), np.nanmax(values, axis=0)])


def _rounded(values: np.ndarray) -> np.ndarray:
    return np.vstack([np.floor(values), np.ceil(values)])
