"""Trains the energy model."""

from core.lab.kinds import ModelKind

KIND = ModelKind(
    __name__,
    title="Calorie networks",
    folder_holds="exercise.csv and calories.csv.",
    public_data="kaggle_calories",
    clinic_gives="Bouts of activity with heart rate and the device's calories.",
    activation_changes="The calculator's networks use it. Its default and prescriptions stay "
    "with METs.",
    place=4,
)
