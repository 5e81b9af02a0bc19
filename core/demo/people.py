"""Describes fictitious patients who between them show every state of the product."""

from dataclasses import dataclass, field
from datetime import date, timedelta

from core.clinical.fields import Answer
from core.clinical.notes import NoteKind
from core.demo.lifelogs import Device, Habits

NONE: frozenset[str] = frozenset()


@dataclass(frozen=True)
class EarlierPlan:
    days_ago: int
    answers: dict[str, Answer] = field(default_factory=dict)  # where they differed from today's
    diary: tuple[tuple[int, int], ...] = ()  # each week's days, of both parts, and effort
    goal: str = ""
    followed_up_days_ago: int | None = None  # exercise by exercise


@dataclass(frozen=True)
class Person:
    name: str
    sex: str
    age: int
    habits: Habits | None
    answers: dict[str, Answer] = field(default_factory=dict)
    archived: bool = False
    plan: EarlierPlan | None = None
    seen_days_ago: int = 0  # when `answers` were given
    tests: dict[int, dict[str, Answer]] = field(default_factory=dict)  # by days ago
    notes: tuple[tuple[int, NoteKind, str], ...] = ()  # each with its days ago
    has_draft: bool = False
    discharged: bool = False  # at the last visit
    in_class: bool = False


def _assessed(
    height: float,
    weight: float,
    pulse: float,
    pressure: tuple[float, float],
    **other: Answer | set[str],
) -> dict[str, Answer]:
    well: dict[str, Answer] = {
        "height_cm": height, "weight_kg": weight, "resting_hr": pulse,
        "systolic": pressure[0], "diastolic": pressure[1], "smoking": "never",
        "regular_exerciser": False, "walking_aid": False, "mobility_problem": False,
        "falls_last_year": 0, "conditions": NONE, "medications": NONE, "symptoms": NONE,
        "contraindications": NONE, "unsteady": False, "fear_of_falling": False,
    }  # fmt: skip
    return well | {name: frozenset(v) if isinstance(v, set) else v for name, v in other.items()}


def _sppb(tandem: float, walk: float, rises: float) -> dict[str, Answer]:
    return {
        "feet_together_s": 10,
        "semi_tandem_s": 10,
        "tandem_s": tandem,
        "walk_4m_s": walk,
        "five_rises_s": rises,
    }


def _tests(
    tandem: float, walk: float, rises: float, up_and_go: float, stands: int, grip: float
) -> dict[str, Answer]:
    others: dict[str, Answer] = {"up_and_go_s": up_and_go, "chair_stands": stands, "grip_kg": grip}
    return _sppb(tandem, walk, rises) | others


