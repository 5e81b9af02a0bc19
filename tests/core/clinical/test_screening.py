import pytest

from core.clinical import vocabulary
from core.clinical.fields import MG_DL
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.screening import REQUIRED, screen
from core.clinical.zones import target
from tests.helpers import ago, answers, chart, over_time

LIGHT, MODERATE, VIGOROUS = Intensity
REGULAR = {"regular_exerciser": True}
CLEARED = {"clearance_date": ago(10)}


# The clinical reference's worked cases, by number.
@pytest.mark.parametrize(
    ("given", "decision", "ceiling", "zones"),
    [
        pytest.param({}, "go", MODERATE, {LIGHT: (99, 106), MODERATE: (107, 124)}, id="1"),
        pytest.param(
            {"age": 66, "resting_hr": 60, **REGULAR},
            "go",
            VIGOROUS,
            {MODERATE: (101, 120), VIGOROUS: (121, 151)},
            id="2",
        ),
        pytest.param(
            {"age": 70, "resting_hr": 76, "conditions": {"diabetes"}},
            "clearance_needed",
            MODERATE,
            {},
            id="3",
        ),
        pytest.param(
            {"age": 70, "resting_hr": 76, "conditions": {"diabetes"}, **CLEARED},
            "go",
            MODERATE,
            {LIGHT: (101, 108), MODERATE: (109, 125)},
            id="3 cleared",
        ),
        pytest.param(
            {
                "age": 72,
                "resting_hr": 64,
                "conditions": {"coronary_disease"},
                "clearance_date": ago(1095),
                "clearance_intensity": "vigorous",
                **REGULAR,
            },
            "go",
            MODERATE,
            {MODERATE: (101, 119)},
            id="4",
        ),
        pytest.param(
            {
                "age": 72,
                "resting_hr": 64,
                "conditions": {"coronary_disease"},
                "clearance_intensity": "vigorous",
                **CLEARED,
                **REGULAR,
            },
            "go",
            VIGOROUS,
            {VIGOROUS: (120, 147)},
            id="4 cleared",
        ),
        pytest.param(
            {"symptoms": {"chest_discomfort"}, **REGULAR}, "clearance_needed", MODERATE, {}, id="5"
        ),
        pytest.param(
            {"symptoms": {"ankle_swelling", "night_breathlessness"}},
            "clearance_needed",
            MODERATE,
            {},
            id="6",
        ),
        pytest.param(
            {
                "age": 70,
                "resting_hr": 58,
                "conditions": {"heart_attack"},
                "cardiac_event_date": ago(2000),
                "medications": {"beta_blocker"},
                **REGULAR,
            },
            "go",
            MODERATE,
            {MODERATE: (None, None)},
            id="7",
        ),
        pytest.param(
            {
                "age": 77,
                "resting_hr": 82,
                "conditions": {"atrial_fibrillation"},
                "measured_peak_hr": 150,
                **REGULAR,
            },
            "go",
            MODERATE,
            {MODERATE: (None, None)},
            id="8",
        ),
        pytest.param(
            {"conditions": {"hypertension"}, "systolic": 188, "diastolic": 104},
            "hold",
            MODERATE,
            {},
            id="9",
        ),
        pytest.param(
            {
                "age": 64,
                "resting_hr": 78,
                "conditions": {"hypertension"},
                "systolic": 142,
                "diastolic": 86,
            },
            "go",
            MODERATE,
            {LIGHT: (104, 111), MODERATE: (112, 128)},
            id="9 later",
        ),
        pytest.param(
            {"age": 74, "conditions": {"copd"}, "spo2": 95},
            "go",
            MODERATE,
            {MODERATE: (None, None)},
            id="10",
        ),
        pytest.param(
            {"age": 84, "conditions": {"vertebral_fracture"}, "falls_last_year": 2},
            "go",
            LIGHT,
            {},
            id="11",
        ),
        pytest.param(
            {
                "age": 78,
                "resting_hr": 70,
                "conditions": {"diabetes", "neuropathy"},
                "medications": {"insulin"},
                "glucose_mmol_l": 4.6,
                **REGULAR,
            },
            "go",
            MODERATE,
            {MODERATE: (103, 119)},
            id="12",
        ),
    ],
)
def test_worked_cases(given, decision, ceiling, zones):
    patient = chart(**given)
    result = screen(patient, Limits())
    assert (result.decision, result.cleared_ceiling) == (decision, ceiling)
    for intensity, expected in zones.items():
        zone = target(patient, intensity, Limits())
        assert (zone.hr_low, zone.hr_high) == expected


