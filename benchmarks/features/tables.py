"""Generates the tables that users bring. Each function takes a seeded `Random` and a size."""

import tomllib
from datetime import date, datetime, time, timedelta
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

import resources
from core.demo.lifelogs import Device, Habits, generate
from core.demo.people import people
from core.lifelog.recording import Signal

RESOURCES, ZONE = Path(resources.__file__).parent, "Europe/London"
TODAY = datetime.now(ZoneInfo(ZONE)).date()
ASIDES = ("", "", "", " ({year})", " since {year}", ", mild", " - stable", " dx {year}")
DOSES = ("", " {mg} mg od", " {mg}mg bd", " {mg} mg at night", " {mg}mg tablets, one daily")
DOINGS = (
    *("walked to the {place}", "swam at the baths", "weeded the borders", "did the hoovering"),
    *("cycled to the {place}", "tai chi class", "band exercises", "watched television"),
    *("line dancing", "mowed the lawn", "played bowls", "took the dog round the {place}"),
)
PLACES = ("park", "shops", "church", "library", "canal", "surgery", "allotment", "market")
LENGTHS = ("", " for {n} minutes", " {n} min", " for half an hour", ", about {n} mins")
REMARKS = (*[""] * 6, " Felt fine.", " Knee was sore.", " Rained all day.", " Tripped and fell.")


def _catalogues():
    conditions = [
        name
        for path in sorted((RESOURCES / "conditions").glob("*.toml"))
        for record in tomllib.loads(path.read_text("utf-8")).values()
        for name in (record["name"], *record.get("also", ()), *record.get("icd10", ()))
    ]
    classes = tomllib.loads((RESOURCES / "medicines.toml").read_text("utf-8"))["classes"].values()
    generics = [each for kind in classes for each in kind.get("generics", {}).items()]
    return conditions, [name for generic, brands in generics for name in (generic, *brands)]


def _typed(chance, names, endings, most):
    """A list as staff type it: with dates or doses, and a slip in one entry of twenty."""
    entries = []
    for name in chance.sample(names, chance.randint(0, most)):
        if len(name) > 7 and chance.random() < 0.05:
            name = name[: (at := chance.randrange(2, len(name) - 1))] + name[at + 1 :]
        year, mg = chance.randint(1990, 2022), chance.choice((1, 2.5, 5, 10, 20, 40, 75))
        entries.append(name + chance.choice(endings).format(year=year, mg=mg))
    return "; ".join(entries) or "none"


def patients(chance, count, prefix="P"):
    """Two visits for each patient, with conditions and medicines as free text."""
    (conditions, medicines), rows = _catalogues(), []
    surnames = [each.name.split()[-1] for each in people(TODAY)]
    for number in range(count):
        who = {
            "patient_id": f"{prefix}{number}",
            "name": f"Pat{number} {chance.choice(surnames)}",
            "birth_date": TODAY - timedelta(chance.randint(65 * 366, 94 * 365)),
            "sex": chance.choice(("female", "male")),
            "height_cm": chance.randint(150, 185),
            "smoking": chance.choice(("never", "never", "former", "current")),
            "conditions": _typed(chance, conditions, ASIDES, 6),
            "medications": _typed(chance, medicines, DOSES, 8),
            "symptoms": "dizziness" if chance.random() < 0.05 else "none",
            "contraindications": "none",
            "falls_last_year": chance.choice((0, 0, 0, 1, 2)),
        }
        for question in ("regular_exerciser", "walking_aid", "mobility_problem", "unsteady"):
            who[question] = chance.choice(("no", "no", "yes"))
        for ago in (chance.randint(100, 300), chance.randint(1, 60)):
            measured = {
                "measured_on": TODAY - timedelta(ago),
                "weight_kg": round(chance.gauss(0.43 * who["height_cm"], 5), 1),
                "resting_hr": chance.randint(55, 95),
                "systolic": chance.randint(110, 175),
                "diastolic": chance.randint(60, 95),
                "up_and_go_s": round(chance.uniform(7, 22), 1),
                "walk_4m_s": round(chance.uniform(3, 9), 1),
                "chair_stands": chance.randint(4, 18),
                "grip_kg": chance.randint(12, 40),
            }
            rows.append(who | measured)
    return pd.DataFrame(rows)


