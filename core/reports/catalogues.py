"""Reads, checks and writes the gettext catalogues in which the patient's sheets are translated."""

import gettext
import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from io import BytesIO
from pathlib import Path
from string import Formatter
from typing import TYPE_CHECKING

import resources
from core.clinical.vocabulary import LANGUAGES
from core.errors import UserError
from core.translation import ENGLISH, Language

if TYPE_CHECKING:
    from babel.messages import Catalog, Message

FOLDER = resources.FOLDER / "translations"
TEMPLATE = FOLDER / "striderx.pot"
COUNTS = range(1001)  # for which a plural rule is tried
MOST_PROBLEMS = 5  # in one error
Entries = dict[str, tuple[str, ...]]  # as in `Language`
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


@dataclass(frozen=True)
class Translations:
    """What a catalogue holds of today's messages."""

    code: str
    plural_forms: str  # the header, as gettext writes it
    entries: Entries

    @property
    def plural_form(self) -> Callable[[int], int]:
        return gettext.c2py(self.plural_forms.partition("plural=")[2].rstrip("; "))

    @property
    def digest(self) -> str:
        """Changes with any translation, and when a message is added that has none."""
        everything = {key: self.entries.get(key) for key in template()}
        return hashlib.sha256(json.dumps(everything, sort_keys=True).encode()).hexdigest()


def key_of(message: "Message") -> str:
    """Returns a message's English, or its singular if it has plural forms."""
    return message.id if isinstance(message.id, str) else message.id[0]


def read_catalogue(po: bytes) -> "Catalog":
    """Returns the catalogue in a .po file's bytes."""
    from babel.messages.pofile import read_po

    return read_po(BytesIO(po.removeprefix(b"\xef\xbb\xbf")), abort_invalid=True)


def po_bytes(catalogue: "Catalog") -> bytes:
    """Returns a catalogue as a .po file. Lines are not wrapped, so that an entry can be found."""
    from babel.messages.pofile import write_po

    write_po(file := BytesIO(), catalogue, width=0, include_lineno=False, include_previous=True)
    return file.getvalue()


@cache
def template() -> dict[str, "Message"]:
    """Returns every message that a patient's sheet can hold, by its key."""
    return {key_of(each): each for each in read_catalogue(TEMPLATE.read_bytes()) if each.id}


def entries_of(catalogue: "Catalog") -> Entries:
    """Returns a catalogue's finished translations of today's messages."""
    return {
        key: _forms(each)
        for each in catalogue
        if (key := key_of(each)) in template() and any(_forms(each)) and not each.fuzzy
    }


def shipped_files() -> dict[str, Path]:
    """Returns the catalogues that come with StrideRx, by their language's code."""
    return {path.stem: path for path in sorted(FOLDER.glob("*.po"))}


@cache
def shipped(code: str) -> Translations | None:
    """Returns the translations that come with StrideRx for a language, if there are any."""
    path = shipped_files().get(code)
    return _translations(code, read_catalogue(path.read_bytes())) if path else None


@lru_cache(maxsize=8)
def in_force(code: str, own: str = "") -> Translations | None:
    """Returns a language's translations. `own` is the clinic's .po text, which lies on top."""
    base = shipped(code)
    if not own:
        return base
    clinics = _translations(code, read_catalogue(own.encode()))
    under = base.entries if base else {}
    return Translations(code, clinics.plural_forms, under | clinics.entries)


def language_for(code: str, own: str = "", checked_digest: str = "") -> Language:
    """Returns a language to print in. It counts as checked only if it is what the checker saw."""
    if code == ENGLISH.code:
        return ENGLISH
    if not (found := in_force(code, own)):
        return Language(ENGLISH.code, in_place_of=LANGUAGES[code])
    return Language(code, found.entries, found.plural_form, found.digest == checked_digest)


def as_po(found: Translations, whole: bool = True) -> bytes:
    """Returns translations as a .po file: for a translator, or else with only their own entries."""
    from babel.messages import Catalog

    heading = f"# StrideRx's sheets for patients, in {LANGUAGES[found.code]}."
    catalogue = Catalog(found.code, header_comment=heading, project="StrideRx", fuzzy=False)
    catalogue.mime_headers = [("Plural-Forms", found.plural_forms)]
    for key, message in template().items():
        forms = found.entries.get(key, ("",) * catalogue.num_plurals)
        string = forms if message.pluralizable else forms[0]
        if whole:
            catalogue.add(message.id, string, message.locations, (), message.auto_comments)
        elif key in found.entries:
            catalogue.add(message.id, string)
    return po_bytes(catalogue)


