"""Correcting, adding and checking the languages of the patient's sheets."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from core.clinical.chart import Chart
from core.clinical.vocabulary import LANGUAGES
from core.errors import UserError
from core.files import writing
from core.reports import catalogues
from core.store import translations
from core.store.clinic import Clinic, load_settings
from core.store.translations import OwnCatalogue
from core.translation import ENGLISH, Language
from core.workflows.roles import ADMINISTRATOR, ANYONE, CLINICIAN, open_to

if TYPE_CHECKING:
    from sqlite_utils import Database

LARGEST_FILE = 5_000_000  # bytes, some twenty times a whole catalogue


@dataclass(frozen=True)
class LanguageStatus:
    code: str
    translated: int
    messages: int
    own: int  # entries that are the clinic's
    shipped: bool
    digest: str
    checked: bool
    # With `checked` false, these tell of a check that an upgrade has overtaken.
    checked_by: str
    checked_on: date | None

    @property
    def name(self) -> str:
        return LANGUAGES[self.code]


def code_of(chart: Chart) -> str:
    """Returns the code of the patient's language, which is English unless another is recorded."""
    return str(chart.answers.get("language", ENGLISH.code))


def read_language(db: "Database", code: str) -> Language:
    """Returns a language as this clinic prints it, within the caller's transaction."""
    own = translations.get(db, code)
    return catalogues.language_for(code, own.catalogue, own.checked_digest)


@open_to(*ANYONE)
def language_of(clinic: Clinic, code: str) -> Language:
    """Returns a language as this clinic prints it."""
    with clinic.reading() as db:
        return read_language(db, code)


@open_to(*ANYONE)
def language_names(clinic: Clinic) -> dict[str, str]:
    """Returns the name of each language that the clinic can print in, by its code."""
    with clinic.reading() as db:
        held = {ENGLISH.code, *catalogues.shipped_files(), *translations.languages(db)}
    return {code: name for code, name in LANGUAGES.items() if code in held}


@open_to(*ANYONE)
def language_statuses(clinic: Clinic) -> list[LanguageStatus]:
    """Returns how far each language but English is translated and checked."""
    codes = [code for code in language_names(clinic) if code != ENGLISH.code]
    with clinic.reading() as db:
        return [_status(code, translations.get(db, code)) for code in codes]


def _status(code: str, own: OwnCatalogue) -> LanguageStatus:
    found, base = _in_force(code, own), catalogues.shipped(code)
    return LanguageStatus(
        code,
        len(found.entries),
        len(catalogues.template()),
        len(found.entries.items() - (base.entries.items() if base else set())),
        base is not None,
        found.digest,
        found.digest == own.checked_digest,
        own.checked_by,
        date.fromisoformat(own.checked_on) if own.checked_on else None,
    )


def _in_force(code: str, own: OwnCatalogue) -> catalogues.Translations:
    if not (found := catalogues.in_force(code, own.catalogue)):
        raise UserError(f"The clinic has no {LANGUAGES[code]} catalogue. Load one first.")
    return found


@open_to(ADMINISTRATOR, CLINICIAN)
def save_catalogue(clinic: Clinic, code: str | None, path: Path) -> None:
    """Saves a language's catalogue for a translator, or with None the template for a new one."""
    with clinic.changing() as change, writing(path) as file:
        if code:
            file.write(catalogues.as_po(_in_force(code, translations.get(change.db, code))))
        else:
            file.write(catalogues.TEMPLATE.read_bytes())
        change.audit("saved a catalogue", detail=LANGUAGES[code] if code else "the template")


@open_to(ADMINISTRATOR, CLINICIAN)
def load_catalogue(clinic: Clinic, path: Path) -> str:
    """Lays a .po file's entries over those of its language, or adds the language. Either way the
    language is then unchecked. Returns a sentence that says what was done."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UserError(f"{path.name} is too large to be a catalogue. Choose a .po file.")
        loaded, unused = catalogues.read_upload(path.read_bytes(), path.name)
    except OSError as error:
        raise UserError(f"{path.name} cannot be read: {error.strerror}.") from error
    with clinic.changing() as change:
        own = translations.get(change.db, loaded.code).catalogue
        before = catalogues.in_force(loaded.code, own)
        changed = len(loaded.entries.items() - (before.entries.items() if before else set()))
        translations.save(
            change, loaded.code, OwnCatalogue(catalogues.with_corrections(own, loaded))
        )
        done = f"{LANGUAGES[loaded.code]}. Entries changed: {changed}."
        change.audit("loaded a catalogue", detail=done)
    left_out = f" Left out, as they need work or are on no sheet: {unused}." if unused else ""
    return f"Loaded {done}{left_out} It is not checked now."


@open_to(CLINICIAN)
def mark_checked(clinic: Clinic, seen: LanguageStatus) -> None:
    """Records that this clinician vouches for a language, if it is still as they saw it."""
    with clinic.changing() as change:
        own = translations.get(change.db, seen.code)
        if _in_force(seen.code, own).digest != seen.digest:
            raise UserError(f"{seen.name} has changed since it was listed. Check it again.")
        today = datetime.now(ZoneInfo(load_settings(change.db).timezone)).date().isoformat()
        own = replace(own, checked_by=change.user, checked_on=today, checked_digest=seen.digest)
        translations.save(change, seen.code, own)
        change.audit("marked a language as checked", detail=seen.name)


@open_to(ADMINISTRATOR, CLINICIAN)
def mark_unchecked(clinic: Clinic, code: str) -> None:
    """Takes the checked mark off a language."""
    with clinic.changing() as change:
        translations.save(change, code, OwnCatalogue(translations.get(change.db, code).catalogue))
        change.audit("marked a language as unchecked", detail=LANGUAGES[code])


@open_to(ADMINISTRATOR, CLINICIAN)
def remove_own_catalogue(clinic: Clinic, code: str) -> None:
    """Deletes the clinic's entries and its check, which leaves only what is shipped."""
    with clinic.changing() as change:
        translations.save(change, code, OwnCatalogue())
        change.audit("removed the clinic's translations", detail=LANGUAGES[code])
