"""Days that are derived as each change comes are those of deriving everything at once."""

from collections import Counter
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import cache
from random import Random
from zoneinfo import ZoneInfo

import numpy as np
import pytest

from core.clinical.patient import Patient
from core.demo.lifelogs import Device, Habits, generate
from core.lifelog import blocks, clock, daylog
from core.lifelog.blocks import part_of
from core.lifelog.corrections import lowered, with_added
from core.lifelog.recording import Recording, Series, Signal, Total, binned
from core.lifelog.rules import WearRules
from core.models.activity.heart import Heart
from core.models.activity.model import Labeller
from core.models.trained import shipped
from core.store import days, import_pieces, patients, recordings, studies
from core.workflows import imports, patient_records, wear_marks
from core.workflows.activity import day_logs, labeller_for
from core.workflows.patients import add_patient, edit_patient
from tests.cohorts import import_study, write_merged

ZONE = ZoneInfo("America/New_York")
ANN, BO = Patient("F1", ZONE.key, "Ann Fictitious"), Patient("F2", ZONE.key, "Bo Fictitious")
FIRST, DAYS = date(2024, 10, 16), 36  # the clocks go back on 3 November
LAST = FIRST + timedelta(DAYS - 1)
LABEL = Labeller(shipped("activity"), Heart())


@cache
def worn(device=Device.WATCH, seed=0, days=DAYS):
    habits = Habits(days, (30, 30), device=device, ended_days_ago=0)
    whole = generate(habits, LAST, ZONE, seed)
    (steps,) = (each for each in whole.series if each.signal is Signal.STEPS)
    energy = replace(steps, signal=Signal.KCAL, values=1 + steps.values / 32)
    return replace(whole, series=(*whole.series, energy))


def export(whole, first, last):
    """What an app would export of these days, counted from FIRST."""
    part = part_of(whole, FIRST + timedelta(first), FIRST + timedelta(last), ZONE)
    return replace(part, series=tuple(replace(each, cut_from=None) for each in part.series))


def steps_in(recording):
    return next(each for each in recording.series if each.signal is Signal.STEPS)


def phone(first, last):
    steps = steps_in(export(worn(), first, last))
    moved = steps.values > 0
    late = Series(Signal.STEPS, 1, steps.starts[moved] + 3, steps.values[moved], from_phone=True)
    return Recording("Phone", (late,))


