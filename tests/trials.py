"""Invented trials, as the DataFrames that a study's analysis takes."""

import numpy as np
import pandas as pd


def windows_of(arms, outcomes, names=("baseline", "follow")):
    """Returns a table of windows, given each person's arm and each outcome's values by window."""
    design = pd.DataFrame(
        {"patient_id": f"P{at:03}", "window": name, "arm": arm, "included": True, "lacks": ""}
        for at, arm in enumerate(arms)
        for name in names
    )
    values = {name: np.array(each, float).T.ravel() for name, each in outcomes.items()}
    return design.join(pd.DataFrame(values))


def trial(gains, each, head_start=0, later=("follow",)):
    """Returns the windows and participants of a trial in which each arm gains so many steps."""
    random = np.random.default_rng(0)
    arms, gain = np.repeat(list(gains), each).tolist(), np.repeat(list(gains.values()), each)
    before = random.normal(6000, 1500, len(arms)) + head_start * (gain > 0)
    after = [2400 + 0.6 * before + gain + random.normal(0, 900, len(arms)) for _ in later]
    grip = random.normal(25, 4, (1 + len(later), len(arms)))
    outcomes = {"mean_steps": [before, *after], "grip_kg": grip}
    windows = windows_of(arms, outcomes, ["baseline", *later])
    people = windows.drop_duplicates("patient_id")[["patient_id", "included", "lacks", "arm"]]
    sites = random.choice(["Leeds", "York", "Hull"], len(arms))
    return windows, people.reset_index(drop=True).assign(
        site=sites, age=random.normal(78, 6, len(arms))
    )
