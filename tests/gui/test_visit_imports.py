"""A clinician's visit, in a process of its own, to see which modules it loads."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from core.workflows.access import change_settings
from core.workflows.patients import add_patient
from tests.cohorts import HEADER, lines
from tests.helpers import PASSWORD, answers
from tests.plans import ANN, tell


@pytest.mark.slow
def test_only_the_models_page_loads_the_lab(clinic, tmp_path, write):
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, ANN)
    tell(clinic, **answers())
    export, printed = write(HEADER + "".join(lines("F1"))), tmp_path / "printed.pdf"
    done = subprocess.run(
        [sys.executable, "-m", "tests.gui.visit", clinic.folder, PASSWORD, export, printed],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    after_the_visit, after_opening_models = map(json.loads, done.stdout.splitlines())
    assert printed.exists()
    assert after_the_visit == []
    assert {"core.lab", "gui.models"} <= set(after_opening_models)