def hourly(first, last):
    steps = steps_in(export(worn(Device.BAND, 1), first, last))
    return Recording("Hours", (binned(Signal.STEPS, 60, steps.starts // 60 * 60, steps.values),))


def totals_abroad(first, last):
    """Totals of days that begin five hours before the patient's."""
    steps, totals = steps_in(worn()), {}
    for day in (FIRST + timedelta(n) for n in range(first, last + 1)):
        start, end = (clock.midnight(each, ZONE) - 300 for each in (day, day + timedelta(1)))
        totals[day] = {Total.STEPS: float(steps.between(start, end).values.sum())}
    return Recording("Abroad", (), totals)


def daily_files(first, last):
    days = (export(worn(Device.BAND, 1), day, day) for day in range(first, last + 1))
    return Recording("Files", tuple(each for day in days for each in day.series))


def lower_table(first, last):
    part = export(worn(), first, last)
    steps = steps_in(part)
    halved = replace(steps, values=steps.values // 2, assumed_zone=ZONE.key)
    totals = {day: {Total.STEPS: of[Total.STEPS] // 2} for day, of in part.totals.items()}
    return Recording("Table", (halved,), totals)


def pulse_alone(first, last):
    return Recording("Strap", export(worn(Device.BAND, 2), first, last).series[:1])


def steps_from_breakfast(first, last):
    steps = steps_in(export(worn(Device.BAND, 2), first, last))
    return Recording("Clip", (Series(Signal.STEPS, 1, steps.starts[540:], steps.values[540:]),))


SOURCES = (
    lambda first, last: export(worn(), first, last),
    lambda _, last: export(worn(), 0, last),
    lambda first, last: export(worn(Device.BAND, 1), first, last),
    *(phone, hourly, totals_abroad, daily_files, lower_table, pulse_alone),
)


def plain(logs):
    return {
        log.summary.date: (log.summary, log.start, log.epochs.tobytes(), log.minutes.tobytes())
        for log in logs
    }


def assert_same(logs, expected):
    found, expected = plain(logs), plain(expected)
    assert [day for day in sorted(found | expected) if found.get(day) != expected.get(day)] == []


def save(clinic, recording, patient=ANN, replaces=False):
    with clinic.changing() as change:
        return imports.save_recording(change, patient, recording, [], replaces)


@pytest.fixture
def clinic(clinic):
    for patient in (ANN, BO):
        add_patient(clinic, patient)
    return clinic


@pytest.fixture
def derived(monkeypatch):
    """The date of each day that has been derived."""
    dates, real = [], daylog._derive_block

    def counting(*given):
        for log in real(*given):
            dates.append(log.summary.date)
            yield log

    monkeypatch.setattr(daylog, "_derive_block", counting)
    return dates


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_any_changes_in_steps_give_the_days_of_deriving_at_once(clinic, monkeypatch, seed):
    monkeypatch.setattr(blocks, "BLOCK_DAYS", 13 + seed)  # so that a short history has many edges
    random, ann, kept = Random(seed), ANN, {}  # each import's recording, by its number
    kinds = ["import"] * 8 + ["undo", "move", "mark", "mark", "unmark", "zone"]
    sources = random.sample(SOURCES, len(SOURCES))
    for kind in ["import", "import", *random.sample(kinds[2:], len(kinds) - 2)]:
        first = random.randrange(DAYS)
        stored, marks = imports.imports_of(clinic, "F1"), wear_marks.marks_of(clinic, "F1")
        if kind == "import":
            new = sources.pop()(first, min(first + random.randrange(20), DAYS - 1))
            if not new.is_empty and save(clinic, new, ann, replaces := new.source == "Table"):
                kept[imports.imports_of(clinic, "F1")[0].number] = new, replaces
        elif kind in ("undo", "move") and stored:
            del kept[(gone := random.choice(stored)).number]
            if kind == "undo":
                imports.undo_import(clinic, "F1", gone)
            else:
                imports.move_import(clinic, "F1", "F2", gone)
        elif kind == "mark":
            start = datetime(*FIRST.timetuple()[:3]) + timedelta(first, hours=random.randrange(24))
            end = start + timedelta(hours=random.randrange(1, 60))
            wear_marks.mark_wear(clinic, "F1", start, end, random.random() < 0.3)
        elif kind == "unmark" and marks:
            wear_marks.remove_mark(clinic, "F1", random.choice(marks))
        elif kind == "zone":
            edit_patient(clinic, ann := replace(ann, timezone="Asia/Tokyo"))
        everything = []
        for recording, replaces in kept.values():
            everything = with_added(everything, recording, replaces)
        with clinic.reading() as db:
            how = ann.zone, WearRules(), labeller_for(db, ann)
        at_once = daylog.derive(everything, *how, wear_marks.marks_of(clinic, "F1"))
        assert_same(day_logs(clinic, "F1"), at_once)


MIXTURES = {
    "two watches, one with a file a day": lambda: [export(worn(), 2, 35), daily_files(0, 30)],
    "overlapping exports and a phone": lambda: [
        *(export(worn(), first, first + 9) for first in range(0, DAYS, 7)),
        phone(3, 33),
    ],
    "totals on another clock": lambda: [replace(worn(), totals={}), totals_abroad(0, 35)],
    "steps that stop while a pulse goes on": lambda: [
        *(pulse_alone(0, 35), phone(0, 9)),
        *(steps_from_breakfast(first, first + 4) for first in (5, 26)),
    ],
    "hours beside minutes": lambda: [hourly(0, 35), export(worn(), 10, 20)],
}


@pytest.mark.slow
@pytest.mark.parametrize("mixture", MIXTURES)
def test_the_edges_of_blocks_do_not_show(mixture, monkeypatch):
    def days_with(block_days):
        monkeypatch.setattr(blocks, "BLOCK_DAYS", block_days)
        return list(daylog.derive(given, ZONE, WearRules(), LABEL))

    given = MIXTURES[mixture]()
    unbroken = days_with(100_000)
    for block_days in (9, 13):
        assert_same(days_with(block_days), unbroken)


def stored(clinic):
    with clinic.reading() as db:
        rows = db.execute("SELECT patient_id, sum(length(content)) FROM pieces GROUP BY 1")
        return Counter(dict(rows.fetchall()))


@pytest.mark.slow
def test_a_change_costs_what_is_new_and_not_the_history(clinic, derived, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_DAYS", 32)
    whole, read, real = worn(days=240), [], import_pieces.contents
    save(clinic, export(whole, -300, DAYS - 8))
    size, before = stored(clinic)["F1"], day_logs(clinic, "F1")
    with clinic.changing() as change:
        change.db.execute("CREATE TABLE written (date)")
        for event in ("INSERT", "UPDATE"):
            change.db.execute(
                f"""CREATE TRIGGER on_{event} AFTER {event} ON day_minutes
                BEGIN INSERT INTO written VALUES (new.date); END"""
            )

    derived.clear()
    save(clinic, whole)
    assert 7 <= len(derived) <= 2 * 32
    assert stored(clinic)["F1"] - size < size / 8
    with clinic.reading() as db:
        assert 7 <= db["written"].count <= 8
    imports.undo_import(clinic, "F1", imports.imports_of(clinic, "F1")[0])
    assert stored(clinic)["F1"] == size
    assert_same(day_logs(clinic, "F1"), before)

    def contents(*given):
        read.append(real(*given))
        return read[-1]

    monkeypatch.setattr(import_pieces, "contents", contents)
    for act in (
        lambda: save(clinic, export(whole, DAYS - 7, DAYS)),
        lambda: imports.move_import(clinic, "F1", "F2", imports.imports_of(clinic, "F1")[0]),
        lambda: wear_marks.mark_wear(
            clinic, "F1", datetime(2024, 6, 1), datetime(2024, 6, 2), False
        ),
    ):
        derived.clear(), read.clear()
        act()
        assert 0 < len(derived) <= 2 * 32
        assert sum({d: len(c) for each in read for d, c in each.items()}.values()) < size / 2


@pytest.mark.slow
def test_a_cohorts_worker_derives_only_the_blocks_that_change(clinic, tmp_path, monkeypatch):
    saved, real = [], days.save_blocks

    def save_blocks(change, patient_id, changed, stamp):
        saved.append(sum(len(each.days) for each in changed))
        real(change, patient_id, changed, stamp)

    monkeypatch.setattr(days, "save_blocks", save_blocks)
    for first in ("2023-05-01", "2024-05-01"):
        outcome = import_study(clinic, write_merged(tmp_path / f"{first}.csv", 1, first=first))
    logs = day_logs(clinic, "P0")
    assert saved == [len(logs) / 2] * 2
    assert outcome["P0"].days == len(logs)
    with clinic.reading() as db:
        patient = patients.get(db, "P0")
        how = patient.zone, studies.rules_of(db, "Walkers").wear, labeller_for(db, patient)
        assert_same(logs, daylog.derive(recordings.load(db, "P0"), *how))


def test_a_table_is_checked_against_the_stored_days_near_it_and_no_others(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_DAYS", 4)
    table, asked = replace(lower_table(10, 20), totals={}), []
    found = lowered(lambda *dates: asked.extend(dates) or [worn()], table, ZONE)
    halved = np.flatnonzero(steps_in(export(worn(), 10, 20)).values)
    assert (found.count, found.first.day) == (len(halved), FIRST + timedelta(10))
    assert FIRST + timedelta(4) <= min(asked) < max(asked) <= FIRST + timedelta(26)


def test_pieces_follow_their_imports_and_go_with_the_last_of_them(clinic):
    early = export(worn(), 0, 1)
    bare = replace(early, totals={})
    for recording, patient in ((early, ANN), (bare, ANN), (early, BO)):
        save(clinic, recording, patient)
    size, logs = stored(clinic)["F2"], day_logs(clinic, "F2")
    assert stored(clinic) == {"F1": size, "F2": size}
    imports.move_import(clinic, "F1", "F2", imports.imports_of(clinic, "F1")[0])
    imports.undo_import(clinic, "F2", imports.imports_of(clinic, "F2")[0])
    assert 0 < stored(clinic)["F2"] < size
    patient_records.merge_patients(clinic, "F2", "F1")
    assert stored(clinic) == {"F2": size}
    assert_same(day_logs(clinic, "F2"), logs)
    with clinic.reading() as db:
        assert recordings.load(db, "F2")[0].totals == early.totals
    patient_records.erase_patient(clinic, "F2")
    with clinic.reading() as db:
        assert [db[name].count for name in ("pieces", "import_pieces", "day_blocks")] == [0, 0, 0]
