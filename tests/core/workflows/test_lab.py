import csv
import json
import multiprocessing
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from core.clinical.patient import Patient
from core.errors import CancelledError, UserError
from core.lab.activity import training as activity
from core.lab.activity.data import read_clinic, read_folder
from core.lab.activity.wearers import fitabase_credit
from core.lab.kinds import kinds
from core.lab.run import Run
from core.lab.saving import package_model, save_model
from core.lifelog.recording import Signal
from core.models.trained import shipped
from core.result_table import ResultTable
from core.workflows import access
from core.workflows.activity import day_logs
from core.workflows.auditing import audit_trail
from core.workflows.imports import save_recording
from core.workflows.lab import activation
from core.workflows.lab.results import export_card
from core.workflows.lab.time_left import TimeLeft
from core.workflows.lab.training import Source, add_from_folder, train_for
from core.workflows.patients import add_patient, record_assessment, save_patient
from core.workflows.risk import assess, record_review
from core.workflows.snapshots import snapshot_of
from tests.cohorts import enrol, recording, wearers
from tests.helpers import PASSWORD, TODAY, answers, pdf_pages

ACTIVITY, RISK = kinds()["activity"], kinds()["risk"]
QUICK = Run("cpu", quick=True)


@pytest.fixture(scope="module")
def levels():
    return activity.train(wearers(), replace(QUICK, rivals=[shipped("activity")]))


def added(clinic, model, tmp_path):
    save_model(model, tmp_path / model.version)
    return add_from_folder(clinic, tmp_path / model.version)


def other_risk(mark, rivals=()):
    """The shipped trees under another version."""
    model = shipped("risk")
    beside = {each.version: ResultTable("Same", ["a", "b", "c"], []) for each in (model, *rivals)}
    return package_model("risk", {**model.files, "mark": mark}, replace(model.card, beside=beside))


def uses(clinic, kind=RISK):
    return activation.list_versions(clinic, kind).uses


def set_roles(clinic, *roles):
    with clinic.changing() as change:
        change.db.execute("UPDATE users SET roles = ?", [json.dumps(roles)])


@pytest.mark.slow
def test_training_on_a_study_in_another_process(clinic, levels):
    enrol(clinic, "Walkers")
    points, steps, children = [], [], set()

    def progress(done, doing):
        steps.append(done)
        children.update(multiprocessing.active_children())

    run = replace(QUICK, progress=progress, curve=lambda *point: points.append(point))
    model = train_for(clinic, ACTIVITY, Source(study="Walkers"), run)
    assert (model.version, len(children)) == (levels.version, 1)
    assert model.card.data.startswith("From study Walkers. Real minutes")
    assert "Furberg" not in model.card.data
    assert "second person" not in model.card.validation
    assert steps == sorted(steps)
    losses = [loss for name, _, loss in points if name == "Everyone"]
    assert losses[-1] < losses[0] / 2
    assert "flatters" not in model.card.beside[shipped("activity").version].title
    shelf = activation.list_versions(clinic, ACTIVITY)
    assert shelf.labels[model.version].endswith("from study Walkers")
    assert {use.model for use in shelf.uses} == {shipped("activity")}
    assert not list(clinic.folder.glob("**/*.json"))[1:]  # only the keys


@pytest.mark.parametrize("kind", ["activity", "activity-paper"])
def test_the_public_cohort_is_credited_only_where_it_was_learned_from(kind):
    card = shipped(kind).card
    credit = fitabase_credit(kind, ["someone else", card.seen[0]])
    assert "Furberg" in credit
    assert credit in card.data
    assert fitabase_credit(kind, ["someone else"]) == ""


@pytest.mark.slow
def test_a_rival_that_has_seen_the_people_is_marked(levels):
    again = activity.train(wearers(), replace(QUICK, seed=1, rivals=[levels]))
    assert again.version != levels.version
    assert "flatters" in again.card.beside[levels.version].title


@pytest.mark.parametrize("how", ["cancelled", "killed", "refused"])
@pytest.mark.slow
def test_a_training_that_stops_keeps_nothing_and_leaves_no_process(clinic, how):
    enrol(clinic, "Walkers", 2 if how == "refused" else 6)

    def progress(done, doing):
        if doing.startswith("Validating") and how == "cancelled":
            raise CancelledError
        for child in multiprocessing.active_children() if doing.startswith("Validating") else ():
            child.terminate()

    error, words = {
        "cancelled": (CancelledError, None),
        "killed": (UserError, "stopped from outside"),
        "refused": (UserError, "at least 5 people"),
    }[how]
    with pytest.raises(error, match=words):
        train_for(clinic, ACTIVITY, Source(study="Walkers"), replace(QUICK, progress=progress))
    assert not multiprocessing.active_children()
    assert len(activation.list_versions(clinic, ACTIVITY).labels) == 1


@pytest.mark.slow
def test_activating_relabels_a_study_alone_and_going_back_restores_it(clinic, levels, tmp_path):
    whole = recording(0)
    steps = next(each for each in whole.series if each.signal is Signal.STEPS)
    # The two models agree on brisk walks, so these are slowed to where they do not.
    band = replace(whole, series=[replace(steps, values=(steps.values * 0.7).round())])
    with clinic.changing() as change:
        for patient in (Patient("in", "UTC", study="Walkers"), Patient("out", "UTC")):
            save_patient(change, patient)
            save_recording(change, patient, band, [])

    def labels(patient_id):
        return [day.epochs["level"].tolist() for day in day_logs(clinic, patient_id)]

    before = labels("in")
    activation.activate(clinic, added(clinic, levels, tmp_path), uses(clinic, ACTIVITY)[1])
    assert labels("in") != before == labels("out")
    activation.go_back(clinic, uses(clinic, ACTIVITY)[1])
    assert labels("in") == before
    assert [entry["action"] for entry in audit_trail(clinic)].count("activated a model") == 1


