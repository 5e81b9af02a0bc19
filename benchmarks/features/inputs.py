"""The files and the clinic that the cases share, each made when it is first needed."""

import random
import tempfile
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from pathlib import Path

from benchmarks import devices, raw
from benchmarks.features import tables
from benchmarks.features.tables import TODAY, ZONE
from core.clinical.patient import Patient
from core.demo.people import people
from core.demo.strength_class import PROGRAMME
from core.prescription.attendance import RegisterMark
from core.prescription.minutes_done import Ticks
from core.settings import Settings
from core.store import classes, prescriptions
from core.store import clinic as store
from core.workflows import backups, diary, imports, patient_tables, prescribing
from core.workflows.cohort import groups, importing
from core.workflows.patients import save_answers, save_patient
from core.workflows.snapshots import snapshot_of
from tests.core.readers.raw.wearer import wrist

USER, PASSWORD, CLASS, STUDY = "bench", "a test password", "Tuesday", "Trial"
LANGUAGES, STUDY_DAYS = ("en", "es", "zh", "ko"), 14
USUAL = {
    "patients": 200,
    "days": 30,  # of LONG's minutes, diary, home log and workouts, and of each table of them
    "days of minutes": 3,  # of SHORT's, for the slow formats
    "members": 4,  # of the class. Each has a week of minutes and a signed plan
    "participants": 6,
    "rows": 150,
    "entries": 100,
    "bouts": 1000,
    "MB": 10,
    "hours": 3,
    "photos": 3,
    "seconds": 6,  # of video
    "wearers": 6,
    "people": 300,
    "people followed": 600,  # the risk model needs 500
    "trial arms": 24,
    "labelled entries": 60,
}


def made(name):
    """Turns a method that writes a path into a property that gives it, written at most once."""

    def decorate(write):
        def path_of(inputs):
            if not (path := inputs.folder / name).exists():
                unfinished = Path(tempfile.mkdtemp(dir=inputs.parent), name)
                write(inputs, unfinished, random.Random(f"{inputs.seed} {inputs.scale} {name}"))
                unfinished.rename(path)
                unfinished.parent.rmdir()
            return path

        return property(path_of)

    return decorate


def of_trial(made_input):
    """Returns a function that gives a trial's copy of an input that is not one of `Inputs`."""
    return lambda trial: made_input.fget(trial.inputs)


def table(name, generate, unit):
    """Returns a property that gives the path of a generated table."""
    return made(name)(lambda self, path, chance: save(generate(chance, self.size(unit)), path))


def save(frame, path):
    """Writes a table in the format of its path."""
    frame.to_excel(path, index=False) if path.suffix == ".xlsx" else frame.to_csv(path, index=False)


def export(name, write, unit):
    """Returns a property that gives the folder of a brand's generated export."""

    def fill(self, path, chance):
        path.mkdir()
        random.seed(chance.random())
        write(path, self.size(unit))

    return made(name)(fill)


def accelerometer(suffix):
    """Returns a property that gives the path of a raw recording at 100 Hz."""

    def write(self, path, chance):
        raw.FORMATS[suffix](path, wrist(self.size("hours"), raw.RATE, chance.getrandbits(32)))

    return made(f"wrist.{suffix}")(write)


