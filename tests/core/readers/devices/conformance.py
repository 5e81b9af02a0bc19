"""What every device reader must do. A reader's test class inherits this and gives a `sample`."""

import gzip
import zipfile
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from core.errors import CancelledError, UserError
from core.lifelog.merge import merge
from core.lifelog.recording import Signal
from core.readers import devices
from core.readers.options import DEFAULT_OPTIONS
from core.readers.wearables import read_exports
from tests.helpers import DATA, UTC

SAMPLES = DATA.parent / "formats"
real_samples = pytest.mark.skipif(not SAMPLES.exists(), reason="no samples in ../shared/formats")


def read(*paths, zone=UTC, options=DEFAULT_OPTIONS):
    """The export. Its one person's recording is `export.people[""]`."""
    return read_exports([Path(each) for each in paths], lambda person: ZoneInfo(str(zone)), options)


def merged(export, signal, zone=UTC):
    """A signal as the product sees it: {UTC minute: value}."""
    found = {}
    for minutes in merge([export.people[""]], ZoneInfo(str(zone))):
        values = minutes.values[Signal(signal)]
        known = np.flatnonzero(~np.isnan(values))
        found |= dict(zip((known + minutes.edges[0]).tolist(), values[known].tolist(), strict=True))
    return found


def everything(export):
    return [merged(export, signal) for signal in Signal], export.people[""].totals


class Conformance:
    source: str  # the reader's NAME

    @pytest.fixture
    def sample(self, tmp_path) -> Path:
        """A folder holding a small export, written by the test."""
        raise NotImplementedError

    def files(self, sample):
        return sorted(path for path in sample.rglob("*") if path.is_file())

    def test_it_is_read_whole_by_this_reader_and_claimed_by_no_other(self, sample):
        export = read(sample)
        assert (export.people[""].source, export.failures) == (self.source, [])
        for path in self.files(sample):
            head = path.read_bytes()[: devices.HEAD_BYTES]
            assert {each.NAME for each in devices.formats() if each.claims(path.name, head)} <= {
                self.source
            }

    def test_zipped_gzipped_or_twice_over_it_is_the_same(self, sample, tmp_path_factory):
        packed = tmp_path_factory.mktemp("packed")
        with zipfile.ZipFile(packed / "export.zip", "w") as archive:
            for path in self.files(sample):
                archive.write(path, path.relative_to(sample))
                (packed / f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        expected = everything(read(sample))
        assert everything(read(packed / "export.zip")) == expected
        assert everything(read(*packed.glob("*.gz"))) == expected
        assert everything(read(sample, packed / "export.zip")) == expected

    def test_a_cut_off_file_is_never_a_crash_and_never_gives_more(self, sample):
        steps = sum(merged(read(sample), "steps").values())
        for path in self.files(sample):
            whole = path.read_bytes()
            for share in (0, 0.3, 0.6, 0.9):
                path.write_bytes(whole[: int(len(whole) * share)])
                try:
                    export = read(sample)
                except UserError as error:
                    message = str(error)
                else:
                    message = path.name
                    assert sum(merged(export, "steps").values()) <= steps + 1e-3
                assert any(each.name in message for each in self.files(sample))
            path.write_bytes(whole)

    def test_it_can_be_cancelled(self, sample):
        def cancel(fraction, doing):
            if self.source in doing:
                raise CancelledError

        with pytest.raises(CancelledError):
            read_exports([sample], lambda person: UTC, progress=cancel)
