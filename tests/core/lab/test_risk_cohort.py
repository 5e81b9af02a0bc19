"""The mortality model on one's own people. Every one of them is generated."""

import pickle
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from core.cli.train import train as train_command
from core.clinical.charting import observations_of
from core.clinical.patient import Patient
from core.errors import CancelledError, UserError
from core.lab.kinds import kinds
from core.lab.risk import data as lab
from core.lab.risk.training import train
from core.lab.risk.training_set import NO_CHART, TOO_RECENT, CohortPatient, own_cohort
from core.lab.run import Run
from core.lifelog.days import Day
from core.lifelog.recording import Recording
from core.lifelog.wear import WearRule
from core.models.card import card_to_json
from core.models.risk import explanation
from core.models.risk.model import loaded
from core.models.trained import shipped
from core.store import models
from core.workflows.imports import save_recording
from core.workflows.patients import add_patient, record_assessment, save_answers, save_patient
from core.workflows.risk import assess
from tests.helpers import answers, chart, series
from tests.patients import wearable_days

CLOSE, FIVE_YEARS = date(2025, 1, 1), 1826
QUICK = Run("cpu", quick=True)


def generated(count, enrolled=(1900, 3000), lost=0.0):
    """Each person, their visits and their steps a day. `enrolled` is in days
    before the close. Age, smoking and few steps kill."""
    rng = np.random.default_rng(0)
    for number in range(count):
        age, smokes, steps = rng.integers(50, 81), rng.random() < 0.3, rng.uniform(2000, 12_000)
        risk = 1 / (1 + np.exp(1.4 - (age - 65) / 9 - smokes + (steps - 7000) / 2500))
        since = int(rng.integers(*enrolled))
        lives = rng.integers(FIVE_YEARS) if rng.random() < risk else 9999
        leaves = rng.integers(FIVE_YEARS)
        seen = min(since, leaves if rng.random() < lost else 9999)
        began = CLOSE - timedelta(since)
        ended = began + timedelta(int(min(lives, seen)))
        given = answers(age=int(age), smoking="current" if smokes else "never")
        if number % 100 == 1:
            given["conditions"] = frozenset({"stroke"})
        visits = [(given, began), ({"died_on" if lives <= seen else "alive_on": ended}, CLOSE)]
        sex = ("female", "male")[number % 2]
        yield Patient(f"secret-{number}", "UTC", sex=sex, study="Heart"), visits, steps


def member(patient, visits, steps=None):
    metrics = {"steps": steps, "peak_cadence": 70}
    days = [Day(visits[0][1] + timedelta(n), WearRule.STEPS, True, **metrics) for n in range(4)]
    seen = [each for given, day in visits for each in observations_of(given, day)]
    return CohortPatient(patient, seen, days if steps else [])


def cohort_of(people):
    return own_cohort((member(*each) for each in people), 30)


def walking(first):
    """Five days of 720 steps, and 100 more each minute for half an hour."""
    steps = np.zeros((5, 1440))
    steps[:, 480:1200], steps[:, 600:630] = 1, 101
    return steps.ravel(), f"{first}T00:00"


def wear(change, patient, first):
    steps, start = walking(first)
    save_recording(change, patient, Recording("test", (series("steps", start, steps),)), [])