@pytest.mark.parametrize("field", REQUIRED)
def test_unanswered_is_incomplete(field):
    assert screen(chart(**{field: None}), Limits()).decision == "incomplete"


@pytest.mark.parametrize("name", vocabulary.CONTRAINDICATIONS)
def test_no_clearance_overrides_a_contraindication(name):
    assert screen(chart(contraindications={name}, **CLEARED), Limits()).decision == "hold"


@pytest.mark.parametrize(
    ("given", "decision"),
    [
        ({"systolic": 180, "diastolic": 100, "resting_hr": 100, "spo2": 91}, "go"),
        ({"systolic": 181}, "hold"),
        ({"diastolic": 101}, "hold"),
        ({"resting_hr": 101}, "hold"),
        ({"resting_hr": 49}, "hold"),
        ({"spo2": 90}, "hold"),
        ({"glucose_mmol_l": 3.8}, "hold"),
        ({"glucose_mmol_l": 13.9}, "hold"),
        ({"age": 17}, "hold"),
        ({"medications": {"insulin"}}, "clearance_needed"),
        ({"conditions": {"heart_attack"}, **CLEARED}, "incomplete"),
        ({"conditions": {"defibrillator"}, **CLEARED}, "incomplete"),
        ({"cardiac_event_date": ago(2), "clearance_date": ago(1)}, "hold"),
        ({"cardiac_event_date": ago(20), "conditions": {"heart_failure"}, **CLEARED}, "hold"),
        ({"cardiac_event_date": ago(300), **REGULAR}, "clearance_needed"),
        ({"cardiac_event_date": ago(10), **CLEARED}, "clearance_needed"),
        ({"cardiac_event_date": ago(60), **CLEARED}, "go"),
        ({"conditions": {"stroke"}, "clearance_date": ago(365)}, "go"),
        ({"conditions": {"stroke"}, "clearance_date": ago(366)}, "clearance_needed"),
        ({"symptoms": {"murmur"}, **CLEARED}, "clearance_needed"),
        ({"symptoms": {"murmur"}, "cleared_symptoms": {"murmur"}, **CLEARED}, "go"),
        ({"symptoms": {"murmur"}, "cleared_symptoms": {"murmur"}}, "clearance_needed"),
        ({"angina_hr": 100, **CLEARED}, "hold"),
    ],
)
def test_limits(given, decision):
    assert screen(chart(**given), Limits()).decision == decision


def test_a_threshold_caps_the_zone_and_the_class():
    patient = chart(angina_hr=114, defibrillator_hr=170, **CLEARED)
    assert screen(patient, Limits()).ceiling is LIGHT
    assert target(patient, LIGHT, Limits()).hr_high == 104


def test_a_measured_peak_counts_only_on_the_present_drugs():
    drug = answers(medications={"beta_blocker"}, resting_hr=60)
    after = over_time((30, drug), (10, {"measured_peak_hr": 120}))
    before = over_time((30, answers(measured_peak_hr=120)), (10, drug))
    assert target(after, MODERATE, Limits()).hr_low == 84
    assert target(before, MODERATE, Limits()).hr_low is None


def test_a_new_diagnosis_lapses_a_clearance():
    first = answers(conditions={"diabetes"}, clearance_date=ago(40))
    later = {"conditions": frozenset({"diabetes", "heart_failure"})}
    assert screen(over_time((30, first)), Limits()).decision == "go"
    assert screen(over_time((30, first), (5, later)), Limits()).decision == "clearance_needed"


def test_a_new_clearance_does_not_inherit_the_old_ones_terms():
    old = answers(
        clearance_date=ago(90), clearance_intensity="vigorous", cleared_symptoms={"murmur"}
    )
    assert not {"clearance_intensity", "cleared_symptoms"} & set(
        over_time((80, old), (5, CLEARED)).answers
    )


