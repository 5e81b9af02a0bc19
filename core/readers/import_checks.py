"""The checks on one person's data before it is saved, alone or as part of a cohort."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from core.clinical.patient import Patient
from core.formatting import long_date
from core.lifelog.accelerometry import disagree
from core.lifelog.blocks import Between, blocks_of
from core.lifelog.corrections import Lowered, lowered
from core.lifelog.recording import ACCELERATION, Recording
from core.readers.export import PersonData


class ImportQuestion(Enum):
    """What the user must answer before some data can be saved."""

    DATE_ORDER = auto()
    YEAR = auto()
    DOUBTS = auto()  # whether the data is really this person's
    LOWER_FIGURES = auto()  # whether a table's figures stand over stored ones


@dataclass(frozen=True)
class ImportAnswers:
    accept_doubts: bool = False
    replace: bool | None = None  # whether a table's lower figure stands; None if not yet asked


@dataclass(frozen=True)
class ImportCheck:
    doubts: list[str]  # that the data is this person's
    lowers: Lowered | None = None

    def unanswered(self, answers: ImportAnswers) -> tuple[str, ImportQuestion] | None:
        """Returns why the data must be kept out, if it must, and the question to ask."""
        if self.doubts and not answers.accept_doubts:
            return " ".join(self.doubts), ImportQuestion.DOUBTS
        if self.lowers and answers.replace is None:
            return str(self.lowers), ImportQuestion.LOWER_FIGURES
        return None


def check_import(
    data: PersonData, patient: Patient, stored: Between, holders: Iterable[Patient] = ()
) -> ImportCheck:
    """Compares new data with the patient, with what they have `stored`, and with its `holders`."""
    doubts, whose = set(), f"which is not {patient.display_name}'s."
    for owner in data.owners:
        if owner.birth_date and patient.birth_date not in (None, owner.birth_date):
            doubts.add(f"The export's date of birth is {long_date(owner.birth_date)}, {whose}")
        if owner.sex and patient.sex not in (None, owner.sex):
            doubts.add(f"The export's sex is {owner.sex}, {whose}")
    worn = Recording("", tuple(s for s in data.recording.series if s.signal in ACCELERATION))
    blocks = blocks_of([worn])
    if blocks and any(disagree(each, worn) for each in stored(blocks[0].first, blocks[-1].last)):
        doubts.add(
            f"Its counts or ENMO differ from those that {patient.display_name} already has for the "
            "same minutes, so it may be someone else's. To correct those, undo their import first."
        )
    lowers = lowered(stored, data.recording, patient.zone) if data.has_plain_table else None
    return ImportCheck(sorted(doubts) + copy_doubts(holders, patient.patient_id), lowers)


def copy_doubts(holders: Iterable[Patient], patient_id: str) -> list[str]:
    """Returns a sentence for each of up to three other patients who have the same data."""
    others = [each for each in holders if each.patient_id != patient_id]
    return [
        f"The same data is already stored for {each.display_name} (ID {each.patient_id})."
        for each in others[:3]
    ]