def test_a_recorded_review_keeps_its_version(clinic, tmp_path):
    add_patient(clinic, Patient("F1", "UTC", sex="female"))
    record_assessment(clinic, "F1", answers(), TODAY)
    record_review(clinic, assess(clinic, "F1"), "Seen")
    model = added(clinic, other_risk(b"1"), tmp_path)
    activation.activate(clinic, model, uses(clinic)[0])
    assert assess(clinic, "F1").risk.model == model
    with clinic.reading() as db:
        assert [r["model_version"] for r in db["risk_reviews"].rows] == [shipped("risk").version]


def test_activation_needs_the_role_and_a_comparison_with_what_it_replaces(clinic, tmp_path):
    add_patient(clinic, Patient("P", "UTC", study="Walkers"))
    first, blind = (added(clinic, other_risk(mark), tmp_path) for mark in (b"1", b"2"))
    second = added(clinic, other_risk(b"3", [first]), tmp_path)
    stale, study = uses(clinic)
    for role, use in (("researcher", stale), ("administrator", study)):
        set_roles(clinic, role)
        with pytest.raises(UserError, match="You need the"):
            activation.activate(clinic, first, use)
    activation.activate(clinic, first, stale)
    set_roles(clinic, "administrator", "clinician")
    assert snapshot_of(clinic, "P").risk_model == first  # a study follows the clinic
    with pytest.raises(UserError, match="just been changed"):
        activation.activate(clinic, blind, stale)
    with pytest.raises(UserError, match="never compared"):
        activation.activate(clinic, blind, uses(clinic)[0])
    with pytest.raises(UserError, match="in use for the clinic"):
        activation.delete(clinic, first)
    activation.activate(clinic, second, uses(clinic)[0])
    for expected in (first, shipped("risk")):
        activation.go_back(clinic, uses(clinic)[0])
        assert uses(clinic)[0].model == expected
    activation.delete(clinic, first)
    assert first.version not in activation.list_versions(clinic, RISK).labels


def test_clinical_facts_come_from_the_clinic_or_a_table(clinic, write):
    enrol(clinic, "Walkers", 1)
    record_assessment(clinic, "S0", answers(conditions={"diabetes"}, drinks_alcohol=True), TODAY)
    expected = {"age": 68, "drinks": 1, "smokes": 0, "hypertension": 0, "diabetes": 1}
    expected |= {"dyslipidaemia": 0}
    assert [each.facts for each in read_clinic(clinic, "Walkers", QUICK.progress)] == [expected]
    write("patient_id,time,steps\na,2024-05-01 10:00,5\nb,2024-05-01 10:00,5\n")
    table = "ID;Age;Drinks alcohol;Smoking;Conditions\nA;68;yes;never;diabetes\n"
    folder = write(table, "Participants.csv").parent
    shutil.rmtree(clinic.folder)
    assert [each.facts for each in read_folder(folder, QUICK.progress)] == [expected, {}]


@pytest.mark.parametrize("name", kinds())
@pytest.mark.slow
def test_results_export_as_pdf_and_csv(clinic, tmp_path, name):
    card = shipped(name).card
    for file in ("card.pdf", "card.csv"):
        export_card(clinic, card, tmp_path / file)
    pages = " ".join(pdf_pages((tmp_path / "card.pdf").read_bytes()))
    rows = list(csv.DictReader((tmp_path / "card.csv").read_text("utf-8-sig").splitlines()))
    titles = {each.title for each in (*card.results, *card.plots)}
    assert {row["section"] for row in rows} >= titles
    assert all(title[:25] in pages for title in titles)
    assert sum(bool(row["number"]) for row in rows) > 50


def test_a_dose_network_retrained_by_the_last_release_is_kept(tmp_path):
    released = Path(__file__).parents[1] / "store" / "clinics" / "0.1.0"
    folder = shutil.copytree(released, tmp_path / "clinic")
    model = package_model("dose", {"dose.safetensors": b"retrained"}, shipped("dose").card)
    save_model(model, tmp_path / "model")
    old = shutil.copytree(tmp_path / "model", folder / "models" / "dose-20250101-120000")
    card = json.loads((old / "card.json").read_text("utf-8"))
    newer = ("kind", "files", "beside", "seen")
    (old / "card.json").write_text(
        json.dumps({k: v for k, v in card.items() if k not in newer}), "utf-8"
    )
    kept = activation.model_version(
        access.sign_in(folder, "ana", PASSWORD), kinds()["dose"], model.version
    )
    assert (kept.files, kept.card.results) == (model.files, model.card.results)


def test_time_left_leaves_out_starting():
    now = [0]
    clock = TimeLeft(lambda: now[0])
    said = []
    for now[0], done in ((0, 0), (30, 0.1), (90, 0.2), (560, 0.99)):
        said.append(clock.words(done))
    assert said[1:] == ["Working out the time left", "About 8 min left", "Under a minute left"]