def participants(chance, count):
    """One row for each participant, with an arm, a site and an outcome that walking predicts."""
    table = patients(chance, count, "S").drop_duplicates("patient_id").drop(columns="name")
    table["arm"] = [("control", "walking")[number % 2] for number in range(count)]
    table["site"] = chance.choices(("North", "South", "East"), k=count)
    table["admitted"] = [int(chance.gauss(each, 1.5) > 6) for each in table["walk_4m_s"]]
    return table


def windows(days):
    """A baseline and a follow-up, which share the last `days` days."""
    first, middle = TODAY - timedelta(days), TODAY - timedelta(days // 2)
    rows = [("baseline", first, middle - timedelta(1)), ("follow-up", middle, TODAY - timedelta(1))]
    return pd.DataFrame(rows, columns=["window", "start", "end"])


def recording(chance, days):
    """One person's wearable data up to yesterday."""
    walks = chance.randint(5, 50), chance.randint(5, 50)
    habits = Habits(days, walks, chance.randint(85, 120), device=Device.BAND)
    return generate(habits, TODAY, ZoneInfo(ZONE), chance.getrandbits(32))


def minutes(chance, days):
    """A plain table of one person's minutes."""
    columns = {
        each.signal: pd.Series(each.values, each.starts) for each in recording(chance, days).series
    }
    table = pd.DataFrame({"steps": columns[Signal.STEPS], "heart_rate": columns[Signal.HEART_RATE]})
    times = np.datetime_as_string(table.index.to_numpy().astype("datetime64[m]"), "s", "UTC")
    return table.assign(time=times)


def epochs(chance, days):
    """An accelerometer's counts and ENMO, every 15 seconds."""
    steps = np.repeat(minutes(chance, days)["steps"].to_numpy(), 4)
    noise = np.random.default_rng(chance.getrandbits(32)).gamma(4, 0.25, len(steps))
    start = np.datetime64(TODAY - timedelta(days), "s")
    times = np.datetime_as_string(start + 15 * np.arange(len(steps)), "s", "UTC")
    counts, enmo = (6 * steps * noise).round(), ((3 + steps) * noise).round(1)
    return pd.DataFrame({"time": times, "counts": counts, "enmo_mg": enmo, "wear_site": "hip"})


def _days(count):
    return [TODAY - timedelta(ago) for ago in range(count, 0, -1)]


def home_log(chance, days):
    """Pressure, pulse and weight, each morning and evening."""
    rows = [
        (day, at, f"{chance.randint(115, 165)}/{chance.randint(65, 95)}", chance.randint(55, 90))
        for day in _days(days)
        for at in (time(7, chance.randrange(60)), time(20, chance.randrange(60)))
    ]
    weights = [round(chance.gauss(72, 0.4), 1) for _ in rows]
    return pd.DataFrame(rows, columns=["date", "time", "bp", "pulse"]).assign(weight_kg=weights)


def workouts(chance, days):
    """A workout a day."""
    kinds = ("Walk", "Swim", "Cycling", "Yoga")
    rows = [
        (day, time(15, chance.randrange(60)), chance.choice(kinds), chance.randint(10, 60))
        for day in _days(days)
    ]
    return pd.DataFrame(rows, columns=["date", "start", "activity", "minutes"])


def diary(chance, count, a_day=1):
    """Entries that tell of one or two things done, and now and then of a fall."""

    def entry():
        done = (
            each + chance.choice(LENGTHS) for each in chance.sample(DOINGS, chance.randint(1, 2))
        )
        text = ", then ".join(done).capitalize() + "." + chance.choice(REMARKS)
        return text.format(place=chance.choice(PLACES), n=chance.randint(5, 90))

    days: list[date] = _days(-(-count // a_day))
    return pd.DataFrame({"date": days[n // a_day], "text": entry()} for n in range(count))


def bouts(chance, count):
    """Bouts of exercise, with what the METs and the networks both need."""
    return pd.DataFrame(
        {
            "activity": chance.choice(("walking", "dancing", "jogging")),
            "Gender": chance.choice(("female", "male")),
            "Age": chance.randint(60, 79),
            "Height": chance.randint(150, 185),
            "Weight": chance.randint(55, 95),
            "Duration": chance.randint(5, 30),
            "Heart_Rate": chance.randint(80, 120),
        }
        for _ in range(count)
    )
