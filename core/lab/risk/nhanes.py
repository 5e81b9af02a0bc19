"""Reads NHANES tables as the model's inputs. docs/risk-model.md describes the columns."""

from pathlib import Path

import numpy as np
import pandas as pd

from core.errors import UserError
from core.lab.risk.training_set import HORIZON, RiskCohort
from core.models.risk.inputs import AGE_CAP, CLINICAL_NAMES, SMOKING

MOBILITY = ["walking_aid", "mobility_problem"]
# Algorithms differ by thousands of steps a day, so the model trains on all the plausible ones.
STEP_ALGORITHMS = ("stepcount_ssl", "stepcount_rf", "oak", "verisense", "verisense_rev")
STEP_COLUMNS = {name: [f"steps_{name}", f"peak30_cadence_{name}"] for name in STEP_ALGORITHMS}


def tables(folder: Path) -> list[Path]:
    """Returns the NHANES tables in or under a folder."""
    return sorted(folder.rglob("nhanes*.csv*"))


def load(folder: Path) -> RiskCohort:
    """Reads the survey, keeping cycles without mobility questions or five years of follow-up."""
    try:
        survey = pd.concat(map(pd.read_csv, tables(folder)), ignore_index=True)
        people = _inputs(survey.drop_duplicates("seqn"))
    except KeyError as error:
        raise UserError(f"The NHANES tables in {folder} lack the column {error}.") from error
    except (ValueError, TypeError, EOFError, OSError) as error:
        raise UserError(f"An NHANES table in {folder} cannot be read: {error}.") from error
    never_asked = people.groupby("cycle")["walking_aid"].transform("count") == 0
    asked = people[MOBILITY].notna().all(axis=1)
    complete = people[CLINICAL_NAMES].drop(columns=MOBILITY).notna().all(axis=1)
    people = people[complete & (asked | never_asked)].reset_index(drop=True)
    if people[people["has_steps"]].query("died == 1")["cycle"].nunique() < 2:
        raise UserError("Training needs two survey cycles that have both steps and deaths.")
    return RiskCohort(people, STEP_COLUMNS, survey=True)


def _inputs(survey: pd.DataFrame) -> pd.DataFrame:
    same = ["cycle", "bmi", "diabetes", "hypertension", "heart_failure", "stroke", "cancer"]
    steps = [column for pair in STEP_COLUMNS.values() for column in pair]
    return survey[[*same, "walking_aid", "mobility_problem", *steps]].assign(
        person=pd.factorize(survey["seqn"], sort=True)[0],
        stands_for=1.0,
        race=survey["race_ethnicity"],  # for the audit, never an input
        months=survey["followup_months"],
        seen_to_die=((survey["died"] == 1) & (survey["followup_months"] <= HORIZON)).astype(int),
        died=survey["died_within_5y"],
        age=np.minimum(survey["age_years"], AGE_CAP),
        sex=survey["sex"].map({"female": 0, "male": 1}),
        resting_hr=survey["resting_pulse_bpm"],
        systolic=survey["sbp_mmhg"],
        smoking=survey["smoking"].map({name: code for code, name in enumerate(SMOKING)}),
        coronary_disease=survey[["coronary_heart_disease", "angina", "heart_attack"]].max(axis=1),
        copd=survey[["emphysema", "chronic_bronchitis"]].max(axis=1),
        has_steps=(survey["valid_days"] >= 4)
        & (survey["walking_aid"] == 0)
        & (survey[steps] > 0).all(axis=1),
    )