def read_upload(po: bytes, name: str) -> tuple[Translations, int]:
    """Returns the translations in a user's file, and how many more it has that cannot be used.

    Those are the entries that are marked as needing work, and those that no sheet has. The file is
    refused if an entry could change what a sheet says.
    """
    from babel.core import UnknownLocaleError
    from babel.messages.pofile import PoFileError

    try:
        catalogue = read_catalogue(po)
    except (PoFileError, UnknownLocaleError, ValueError, LookupError) as error:
        raise UserError(
            f"{name} is not a gettext catalogue that can be read. Save it from Poedit as a .po "
            "file, in UTF-8."
        ) from error
    found = Translations(_code_of(catalogue, name), catalogue.plural_forms, entries_of(catalogue))
    _check_plural_rule(found, catalogue.num_plurals, name)
    if wrong := list(problems(found.entries, catalogue.num_plurals)):
        more = [f"And {len(wrong) - MOST_PROBLEMS} more."] if len(wrong) > MOST_PROBLEMS else []
        advice = f"{name} was not loaded. Correct these entries, and load it again."
        raise UserError("\n".join([advice, *wrong[:MOST_PROBLEMS], *more]))
    if not found.entries:
        raise UserError(f"{name} has no finished translation of anything that StrideRx prints.")
    filled = sum(any(_forms(each)) for each in catalogue if each.id)
    return found, filled - len(found.entries)


def with_corrections(own: str, loaded: Translations) -> str:
    """Returns the clinic's .po text with a loaded file's entries laid over it.

    Entries that match the shipped ones are not kept, so that an upgrade can still improve them.
    """
    before, base = in_force(loaded.code, own), shipped(loaded.code)
    if before and any(before.plural_form(n) != loaded.plural_form(n) for n in COUNTS):
        raise UserError(
            f"The file's plural forms are not those in use for {LANGUAGES[loaded.code]}. Set them "
            f"to “{before.plural_forms}”, or start from a saved catalogue."
        )
    merged = (before.entries if before else {}) | loaded.entries
    differing = {
        k: forms for k, forms in merged.items() if not base or base.entries.get(k) != forms
    }
    if not differing:
        return ""
    return as_po(Translations(loaded.code, loaded.plural_forms, differing), whole=False).decode()


def problems(entries: Entries, plurals: int) -> Iterator[str]:
    """Yields a line for each entry that loses, adds or changes a number or a placeholder."""
    for key, forms in entries.items():
        if problem := _problem(template()[key], forms, plurals):
            yield f"“{key}”: {problem}."


def _problem(message: "Message", forms: tuple[str, ...], plurals: int) -> str:
    english = key_of(message)
    wanted = plurals if message.pluralizable else 1
    if len(forms) != wanted or not all(map(str.strip, forms)):
        return f"it needs {wanted} plural forms" if wanted > 1 else "it needs one translation"
    for form in forms:
        try:
            fields = _fields(form)
        except ValueError:
            return "a brace has no partner"
        for what, found, expected in (
            ("placeholders", fields, _fields(english)),
            ("numbers", _numbers(form), _numbers(english)),
        ):
            if Counter(found) != Counter(expected):
                should, does = (", ".join(each) or "none" for each in (expected, found))
                return f"its {what} should be {should}, but are {does}"
    return ""


def _fields(words: str) -> list[str]:
    """Each placeholder whole, so that one with an attribute or a format is not the English one."""
    return [
        f"{{{name}{'!' + conversion if conversion else ''}{':' + spec if spec else ''}}}"
        for _text, name, spec, conversion in Formatter().parse(words)
        if name is not None
    ]


def _numbers(words: str) -> list[str]:
    """Many languages write a decimal point as a comma."""
    return [each.replace(",", ".") for each in _NUMBER.findall(words)]


def _forms(message: "Message") -> tuple[str, ...]:
    string = message.string or ""
    return (string,) if isinstance(string, str) else tuple(string)


def _translations(code: str, catalogue: "Catalog") -> Translations:
    """An unsound entry prints in English. An upgrade can make one, by giving it plural forms."""
    sound = {
        key: forms
        for key, forms in entries_of(catalogue).items()
        if not _problem(template()[key], forms, catalogue.num_plurals)
    }
    return Translations(code, catalogue.plural_forms, sound)


def _code_of(catalogue: "Catalog", name: str) -> str:
    """Poedit names a region too, as in es_MX. Only for Chinese does that change the script."""
    locale = catalogue.locale
    code = locale.language if locale else ""
    if locale and f"{code}_{locale.script}" in LANGUAGES:
        code = f"{code}_{locale.script}"
    if code == ENGLISH.code or code not in LANGUAGES:
        raise UserError(
            f"{name} gives its language as “{catalogue.locale_identifier or ''}”. In Poedit, under "
            "Translation > Properties, choose a language that the assessment offers, other than "
            "English."
        )
    return code


def _check_plural_rule(found: Translations, plurals: int, name: str) -> None:
    try:
        sound = set(map(found.plural_form, COUNTS)) <= set(range(plurals))
    except (ValueError, ArithmeticError):
        sound = False
    if not sound:
        raise UserError(
            f"{name} has plural forms that do not work. In Poedit, under Translation > Properties, "
            "use the language's default rules."
        )
