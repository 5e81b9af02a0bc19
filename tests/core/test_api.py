"""`import striderx` gives what the commands give."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import striderx
from core import workers
from core.workflows.accounts import add_user
from core.workflows.auditing import audit_trail
from core.workflows.roles import RESEARCHER
from tests.cohorts import write_merged
from tests.helpers import FITABASE, PASSWORD, real_data

ROOT = Path(__file__).parents[2]
PEOPLE = pd.DataFrame(
    {
        "patient_id": [f"P{n}" for n in range(6)],
        "arm": ["control", "walk"] * 3,
        "age": [70, 81, None, 75, 68, 90],
        "measured_on": pd.Timestamp("2024-05-01"),
    }
)
WINDOWS = pd.DataFrame({"window": ["baseline", "later"], "start": [1, 5], "end": [4, 8]})
PATIENTS = (
    "patient_id,age,sex,bmi,resting_hr,systolic,diastolic,smoking,regular_exerciser,walking_aid,"
    "mobility_problem,falls_last_year,conditions,medications,symptoms,contraindications\n"
    "007,68,female,26,72,128,78,never,no,no,no,0,none,none,none,none\n"
    "B,84,male,22.5,80,210,90,former,no,yes,yes,2,copd;diabetes,none,none,none\n"
    "C,,,,,,,,,,,,,,,\n"
)


@pytest.fixture
def merged(tmp_path):
    return write_merged(tmp_path / "data" / "all.csv", days=8)


def assert_same(ours, exported):
    """An export's dates and times are date objects or text."""
    for name in ours.select_dtypes(["datetime", "datetimetz"]):
        zone = ours[name].dt.tz
        parsed = pd.to_datetime(exported[name], utc=bool(zone))
        exported[name] = parsed.dt.tz_convert(zone) if zone else parsed
    plain = (each.astype(object).where(each.notna(), None) for each in (ours, exported))
    assert_frame_equal(*plain, check_exact=False, rtol=1e-12)


def python(*arguments, cwd, **given):
    env = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONIOENCODING": "utf-8"}
    run = [sys.executable, *map(str, arguments)]
    return subprocess.run(run, cwd=cwd, env=env, capture_output=True, encoding="utf-8", **given)


@pytest.mark.slow
def test_frames_give_the_tables_that_summarise_writes(merged, commands, tmp_path, monkeypatch):
    monkeypatch.setattr(workers, "in_processes", None)  # a small input starts no worker
    data = striderx.read(merged.parent, "UTC", participants=PEOPLE, windows=WINDOWS)
    monkeypatch.undo()
    PEOPLE.to_csv(people := tmp_path / "p.csv", index=False)
    WINDOWS.to_csv(windows := tmp_path / "w.csv", index=False)
    design = "--participants", people, "--windows", windows, "--timezone", "UTC"
    commands("cohort", "summarise", merged, *design, "--out", out := tmp_path / "out")
    for name in ("days", "participants", "visits", "windows"):
        assert_same(getattr(data, name), pd.read_parquet(out / f"{name}.parquet"))
    assert_same(data.effects(), pd.read_csv(out / "effects.csv"))
    assert "control (n = 3)" in data.baseline_table()
    assert "adjusted" in data.methods("steps")
    for figure in (data.flow_diagram(), data.trajectories(), data.average_day()):
        assert figure._repr_png_().startswith(b"\x89PNG")
    data.flow_diagram().savefig(tmp_path / "flow.pdf")
    assert b"/Type3" not in (tmp_path / "flow.pdf").read_bytes()


def test_one_persons_file_gives_the_exports_tables(write, commands):
    night = "time,steps\n2024-11-03 00:59,4\n2024-11-03 10:00,100\n2024-11-03 10:01,110\n"
    data = striderx.read(str(file := write(night, "A1.csv")), timezone="America/New_York")
    commands("patients", "import", write("patient_id\nA1\n"))
    commands("import", file, "--patient", "A1")
    assert_same(data.minutes, commands.exported("minutes"))
    assert_same(data.epochs, commands.exported("epochs"))
    assert len(data.minutes) == 25 * 60
    assert data.days.set_index("date").loc["2024-11-03", "steps"] == 214


