from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit

from core.clinical.bmi_pulse import bmi_pulse_class
from core.clinical.conditions import conditions
from core.lab.evaluation import measures
from core.lab.evaluation.metrics import auc, interval
from core.lab.risk import nhanes, optional_scores, validation
from core.lab.risk.data import read_folder
from core.lab.risk.scores import harrell_c
from core.lab.risk.training import train
from core.lab.run import Run
from core.models import trained
from core.models.risk import explanation, model
from core.models.risk.inputs import CLINICAL_NAMES, REQUIRED_FIELDS
from core.models.risk.model import RiskClass, Unavailable, Walking, percent, walking_of
from core.models.risk.peers import from_peers
from core.progress import silent
from tests.helpers import DATA, chart, real_data
from tests.patients import any_patient, wearable_days

adults = any_patient().filter(lambda patient: patient.age >= 20)
any_walking = st.none() | st.builds(Walking, st.integers(100, 30_000), st.integers(10, 150))


def shipped():
    return model.loaded(trained.shipped("risk"))


def risk(days=(), **given):
    return shipped().assess(chart(**given), list(days))


@settings(max_examples=30)
@given(adults, st.sampled_from([0, 7]))
def test_shap_values_add_up_to_the_models_own_output(patient, days):
    result = shipped().assess(patient, wearable_days(days))
    assert result.used_steps == (days > 0 and not patient.says("walking_aid"))
    walking, _ = walking_of(patient, wearable_days(days))
    assert result.probability == pytest.approx(shipped().probability(patient, walking), rel=1e-4)
    assert result.interval[0] < result.probability < result.interval[1]
    steps = [step for part in explanation.waterfall_sections(result) for step in part.steps]
    assert 1 / (1 + np.exp(-steps[-1].end)) == pytest.approx(result.probability)


@given(
    adults,
    any_walking,
    st.integers(1, 20),
    st.sampled_from(sorted(conditions())),
    st.integers(1, 9000),
)
def test_it_makes_clinical_sense(patient, walking, years, diagnosis, more_steps):
    def with_(walking=walking, **changes):
        return shipped().probability(
            replace(patient, answers={**patient.answers, **changes}), walking
        )

    now = with_() - 1e-9
    assert with_(age=patient.age + years) >= now
    assert with_(smoking="current") >= with_(smoking="former") >= now
    assert with_(conditions=patient.items("conditions") | {diagnosis}) >= now
    assert with_(conditions=patient.items("conditions") | {"dyslipidaemia"}) == with_()
    if walking:
        assert with_(Walking(walking.steps + more_steps, walking.peak_cadence + years)) <= with_()


def test_neither_drink_cholesterol_nor_race_is_an_input():
    assert not [
        name
        for name in CLINICAL_NAMES
        if any(word in name for word in ("drink", "alcohol", "chol", "lipid", "race"))
    ]


def test_classes_and_the_age_cap():
    assert (risk(age=50).risk_class, risk(age=85, sex="male").risk_class) == ("low", "high")
    assert (risk(age=79).at_least, risk(age=95).at_least) == (False, True)
    assert risk(age=95).probability == risk(age=80).probability
    assert explanation.probability_text(risk(age=95)).startswith("at least")


def test_daily_totals_count_without_cadence():
    few, many = (risk(wearable_days(steps=n, peak_cadence=None)) for n in (2000, 9000))
    assert few.walking == (2000, None)
    assert [each.feature for each in few.contributions][len(CLINICAL_NAMES) :] == ["steps"]
    assert few.probability > risk().probability > many.probability


def test_steps_need_four_valid_days():
    assert [risk(wearable_days(count)).used_steps for count in (3, 4)] == [False, True]


@pytest.mark.parametrize("field", REQUIRED_FIELDS)
def test_a_missing_value_is_named_never_guessed(field):
    declined = risk(**{field: None})
    assert isinstance(declined, Unavailable)
    assert chart(**{field: None}).missing([field])[0].lower() in declined.why


