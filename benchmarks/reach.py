"""The share of NHANES participants aged 65 and over who would leave a first visit with a plan.

python -m benchmarks.reach DATA

DATA holds the folders nhanes and nhanes_extra. Everyone is taken as inactive and uncleared, an
event as over a year old, and an answer that the survey lacks as none.
"""

import sys
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from core.clinical.charting import chart_on, observations_of
from core.clinical.limits import Limits
from core.clinical.patient import Patient
from core.clinical.screening import Decision, screen
from core.lab.risk.nhanes import tables

TODAY = date(2020, 1, 1)
CONDITIONS = {
    "coronary_heart_disease": "coronary_disease",
    "emphysema": "copd",
    "chronic_bronchitis": "copd",
    "high_cholesterol": "dyslipidaemia",
    "hip_fracture_ever": "hip fracture 2015",
    **{name: name for name in ("diabetes", "hypertension", "heart_failure", "angina", "stroke")},
    **{name: name for name in ("heart_attack", "arthritis", "cancer", "kidney_disease")},
    "osteoporosis": "osteoporosis",
}


def outcome(person):
    answers = {
        "age": person["age_years"],
        "resting_hr": person["resting_pulse_bpm"],
        "systolic": person["sbp_mmhg"],
        "diastolic": person["dbp_mmhg"],
        "regular_exerciser": False,
        "falls_last_year": 0,
        "walking_aid": person["walking_aid"] == 1,
        "mobility_problem": person["mobility_problem"] == 1,
        "conditions": frozenset(key for name, key in CONDITIONS.items() if person[name] == 1),
        "medications": frozenset({"insulin"} if person["insulin"] == 1 else ()),
        "symptoms": frozenset(),
        "contraindications": frozenset(),
    }
    for event, field in (("heart_attack", "cardiac_event_date"), ("stroke", "stroke_date")):
        if person[event] == 1:
            answers[field] = TODAY - timedelta(400)
    chart = chart_on(Patient("", "UTC", sex=person["sex"]), observations_of(answers, TODAY), TODAY)
    found = screen(chart, Limits())
    if found.decision is Decision.HOLD:
        return "held, for today" if found.same_day else "held, to repeat the reading"
    return "interim plan" if found.interim else found.decision.value


def outcomes(folder):
    survey = pd.concat(map(pd.read_csv, tables(folder / "nhanes"))).drop_duplicates("seqn")
    extra = pd.read_csv(folder / "nhanes_extra" / "extra_predictors.csv.gz").drop(columns="cycle")
    older = survey[survey.age_years >= 65].merge(extra, on="seqn", how="left")
    measured = older.dropna(subset=["resting_pulse_bpm", "sbp_mmhg", "dbp_mmhg"])
    return Counter(map(outcome, measured.to_dict("records")))


if __name__ == "__main__":
    counts = outcomes(Path(sys.argv[1]))
    for name, count in counts.most_common():
        print(f"{name}: {count:,} ({count / counts.total():.1%})")
    planned = counts["go"] + counts["interim plan"]
    print(f"A plan or an interim plan: {planned / counts.total():.1%} of {counts.total():,}")