def test_minutes_are_refused_once_the_files_have_changed(write):
    data = striderx.read(write("time,steps\n2024-05-01 10:00,100\n2024-05-01 10:01,9\n"), "UTC")
    write("time,steps\n2024-05-01 10:00,1\n")
    with pytest.raises(striderx.UserError, match="Read them again"):
        _ = data.minutes


def test_files_are_joined_only_if_they_are_plainly_one_persons(write, tmp_path):
    steps = "date,steps\n2024-05-01,4000\n"
    both = [write(steps, "ann.csv"), write("date,steps\n2024-05-02,900\n", "bob.csv")]
    assert [*striderx.read(both, "UTC").days.patient_id] == ["ann", "bob"]
    assert [*striderx.read(both, "UTC", patient_id="X").days.patient_id] == ["X", "X"]
    parts = [write(steps, "steps.csv"), write("time,heart_rate\n2024-05-01 10:00,70\n", "hr.csv")]
    with pytest.warns(UserWarning, match="one person's"):
        assert [*striderx.read(parts, "UTC").days.patient_id] == [tmp_path.name]


def test_a_brands_folder_is_one_person_and_two_such_folders_are_two(tmp_path):
    row = '[{"dateTime": "05/01/24 10:00:00", "value": %s}]'
    files = {
        "steps-2024-05-01.json": row % '"30"',
        "calories-2024-05-01.json": row % '"1.5"',
        "heart_rate-2024-05-01.json": row % '{"bpm": 70, "confidence": 2}',
    }
    for person in ("ann", "bob"):
        (tmp_path / person).mkdir()
        for name, text in files.items():
            (tmp_path / person / name).write_text(text, "utf-8")
    with pytest.warns(UserWarning, match="one person's"):
        assert [*striderx.read(tmp_path / "ann", "UTC").days.patient_id] == ["ann"]
    assert [*striderx.read(tmp_path, "UTC").days.patient_id] == ["ann", "bob"]


def test_a_failure_names_its_keyword_and_is_never_silent(write):
    files = [write("date,steps\n03/04/2024,4000\n", "A1.csv")]
    files.append(write("date,steps\n2024-05-01,5000\n", "A2.csv"))
    with pytest.raises(striderx.UserError, match=r"(?s)A1: .*date_order=.*skip_failed=True"):
        striderx.read(files, "UTC")
    with pytest.warns(UserWarning, match="A1: "):
        data = striderx.read(files, "UTC", skip_failed=True)
    assert [*data.days.patient_id] == ["A2"]
    assert data.notes[0].startswith("A1: ")
    rules = {"least_valid_days": 1}
    data = striderx.read(files, "UTC", date_order="dmy", rules=rules)
    assert data.days.date[0] == pd.Timestamp("2024-04-03")
    assert data.participants.included.all()


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"participants": PEOPLE.assign(age="old")}, "participants, line 2"),
        ({"windows": WINDOWS.drop(columns="end")}, "window, start and end"),
        ({"rules": {"least_valid_days": 0}}, "least_valid_days"),
        ({"rules": "strict"}, "no rules called strict"),
        ({"intensity": "hard"}, "intensity: "),
        ({"date_order": "ymd"}, "date_order"),
    ],
)
def test_bad_arguments_are_refused(write, given, message):
    with pytest.raises(striderx.UserError, match=message):
        striderx.read(write("date,steps\n2024-05-01,5000\n"), "UTC", **given)


