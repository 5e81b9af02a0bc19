"""Reads the diary model's data: the public sets, a user's tables, or a clinic's corrections."""

from pathlib import Path

from core.errors import UserError
from core.ids import id_key
from core.lab.diary.public_data import FOLDERS, PublicEntries, read_public
from core.models.diary.classes import CLASSES, UNSURE
from core.models.diary.entries import DiaryInput
from core.progress import Progress
from core.readers.diary import read_diary
from core.readers.options import heading_key
from core.readers.workbooks import SUFFIXES
from core.store.clinic import Clinic
from core.workflows.diary import confirmed_entries
from core.workflows.roles import ADMINISTRATOR, RESEARCHER, open_to


def read_folder(folder: Path, progress: Progress) -> PublicEntries | list[DiaryInput]:
    """Reads the public data if the folder has it, or else its tables of labelled entries."""
    progress(0, "Reading the entries")
    missing = [name for name in FOLDERS if not (folder / name).is_dir()]
    if not missing:
        return read_public(folder)
    tables = [folder] if folder.is_file() else sorted(filter(_is_table, folder.iterdir()))
    if not tables:
        raise UserError(
            f"{folder} has no table of entries, and lacks the public data's {', '.join(missing)}. "
            "Add a CSV file or workbook with text and label columns."
        )
    return _labelled(tables, progress)


@open_to(RESEARCHER, ADMINISTRATOR)
def read_clinic(clinic: Clinic, study: str | None, progress: Progress) -> list[DiaryInput]:
    """Reads the entries whose activity someone confirmed or corrected."""
    return confirmed_entries(clinic, study, progress)


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in (".csv", ".tsv", *SUFFIXES) and path.name[0] not in ".~"


def _labelled(tables: list[Path], progress: Progress) -> list[DiaryInput]:
    """Reads the rows that have a label. A label takes our spelling, or else its first."""
    labels = {heading_key(name): key for key, words in CLASSES.items() for name in (key, words)}
    writers: dict[str, int] = {}
    entries = []
    for done, table in enumerate(tables):
        progress(done / len(tables), f"Reading {table.name}")
        diary = read_diary(table)
        if diary.left_out:
            raise UserError(f"{diary.left_out[0]} Remove that sheet.")
        if "label" not in diary.columns:
            raise UserError(
                f"{table.name} has no column headed “label”. Add one, or move the file."
            )
        for row in diary.rows:
            if (key := heading_key(row.label)) not in ("", UNSURE):
                who = id_key(row.patient_id)
                writer = writers.setdefault(who, len(writers)) if who else None
                label = labels.setdefault(key, row.label)
                entries.append(DiaryInput(row.text, row.when, row.place, row.tags, label, writer))
    return entries