@dataclass
class Inputs:
    """Every input at one size, as a multiple of the usual."""

    parent: Path
    seed: int
    scale: float

    @cached_property
    def folder(self):
        (folder := self.parent / f"seed {self.seed} times {self.scale}").mkdir(exist_ok=True)
        return folder

    def size(self, unit):
        return max(round(USUAL[unit] * self.scale), 3)

    patients = table("patients.csv", tables.patients, "patients")
    workbook = table("patients.xlsx", tables.patients, "patients")
    newcomers = table("new.csv", lambda *given: tables.patients(*given, "N"), "patients")
    outcomes = table("outcomes.csv", tables.participants, "rows")
    participants = table("participants.csv", tables.participants, "participants")
    minutes = table("minutes.csv", tables.minutes, "days")
    epochs = table("epochs.csv", tables.epochs, "days")
    home_log = table("pressure.csv", tables.home_log, "days")
    workouts = table("workouts.csv", tables.workouts, "days")
    own_diary = table("own diary.csv", tables.diary, "days")
    diary = table("diary.csv", lambda chance, count: tables.diary(chance, count, 3), "entries")
    bouts = table("bouts.csv", tables.bouts, "bouts")
    windows = table("windows.csv", lambda *_: tables.windows(STUDY_DAYS), "days")
    apple = export("apple", devices.write_apple, "MB")
    fitbit = export("fitbit", lambda path, days: devices.write_fitbit(path, days / 3), "days")
    gt3x, cwa, geneactiv = map(accelerometer, ("gt3x", "cwa", "bin"))

    @made("cohort")
    def cohort(self, path, chance):
        path.mkdir()
        for number in range(self.size("participants")):
            save(tables.minutes(chance, STUDY_DAYS), path / f"S{number}.csv")

    @made("empty")
    def empty_clinic(self, path, _):
        backups.back_up_if_due(_new_clinic(path))

    @made("clinic")
    def clinic(self, path, chance):
        """Has the table `patients`, a class, a study, and LONG and SHORT with their histories."""
        clinic = _new_clinic(path)
        patient_tables.import_patients(clinic, self.patients)
        for name in ("LONG", "TWIN", *(f"LONG-{code}" for code in LANGUAGES[1:])):
            language = name.partition("-")[2] or "en"
            _add(
                clinic, name, chance, self.size("days") if name == "LONG" else 7, language=language
            )
        _add(clinic, "SHORT", chance, self.size("days of minutes"))
        _add(
            clinic,
            "UNWELL",
            chance,
            7,
            conditions=frozenset({"type 2 diabetes"}),
            regular_exerciser=False,
        )
        for log in (self.home_log, self.workouts):
            preview = imports.preview_import(clinic, [log], "LONG")
            imports.save_import(clinic, preview, {"": "LONG"})
        diary.import_diary(clinic, "LONG", self.own_diary)
        _add_class(clinic, chance, self.size("members"))
        design = {"table": self.participants, "windows": self.windows}
        with importing.preview_cohort(clinic, [self.cohort], **design) as study:
            importing.import_cohort(clinic, study, STUDY, ZONE)
        backups.back_up_if_due(clinic)

    @made("clinic.srxbackup")
    def backup(self, path, _):
        backups.save_backup(store.unlock(self.clinic, USER, PASSWORD), path)


def _new_clinic(path):
    return store.create(path, USER, PASSWORD, Settings(ZONE, "Bench", "555 0100", "112"))[0]


def _add(clinic, patient_id, chance, days, seen=TODAY, **answers):
    """Adds someone with minutes, who may exercise unless `answers` say otherwise."""
    person = people(TODAY)[0]
    patient = Patient(patient_id, ZONE, person.name, TODAY - timedelta(28_000), person.sex)
    with clinic.changing() as change:
        save_patient(change, patient)
        save_answers(change, patient, person.answers | answers, seen)
        imports.save_recording(change, patient, tables.recording(chance, days), [])


def _add_class(clinic, chance, count):
    """Its members are three weeks into their plans."""
    members, start = [f"M{number}" for number in range(count)], TODAY - timedelta(weeks=3)
    for member in members:
        _add(clinic, member, chance, 7, start, chair_stands=chance.randint(6, 16))
        snapshot = snapshot_of(clinic, member, start)
        suggestion = prescribing.suggestion_for(clinic, snapshot)
        with clinic.changing() as change:
            plan = prescribing.save_signed(change, snapshot, suggestion, suggestion.draft, USER)
            for week in (1, 2, 3):
                done = chance.randint(1, 5)
                ticks = Ticks(move_days=done, minutes=(10,) * done, effort=3)
                prescriptions.save_ticks(change, plan.number, week, ticks)
                mark = chance.choice((RegisterMark.PRESENT, RegisterMark.ABSENT))
                classes.save_mark(change, CLASS, member, TODAY - timedelta(weeks=week), mark)
    groups.add_to_group(clinic, CLASS, members)
    with clinic.changing() as change:
        classes.save_programme(change, CLASS, PROGRAMME)
