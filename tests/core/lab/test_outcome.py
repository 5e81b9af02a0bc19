import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import striderx
from core.errors import UserError
from core.lab.outcome import choices
from core.lab.outcome.columns import columns_of
from core.lab.outcome.follow_up import Followed, LeftOut, Remark, follow
from core.lab.outcome.headings import looks_later
from core.lab.outcome.held_out import HeldOut
from core.lab.outcome.predictors import predictor_table
from core.lab.outcome.question import OutcomeQuestion
from core.lab.outcome.training_set import folds_of, outcome_set
from core.lab.outcome.trees import fit_outcome_trees
from core.lab.run import Run
from core.models.trained import load
from core.readers.data_frames import frame_as_file
from core.readers.options import DEFAULT_OPTIONS
from core.readers.patients import read_patients
from core.workflows.lab.outcome_files import read_study, train_on_study
from tests.cohorts import HEADER, lines
from tests.helpers import DATA, real_data
from tests.outcomes import day, people, study_from

DATED = {"start": "enrolled_on", "end": "reviewed_on", "horizon": 365}
LOST = pytest.approx(np.nan, nan_ok=True)


def followed(rows, outcome, **more):
    study = study_from(pd.DataFrame(rows).assign(sway=1))
    columns = columns_of(study, in_clinic=False)
    question = choices.checked(columns, OutcomeQuestion(outcome, **more))
    ids = [each.patient_id for each in study.participants]
    return dict(zip(ids, follow(study.participants, columns, question), strict=True))


def dated_rows(days, outcome="admitted_on", end="reviewed_on"):
    """`days` has each person's start, event and end."""
    return [
        {"patient_id": who}
        | {
            name: None if number is None else day(number)
            for name, number in zip(("enrolled_on", outcome, end), given, strict=True)
        }
        for who, given in days.items()
    ]


def test_a_dated_outcome_counts_only_after_the_start_and_within_the_horizon():
    days = {
        "in time": (0, 365, None),
        "too late": (0, 366, None),
        "before": (0, -5, 400),
        "on the day": (0, 0, 400),
        "only before": (0, -5, None),
        "lost": (0, None, 364),
        "at the end": (0, 90, 90),
        "after the end": (0, 91, 90),
        "long after the end": (0, 500, 90),
        "ends first": (0, None, -1),
        "recent": (100, 150, 400),
        "unstarted": (None, 10, 400),
    }
    assert followed(dated_rows(days), "admitted_on", **DATED) == {
        "in time": Followed(1, 365),
        "too late": Followed(0, 365),
        "before": LeftOut.BEFORE_START,
        "on the day": LeftOut.BEFORE_START,
        "only before": LeftOut.BEFORE_START,
        "lost": Followed(LOST, 364),
        "at the end": Followed(1, 90),
        "after the end": Followed(LOST, 90, (Remark.AFTER_END,)),
        "long after the end": Followed(LOST, 90),
        "ends first": LeftOut.ENDS_FIRST,
        "recent": LeftOut.TOO_RECENT,
        "unstarted": LeftOut.NO_START,
    }


def test_where_ends_are_missing_an_event_does_not_keep_a_person_in():
    days = {"A": (0, 9, None), "B": (0, None, None), "C": (0, 9, 400), "D": (0, 9, 400)}
    found = followed(dated_rows(days), "admitted_on", **DATED)
    assert [*found.values()] == [LeftOut.NO_END] * 2 + [Followed(1, 9)] * 2


@pytest.mark.parametrize(
    ("end", "expected"),
    [
        ("last_contact", Followed(1, 99, (Remark.DIED_LATER,))),
        ("date_of_last_contact", Followed(1, 99, (Remark.DIED_LATER,))),
        ("withdrawn_on", Followed(LOST, 90, (Remark.AFTER_END,))),
    ],
)
def test_a_death_counts_after_the_last_contact_but_not_after_a_withdrawal(end, expected):
    rows = dated_rows({"A": (0, 99, 90), "B": (0, 0, 400)}, "died_on", end)
    found = followed(rows, "died_on", **DATED | {"end": end})
    assert found == {"A": expected, "B": LeftOut.BEFORE_START}


