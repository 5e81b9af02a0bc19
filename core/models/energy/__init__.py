"""The calorie paper's networks: a benchmark, and never the default."""

from core.models.kind import Kind

KIND = Kind(
    __name__,
    title="Calorie networks",
    folder_holds="exercise.csv and calories.csv.",
    public_data="kaggle_calories",
    source="energy",
    clinic_gives="Bouts of activity with heart rate and the device's calories.",
    activation_changes="The calculator's networks use it. Its default and prescriptions stay "
    "with METs.",
    place=4,
)