def test_a_chart_knows_nothing_of_later_answers_and_an_age_counts_up():
    found = over_time((800, answers(age=68)), (-5, {"resting_hr": 99}))
    assert (found.number("resting_hr"), found.age) == (72, 70)


def test_a_symptom_that_came_and_went_lapses_a_clearance_unless_it_was_a_slip():
    first, dizzy, well = (
        answers(conditions={"diabetes"}, clearance_date=ago(40)),
        {"symptoms": frozenset({"dizziness"})},
        {"symptoms": frozenset()},
    )
    assert (
        screen(over_time((30, first), (9, dizzy), (2, well)), Limits()).decision
        == "clearance_needed"
    )
    assert screen(over_time((30, first), (9, dizzy), (9, well)), Limits()).decision == "go"
    assert (
        screen(over_time((30, answers()), (9, dizzy), (2, well)), Limits()).decision
        == "clearance_needed"
    )


CHEST, NONE = frozenset({"chest_discomfort"}), frozenset()


@pytest.mark.parametrize(
    ("first", "later", "decision"),
    [
        (
            {"symptoms": CHEST, "cleared_symptoms": CHEST, "clearance_date": ago(95)},
            [{"symptoms": NONE}, {"symptoms": CHEST}],
            "clearance_needed",
        ),
        (
            {"contraindications": {"acute_cardiac_event"}},
            [{"contraindications": NONE}],
            "clearance_needed",
        ),
        (
            {"cardiac_event_date": ago(4000)},
            [{"conditions": frozenset({"heart_attack"})}],
            "incomplete",
        ),
        ({"cardiac_event_date": ago(100)}, [{"cardiac_event_date": ago(4000)}], "clearance_needed"),
        (
            {"clearance_date": ago(95), "regular_exerciser": False},
            [{"medications": frozenset({"insulin"})}],
            "clearance_needed",
        ),
        ({"conditions": {"coronary_disease"}, "exercise_days": 0}, [], "clearance_needed"),
        ({"systolic": 70, "diastolic": 40}, [], "hold"),
    ],
)
def test_what_a_later_answer_must_not_hide(first, later, decision):
    visits = [(90, answers(**REGULAR | first)), *zip((40, 5), later, strict=False)]
    assert screen(over_time(*visits), Limits()).decision == decision


def test_a_clearance_entered_with_a_diagnosis_covers_it():
    today = answers(conditions={"diabetes"}, clearance_date=ago(3))
    assert screen(over_time((40, answers()), (0, today)), Limits()).decision == "go"


def test_a_back_dated_drug_is_not_hidden_by_a_later_visit():
    visits = [(10, answers()), (14, {"medications": frozenset({"beta_blocker"})})]
    assert screen(over_time(*visits), Limits()).decision == "incomplete"
    assert screen(over_time(*visits, (0, answers())), Limits()).decision == "go"


@pytest.mark.parametrize(
    "given",
    [
        {"contraindications": {"aortic_dissection"}},
        {"spo2": 78},
        {"systolic": 240},
        {"glucose_mmol_l": 2.4},
        {"cardiac_event_date": ago(1)},
    ],
)
def test_what_cannot_wait_is_for_today(given):
    assert screen(chart(**given), Limits()).same_day


@pytest.mark.parametrize(("pulse", "held"), [(99, False), (100, True), (101, True), (115, True)])
def test_a_clinics_higher_pulse_limit_does_not_reach_heart_failure(pulse, held):
    found = chart(conditions={"heart_failure"}, resting_hr=pulse)
    assert screen(found, Limits(highest_pulse=120)).same_day == held


@pytest.mark.parametrize(
    ("mg_dl", "medicine", "words", "applies_below"),
    [
        (70, "insulin", "below 3.9", True),
        (90, "insulin", "below 5.0", True),
        (100, "sulfonylurea", "below 5.6", True),
        (250, "insulin", "Test ketones", False),
    ],
)
def test_glucose_limits_are_exact_in_mg_dl(mg_dl, medicine, words, applies_below):
    def applies(value):
        found = chart(medications={medicine}, glucose_mmol_l=value * MG_DL.in_metric, **CLEARED)
        return words in repr(screen(found, Limits()))

    assert (applies(mg_dl - 1), applies(mg_dl)) == (applies_below, not applies_below)
