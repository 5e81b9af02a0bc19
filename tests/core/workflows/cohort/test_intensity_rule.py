"""A study uses one definition of intensity for everyone."""

import pytest

from core.cohort.rules import StudyRules
from core.cohort.scope import Scope
from core.store import studies
from core.workflows.activity import day_summaries
from core.workflows.cohort import study
from core.workflows.cohort.members import members_of
from tests.cohorts import import_study

WALKERS = Scope("Walkers")


def write_cohort(path, with_levels, with_steps):
    """Each has one day. Levels give 90 moderate minutes, and steps give 20."""
    rows = ["patient_id,time,heart_rate,steps,device_level"]
    for n in range(with_levels + with_steps):
        for at in range(12 * 60):
            level, steps = (3 if at < 90 else 1), (110 + n if at < 20 else 0)
            cells = f",{level}" if n < with_levels else f"{steps},"
            rows.append(f"P{n},2024-05-01 {8 + at // 60:02}:{at % 60:02},{60 + n},{cells}")
    path.write_text("\n".join(rows))
    return path


def minutes(clinic):
    days = (day_summaries(clinic, each.patient_id)[0] for each in members_of(clinic, WALKERS))
    return [(day.mvpa_source, day.mvpa_minutes) for day in days]


@pytest.mark.slow
def test_a_study_takes_the_definition_that_most_days_support_until_it_fixes_one(clinic, tmp_path):
    import_study(clinic, write_cohort(tmp_path / "all.csv", 2, 1))
    assert minutes(clinic) == [("device", 90), ("device", 90), (None, None)]
    study.change_rules(clinic, "Walkers", StudyRules(mvpa_choice="cadence"))
    assert minutes(clinic) == [(None, None), (None, None), ("cadence", 20)]
    study.change_rules(clinic, "Walkers", StudyRules(mvpa_choice="either"))
    assert minutes(clinic) == [("device", 90), ("device", 90), ("cadence", 20)]


@pytest.mark.slow
def test_a_study_stored_before_it_had_a_definition_is_given_one(clinic, tmp_path):
    import_study(clinic, write_cohort(tmp_path / "all.csv", 2, 1))
    with clinic.changing() as change:
        change.db.execute("UPDATE studies SET rules = ?", ['{"least_valid_days": 1}'])
        change.db.execute("UPDATE days SET mvpa_supported = NULL")
        change.db.execute("UPDATE patients SET derivation = '3'")
    members = members_of(clinic, WALKERS)
    assert [each.measures.get("active_minutes") for each in members] == [90, 90, None]


def test_a_clinics_own_patients_keep_the_best_definition_of_each_day(clinic):
    with clinic.reading() as db:
        assert studies.rules_of(db, None).wear.mvpa_definition == "either"


def test_cadence_wins_a_tie():
    assert StudyRules().settled(["cadence;device", None]).wear.mvpa_definition == "cadence"
