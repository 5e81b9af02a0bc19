"""What a command imports, since that is most of the time that a small job takes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.helpers import PASSWORD

pytestmark = pytest.mark.slow
SLOW = {"pandas", "scipy", "statsmodels", "matplotlib", "sklearn", "xgboost", "pyzipper"}
RUN = "import atexit, sys, main; atexit.register(lambda: print(*sys.modules)); main.main()"


@pytest.fixture
def slow_imports(write):
    def run(*words, every=1, **env):
        times = range(0, 1440, every)
        rows = (f"P1,2024-03-20 {at // 60}:{at % 60:02},{at % 90 * every}\n" for at in times)
        table = write("patient_id,time,steps\n" + "".join(rows))
        command = [sys.executable, "-c", RUN, *map(str, words), str(table)]
        root = Path(__file__).parents[3]
        said = subprocess.check_output(command, cwd=root, env=os.environ | env, text=True)
        return SLOW & set(said.splitlines()[-1].split())

    return run


@pytest.mark.parametrize("every", [1, 60])
def test_importing_steps_loads_no_slow_library(slow_imports, clinic, every):
    account = {"STRIDERX_USER": clinic.user, "STRIDERX_PASSWORD": PASSWORD}
    words = "import", "--clinic", clinic.folder, "--create-patients"
    assert not slow_imports(*words, every=every, **account)


def test_a_summary_without_effects_loads_no_statistics(slow_imports, tmp_path):
    assert not slow_imports("cohort", "summarise", "--out", tmp_path / "out")
