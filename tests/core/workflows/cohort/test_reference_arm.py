"""The arm with which the others are compared, in a clinic, from files and in every output."""

import json

import pandas as pd
import pytest
from click.testing import CliRunner

import striderx
from core.cli.commands import striderx as command
from core.cohort.arms import arm_named, reference_first
from core.cohort.rules import StudyRules
from core.cohort.scope import Scope
from core.errors import ChangedMeanwhileError, UserError
from core.progress import silent
from core.reports.result_types import Choice
from core.workflows.auditing import audit_trail
from core.workflows.cohort.analysis import results_of
from core.workflows.cohort.clinic_study import study_of
from core.workflows.cohort.design import change_reference_arm, import_design
from core.workflows.cohort.study import change_rules, rules_of
from tests.cohorts import HEADER, enrol, lines
from tests.helpers import PASSWORD

ARMS = "Coaching", "Usual care"
GRIP = [(20, 26), (22, 21), (25, 29), (27, 28), (30, 36), (24, 24)]


def table(folder, people=range(6), arms=ARMS):
    rows = (
        f"P{n},{arms[n % 2]},2024-05-0{day},{grip}\n"
        for n in people
        for day, grip in zip((1, 8), GRIP[n], strict=True)
    )
    (path := folder / "people.csv").write_text(
        "id,arm,measured_on,grip_kg\n" + "".join(rows), "utf-8"
    )
    return path


@pytest.fixture
def windows(tmp_path):
    text = "window,start,end\nbefore,2024-05-01,2024-05-04\nafter,2024-05-05,2024-05-08\n"
    (path := tmp_path / "windows.csv").write_text(text, "utf-8")
    return path


@pytest.fixture
def data(tmp_path):
    (path := tmp_path / "all.csv").write_text(HEADER + "".join(lines("P0", 1)), "utf-8")
    return path


@pytest.fixture
def trial(clinic, tmp_path, windows):
    enrol(clinic, "Trial", 1)
    said = import_design(clinic, "Trial", table(tmp_path), windows)
    assert any("is Coaching, because it comes first" in each for each in said)
    assert not any("--" in each for each in said)  # the window shows these too
    return clinic


def test_a_choice_outranks_control_which_outranks_the_first():
    arms = ["walk", "swim", "Control"]
    assert [reference_first(arms, e)[0] for e in ("", "SWIM", "gone")] == [
        "Control",
        "swim",
        "Control",
    ]
    assert reference_first(arms[:2]) == arms[:2]
    with pytest.raises(UserError, match=r"no arm called “run”.*walk, swim, Control"):
        arm_named(arms, "run")


@pytest.mark.slow
def test_everything_follows_the_choice_which_is_audited_and_outlasts_new_rules(trial):
    grip = Choice(["grip_kg"])
    before = results_of(trial, "Trial", None, silent)
    change_reference_arm(trial, "Trial", "usual CARE", "Coaching")
    change_rules(trial, "Trial", StudyRules(least_valid_days=2))
    assert rules_of(trial, Scope("Trial")).least_valid_days == 2
    after = results_of(trial, "Trial", before, silent)
    old, new = (each.effects(grip).iloc[0] for each in (before, after))
    assert (new.arm, new.reference, new.difference > 0) == (*ARMS, True)
    assert [new.difference, new.low] == pytest.approx([-old.difference, -old.high])
    assert "Differences from Usual care" in after.methods(grip)
    assert after.design()[0].shown.rows[0] == ["Usual care", "3", "The reference"]
    assert after.baseline().shown.columns[2].startswith("Usual care")
    details = [e["detail"] for e in audit_trail(trial) if e["action"].endswith("reference arm")]
    assert details == ["Trial; the default to Usual care"]
    with pytest.raises(ChangedMeanwhileError):
        change_reference_arm(trial, "Trial", "Coaching", "Coaching")
    change_reference_arm(trial, "Trial", "")
    assert study_of(trial, "Trial").arms == [*ARMS]


def test_an_import_says_why_its_order_does_not_count_and_when_the_choice_is_gone(trial, tmp_path):
    said = " ".join(import_design(trial, "Trial", table(tmp_path, range(5, -1, -1))))
    assert "is Coaching, because" in said
    assert "This table lists Usual care first, but" in said
    change_reference_arm(trial, "Trial", "Usual care")
    renamed = table(tmp_path, arms=("Coaching", "Control"))
    said = " ".join(import_design(trial, "Trial", renamed, replace_arms=True))
    assert "No one is now in Usual care" in said
    assert "is Control, because of its name" in said


@pytest.mark.slow
def test_python_gives_one_reference_from_files_and_a_clinic(clinic, tmp_path, data, windows):
    given = {"participants": table(tmp_path, range(5, -1, -1)), "windows": windows}

    def reference(study):
        return study.effects("grip_kg").reference[0]

    with striderx.open_clinic(clinic.folder, clinic.user, PASSWORD) as opened:
        with pytest.raises(UserError, match="no arm called “Usual”"):
            opened.import_study("Trial", data, "UTC", reference_arm="Usual", **given)
        assert opened.studies() == []
        for chosen, expected in ((None, "Usual care"), ("coaching", "Coaching")):
            report = opened.import_study("Trial", data, "UTC", reference_arm=chosen, **given)
            with pytest.warns(UserWarning, match="none of the files"):
                read = striderx.read(data, "UTC", reference_arm=chosen, **given)
            assert [reference(read), reference(opened.study("Trial"))] == [expected] * 2
            for notes in (report.attrs["notes"], read.notes):
                assert any(f"compared, is {expected}" in each for each in notes)
        assert reference(opened.study("Trial", reference_arm="Usual care")) == "Usual care"
        assert reference(opened.study("Trial")) == "Coaching"


@pytest.mark.slow
def test_the_commands_take_a_reference_arm(trial, tmp_path, data, windows):
    def run(*words):
        signed_in = {"STRIDERX_USER": trial.user, "STRIDERX_PASSWORD": PASSWORD}
        result = CliRunner().invoke(command, [*map(str, words)], env=signed_in)
        assert result.exit_code == 0, result.output
        return result

    def reference_in(name):
        about = json.loads((tmp_path / name / "methods.json").read_text("utf-8"))
        assert {*pd.read_csv(tmp_path / name / "effects.csv").reference} == {about["reference_arm"]}
        return about["reference_arm"]

    usual, study = ("--reference-arm", "Usual care"), ("--clinic", trial.folder, "--study", "Trial")
    design = "--participants", table(tmp_path), "--windows", windows, "--timezone", "UTC"
    said = run("cohort", "summarise", data, "--out", tmp_path / "files", *design, *usual)
    assert "is Usual care, as chosen" in said.stderr
    assert "Participant\tResult\tDays\tValid days" in said.stderr
    assert "P0\timported\t1\t1" in said.stdout.splitlines()
    assert "Valid days" not in said.stdout
    assert "is Usual care, as chosen" in run("import", *study, *usual).stdout
    run("cohort", "export", *study, "--out", tmp_path / "once", "--reference-arm", "Coaching")
    run("cohort", "export", *study, "--out", tmp_path / "saved")
    assert [*map(reference_in, ("files", "once", "saved"))] == [ARMS[1], *ARMS]
    assert "Differences from Usual care" in (tmp_path / "saved/methods.txt").read_text("utf-8")