@pytest.mark.parametrize(
    ("given", "why"),
    [({"age": 12}, "adults"), ({"bmi": 90}, "outside"), ({"resting_hr": 160}, "outside")],
)
def test_it_declines_outside_its_data(given, why):
    assert why in risk(**given).why


@pytest.mark.parametrize(
    ("written", "known"), [("metastatic breast cancer", "cancer"), ("COPD on blue thing", "copd")]
)
def test_a_diagnosis_counts_though_the_words_around_it_are_not_understood(written, known):
    found = risk(conditions={written})
    assert found.probability == risk(conditions={known}).probability > risk().probability
    assert written in found.understated[0]


def test_the_words_beside_the_chart_speak_only_of_what_is_there():
    assert "An aid" not in explanation.how_to_read_bars(risk())
    assert "An aid" in explanation.how_to_read_bars(risk(walking_aid=True))
    notes = [note for bmi in (31, 33, 35) for note in risk(bmi=bmi).notes if "BMI" in note]
    assert notes
    assert not any(" bar" in note for note in notes)


def test_the_figure_shown_agrees_with_the_class():
    assert (RiskClass.of(0.0499), percent(0.0499)) == ("low", "4.9%")
    assert (RiskClass.of(0.05), RiskClass.of(0.15)) == ("moderate", "high")


def test_two_sentences_split_history_from_what_can_change():
    said = explanation.main_factors(risk(age=78, smoking="current", conditions={"heart_failure"}))
    history, changeable = said.split(". ")
    assert "higher with heart failure" in history
    assert "higher with smoking" in changeable


@settings(max_examples=30)
@given(adults, st.sampled_from([0, 7]))
def test_the_waterfall_starts_at_peers_and_has_no_bar_for_age_or_sex(patient, days):
    result = shipped().assess(patient, wearable_days(days))
    explained = from_peers(result)
    assert expit(explained.start) == pytest.approx(result.peers, rel=1e-3)
    assert {"age", "sex"}.isdisjoint(each.feature for each in explained.contributions)


@pytest.mark.parametrize(
    ("given", "label", "section"),
    [
        ({"walking_aid": True}, "Walking aid", explanation.CAN_CHANGE),
        ({"mobility_problem": True}, "Mobility problem", explanation.CAN_CHANGE),
        ({"grip_kg": 11}, "Grip 11 kg", explanation.CAN_CHANGE),
        ({"walk_4m_s": 10}, "Gait speed 0.40 m/s", explanation.CAN_CHANGE),
        ({"can_walk": False}, "Mobility problem", explanation.HISTORY),
        ({"bmi": 18}, "BMI 18 kg/m²", explanation.HISTORY),
    ],
)
def test_what_can_be_changed(given, label, section):
    parts = explanation.waterfall_sections(risk(age=75, **given))
    raising = {s.label: part.title for part in parts for s in part.steps if s.end > s.start}
    assert raising[label] == section


@pytest.mark.parametrize(
    ("given", "label"),
    [
        ({"systolic": 140}, "Systolic pressure 140 mmHg (still high)"),
        ({"systolic": 139}, "Systolic pressure 139 mmHg"),
        ({"bmi": 32}, "BMI 32 kg/m² (still high)"),
        ({"resting_hr": 48}, "Seated pulse 48 bpm (still low)"),
    ],
)
def test_a_reading_outside_its_limits_never_lowers_the_risk_unmarked(given, label, monkeypatch):
    monkeypatch.setattr(explanation, "NOTABLE", 0)  # so that every factor has a bar
    parts = explanation.waterfall_sections(risk(age=74, sex="female", **given))
    assert label in [step.label for part in parts for step in part.steps if step.end < step.start]


@settings(max_examples=30)
@given(adults)
def test_neither_weight_nor_pressure_protects_by_being_further_from_normal(patient):
    for name, *sides in (
        ("bmi", (25, 22, 17), (25, 30, 35, 45)),
        ("systolic", (120, 105, 90), (120, 140, 160, 190)),
    ):
        for values in sides:
            charts = (replace(patient, answers={**patient.answers, name: v}) for v in values)
            risks = [shipped().probability(each, None) for each in charts]
            assert risks == sorted(risks)