def people(today: date) -> list[Person]:
    """Returns the demo's patients, with their dates counted back from today."""

    def ago(days: int) -> date:
        return today - timedelta(days)

    return [
        # Getting fitter, and free to start.
        Person(
            "Ada Example",
            "female",
            68,
            Habits(120, (8, 38), resting=(70, 64)),
            _assessed(
                163,
                69,
                72,
                (128, 78),
                exercise_days=2,
                exercise_minutes=20,
                walk_6min_m=548,
                likes={"walking"},
                goals={"outdoors", "stairs"},
                **_tests(10, 3.6, 10.9, 8.1, 13, 24),
            ),
            plan=EarlierPlan(
                85,
                {"walk_6min_m": 500, **_tests(10, 4.2, 13.2, 9.6, 11, 23)},
                goal="Walk the coast path with my daughter",
            ),
            tests={42: {"walk_6min_m": 521, **_tests(10, 3.9, 12.0, 8.8, 12, 23)}},
            notes=((20, NoteKind.CALL, "Walking on most days, and swims once a week. No pain."),),
            in_class=True,
        ),
        # Fit, with a year of data. Vigorous exercise is allowed.
        Person(
            "Ben Sample",
            "male",
            66,
            Habits(365, (48, 52), 128, 32, (55, 54)),
            _assessed(
                178,
                76,
                60,
                (122, 76),
                regular_exerciser=True,
                vo2max=36,
                likes={"brisk_walking", "jogging"},
                goals={"sport"},
            ),
            in_class=True,
        ),
        # Needs clearance. Her band gives no levels, so the model does.
        Person(
            "Carmen Ficticia",
            "female",
            70,
            Habits(60, (14, 16), 98, device=Device.BAND),
            _assessed(
                158,
                79,
                76,
                (138, 82),
                conditions={"diabetes", "hypertension"},
                medications={"Metformin 500 mg bd", "Ramipril 5 mg od"},
            ),
        ),
        # Declining, with new warning symptoms that suspend his plan.
        Person(
            "Dev Placeholder",
            "male",
            78,
            Habits(120, (36, 0), 102, resting=(63, 76)),
            _assessed(
                171,
                84,
                84,
                (146, 84),
                smoking="former",
                conditions={"hypertension"},
                symptoms={"ankle_swelling", "night_breathlessness"},
                walk_4m_s=5.4,
                up_and_go_s=13.5,
                chair_stands=8,
            ),
            plan=EarlierPlan(
                45, {"symptoms": NONE, "walk_4m_s": 4.1, "up_and_go_s": 10.2, "chair_stands": 12}
            ),
        ),
        # A beta-blocker: effort instead of heart rate.
        Person(
            "Emil Mustermann",
            "male",
            70,
            Habits(90, (34, 36), resting=(53, 53)),
            _assessed(
                175,
                82,
                58,
                (126, 74),
                smoking="former",
                regular_exerciser=True,
                conditions={"coronary_disease", "heart_attack"},
                medications={"Bisoprolol 2.5 mg od", "Aspirin 75 mg", "Atorvastatin 80 mg"},
                cardiac_event_date=ago(1500),
            ),
            in_class=True,
        ),
        # Frail, with falls and a walking aid. Her review is due.
        Person(
            "Flora Fiction",
            "female",
            84,
            Habits(45, (6, 4), 62, 22, device=Device.PEDOMETER),
            _assessed(
                155,
                52,
                78,
                (134, 72),
                walking_aid=True,
                mobility_problem=True,
                aid="rollator",
                helper_available=True,
                falls_last_year=2,
                unsteady=True,
                fall_log={f"{ago(95)} could_not_rise (kitchen, turning)", f"{ago(200)} (garden)"},
                medications={"Zopiclone 3.75 mg at night", "Alendronic acid 70 mg weekly"},
                exhaustion=False,
                low_activity=True,
                unintended_weight_loss=False,
                conditions={"osteoporosis", "vertebral_fracture"},
                goals={"chair", "outdoors"},
                walk_6min_m=215,
                **_tests(2, 6.5, 17.5, 21, 6, 14),
            ),
            plan=EarlierPlan(
                44,
                {"walk_6min_m": 195, **_tests(1, 7.4, 20.5, 24, 5, 14)},
                ((3, 3),) * 6,
                "Get to the corner shop on my own",
                followed_up_days_ago=3,
            ),
            seen_days_ago=16,
            tests={87: {"walk_6min_m": 170, **_tests(0, 8.9, 24.0, 27.5, 4, 13)}},
            notes=(
                (60, NoteKind.FREE, "Her son has fitted a rail by the back step."),
                (3, NoteKind.CALL, "No new falls. Went through each exercise. Review booked."),
            ),
            in_class=True,
        ),
        # Held for blood pressure, and often forgets his watch.
        Person(
            "Gus Makebelieve",
            "male",
            64,
            Habits(45, (10, 10), forgets=0.45),
            _assessed(180, 104, 78, (188, 104), smoking="current", conditions={"hypertension"}),
            in_class=True,
        ),
        # Insulin and a foot ulcer, cleared. No wearable.
        Person(
            "Hana Specimen",
            "female",
            73,
            None,
            _assessed(
                160,
                74,
                74,
                (136, 78),
                mobility_problem=True,
                glucose_mmol_l=7.8,
                conditions={"diabetes", "neuropathy", "foot_ulcer"},
                medications={"insulin"},
                clearance_date=ago(20),
                clearance_intensity="moderate",
                clearance_by="Dr Fictitious",
                goals={"carrying"},
                grip_kg=19,
            ),
            tests={70: {"grip_kg": 18}},
            in_class=True,
        ),
        # COPD, and a phone that gives only daily totals.
        Person(
            "Ivan Imaginary",
            "male",
            74,
            Habits(60, (12, 18), 88, device=Device.DAILY_TOTALS),
            _assessed(
                172,
                70,
                80,
                (130, 78),
                smoking="former",
                conditions={"copd"},
                spo2=95,
                exercise_days=3,
                exercise_minutes=15,
                walk_6min_m=385,
            ),
            plan=EarlierPlan(86, {"walk_6min_m": 360}, ((3, 3),) * 10 + ((1, 6), (1, 7))),
            notes=((5, NoteKind.CALL, "More breathless since a cold. Asked him to come in."),),
        ),
        # Atrial fibrillation, and wearable data too old to count.
        Person(
            "June Pretend",
            "female",
            77,
            Habits(40, (30, 30), 104, ended_days_ago=150),
            _assessed(
                165,
                66,
                82,
                (132, 80),
                regular_exerciser=True,
                exercise_days=4,
                exercise_minutes=30,
                conditions={"atrial_fibrillation"},
                medications={"Apixaban 5 mg bd"},
                vo2max=22.4,
            ),
            plan=EarlierPlan(63, {"vo2max": 20.5}, ((4, 5),) * 9),
            in_class=True,
        ),
        # Just registered.
        Person("Kofi Notreal", "male", 71, None),
        Person(
            "Lena Invented",
            "female",
            69,
            Habits(30, (25, 25), ended_days_ago=400),
            _assessed(168, 63, 68, (120, 76)),
            archived=True,
        ),
        # Finished her programme, and was discharged. No wearable.
        Person(
            "Mabel Mock",
            "female",
            79,
            None,
            _assessed(
                160,
                64,
                72,
                (132, 76),
                falls_last_year=1,
                fall_injury=False,
                fall_could_not_rise=False,
                fall_blackout=False,
                fall_log={f"{ago(150)} (kerb)"},
                goals={"stairs"},
                **_tests(10, 4.3, 12.4, 10.8, 12, 20),
            ),
            plan=EarlierPlan(
                104,
                _tests(6, 5.3, 16.1, 14.2, 8, 19),
                ((3, 4),) * 12,
                "Manage the stairs at the library",
            ),
            seen_days_ago=12,
            notes=((12, NoteKind.DISCHARGE, "Goal met. She will keep up her exercises at home."),),
            discharged=True,
        ),
        # A new hip, a blood thinner, and a plan that is not yet signed.
        Person(
            "Noor Nominal",
            "female",
            76,
            None,
            _assessed(
                162,
                71,
                76,
                (134, 78),
                walking_aid=True,
                aid="crutches",
                mobility_problem=True,
                conditions={"Left hip replacement"},
                hip_replacement_date=ago(24),
                medications={"Rivaroxaban 10 mg od"},
                goals={"stairs", "outdoors"},
                can_stand=True,
                unsteady=True,
                can_walk=True,
                full_weight_bearing=True,
                walk_4m_s=6.9,
                up_and_go_s=19.5,
            ),
            tests={18: {"walk_4m_s": 11.2, "up_and_go_s": 0}},
            has_draft=True,
            in_class=True,
        ),
    ]
