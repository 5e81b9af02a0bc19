"""Holds what reading an export gives: each file's report and each person's recording."""

from collections import Counter
from dataclasses import dataclass

from core.errors import EncodingError
from core.ids import id_key
from core.lifelog.merge import joined
from core.lifelog.recording import Recording
from core.readers import plain_table
from core.readers.file_report import FileReport, FileStatus, Owner


@dataclass(frozen=True)
class PersonData:
    """One person's part of an export."""

    recording: Recording
    files: list[FileReport]  # that it came from
    owners: set[Owner]  # what a brand's profile, or a table's own columns, say of them

    @property
    def sources(self) -> set[str]:
        """Returns the NAME of each format that gave some of it."""
        return {source for file in self.files for source in file.sources}

    @property
    def has_plain_table(self) -> bool:
        """Returns whether any of it is from a table that a person may have written or corrected."""
        return plain_table.NAME in self.sources


@dataclass(frozen=True)
class Export:
    files: list[FileReport]
    people: dict[str, Recording]  # by the ID in the files, or "" where they name no one
    twins: frozenset[str] = frozenset()

    def data_of(self, person: str) -> PersonData:
        """Returns what the export holds under one ID."""
        wanted = id_key(person, self.twins)
        files = [f for f in self.files if wanted in (id_key(p, self.twins) for p in f.recordings)]
        listed = (each for file in self.files for each in file.listed_owners)
        own = {owner for whose, owner in listed if id_key(whose, self.twins) == wanted}
        return PersonData(self.people[person], files, own if person else own | self.owners)

    def messages(self, *statuses: FileStatus) -> list[str]:
        """Returns the messages of the files that have each status in turn."""
        return [file.message for each in statuses for file in self.files if file.status is each]

    @property
    def undecoded(self) -> EncodingError | None:
        """Returns the first error that naming an encoding might overcome."""
        return next((file.undecoded for file in self.files if file.undecoded), None)

    @property
    def failures(self) -> list[str]:
        """Returns a message for each file or sheet that was left out, and should not have been."""
        return self.messages(FileStatus.FAILED, FileStatus.UNREAD)

    def report(self) -> str:
        """Returns what was used, skipped and why, with anything amiss first."""
        counts = Counter(file.status for file in self.files)
        head = ", ".join(f"{counts[s]:,} {s.name.lower()}" for s in FileStatus if counts[s])
        amiss = FileStatus.FAILED, FileStatus.UNREAD
        ranked = sorted(
            self.files, key=lambda f: (f.status not in amiss, not f.set_aside, f.status.value)
        )
        return "\n".join([f"Files: {head}.", *(file.message for file in ranked)])

    @property
    def owners(self) -> set[Owner]:
        """Returns what the brands' profiles say of their wearer."""
        return {file.owner for file in self.files}


def recordings_by_person(reports: list[FileReport], twins: frozenset[str]) -> dict[str, Recording]:
    """Joins the files' recordings into one for each ID, as it is first spelled."""
    spelling: dict[str, str] = {}
    parts: dict[str, list[Recording]] = {}
    for report in reports:
        for person, recording in report.recordings.items():
            spelled = spelling.setdefault(id_key(person, twins), person)
            parts.setdefault(spelled, []).append(recording)
    return {person: joined(own) for person, own in sorted(parts.items())}
