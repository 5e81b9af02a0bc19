import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "win32", reason="Only Windows loads without Python's lock")
def test_no_library_that_a_worker_loads_can_freeze_the_window():
    program = [sys.executable, Path(__file__).with_name("load_libraries.py")]
    lines = subprocess.run(program, capture_output=True, text=True, check=True).stdout.splitlines()
    assert [line for line in lines if line.startswith("stuck")] == []
    assert any(line.startswith("loaded ft2font") for line in lines)