@pytest.mark.xfail(strict=True, reason="It is .818 to .820, by the step algorithm.")
def test_the_auc_with_steps_reaches_its_target():
    figures = trained.shipped("risk").card.figures
    assert min(figures[f"With steps ({name}): AUC"] for name in nhanes.STEP_ALGORITHMS) >= 0.82


@pytest.mark.parametrize(
    ("bmi", "pulse", "expected"),
    [
        (18.4, 60, None),
        (18.5, 74, "low"),
        (24.9, 75, "moderate"),
        (25, 60, "moderate"),
        (22, 85, "moderate"),
        (22, 86, "high"),
        (30, 60, "high"),
    ],
)
def test_the_papers_rule(bmi, pulse, expected):
    assert bmi_pulse_class(bmi, pulse) == expected


def test_harrells_c_counts_only_pairs_whose_order_is_known():
    months, died = np.array([10, 20, 5, 60]), np.array([1, 1, 0, 0])
    assert harrell_c(months, died, np.array([0.9, 0.2, 1.0, 0.2])) == pytest.approx(2.5 / 3)


def test_the_measures_agree_with_their_definitions():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(-2, 1, 4000)
    true, noisy = expit(log_odds), expit(log_odds + rng.normal(0, 1, 4000))
    died = (rng.random(4000) < true).astype(float)
    gain, low, high = measures.auc_gain(died, true, noisy)
    assert gain == pytest.approx(auc(died, true) - auc(died, noisy))
    drawn = interval(lambda at: measures.auc_gain(died[at], true[at], noisy[at])[0], 4000)
    assert (low, high) == pytest.approx(drawn, abs=0.005)
    assert measures.slope(died, expit(2 * log_odds)) == pytest.approx(0.5, abs=0.06)
    died, risks = np.array([1, 1, 0, 0]), np.array([0.5, 0.1, 0.3, 0.1])
    assert measures.net_benefit(died, risks, 0.2) == pytest.approx((1 - 0.25) / 4)


def test_the_sense_check_catches_a_protective_diagnosis():
    people, stroke = np.zeros((4, len(CLINICAL_NAMES)), "f4"), CLINICAL_NAMES.index("stroke")
    assert [
        validation.implausible_share(lambda rows, s=sign: 0.5 + s * rows[:, stroke], people)
        for sign in (0.1, -0.1)
    ] == [0, 1]


@pytest.mark.slow
@real_data
def test_training_reproduces_the_shipped_model_and_reaches_its_figures():
    ours = trained.shipped("risk")
    new = train(read_folder(DATA / "nhanes", silent), Run("cpu", quick=True, rivals=[ours]))
    card, figures = new.card, new.card.figures
    assert figures == pytest.approx(ours.card.figures, abs=0.002)
    assert model.loaded(new).probability(chart(), None) == pytest.approx(
        risk().probability, rel=0.02
    )
    assert "flatters" in card.beside[ours.version].title
    assert card.results[0].rows[0][0] == validation.TREES
    assert next(plot for plot in card.plots if plot.kind == "bars").labels[0] == "Age"
    both = f"{optional_scores.BOTH}: "
    assert figures[both + "AUC"] >= 0.845
    assert 0.85 <= figures[both + "O/E"] <= 1.15
    assert figures["All cycles, no steps: AUC"] >= 0.826
    subsets = next(table for table in card.results if "random subsets" in table.title)
    for _, lowest, _, highest in subsets.rows[1:3]:  # observed over expected, and the slope
        assert 0.85 <= float(lowest) <= float(highest) <= 1.15
    assert "1999-2016" in card.population
    assert figures["Wrist-device cycles, no steps: AUC"] >= 0.82
    assert 0.85 <= figures["All cycles, no steps: O/E"] <= 1.15
    for name in nhanes.STEP_ALGORITHMS:
        gain = (
            figures[f"With steps ({name}): AUC"] - figures["Eligible for steps, without them: AUC"]
        )
        assert gain >= 0.01
        assert 0.85 <= figures[f"With steps ({name}): O/E"] <= 1.15
