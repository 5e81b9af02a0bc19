"""Trains the dose model."""

from core.lab.kinds import ModelKind

KIND = ModelKind(
    __name__,
    title="Exercise dose",
    folder_holds="trial_arms.csv, with a row for each arm of a trial.",
    public_data="trial_arms",
    clinic_gives="Signed plans with a fitness test at their start, a retest, and wearable data "
    "or a tick diary that shows what was done.",
    activation_changes="New suggestions use it, within the same safety limits. Signed plans "
    "do not change.",
    place=3,
)
