"""Collects every message of the patient's sheets, for the translators.

python -m core.reports.catalogue_template           updates the template and the catalogues
python -m core.reports.catalogue_template es        lists what es.po lacks or has wrong
"""

import ast
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file

import resources
from core.clinical.condition_rules import with_side
from core.clinical.conditions import conditions
from core.clinical.precaution import Advice
from core.clinical.vocabulary import GOALS
from core.models.diary.classes import CLASSES, NOT_EXERCISE
from core.prescription.aerobic_modes import MODES
from core.prescription.exercises import ladders
from core.reports import catalogues
from core.reports.export_help import brands

ROOT = resources.FOLDER.parent
MOST_COMMENTS = 3  # of the places where one message is used
HEADER = """\
# The words of StrideRx's sheets for patients. See docs/languages.md.
# The reader may be 80 years old: use short, plain, polite words.
# Keep every {placeholder} and every number in digits, and add no digits of your own."""


@dataclass(frozen=True)
class Use:
    message: str | tuple[str, ...]
    file: str
    comment: str


def make_template() -> Catalog:
    """Returns a catalogue of every message, with what a translator needs to know of each."""
    notes = tomllib.loads((catalogues.FOLDER / "notes.toml").read_text("utf-8"))
    made = Catalog(header_comment=HEADER, project="StrideRx", fuzzy=False)
    made.creation_date = datetime(2025, 1, 1, tzinfo=UTC)  # so that only a message changes the file
    for use in (*_in_code(), *_in_conditions(), *_in_exercises(), *_in_lists()):
        made.add(use.message, locations=[(use.file, 0)], auto_comments=[use.comment])
    for message in made:
        key = catalogues.key_of(message)
        fields = (
            f"{{{name}}} is {words}"
            for name, words in notes["placeholders"].items()
            if f"{{{name}}}" in key
        )
        note = [notes["messages"][key]] if key in notes["messages"] else []
        message.auto_comments = [*note, *message.auto_comments[:MOST_COMMENTS], *fields]
        message.flags.discard("python-format")  # "{level}% or" is no printf format
    return made


def update_files() -> None:
    """Writes the template, and merges it into each shipped catalogue, keeping its translations.

    A reworded message gets the old translation, marked as fuzzy, and prints in English until a
    translator takes the mark off.
    """
    made = make_template()
    catalogues.TEMPLATE.write_bytes(catalogues.po_bytes(made))
    for path in catalogues.shipped_files().values():
        catalogue = catalogues.read_catalogue(path.read_bytes())
        catalogue.update(made)
        catalogue.obsolete.clear()
        path.write_bytes(catalogues.po_bytes(catalogue))


def faults(code: str) -> list[str]:
    """Returns a line for each entry of a shipped catalogue that is wrong or is not translated."""
    path = catalogues.shipped_files()[code]
    catalogue = catalogues.read_catalogue(path.read_bytes())
    found = catalogues.entries_of(catalogue)
    missing = (
        f"“{key}”: it is not translated." for key in catalogues.template() if key not in found
    )
    return [*catalogues.problems(found, catalogue.num_plurals), *missing]


def _in_code() -> Iterator[Use]:
    for path in sorted((ROOT / "core").rglob("*.py")):
        source = path.read_text("utf-8")
        if "core.translation import" not in source and "Advice(" not in source:
            continue
        file = path.relative_to(ROOT).as_posix()
        about = (ast.get_docstring(ast.parse(source)) or "").partition("\n")[0]
        for message in _calls(path, {"_": None, "N_": None, "ngettext": (1, 2)}):
            yield Use(message, file, f"From the part that: {about}")
        for message in _calls(path, {"Advice": None}):
            yield from _sentences(str(message), file, "Safety advice")


def _calls(path: Path, names: dict[str, tuple[int, int] | None]) -> list[str | tuple[str, ...]]:
    return [found[1] for found in extract_from_file("python", path, names)]


def _sentences(words: str, file: str, about: str) -> Iterator[Use]:
    sentences = Advice(words).sentences()
    comment = f"{about}. The whole of it: {words}" if len(sentences) > 1 else f"{about}."
    return (Use(each.template, file, comment) for each in sentences)


def _in_conditions() -> Iterator[Use]:
    for condition in conditions().values():
        about = f"Safety advice for: {condition.name}"
        for precaution in (rule.precaution for rule in condition.rules):
            for advice in (precaution.for_patient, precaution.on_foot, precaution.warning):
                for side in ("left", "right", "") if condition.side_field else ("",):
                    words = with_side(advice.template, condition, side)
                    yield from _sentences(words, "resources/conditions", about)


def _in_exercises() -> Iterator[Use]:
    for ladder in ladders().values():
        file = f"resources/exercises/ladders/{ladder.key}.toml"
        for each in ladder.rungs:
            yield Use(each.name, file, f"The name of an exercise ({each.kind}, {each.position}).")
            for number, step in enumerate(each.steps, 1):
                yield Use(step, file, f"Step {number} of the exercise “{each.name}”.")


def _in_lists() -> Iterator[Use]:
    for mode in MODES.values():
        about = "Aerobic exercise. One or more of these fill {what} in the handout's sentences."
        yield Use(mode.words, "core/prescription/aerobic_modes.py", about)
    for words in GOALS.values():
        yield Use(words, "core/clinical/vocabulary.py", "What a patient wants, after “My goal:”.")
    for key, words in CLASSES.items():
        if key not in NOT_EXERCISE:
            about = "An activity, in a list after “In my diary lately:”."
            yield Use(words, "core/models/diary/classes.py", about)
    for brand in brands().values():
        about = (
            f"How to export data from {brand.name}. Name menus as the app does in your language."
        )
        for words in (brand.name, *brand.steps, brand.bring):
            yield Use(words, "resources/export_help.toml", about)


def main(codes: list[str]) -> int:
    """Checks the catalogues of these languages, or with none updates every file."""
    if not codes:
        update_files()
    found = [f"{code}.po: {line}" for code in codes for line in faults(code)]
    print(*found, f"{len(catalogues.template())} messages.", sep="\n")
    return bool(found)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
