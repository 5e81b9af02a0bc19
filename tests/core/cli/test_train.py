import os
import subprocess
import sys
from pathlib import Path

import pytest

from core.clinical.patient import Patient
from core.workflows.access import change_settings
from core.workflows.patients import add_patient, record_assessment
from tests.helpers import answers

# Runs a command, and prints last whether it loaded the lab.
PROBE = """
import atexit, sys, main
atexit.register(lambda: print("core.lab" in sys.modules))
main.main()
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "loads_lab"),
    [
        ("--help", False),
        ("assess", False),
        ("prescribe --patient F1", False),
        ("train --help", True),
    ],
)
def test_only_train_loads_the_lab(clinic, commands, command, loads_lab):
    change_settings(clinic, {"clinic_phone": "555 0100", "emergency_phone": "112"})
    add_patient(clinic, patient := Patient("F1", "UTC", sex="female"))
    record_assessment(clinic, "F1", answers(), patient.today())
    printed = subprocess.check_output(
        [sys.executable, "-c", PROBE, *command.split()],
        cwd=Path(__file__).parents[3],
        env=os.environ | commands.env,
    )
    assert printed.split()[-1].decode() == str(loads_lab)
