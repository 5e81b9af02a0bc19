import os
import shutil
from dataclasses import replace
from random import Random
from unittest import mock

import pytest
from hypothesis import settings

from core.workflows.access import create_clinic
from tests.commands import Commands
from tests.helpers import PASSWORD

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def empty_clinic(tmp_path_factory):
    """Its key is seeded, since the key sets each pseudonym's shift. A shift of one week would move
    some of a test's dates onto its other real ones, which looks like a leak."""
    folder = tmp_path_factory.mktemp("empty") / "clinic"
    with mock.patch("secrets.token_bytes", Random(0).randbytes):
        return create_clinic(folder, "ana", PASSWORD, "America/New_York", "Test Centre")[0]


@pytest.fixture
def clinic(empty_clinic, tmp_path):
    """A copy, since hashing a new clinic's password takes longer than most tests."""
    return replace(empty_clinic, folder=shutil.copytree(empty_clinic.folder, tmp_path / "clinic"))


@pytest.fixture
def write(tmp_path):
    def write(text, name="data.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def commands(clinic):
    return Commands(clinic.folder)
