"""Counts who was left out of a study's analysis and why, by arm and window."""

from dataclasses import dataclass

import pandas as pd

from core.cohort.outcomes import arms_of, periods_of


@dataclass(frozen=True)
class Tally:
    """Where each of an arm's people stands in one window. The parts add up to the arm."""

    kept: int  # valid here, and at baseline
    lacking: dict[str, int]  # by the first step of inclusion that they fail here
    no_baseline: int  # valid here, but not at baseline

    @property
    def excluded(self) -> int:
        """How many are left out, for any reason."""
        return sum(self.lacking.values()) + self.no_baseline


@dataclass(frozen=True)
class Flow:
    """A study's people. One without arms has a single arm named "", and likewise for windows."""

    enrolled: int
    arms: dict[str, int]
    windows: dict[str, list[Tally]]  # a tally for each arm

    @property
    def without_arm(self) -> int:
        """How many have no arm, in a study that has arms."""
        return self.enrolled - sum(self.arms.values())


def flow_of(participants: pd.DataFrame, windows: pd.DataFrame) -> Flow:
    """Returns the counts for a flow diagram."""
    rows, names = periods_of(participants, windows)
    arms = {arm: rows[rows["arm"] == arm] for arm in arms_of(rows)} or {"": rows}
    at_baseline = rows.loc[(rows["window"] == names[0]) & rows["included"], "patient_id"]
    steps = rows.loc[~rows["included"], "lacks"].value_counts().index  # the commonest first

    def tally(own: pd.DataFrame) -> Tally:
        valid = own[own["included"]]
        kept = int(valid["patient_id"].isin(at_baseline).sum())
        lacking = {step: n for step in steps if (n := int((own["lacks"] == step).sum()))}
        return Tally(kept, lacking, len(valid) - kept)

    return Flow(
        len(participants),
        {arm: own["patient_id"].nunique() for arm, own in arms.items()},
        {name: [tally(own[own["window"] == name]) for own in arms.values()] for name in names},
    )
