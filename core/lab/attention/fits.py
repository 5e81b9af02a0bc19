"""Runs every fit that the card needs, together."""

from dataclasses import dataclass
from functools import partial

from core.lab.attention import network
from core.lab.attention.data_split import DataSplit
from core.lab.evaluation.baselines import baselines
from core.lab.evaluation.comparison import Runs
from core.lab.evaluation.jobs import FitJob, run_jobs
from core.lab.evaluation.metrics import Scores, score
from core.lab.evaluation.networks import FittedNetwork, Schedule, fit_network
from core.lab.evaluation.task import FitFunction, LearningTask, Rows
from core.lab.run import Run, Watch

OURS = "Attention network"
_BATCH_OVERHEAD = 85  # rows: what a batch costs beside its own


@dataclass(frozen=True)
class NetworkSpec:
    """Describes one attention network to fit."""

    task: LearningTask
    schedule: Schedule
    curve: str = ""


def fit_all(
    splits: list[DataSplit], wanted: dict[str, NetworkSpec], run: Run, workers: int
) -> tuple[dict[str, FittedNetwork], Runs]:
    """Returns the `wanted` networks, and every model's scores on every split.

    The networks have the first split's seed. That split's own network is under OURS, for the
    experiments to match.
    """
    first = splits[0]
    jobs = {name: _job(each, first, first.seed) for name, each in wanted.items()}
    for split in splits:
        ours = NetworkSpec(split.task, split.schedule, OURS if split is first else "")
        jobs[_name(split, OURS)] = _job(ours, first, split.seed)
        for name, (fit, cost, epochs) in baselines(split.schedule).items():
            work = partial(_scores, fit, split.task, split.seed, split.test_rows)
            jobs[_name(split, name)] = FitJob(work, cost, epochs, name if split is first else "")
    done = run_jobs(jobs, run, workers)

    def fitted(name: str) -> FittedNetwork:
        return network.from_bytes(done[name], first.device)

    runs = {OURS: [split.score(fitted(_name(split, OURS))) for split in splits]}
    runs |= {name: [done[_name(s, name)] for s in splits] for name in baselines(first.schedule)}
    return {name: fitted(name) for name in wanted} | {OURS: fitted(_name(first, OURS))}, runs


def _name(split: DataSplit, model: str) -> str:
    return f"Seed {split.seed}: {model}"


def _job(wanted: NetworkSpec, usual: DataSplit, seed: int) -> FitJob:
    size, epochs = len(wanted.task.training) / len(usual.training), wanted.schedule.epochs
    cost = epochs * size * (1 + _BATCH_OVERHEAD / wanted.schedule.batch)
    cost /= 1 + _BATCH_OVERHEAD / usual.schedule.batch
    return FitJob(partial(_weights, wanted, seed), cost, epochs, wanted.curve)


def _weights(wanted: NetworkSpec, seed: int, watch: Watch) -> bytes:
    fitted = fit_network(network.AttentionNetwork, wanted.schedule, wanted.task, seed, watch)
    return network.to_bytes(fitted)


def _scores(fit: FitFunction, task: LearningTask, seed: int, test: Rows, watch: Watch) -> Scores:
    return score(test, fit(task, seed, watch)(test.inputs))