@pytest.mark.slow
def test_a_study_trains_a_model_that_assesses_without_steps(clinic):
    with clinic.changing() as change:
        for number, (patient, visits, _) in enumerate(generated(600, lost=0.1)):
            save_patient(change, patient)
            for given, day in visits:
                save_answers(change, patient, given, day)
            if number < 3:
                wear(change, patient, visits[0][1] + timedelta(400 * (number == 2)))
    with pytest.raises(UserError, match="Of 0 people"):
        lab.read_clinic(clinic, None, lambda *_: None)
    cohort = lab.read_clinic(clinic, "Heart", lambda *_: None)
    assert b"secret" not in pickle.dumps(cohort)
    assert cohort.people["steps"].dropna().tolist() == [3720] * 2  # the third's are a year late

    done, points, rival = [], [], shipped("risk")
    run = Run("cpu", lambda f, _: done.append(f), lambda *p: points.append(p), 0, True, [rival])
    trained = train(cohort, run)
    card = trained.card
    assert done == sorted(done)
    assert len({name for name, _, _ in points}) == 6
    assert card.figures["Everyone, no steps: AUC"] > 0.65
    assert card.figures["Everyone, no steps: O/E"] == pytest.approx(1, abs=0.1)
    assert "Steps are not used" in card.inputs
    assert "quick run" in card.validation
    assert "survey" not in card_to_json(card).lower()
    assert sum(card.plots[0].series["Died"]) == cohort.people["died"].sum()
    compared = card.beside[rival.version]
    assert "flatters" not in compared.title
    assert float(compared.rows[2][2]) > 1.5  # these people die far oftener than the survey's

    add_patient(clinic, new := Patient("new", "UTC", sex="female"))
    record_assessment(clinic, "new", answers(conditions={"stroke"}), new.today())
    with clinic.changing() as change:
        wear(change, new, new.today() - timedelta(7))
    assert assess(clinic, "new").risk.used_steps
    with clinic.changing() as change:
        models.add(change, trained, "Heart")
        models.activate(change, "risk", models.CLINIC, trained.version)
    found = assess(clinic, "new")
    risk = found.risk
    assert (risk.model, risk.used_steps, explanation.training_population(risk)) == (
        trained,
        False,
        "a local cohort",
    )
    assert "too few people with steps" in risk.notes[0]
    assert "no effect from its cohort for: Stroke" in risk.notes[-1]
    assert risk.interval[0] < risk.probability < risk.interval[1]
    assert not any(point.used_steps for point in found.history)
    assert found.history[-1].probability == pytest.approx(risk.probability, rel=1e-4)
    few, many = (
        explanation.what_if(risk, found.snapshot.chart, n, "never") for n in (1000, 15_000)
    )
    assert few == many
    assert "outside" in loaded(trained).assess(chart(age=30), []).why


@pytest.mark.slow
def test_with_enough_deaths_it_learns_steps_and_another_seed_moves_only_the_refits():
    cohort = cohort_of(generated(600))
    trained = train(cohort, QUICK)
    figures = trained.card.figures
    assert figures["With steps (own devices): AUC"] > figures["Everyone, no steps: AUC"] + 0.05
    few, many = (loaded(trained).assess(chart(), wearable_days(steps=n)) for n in (3000, 11_000))
    assert few.used_steps
    assert few.probability > 3 * many.probability
    other = train(cohort, Run("cpu", seed=1, quick=True, rivals=[trained]))
    assert [name for name in other.files if other.files[name] != trained.files[name]] == [
        "resamples.jsonl"
    ]
    assert "flatters" in other.card.beside[trained.version].title


def test_neither_recent_enrolment_nor_loss_to_follow_up_biases_the_death_rate():
    cohort = cohort_of(generated(3000, enrolled=(1, 3650), lost=0.2))
    # The same people and deaths, with nobody lost.
    in_time = [
        "died_on" in outcome
        for _, ((_, began), (outcome, _)), _ in generated(3000, enrolled=(1, 3650))
        if (CLOSE - began).days >= FIVE_YEARS
    ]
    known = cohort.people.dropna(subset="died")
    assert (len(cohort.people), cohort.left_out[TOO_RECENT]) == (len(in_time), 3000 - len(in_time))
    assert known["stands_for"].sum() == pytest.approx(len(in_time))
    rate = np.average(known["died"], weights=known["stands_for"])
    assert rate == pytest.approx(np.mean(in_time), abs=0.01)
    assert known["died"].mean() > rate + 0.015


def test_the_first_complete_adult_chart_starts_the_five_years():
    def person(outcome, days):
        visits = [
            (answers(age=19), date(2000, 1, 1)),
            (answers(age=20, systolic=140), began := date(2001, 1, 1)),
            (answers(age=None, systolic=160), date(2002, 1, 1)),
            ({outcome: began + timedelta(days)}, CLOSE),
        ]
        return Patient("F1", "UTC", sex="male"), visits

    outcomes = [("died_on", 1826), ("died_on", 1827), ("alive_on", 1826), ("alive_on", 1825)]
    unasked = Patient("F2", "UTC", sex="male"), [(answers(smoking=None), date(2001, 1, 1))]
    cohort = cohort_of([*(person(*each) for each in outcomes), unasked, *generated(500)])
    first = cohort.people.head(4)
    np.testing.assert_array_equal(first["died"], [1, 0, 0, np.nan])
    assert set(first["systolic"]) == {140}
    assert cohort.left_out[NO_CHART] == 1


