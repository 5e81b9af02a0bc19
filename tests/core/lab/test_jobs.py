import multiprocessing
import os
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from core.errors import CancelledError, UserError
from core.lab.evaluation.jobs import FitJob, run_jobs
from core.lab.run import Run
from tests.jobs import countdown, dies, endless, fails


@pytest.mark.slow
def test_workers_give_the_results_and_curves_of_one_process():
    def outcome(workers):
        done, points = [], []
        run = Run(progress=lambda share, _: done.append(share), curve=lambda *p: points.append(p))
        jobs = {
            f"From {n}": FitJob(partial(countdown, n), n, n, f"{n}" * (n > 2)) for n in (4, 3, 2)
        }
        results = run_jobs(jobs, run, workers)
        assert done == sorted(done)
        assert done[-1] > 0.5
        return list(results.items()), sorted(points)

    results, points = outcome(2)
    assert (results, points) == outcome(1)
    assert results == [("From 4", 16), ("From 3", 9), ("From 2", 4)]
    assert points[:3] == [("3", 1, 2), ("3", 2, 1), ("3", 3, 0)]


def cancel(*point):
    raise CancelledError


@pytest.mark.parametrize(
    ("work", "curve", "error"),
    [(endless, "Drawn", CancelledError), (fails, "", MemoryError), (dies, "", UserError)],
)
@pytest.mark.slow
def test_cancel_or_a_failure_leaves_no_process(work, curve, error):
    jobs = {"First": FitJob(work, 1, curve=curve), **{str(n): FitJob(endless, 1) for n in range(5)}}
    before = set(multiprocessing.active_children())
    with pytest.raises(error):
        run_jobs(jobs, Run(curve=cancel), 2)
    assert set(multiprocessing.active_children()) <= before


@pytest.mark.slow
def test_workers_end_when_their_parent_is_killed():
    code = (
        "from tests.jobs import endless; from core.lab.run import Run;"
        "from core.lab.evaluation.jobs import FitJob, run_jobs;"
        "run = Run(curve=lambda *_: print('running', flush=True));"
        "run_jobs({name: FitJob(endless, 1, curve=name) for name in 'ab'}, run, 2)"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code],
        cwd=Path(__file__).parents[3],
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as parent:
        assert parent.stdout.readline() == b"running" + os.linesep.encode()
        parent.kill()
        parent.communicate(timeout=60)  # the workers hold the pipe open for as long as they live
