"""Works out one block of a patient's days from their stored imports. A worker can do it."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import starmap
from typing import NamedTuple
from zoneinfo import ZoneInfo

from core.lifelog.blocks import DayBlock
from core.lifelog.daylog import derive_changed
from core.lifelog.rules import WearRules
from core.lifelog.wear_marks import WearMark
from core.models.activity.model import Labeller
from core.store.days import PackedBlock, packed_block
from core.store.history import History


class BlockJob(NamedTuple):
    patient_id: str
    stamp: str  # of the derivation
    block: DayBlock
    stored: History
    digests: Mapping[date, bytes]
    how: tuple[ZoneInfo, WearRules, Labeller, Sequence[WearMark]]
    place: int  # of the patient, among those whose days are being brought up to date


def changed_blocks(job: BlockJob) -> list[PackedBlock]:
    """Returns the block's days ready to store, unless what they come from is as it was."""
    changed = derive_changed(job.stored.between, [job.block], job.digests, *job.how)
    return list(starmap(packed_block, changed))
