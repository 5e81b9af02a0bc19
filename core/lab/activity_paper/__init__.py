"""Repeats the activity paper's comparison of 16 algorithms. No patient is shown its answers."""

from core.lab.kinds import ModelKind

KIND = ModelKind(
    __name__,
    title="Activity paper",
    folder_holds="Wearable exports with steps and the device's level for each minute, "
    "with heart rate, and optionally participants.csv.",
    public_data="fitabase_2016",
    clinic_gives="Imported minutes that have heart rate, steps and the device's level.",
    slow=True,
    place=6,
)