def test_events_known_after_the_end_do_not_raise_the_risk():
    # Half of each kind leave on day 50, but a register gives everyone's admissions.
    days = {f"P{n}": (0, (20, 200, None, None)[n % 4], (50, 400)[n // 4 % 2]) for n in range(160)}
    frame = pd.DataFrame(dated_rows(days)).assign(sway=range(160))
    data, _ = outcome_set(study_from(frame), OutcomeQuestion("admitted_on", **DATED))
    assert np.average(data.happened[data.known], weights=data.weight[data.known]) == 0.5
    assert data.remarks == {Remark.AFTER_END: 20}
    frame.loc[frame["admitted_on"].notna(), "reviewed_on"] = day(10)
    with pytest.raises(UserError, match=r"For 80 people .* after the end of their follow-up"):
        outcome_set(study_from(frame), OutcomeQuestion("admitted_on", **DATED))


def test_where_later_visits_ask_a_date_at_baseline_is_history():
    visits = [("A", 0, -30), ("A", 400, 50), ("B", 0, -30), ("B", 400, None)]
    rows = [{"patient_id": w, "measured_on": day(n), "fell_on": e and day(e)} for w, n, e in visits]
    found = followed(rows, "fell_on", start="baseline", end="last_visit", horizon=365)
    past = (Remark.HISTORY,)
    assert found == {"A": Followed(1, 50, past), "B": Followed(0, 365, past)}


def answers(values, **asked):
    rows = [{"patient_id": f"P{n}", "status": each} for n, each in enumerate(values)]
    return [getattr(each, "happened", None) for each in followed(rows, "status", **asked).values()]


def test_only_values_that_mean_no_count_as_no():
    said = ["admitted", "completed", "Lost to follow-up", "withdrew", "Unknown"]
    assert answers(said, event="admitted") == [1, 0, None, None, None]
    assert answers(["Y", "yes", "No", "n", "not assessed"]) == [1, 1, 0, 0, None]
    assert answers([1, 0, -99, 9], event="1", no_event=["0"]) == [1, 0, None, None]
    assert answers([2, 1], event="2") == [1, 0]
    for unclear in ([1, 0, -99], [1, 0, 9], [1, 0, 2], [1, -99], ["1", "no", "died"]):
        with pytest.raises(UserError, match="Say which values of “status” mean"):
            answers(unclear, event="1")


@pytest.mark.parametrize(
    ("end", "year", "half"),
    [
        ("days_to_last_contact", 365, 182),
        ("fu_weeks", 53, 26),
        ("months", 12, 6),
        ("years", 1, 0.5),
    ],
)
def test_a_status_is_timed_in_the_unit_of_its_heading(end, year, half):
    said = [("died", half), ("lost", half), ("lost", year), ("unknown", year), ("alive", -1)]
    said.append(("died", 0))
    rows = [{"patient_id": f"P{n}", "status": e, end: time} for n, (e, time) in enumerate(said)]
    assert [*followed(rows, "status", event="died", end=end, horizon=365).values()] == [
        Followed(1, 182),
        Followed(LOST, 182),
        Followed(0, 365),
        LeftOut.NO_OUTCOME,
        LeftOut.ENDS_FIRST,
        LeftOut.BEFORE_START,
    ]


def test_a_status_at_visits_dates_from_the_first_visit_that_gave_it():
    said = {0: "no", 100: "yes", 400: "yes"}
    rows = [{"patient_id": "A", "measured_on": day(n), "admitted": e} for n, e in said.items()]
    found = followed(rows, "admitted", start="baseline", end="last_visit", horizon=365)
    assert found == {"A": Followed(1, 100)}


def test_headings_that_look_later_are_told_from_those_that_look_back():
    later = """grip_12m grip12m fes_month12 grip_6mo week12_grip grip_visit2 grip_t2 post_grip
        grip_y1 final_grip grip_m3 grip_six_months length_of_stay los change_from_baseline futime
        time person_years gait_speed_12m gait_speed_4m_6m falls_past_year_12m falls_past_12m_t2
        grip_fu1 discharge_destination"""
    earlier = """falls_past_12m falls_last_12_months prior_falls_12m falls_12m_before grip_t1
        grip_visit1 grip_0m grip_month0 baseline_steps_7d gait_speed_4m_ms walk_10m height_m
        walk_distance_m bmi_kg_m2 vitamin_b12 vitamin_d3 free_t4 age_years education_years
        previous_length_of_stay walk_time_s died_last_year post_menopausal sf_36 6m_walk"""
    assert [name for name in later.split() if not looks_later(name)] == []
    assert [name for name in earlier.split() if looks_later(name)] == []
    assert looks_later("grip_t1", ["grip_t0"])


def test_a_heading_that_looks_later_is_a_predictor_only_by_name():
    frame = people(30).assign(grip_12m=range(30), admissions_last_12m=2)
    columns = columns_of(study_from(frame), in_clinic=False)
    for named, wanted in (((), False), (["variables"], False), (["variables", "grip_12m"], True)):
        chosen = choices.checked(columns, OutcomeQuestion("admitted", named)).predictors
        assert ("grip_12m" in chosen, "admissions_last_12m" in chosen) == (wanted, True)


def test_an_odd_cell_is_named_but_never_to_a_clinics_researcher():
    frame = people(9).assign(admitted_on=[*map(day, range(8)), "in May"], born_contact=day(0))
    for in_clinic, remedy in ((False, r".*line 10.*in May"), (True, "Correct such cells")):
        columns = columns_of(study_from(frame), in_clinic)
        with pytest.raises(UserError, match=f"1 of its cells is not a date. {remedy}"):
            choices.checked(columns, OutcomeQuestion("admitted_on"))
        assert "born_contact" in columns.withheld


def test_person_is_the_id_only_in_a_participant_table_that_has_no_other():
    frame = people(2).rename(columns={"patient_id": "Person"})
    assert [each.patient_id for each in study_from(frame).participants] == ["F000", "F001"]
    assert [each.patient_id for each in study_from(frame.assign(id=[7, 8])).participants] == [*"78"]
    with pytest.raises(UserError, match="needs a patient_id column"):
        read_patients(frame_as_file(frame, "table"))


def test_logged_falls_are_followed_only_as_long_as_they_were_asked_about():
    visits = {  # the last visit's day, its count and its log
        "fell": (400, 1, str(day(50))),
        "fell before": (400, 0, str(day(-20))),
        "undated": (300, 2, "none"),
        "undated, maybe late": (400, 1, "none"),
        "old count": (300, 1, "none"),
        "not asked": (400, None, str(day(50))),
    }
    rows = []
    for who, (at, count, log) in visits.items():
        rows.append({"patient_id": who, "measured_on": day(0), "falls_last_year": 1})
        rows.append(rows[-1] | {"measured_on": day(at), "falls_last_year": count, "fall_log": log})
    rows.append({"patient_id": "first asked late", "measured_on": day(0), "age": 80})
    rows.append(rows[-1] | {"measured_on": day(90), "falls_last_year": 1})
    found = followed(rows, "fall_log", start="baseline", end="last_asked_about_falls", horizon=365)
    assert found == {
        "fell": Followed(1, 50),
        "fell before": Followed(0, 365, (Remark.HISTORY,)),
        "undated": Followed(1, 300),
        "undated, maybe late": LeftOut.NO_TIME,
        "old count": Followed(LOST, 300),
        "not asked": Followed(LOST, 0, (Remark.AFTER_END,)),
        "first asked late": LeftOut.NO_TIME,
    }


def test_where_later_visits_ask_an_answer_at_baseline_is_not_the_outcome():
    said = {"A": ("yes", "no"), "B": ("no", "Yes"), "C": ("no", None), "D": ("no", "unknown")}
    rows = [
        {"patient_id": who, "measured_on": day(at), "admitted": answer}
        for who, answers in said.items()
        for at, answer in zip((0, 90), answers, strict=True)
    ]
    rows.append({"patient_id": "E", "measured_on": day(0), "admitted": "no"})
    rows += [
        rows[-1] | {"measured_on": day(n), "admitted": e} for n, e in ((90, "no"), (99, "lost"))
    ]
    found = followed(rows, "admitted")
    assert [*found.values()] == [Followed(0), Followed(1), *[LeftOut.NO_OUTCOME] * 3]


def test_weights_make_up_for_those_who_were_lost():
    # Half of each kind leave on day 50, so the early events would seem twice as common.
    exits = [("died", 20)] * 40 + [("died", 80), ("alive", 100), *[("alive", 50)] * 2] * 30
    frame = people(160).assign(exit=[e for e, _ in exits], days_seen=[n for _, n in exits])
    question = OutcomeQuestion("exit", event="Died", end="days_seen", horizon=100)
    data, _ = outcome_set(study_from(frame), question)
    rate = np.average(data.happened[data.known], weights=data.weight[data.known])
    assert (np.nanmean(data.happened), rate) == pytest.approx((0.7, (40 + 60) / 160))


def test_identifiers_and_the_outcomes_own_columns_are_not_offered():
    frame = people(30).rename(columns={"admitted": "fell"})
    frame = frame.assign(
        phone=range(30), record_no=range(30), falls_12m=1, followup_months=2, previous_falls=3
    )
    columns = columns_of(study_from(frame.assign(enrolled_on=day(0))), in_clinic=False)
    offered = {"age", "sex", "site", "sway", "strength", "noise", "previous_falls"}
    assert {*choices.checked(columns, OutcomeQuestion("Fell")).predictors} == offered
    refusals = {"phone": "identify", "falls_12m": "ties it", "fell": "defines", "x": "Choose from"}
    for name, words in refusals.items():
        with pytest.raises(UserError, match=words):
            choices.checked(columns, OutcomeQuestion("fell", [name]))


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (OutcomeQuestion("sway"), "not a yes-or-no or dated outcome"),
        (OutcomeQuestion("coded"), "Say which value"),
        (OutcomeQuestion("admitted", no_event=["maybe"]), "did not happen: no"),
        (OutcomeQuestion("admitted", end="noise"), "heading must give the unit"),
        (OutcomeQuestion("left_on"), "needs an end of follow-up"),
        (OutcomeQuestion("left_on", end="last_visit"), "needs a start"),
        (OutcomeQuestion("left_on", start="baseline", end="last_visit"), "needs a horizon"),
        (OutcomeQuestion("admitted"), r"\d+ had it and \d+ did not, .* at least 25 of each"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(question, words):
    frame = people(40).assign(left_on=day(9), coded=[1, 2] * 20)
    with pytest.raises(UserError, match=words):
        outcome_set(study_from(frame), question)


def values_of(study, *names, **asked):
    columns = columns_of(study, in_clinic=False)
    chosen = [columns.usable[name] for name in names]
    return predictor_table(study, chosen, OutcomeQuestion("", **asked))


def test_tests_come_from_before_the_start_and_being_unable_is_the_slowest():
    visits = [("A", 0, 9), ("A", 20, 11), ("A", 40, 30), ("B", 40, 8), ("C", 0, "unable")]
    frame = pd.DataFrame(
        {"patient_id": who, "measured_on": day(at), "up_and_go_s": time, "enrolled_on": day(30)}
        for who, at, time in visits
    )
    found = values_of(study_from(frame), "up_and_go_s", start="enrolled_on")
    np.testing.assert_equal(found["up_and_go_s"].to_numpy(), [11, np.nan, 11])


@pytest.mark.slow
def test_wearable_metrics_use_no_day_after_the_start_or_the_baseline_window(write, tmp_path):
    (tmp_path / "study").mkdir()
    steps = [*lines("A", 5, 20, "2024-05-01"), *lines("A", 5, 10, "2024-05-06")]
    write(HEADER + "".join(steps), "study/steps.csv")
    write("patient_id,enrolled_on,fell\nA,2024-05-05,yes\n", "study/participants.csv")
    study, _ = read_study(tmp_path / "study", DEFAULT_OPTIONS, timezone="UTC")
    assert values_of(study, "mean_steps", start="enrolled_on")["mean_steps"][0] == 20 * 144
    with pytest.raises(UserError, match="may come after the outcome"):
        outcome_set(study, OutcomeQuestion("fell", ["steps"]))
    with pytest.raises(UserError, match="Give the study a baseline window"):
        outcome_set(study, OutcomeQuestion("fell", ["wearable"]))
    windows = write("window,start,end\nfirst,2024-05-01,2024-05-06\n", "windows.csv")
    study, _ = read_study(tmp_path / "study", DEFAULT_OPTIONS, windows, "UTC")
    assert values_of(study, "mean_steps")["mean_steps"][0] == (5 * 20 + 10) * 144 / 6
    assert values_of(study, "mean_steps", start="enrolled_on")["mean_steps"][0] == 20 * 144


@pytest.mark.slow
def test_wear_that_starts_at_enrolment_asks_for_a_baseline_window(tmp_path):
    frame = people(70).assign(measured_on=day(0), admitted=[0, 1] * 35)
    days = [(who, day(n), 4000 + n) for who in frame["patient_id"] for n in range(7)]
    steps = tmp_path / "steps.csv"
    pd.DataFrame(days, columns=["patient_id", "date", "steps"]).to_csv(steps, index=False)
    with pytest.raises(UserError, match=r"days of wear by the start. Give the study a baseline"):
        trained(
            striderx.read(steps, "UTC", participants=frame),
            "admitted",
            "wearable",
            start="baseline",
        )


@pytest.mark.parametrize(("use_missing", "least", "most"), [(False, -0.1, 0.1), (True, 0.5, 1)])
def test_a_missing_value_is_evidence_only_when_asked(use_missing, least, most):
    frame = people(300)
    frame.loc[gap := frame["admitted"] & (frame.index % 4 > 0), "noise"] = None
    question = OutcomeQuestion("admitted", ["noise"], use_missing=use_missing)
    data, _ = outcome_set(study_from(frame), question)
    table = data.table[data.predictors]
    fit = fit_outcome_trees(table, data.happened, data.weight, Run("cpu", quick=True), "")
    risks = fit.risks(table)
    assert least < risks[gap].mean() - risks[~gap].mean() < most


def test_holding_out_sites_keeps_each_whole_and_out_of_the_predictors():
    data, _ = outcome_set(study_from(people()), OutcomeQuestion("admitted", by_site=True))
    assert "site" not in data.predictors
    folds = {name: {*data.table["site"][test]} for name, test in folds_of(data, 0).items()}
    assert folds == {name: {name} for name in ("East", "North", "South")}


def trained(frame, outcome="admitted", *predictors, **more):
    return striderx.train_outcome(frame, outcome, *predictors, device="cpu", quick=True, **more)


@pytest.mark.slow
def test_the_card_predictions_and_explanations_agree(tmp_path):
    frame = people(240)
    frame.loc[::7, "sway"] = None
    model = trained(frame.assign(sway_12m=frame["admitted"] + frame["noise"]))
    verdict = "better than any one predictor, but no better than logistic regression"
    assert model.card.title == f"admitted: {verdict}"
    assert model.card.outcome == "admitted. The event: “yes”. No event: “no”."
    assert "came after the start: “sway_12m”" in model.card.data
    assert {*model.importance.index[:2]} == {"sway", "strength"}
    rows = model.predictions
    assert rows["outcome"].tolist() == frame["admitted"].tolist()
    pairs = rows["risk"][frame["admitted"]].to_numpy()[:, None] > [rows["risk"][~frame["admitted"]]]
    assert pairs.mean() == pytest.approx(model.card.figures["Boosted trees: AUC"], abs=0.003)
    shap = model.explain("f007")
    assert expit(shap.attrs["typical"] + shap["shap"].sum()) == pytest.approx(rows["risk"][7], 1e-3)
    assert "sway: not known" in shap["description"].tolist()
    model.save(tmp_path / "model")
    files = load(tmp_path / "model").files
    assert all(json.loads(each) and b"F007" not in each for each in files.values())


@pytest.mark.slow
def test_a_predictor_that_gives_the_outcome_away_is_called_out():
    frame = people()
    card = trained(frame.assign(bed_nights=3 * frame["admitted"] + frame["noise"] / 9)).card
    assert "check for leakage, since “bed_nights” alone" in card.title


@pytest.mark.slow
def test_sites_with_different_rates_do_not_move_the_auc():
    frame = people(300)
    rates = frame["site"].map({"North": 0.15, "South": 0.5, "East": 0.85})
    frame["admitted"] = np.random.default_rng(2).random(len(frame)) < rates
    card = trained(frame, by_site=True).card
    assert card.figures["Age and sex: AUC"] == pytest.approx(0.5, abs=0.12)
    assert card.title.endswith("no better than chance")


@pytest.mark.slow
def test_the_command_reads_a_spreadsheets_table_and_names_the_option_at_fault(commands, tmp_path):
    frame = people().assign(**{"Enrolled on": "14.03.2022", "Reviewed on": "20.06.2023"})
    frame["Admitted on"] = frame.pop("admitted").map({True: "15.08.2022", False: ""})
    (data := tmp_path / "data").mkdir()
    frame.to_csv(data / "Participants.csv", sep=";", decimal=",", index=False)
    train = "train", "outcome", "--data", data, "--out", tmp_path / "out", "--device", "cpu"
    train += "--quick", "--outcome", "admitted on", "--start", "enrolled_on", "--end", "Reviewed on"
    assert "--horizon: This outcome needs a horizon" in commands(*train, ok=False)
    said = commands(*train, "--horizon", 365, "--predictors", "sway,age", "--explain", "F001")
    assert "Admitted on within 365 days: no better than “sway” alone" in said
    assert re.search(r"F001: Risk .*\n  [-+]\d\.\d\d  sway: ", said)
    saved = pd.read_csv(tmp_path / "out" / "predictions.csv")
    assert saved["outcome"].tolist() == people()["admitted"].tolist()


@real_data
@pytest.mark.slow
def test_the_worked_example_prints_what_the_page_shows(capsys, monkeypatch):
    page = (Path(__file__).parents[3] / "docs" / "outcome-model.md").read_text("utf-8")
    code, shown = (re.findall(rf"(?s)```{kind}\n(.*?)```", page)[0] for kind in ("python", "text"))
    monkeypatch.chdir(DATA)
    exec(code, {})
    assert capsys.readouterr().out.split() == shown.split()


@real_data
@pytest.mark.slow
def test_heart_failure_deaths_are_predicted_and_shuffled_ones_are_not():
    frame = pd.read_csv(DATA / "music_heart_failure" / "patients.csv.gz")
    exits = {"event": "died", "no_event": ["alive", "transplant"]}
    card = trained(frame, "exit", **exits, end="followup_days", horizon=1460).card
    assert 0.7 < card.figures["Boosted trees: AUC"] < 0.77
    assert card.figures["Boosted trees: Observed / expected"] == pytest.approx(1, abs=0.05)
    frame["coin"] = np.random.default_rng(0).permutation(frame["exit"] == "died")
    card = trained(frame, "coin").card
    assert card.figures["Boosted trees: AUC"] == pytest.approx(0.5, abs=0.05)
    assert card.title == "coin: no better than chance"


@pytest.mark.slow
def test_a_trainings_predictions_reuse_its_simple_models_and_equal_a_refit(monkeypatch):
    question, study = OutcomeQuestion("admitted"), study_from(people(100))
    model, held = train_on_study(study, question, Run("cpu", quick=True))
    refitted = HeldOut(model, study).predictions()
    monkeypatch.delattr("core.lab.outcome.held_out.baseline_risks")
    pd.testing.assert_frame_equal(held.predictions(), refitted)
