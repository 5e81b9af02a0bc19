"""The energy cost of an activity, from the Compendium of Physical Activities for the person's age.

Adults: Ainsworth 2011. From 60: the Older Adult Compendium (2024), whose MET60+ has a base of its
own. Both become an oxygen cost first, so that the two bases never meet.
"""

from dataclasses import dataclass

from core.clinical.intensity import Intensity
from core.clinical.patient import ADULT_AGE
from core.errors import FieldError

MET, MET_60 = 3.5, 2.7  # mL of oxygen for each kg and minute
KCAL_PER_ML = 1 / 200
OLDER = 60  # years
SEDENTARY, MODERATE, VIGOROUS = 1.5, 3.0, 6.0  # standard METs: PMC8321902, table 1


@dataclass(frozen=True)
class CompendiumEntry:
    code: str
    value: float  # in its own compendium's unit


@dataclass(frozen=True)
class Activity:
    words: str
    adult: CompendiumEntry
    older: CompendiumEntry | None = None  # without one, the adult oxygen cost serves at every age


# The diary's classes, vocabulary.MODES, and two more paces for plans. A class that spans several
# entries takes a general or easy one, since its intensity counts toward weekly minutes.
ACTIVITIES = {
    "walking": Activity("Walking", CompendiumEntry("17160", 3.5), CompendiumEntry("1726260", 4.0)),
    "slow_walking": Activity(
        "Slow walking", CompendiumEntry("17152", 2.8), CompendiumEntry("1715360", 3.8)
    ),
    "brisk_walking": Activity(
        "Brisk walking", CompendiumEntry("17200", 4.3), CompendiumEntry("1720160", 5.5)
    ),
    "hiking": Activity("Hiking", CompendiumEntry("17082", 5.3)),
    "jogging": Activity("Jogging", CompendiumEntry("12020", 7.0), CompendiumEntry("1202860", 8.5)),
    "running": Activity("Running", CompendiumEntry("12020", 7.0), CompendiumEntry("1202860", 8.5)),
    "cycling": Activity("Cycling", CompendiumEntry("01010", 4.0)),
    "stationary_cycling": Activity(
        "Exercise bike", CompendiumEntry("02011", 3.5), CompendiumEntry("0101160", 4.3)
    ),
    "hard_stationary_cycling": Activity(
        "Exercise bike, hard", CompendiumEntry("02012", 6.8), CompendiumEntry("0101260", 6.3)
    ),
    "swimming": Activity("Swimming", CompendiumEntry("18265", 5.3)),
    "water_exercise": Activity("Pool exercise", CompendiumEntry("18368", 4.5)),
    "dancing": Activity("Dancing", CompendiumEntry("03040", 3.0), CompendiumEntry("0303060", 6.0)),
    "tai_chi_yoga": Activity(
        "Tai chi or yoga", CompendiumEntry("02150", 2.5), CompendiumEntry("0219060", 2.5)
    ),
    "strength": Activity(
        "Strength exercise", CompendiumEntry("02054", 3.5), CompendiumEntry("0205460", 4.3)
    ),
    "seated_exercise": Activity(
        "Seated arm exercise", CompendiumEntry("02115", 2.8), CompendiumEntry("0206360", 3.8)
    ),
    "badminton": Activity("Badminton", CompendiumEntry("15030", 5.5)),
    "basketball": Activity("Basketball", CompendiumEntry("15050", 6.0)),
    "table_tennis": Activity("Table tennis", CompendiumEntry("15660", 4.0)),
    "rope_skipping": Activity("Rope skipping", CompendiumEntry("15552", 8.8)),
    "other_exercise": Activity(
        "Other exercise", CompendiumEntry("02024", 2.8), CompendiumEntry("0202260", 3.5)
    ),
    "gardening": Activity(
        "Gardening", CompendiumEntry("08245", 3.8), CompendiumEntry("0826560", 3.8)
    ),
    "housework": Activity(
        "Housework", CompendiumEntry("05040", 2.5), CompendiumEntry("0502360", 3.0)
    ),
    "other_daily": Activity(
        "Other daily activity", CompendiumEntry("05050", 2.0), CompendiumEntry("0505160", 2.8)
    ),
    "rest": Activity("Rest", CompendiumEntry("07021", 1.3), CompendiumEntry("0702160", 1.3)),
}


def _older_entry(activity: str, age: float) -> CompendiumEntry | None:
    if age < ADULT_AGE:
        raise FieldError(
            "age", f"Adult METs do not hold under {ADULT_AGE}, so there is no estimate."
        )
    return ACTIVITIES[activity].older if age >= OLDER else None


def oxygen_cost(activity: str, age: float) -> float:
    """Returns an activity's oxygen cost in mL/kg/min, rest included."""
    older = _older_entry(activity, age)
    return older.value * MET_60 if older else ACTIVITIES[activity].adult.value * MET


def met(activity: str, age: float) -> float:
    """Returns an activity's METs, on the standard base at every age."""
    return round(oxygen_cost(activity, age) / MET, 6)


def kcal(activity: str, age: float, weight_kg: float, minutes: float) -> float:
    """Returns all the energy used in those minutes, rest included."""
    return oxygen_cost(activity, age) * weight_kg * minutes * KCAL_PER_ML


def intensity_of(mets: float) -> Intensity | None:
    """Returns the absolute intensity, as the weekly guideline counts it. None is sedentary."""
    if mets <= SEDENTARY:
        return None
    if mets < MODERATE:
        return Intensity.LIGHT
    return Intensity.MODERATE if mets < VIGOROUS else Intensity.VIGOROUS


def intensity(activity: str, age: float) -> Intensity | None:
    """Returns an activity's absolute intensity at this age. None is sedentary."""
    return intensity_of(met(activity, age))


def source(activity: str, age: float) -> str:
    """Returns the compendium's entry that gave the cost, in words."""
    if older := _older_entry(activity, age):
        return f"Older Adult Compendium, code {older.code}: {older.value:g} MET60+."
    adult = ACTIVITIES[activity].adult
    lacking = f" There is no entry for ages {OLDER} and over." if age >= OLDER else ""
    return f"Adult Compendium, code {adult.code}: {adult.value:g} MET.{lacking}"
