"""Decides which of the files that no reader claimed are parts of a brand's export."""

import re
from collections.abc import Mapping, Sequence

from core.errors import UserError
from core.readers.devices import HEAD_BYTES, DeviceFormat
from core.readers.files import ExportFile


class BrandFolders:
    """The folders and archives that hold a brand's files."""

    def __init__(self, claimed: Mapping[DeviceFormat | None, Sequence[ExportFile]]) -> None:
        files = [
            file
            for device, own in claimed.items()
            if not getattr(device, "STANDS_ALONE", False)
            for file in own
        ]
        unpacked = [f for f in files if not any(p.lower().endswith(".zip") for p in f.trail)]
        self._kinds = {_kind(file) for file in files}
        self._origins = {file.origin for file in files} - {""}
        self._roots = {file.root for file in unpacked} - {""}
        self._loose_in = {file.root for file in unpacked if not file.trail} - {""}

    def lies_among(self, file: ExportFile) -> bool:
        """Returns whether the file is in the same archive or subfolder as a brand's."""
        return file.origin in self._origins

    def may_hold(self, file: ExportFile, is_table: bool) -> bool:
        """Returns whether the picked folder is an unpacked export that could have this file.

        A table that lies loose beside an export's folders is taken to be the user's own.
        """
        if is_table and not file.trail:
            return file.root in self._loose_in
        return file.root in self._roots

    def is_damaged(self, file: ExportFile) -> bool:
        """Returns whether a file went unclaimed only because it is empty, zeroed or cut short."""
        name = file.name.lower()
        if not name.endswith((".json", ".csv", ".xml", ".fit")):
            return False
        try:
            with file.open() as stream:
                head = stream.read(HEAD_BYTES)
        except UserError:
            return True
        if not head.strip():
            return _kind(file) in self._kinds
        short_json = (
            name.endswith(".json") and len(head) < HEAD_BYTES and head.lstrip()[:1] in b"[{"
        )
        return not head.strip(b"\0") or (short_json and head.rstrip()[-1:] not in b"]}")


def _kind(file: ExportFile) -> str:
    return re.sub(r"\d+", "", file.name)
