"""Every fit that the card needs, run together."""

from dataclasses import dataclass
from functools import partial

from core.lab.attention import network
from core.lab.attention.study import Study
from core.lab.evaluation.baselines import baselines
from core.lab.evaluation.comparison import Runs
from core.lab.evaluation.jobs import Job, run_jobs
from core.lab.evaluation.metrics import Scores, score
from core.lab.evaluation.networks import Fitted, Schedule, fit_network
from core.lab.evaluation.task import Fit, Rows, Task
from core.lab.run import Run, Watch

OURS = "Attention network"
_A_BATCH = 85  # rows: what a batch costs beside its own


@dataclass(frozen=True)
class Wanted:
    task: Task
    schedule: Schedule
    curve: str = ""


def fit_all(
    studies: list[Study], wanted: dict[str, Wanted], run: Run, workers: int
) -> tuple[dict[str, Fitted], Runs]:
    """The wanted networks, with the first split's seed, and every model's scores on every split.
    The first split's own network is under OURS, for the experiments to match."""
    first = studies[0]
    jobs = {name: _job(each, first, first.seed) for name, each in wanted.items()}
    for study in studies:
        ours = Wanted(study.task, study.schedule, OURS if study is first else "")
        jobs[_name(study, OURS)] = _job(ours, first, study.seed)
        for name, (fit, cost, epochs) in baselines(study.schedule).items():
            work = partial(_scores, fit, study.task, study.seed, study.test_rows)
            jobs[_name(study, name)] = Job(work, cost, epochs, name if study is first else "")
    done = run_jobs(jobs, run, workers)

    def fitted(name: str) -> Fitted:
        return network.from_bytes(done[name], first.device)

    runs = {OURS: [study.score(fitted(_name(study, OURS))) for study in studies]}
    runs |= {name: [done[_name(s, name)] for s in studies] for name in baselines(first.schedule)}
    return {name: fitted(name) for name in wanted} | {OURS: fitted(_name(first, OURS))}, runs


def _name(study: Study, model: str) -> str:
    return f"Seed {study.seed}: {model}"


def _job(wanted: Wanted, usual: Study, seed: int) -> Job:
    size = len(wanted.task.training) / len(usual.training)
    batches = (1 + _A_BATCH / wanted.schedule.batch) / (1 + _A_BATCH / usual.schedule.batch)
    epochs = wanted.schedule.epochs
    return Job(partial(_weights, wanted, seed), epochs * size * batches, epochs, wanted.curve)


def _weights(wanted: Wanted, seed: int, watch: Watch) -> bytes:
    fitted = fit_network(network.AttentionNetwork, wanted.schedule, wanted.task, seed, watch)
    return network.to_bytes(fitted)


def _scores(fit: Fit, task: Task, seed: int, test: Rows, watch: Watch) -> Scores:
    return score(test, fit(task, seed, watch)(test.inputs))
