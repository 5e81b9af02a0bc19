"""The baseline table, the table of effects and the counts of who was excluded."""

import pandas as pd

from core.cohort.effects import effects
from core.cohort.flow import Tally, flow_of
from core.cohort.variables import Variable, VariableKind
from core.reports.baseline_table import baseline_table
from core.reports.effect_tables import effects_table
from core.reports.flow_table import flow_table
from tests.trials import windows_of

ARMS = ["walk", "walk", "walk", "Control", "Control", "Control", None]
STEPS = [4000, 5000, 9000, 3000, 5000, 7000, 100], [6100, 6900, 1, 3100, 4800, 7100, 100]


def study():
    windows = windows_of(ARMS, {"mean_steps": STEPS})
    windows.loc[4, ["included", "lacks"]] = False, "a valid day"  # the third walker's baseline
    people = pd.DataFrame({"patient_id": windows.patient_id.unique(), "arm": ARMS}).assign(
        included=True,
        lacks="",
        mean_steps=99_999.0,
        age=[70, 80, 90, 60, 70, None, 75],
        female=[True, False, None, True, True, True, False],
        up_and_go_s=[10, 14, None, 9, 10, 11, 12],
        site=["York", "York", "Hull", "Hull", None, "Hull", "Hull"],
        stride=[0.51, 0.55, 0.59, 0.6, 0.6, 0.63, 0.7],
        notes="Mrs Smith",
    )
    return people, windows


def test_the_baseline_is_by_arm_and_counts_what_is_missing():
    own = [
        Variable("site", "Site", VariableKind.CATEGORY, ("Hull", "York")),
        Variable("stride", "Stride", VariableKind.NUMBER),
        Variable("notes", "Notes", VariableKind.TEXT),
    ]
    table = baseline_table(*study(), own)
    rows = {(row[0], row[1]): row[2:4] for row in table.rows}
    assert table.columns[2:] == [
        "Control (n = 3)",
        "walk (n = 3)",
        "No arm (n = 1)",
        "Overall (n = 7)",
    ]
    assert rows["Age, years", "Mean ± SD"] == ["65.0 ± 7.1", "80.0 ± 10.0"]
    assert rows["Age, years", "Median (quartiles)"][1] == "80.0 (75.0 to 85.0)"
    assert rows["Age, years", "Known (missing)"] == ["2 (1)", "3 (0)"]
    assert rows["Female", "n (%)"] == ["3 (100%)", "1 (50%)"]
    assert rows["Site: York", "n (%)"] == ["0 (0%)", "2 (67%)"]
    assert rows["Stride", "Mean ± SD"][1] == "0.550 ± 0.040"
    assert rows["Steps a day", "Mean ± SD"] == ["5,000 ± 2,000", "4,500 ± 707"]
    assert rows["Timed Up and Go, s", "Mean ± SD"][1] == "12.0 ± 2.8"
    assert "Smith" not in str(table)


def test_an_effect_is_given_in_figures_and_words_and_a_blank_with_its_reason():
    _, windows = study()
    windows["flat"] = 1.0
    table = effects_table(effects(windows), windows)
    steps, flat = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    assert table.title == "Differences from Control, adjusted for baseline"
    assert steps["In words"] == "1,994 steps higher than Control."
    assert steps["Adjusted difference (95% CI)"].startswith("1,994 (1,")
    assert (steps["Arm: n"], steps["Reference: n"]) == ("2", "3")
    assert (flat["p"], flat["In words"]) == ("—", "The result is the same for everyone.")


def test_a_change_in_bedtime_without_arms_is_by_the_clock():
    times = [-1, -0.5, 0], [-0.5, 0.1, 0.4]
    windows = windows_of([None] * 3, {"mean_sleep_onset": times})
    table = effects_table(effects(windows), windows)
    assert "no comparison group" in table.title
    assert table.rows[0][-3:] == [
        "23:30 ± 0.50 h",
        "00:00 ± 0.46 h",
        "0.50 h later than at baseline.",
    ]


def test_the_flow_accounts_for_everyone_and_agrees_with_the_model():
    people, windows = study()
    flow = flow_of(people, windows)
    assert (flow.enrolled, flow.without_arm, flow.arms) == (7, 1, {"Control": 3, "walk": 3})
    assert flow.windows["baseline"][1] == Tally(2, {"a valid day": 1}, 0)
    assert flow.windows["follow"][1] == Tally(2, {}, 1)
    assert sum(each.kept for each in flow.windows["follow"]) == effects(windows).n[0]
    assert ["follow", "Not valid at baseline", "0", "1"] in flow_table(flow).rows


def test_without_windows_or_arms_the_flow_is_of_all_days():
    people, windows = study()
    people.loc[0, ["included", "lacks"]] = False, "wearable data"
    table = flow_table(flow_of(people.assign(arm=None), windows[:0]))
    assert table.rows == [["All days", "No wearable data", "1"], ["All days", "Valid", "6"]]
