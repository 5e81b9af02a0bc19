import os

import pytest
from hypothesis import settings

from core.workflows.access import create_clinic
from tests.commands import Commands
from tests.helpers import PASSWORD

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def clinic(tmp_path):
    return create_clinic(tmp_path / "clinic", "ana", PASSWORD, "America/New_York", "Test Centre")[0]


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def commands(clinic):
    return Commands(clinic.folder)
