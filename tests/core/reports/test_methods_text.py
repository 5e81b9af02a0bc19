"""The methods follow the study's settings and data."""

import re
from dataclasses import replace
from datetime import date

import pandas as pd
import pytest

from core.cohort.effects import effects
from core.cohort.measures import PERIOD_METRICS
from core.cohort.rules import RANGES, StudyRules
from core.cohort.study import Study
from core.cohort.tables import StudyTables
from core.cohort.windows import Window
from core.lifelog.recording import RAW_SOURCE
from core.lifelog.wear import WearRule
from core.reports.methods_text import methods_text
from core.reports.references import REFERENCES
from tests.trials import trial

MARCH = Window("baseline", date(2024, 3, 1), date(2024, 3, 14))
WINDOWS, PEOPLE = trial({"walk": 500, "control": 0}, 5)
MORE = ("mvpa_minutes", "sleep_minutes")
WINDOWS = WINDOWS.assign(start=MARCH.start, end=MARCH.end, days=5)
WINDOWS = WINDOWS.assign(**{f"mean_{name}": WINDOWS.grip_kg for name in MORE})
DAYS = pd.DataFrame(
    {
        "patient_id": "P000",
        "date": [date(2024, 3, day) for day in (1, 2, 3, 4, 14, 15)],
        "wear_rule": [*(each.value for each in WearRule), "steps"],
        "valid": True,
        "mvpa_source": ["cadence"] * 4 + [None] * 2,
        "long_sitting_bouts": 3,
        **dict.fromkeys(("average_acceleration", "cut_points", "unrated", "wear_site")),
        "night_sleep_minutes": [400, 410, 420, None, None, 400],
        "sleep_source": ["device", "estimated", "device", "device", None, "device"],
    }
)
STUDY = {
    "windows": WINDOWS,
    "days": DAYS,
    "effects": effects(WINDOWS, ["steps", *MORE]),
    "rules": StudyRules(),
    "schedule": [MARCH, Window("follow", 85, 98)],
    "sources": ["Fitbit"],
}


def text(with_dates=True, **changed):
    given = STUDY | changed
    study = Study("", given["rules"], given["schedule"], {}, [], None, sources=given["sources"])
    tables = StudyTables(PEOPLE, None, given["days"], given["windows"], None)
    return methods_text(study, tables, given["effects"], with_dates)


def test_it_states_what_was_done():
    written = text()
    for words in (
        "10 participants at 3 sites: 5 in control and 5 in walk",
        "baseline (1 Mar 2024 to 14 Mar 2024) and follow (days 85 to 98)",
        "from Fitbit covered 5 days in the windows",
        "missing on 1 valid day without",
        "logged by the device on 2 nights and estimated from stillness on 1 night",
        "Differences from control",
        "complete cases",
        "not adjusted for multiplicity",
        REFERENCES["Vickers 2001"],
    ):
        assert words in written
    assert "Phillips" not in written


def test_every_rule_changes_it():
    usual = StudyRules().flat()
    changes = [{name: usual[name] + 1} for name in RANGES]
    changes += [{"count_rule": "troiano"}, {"mvpa_definition": "device"}]
    changes += [{"wear_site": "wrist"}, {"cut_points": "copeland"}]
    changes += [{"mvpa_choice": each} for each in ("cadence", "device", "either")]
    assert {name for each in changes for name in each} == set(usual)
    nothing = effects(WINDOWS, ())  # so that everything is defined
    texts = {text(rules=StudyRules.of(usual | each), effects=nothing) for each in [{}, *changes]}
    assert len(texts) == len(changes) + 1


@pytest.mark.parametrize(
    ("changed", "words"),
    [
        ({"effects": effects(WINDOWS, None, ["site", "age"], PEOPLE)}, "value, site and age"),
        ({"effects": effects(WINDOWS, ["grip_kg"])}, "did not need valid wearable data"),
        ({"effects": effects(WINDOWS.assign(arm=None))}, "no comparison group"),
        ({"schedule": [MARCH, replace(MARCH, patient_id="P001")]}, "separately for 1 participant"),
        ({"schedule": [], "windows": WINDOWS[:0]}, "A participant was included"),
        ({"windows": WINDOWS.assign(start=None, end=None)}, "6 days in all"),
        ({"sources": ["Oura", "Garmin"]}, "from Garmin and Oura"),
    ],
)
def test_the_design_and_the_model_change_it(changed, words):
    assert words in text(**changed)
    assert words not in text()