@pytest.mark.slow
def test_assess_gives_the_commands_figures(write, commands):
    commands("patients", "import", table := write(PATIENTS))
    frame = pd.read_csv(table, dtype={"patient_id": str}, index_col="patient_id")
    with pytest.warns(UserWarning, match="not used: shoe"):
        found = striderx.assess(frame.assign(shoe=7)).set_index("patient_id")
    assert [*found.decision] == ["go", "hold", "incomplete"]
    for said in map(json.loads, commands.result("assess", "--json").stdout.splitlines()):
        row = found.loc[said["patient_id"]]
        assert row.reasons == commands.prescribed(said["patient_id"])["reasons"]
        if risk := said["risk"]:
            ours = row.risk_class, row.risk_probability, [row.risk_low, row.risk_high]
            assert ours == (risk["class"], risk["probability"], risk["interval"])
            assert (None if pd.isna(row.falls_tier) else row.falls_tier) == said["falls_tier"]
        else:
            assert row.risk_unavailable == said["risk_unavailable"]


@pytest.mark.slow
def test_a_clinic_keeps_its_roles_and_its_audit(clinic, merged, commands):
    with striderx.open_clinic(clinic.folder, "ana", PASSWORD) as opened:
        report = opened.import_study("Trial", merged, "UTC", participants=PEOPLE, windows=WINDOWS)
        assert [*report.Result] == ["imported"] * 6
        assert opened.studies() == ["Trial"]
        study = opened.study("trial")
        alone = striderx.read(merged, "UTC", participants=PEOPLE, windows=WINDOWS)
        for name in ("days", "windows", "epochs", "minutes"):
            assert_frame_equal(getattr(study, name), getattr(alone, name))
        assert len(opened.days("P1")) == 8
        assert len(opened.patients()) == 6
    assert any(each["detail"] == "days" for each in audit_trail(clinic, "exported", "P1"))
    with pytest.raises(striderx.UserError, match="closed"):
        opened.studies()
    add_user(clinic, user := "bo", PASSWORD, [RESEARCHER])
    with striderx.open_clinic(clinic.folder, user, PASSWORD) as opened:
        hidden = opened.study("Trial")
        assert set(hidden.minutes.patient_id) == set(hidden.days.patient_id)
        assert set(hidden.days.patient_id).isdisjoint(PEOPLE.patient_id)
        by_day = hidden.minutes.groupby(["patient_id", hidden.minutes.time.dt.normalize()])
        assert [*by_day.groups] == [*zip(hidden.days.patient_id, hidden.days.date, strict=True)]
        with pytest.raises(striderx.UserError, match="clinician role"):
            opened.patients()
    assert audit_trail(clinic, "exported, de-identified")


@pytest.mark.slow
@pytest.mark.parametrize("from_stdin", [False, True])
def test_workers_do_not_run_a_script_again(write, tmp_path, from_stdin):
    for n in range(workers.FEW_JOBS + 1):
        write("date,steps\n2024-05-01,5000\n", f"P{n}.csv")
    script = (
        "import glob, sys, striderx\n"
        "print('pandas' in sys.modules)\n"
        "import core.api_arguments\n"
        "core.api_arguments.SMALL_INPUT = 0\n"
        "print(len(striderx.read(glob.glob('P*.csv'), 'UTC').days), 'PySide6' in sys.modules)\n"
    )
    ran = python("-" if from_stdin else write(script, "script.py"), cwd=tmp_path, input=script)
    assert ran.stdout == "False\n5 False\n", ran.stderr


def test_a_users_own_core_is_named(write, tmp_path):
    write("", "core.py")
    assert "core.py hides StrideRx's own" in python("-c", "import striderx", cwd=tmp_path).stderr


@pytest.mark.slow
@real_data
def test_the_manuals_analysis_prints_what_the_manual_shows(tmp_path):
    page = (ROOT / "docs" / "python.md").read_text("utf-8")
    code, shown = (re.findall(rf"(?s)```{kind}\n(.*?)```", page)[0] for kind in ("python", "text"))
    assert len(code.splitlines()) < 20
    code = code.replace("fitabase_2016", FITABASE.parent.as_posix())
    ran = python("-", cwd=tmp_path, input=code)
    assert ran.stdout.split() == shown.split(), ran.stderr
    assert (tmp_path / "flow.pdf").stat().st_size
