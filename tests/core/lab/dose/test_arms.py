from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from core.errors import UserError
from core.lab.dose import network, trial_arms
from core.lab.dose.simulation import MOST_PER_ARM, simulate
from core.lab.dose.training import train
from core.lab.run import Run
from core.models import trained
from core.models.dose.model import loaded
from tests.helpers import DATA, real_data

CPU, QUICK = Run("cpu"), Run("cpu", quick=True)

SHIPPED = trained.shipped("dose")

# A fictitious arm.
ARM = {
    "cohort_id": "A",
    "is_control": 0,
    "n": 20,
    "pct_male": 50,
    "age_mean": 68,
    "age_sd": 4,
    "bmi_mean": 27,
    "bmi_sd": 3,
    "vo2max_pre": 24,
    "vo2max_pre_sd": 2,
    "improvement_pct": 12,
    "sessions_per_week": 3,
    "intensity_value": 60,
    "intensity_unit": "%HRR",
    "minutes_per_session": 30,
    "weeks": 12,
}


def table(folder, *changes):
    pd.DataFrame([ARM | each for each in changes]).to_csv(folder / trial_arms.FILE, index=False)
    return folder


def test_people_follow_their_arms_means_and_sds(tmp_path, rng):
    people = simulate(trial_arms.load(table(tmp_path, *[{"n": 500}] * 100)).table, rng)
    assert len(people) == 100 * MOST_PER_ARM
    assert people.inputs.mean(axis=0) == pytest.approx([68, 0.5, 27, 24, 12], rel=0.01, abs=0.04)
    assert people.inputs.std(axis=0) == pytest.approx([4, 0.5, 3, 2, 0], rel=0.06)


@pytest.mark.parametrize(
    ("men", "age", "bmi", "vo2max"), [(100, 55, 29.1, 29.4), (0, 85, 26.7, 15.1)]
)
def test_missing_inputs_are_drawn_for_the_age_and_sex(tmp_path, rng, men, age, bmi, vo2max):
    arm = {"pct_male": men, "age_mean": age, "age_sd": 1, "bmi_mean": None, "vo2max_pre": None}
    drawn = simulate(trial_arms.load(table(tmp_path, *[arm] * 100)).table, rng).inputs[:, 2:4]
    assert np.median(drawn, axis=0) == pytest.approx([bmi, vo2max], abs=0.6)
    assert (drawn.std(axis=0) > 2).all()


def test_arms_that_cannot_be_used_are_counted(tmp_path):
    unusable = [
        {"is_control": 1},
        {"flags": "interval;doubtful"},
        {"improvement_pct": None},
        {"age_mean": None, "age_range": "60+"},
        {"age_mean": 30, "vo2max_pre": None},
        dict.fromkeys(["sessions_per_week", "intensity_value", "minutes_per_session", "weeks"]),
    ]
    loaded = trial_arms.load(table(tmp_path, {"age_mean": None, "age_range": "60-70"}, *unusable))
    assert loaded.table["age"].tolist() == [65]
    assert list(loaded.left_out.values()) == [1] * 6


def test_intensity_is_converted_or_masked(tmp_path):
    given = [(77, "%HRmax", ""), (46, "%VO2peak", ""), (60, "%Wmax", ""), (90, "%HRR", "interval")]
    rows = [{"intensity_value": v, "intensity_unit": u, "flags": f} for v, u, f in given]
    reserve = trial_arms.load(table(tmp_path, *rows)).table["reserve_percent"]
    np.testing.assert_array_equal(reserve, [60, 40, np.nan, np.nan])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"weeks": "twelve"}, "row 3: weeks is 'twelve'"),
        ({"vo2max_pre": 1.8}, "row 3: vo2max_pre"),
        ({"cohort_id": None}, "row 3: give a cohort_id"),
        ({}, "has 1 usable cohorts"),
    ],
)
def test_a_wrong_table_is_refused_with_its_cause(tmp_path, change, cause):
    with pytest.raises(UserError, match=cause):
        train(trial_arms.load(table(tmp_path, {}, change)), CPU)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "has no trial_arms.csv"),
        (b"", "cannot be read"),
        (b"\xff\xfe\x00\x01", "cannot be read"),
        (b"a,b\n1,2\n", "lacks the columns"),
        (",".join(ARM).encode(), "has 0 usable cohorts"),
    ],
)
def test_a_missing_or_wrong_file_is_refused(tmp_path, content, cause):
    if content is not None:
        (tmp_path / trial_arms.FILE).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        train(trial_arms.load(tmp_path), CPU)


def test_the_table_is_found_from_itself_its_folder_or_a_parent(tmp_path):
    (folder := tmp_path / "trials").mkdir()
    table(folder, {})
    assert [
        len(trial_arms.load(p).table) for p in (tmp_path, folder, folder / trial_arms.FILE)
    ] == [1, 1, 1]


@pytest.mark.slow
def test_training_is_seeded(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "MOST_EPOCHS", 2)
    rows = [{"cohort_id": n, "n": 3, "weeks": 8 + n, "improvement_pct": n} for n in range(12)]
    data = trial_arms.load(table(tmp_path, *rows))
    one, again, other = (train(data, replace(QUICK, seed=seed)) for seed in (0, 0, 1))
    assert one.version == again.version != other.version


@real_data
@pytest.mark.slow
def test_training_on_the_real_arms():
    done = []
    run = replace(QUICK, progress=lambda share, _: done.append(share), rivals=[SHIPPED])
    new = train(trial_arms.load(DATA), run)
    card = new.card
    assert "flatters" in card.beside[SHIPPED.version].title
    assert "quick run" in card.validation
    assert done == sorted(done)
    assert 0.9 < done[-1] <= 1
    assert card.data == SHIPPED.card.data
    assert loaded(new).weights.pooled == pytest.approx(loaded(SHIPPED).weights.pooled)
    # The paper's split flatters the network.
    for output in ("minutes", "weeks"):
        random, cohort = (
            card.figures[f"{s}, Network, {output} RMSE"] for s in ("Random", "By cohort")
        )
        assert random < cohort