def test_raw_files_are_described_by_what_was_done_to_them():
    raw, mixed = text(sources=[RAW_SOURCE]), text(sources=[f"Fitbit and {RAW_SOURCE}"])
    for paper in ("Neishabouri 2022", *(f"van Hees {year}" for year in (2013, 2014, 2015, 2018))):
        assert [REFERENCES[paper] in each for each in (raw, mixed, text())] == [True, True, False]
    for words in ("Choi", "logged by the device"):
        assert (words in raw, words in mixed) == (False, True)


def test_it_defines_only_what_was_analysed():
    for words in ("intensity was defined", "sleep was"):
        assert words in text().lower()
        assert words not in text(effects=effects(WINDOWS, ["steps"])).lower()


def test_a_rule_that_judged_no_day_is_not_claimed():
    assert "600 minutes with heart rate" in text()
    assert "600 minutes with heart rate" not in text(days=DAYS[DAYS.wear_rule == "steps"])


def test_beside_deidentified_data_it_has_no_dates():
    written = text(with_dates=False)
    assert "14 calendar days" in written
    assert "2024" not in written


@pytest.mark.slow
def test_every_paper_that_a_measure_cites_has_its_reference():
    windows = WINDOWS.assign(**dict.fromkeys(PERIOD_METRICS, WINDOWS.grip_kg))
    written = text(windows=windows, effects=effects(windows))
    definitions = " ".join(each.definition for each in PERIOD_METRICS.values())
    cited = set(re.findall(r"\(([A-Z][\w -]+ \d{4})\)", written + definitions))
    assert len(cited) > 9
    assert all(REFERENCES[name] in written for name in cited)


def test_it_reads_as_prose_and_asks_for_a_device_that_the_files_did_not_name():
    written = text(sources=["Table", "Fitbit"], effects=effects(WINDOWS, ["steps", "grip_kg"]))
    assert "from Fitbit and [add the make and model of the device] covered" in written
    assert "Table" not in written
    assert "The outcomes were steps a day and grip (kg)." in written
    assert "whichever was available on more valid days" in text()


def test_it_gives_the_number_analysed_for_each_outcome():
    assert "at follow included 10 participants (5 in control and 5 in walk)." in text()
    windows = WINDOWS.assign(included=WINDOWS.patient_id != "P000")
    assert (
        "included 9 participants (5 in control and 4 in walk) for steps a day, and 10 participants "
        "(5 in control and 5 in walk) for grip (kg)."
    ) in text(windows=windows, effects=effects(windows, ["steps", "grip_kg"]))


def test_many_outcomes_are_listed_after_the_text():
    windows = WINDOWS.assign(**{f"score_{n}": WINDOWS.grip_kg for n in range(4)})
    windows = windows.assign(included=windows.patient_id != "P000")
    prose, _, rest = text(windows=windows, effects=effects(windows)).partition("\n\nOutcomes\n")
    assert "There were 8 outcomes" in prose
    assert "included 10 participants (5 in control and 5 in walk) for 5 of the outcomes" in prose
    assert "score_0" not in prose
    assert {"Steps a day. n = 9 at follow.", "score_0. n = 10 at follow."} <= {*rest.splitlines()}


@pytest.mark.parametrize(
    ("outcome", "said"), [("sleep_minutes", True), ("sedentary_minutes", True), ("steps", False)]
)
def test_it_says_how_sleep_was_estimated_wherever_an_outcome_rests_on_that(outcome, said):
    windows = WINDOWS.assign(mean_sedentary_minutes=WINDOWS.grip_kg)
    given = {"windows": windows, "effects": effects(windows, [outcome])}
    how = "with the most stillness, favouring 22:00 to 08:00"
    assert (how in text(**given)) is said
    assert how not in text(**given, days=DAYS.assign(sleep_source="device"))