@pytest.mark.slow
@pytest.mark.parametrize(("count", "fitted"), [(150, "an intercept alone"), (600, "and a slope")])
def test_recalibrating_corrects_the_death_rate_and_keeps_the_ranking(count, fitted):
    original, cohort = shipped("risk"), cohort_of(generated(count, lost=0.1))
    trained = kinds()["risk"].train(cohort, Run("cpu", recalibrate=True, rivals=[original]))
    card = trained.card
    assert fitted in card.data
    assert card.figures["As shipped: O/E"] > 2
    assert card.figures["Recalibrated: O/E"] == pytest.approx(1, abs=0.1)
    assert original.version in card.beside
    charts = chart(), chart(egfr=25), chart(egfr=25, smoking="current")
    before, after = ([loaded(m).assess(c, []) for c in charts] for m in (original, trained))
    assert (
        before[0].probability < after[0].probability < after[1].probability < after[2].probability
    )
    assert after[0].peers > before[0].peers
    assert after[2].probability == pytest.approx(loaded(trained).probability(charts[2], None), 1e-4)
    assert "recalibrated" in explanation.training_population(after[0])


def only(people, outcome):
    return [each for each in people if outcome in each[1][1][0]]


@pytest.mark.parametrize(
    ("people", "cause"),
    [
        (lambda: generated(499), "needs 500 people.*working floors. There are 499"),
        (lambda: only(generated(800), "alive_on"), "of whom 0 died"),
        (lambda: only(generated(100), "died_on"), "none has a date last known alive"),
        (lambda: generated(100, enrolled=(1, 1800)), "100 were assessed under five years"),
        (lambda: generated(100, lost=0.6), "Bring alive_on up to date"),
    ],
)
def test_a_cohort_that_cannot_teach_is_explained(people, cause):
    with pytest.raises(UserError, match=cause):
        train(cohort_of(people()), QUICK)


def test_cancel_is_heard_within_a_fit():
    def cancel(*point):
        raise CancelledError

    with pytest.raises(CancelledError):
        train(cohort_of(generated(500)), Run("cpu", curve=cancel))


def table(people):
    rows = [
        {"patient_id": patient.patient_id, "sex": patient.sex, "measured_on": began}
        | {
            name: ";".join(v) or "none" if isinstance(v, frozenset) else v
            for name, v in given.items()
        }
        | outcome
        for patient, ((given, began), (outcome, _)), _ in people
    ]
    return pd.DataFrame(rows)


def test_a_folder_gives_the_same_cohort_with_its_wearables(tmp_path):
    people = sorted(generated(500), key=lambda each: each[0].patient_id)
    table(people).to_csv(tmp_path / "Participants.csv", sep=";", index=False)
    steps, start = walking(people[0][1][0][1])
    times = pd.date_range(start, periods=len(steps), freq="min")
    (tmp_path / lab.WEARABLES).mkdir()
    worn = pd.DataFrame({"patient_id": "SECRET-0", "time": times, "steps": steps})
    worn.to_csv(tmp_path / lab.WEARABLES / "steps.csv", index=False)
    read = lab.read_folder(tmp_path, lambda *_: None).people
    assert read["steps"].dropna().to_dict() == {0: 3720}
    clinical = read.columns.difference(["steps", "peak_cadence", "has_steps"])
    pd.testing.assert_frame_equal(read[clinical], cohort_of(people).people[clinical])


def test_a_folder_without_people_or_dates_of_assessment_is_explained(tmp_path):
    with pytest.raises(UserError, match="neither nhanes"):
        lab.read_folder(tmp_path, lambda *_: None)
    table(generated(20)).drop(columns="measured_on").to_csv(tmp_path / "patients.csv", index=False)
    with pytest.raises(UserError, match=r"after their date of death.* measured_on"):
        lab.read_folder(tmp_path, lambda *_: None)


@pytest.mark.slow
def test_the_command_recalibrates_the_risk_and_no_other_model(tmp_path):
    (data := tmp_path / "data").mkdir()
    table(generated(150)).to_csv(data / "patients.csv", index=False)
    given = ["--data", str(data), "--out", str(tmp_path / "out"), "--recalibrate"]
    assert (
        "recalibrated to a local cohort"
        in CliRunner().invoke(train_command, ["risk", *given]).output
    )
    assert "only for" in CliRunner().invoke(train_command, ["dose", *given]).output
