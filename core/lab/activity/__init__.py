"""Trains the activity model."""

from core.lab.kinds import ModelKind

KIND = ModelKind(
    __name__,
    title="Activity level",
    folder_holds="Wearable exports with steps and the device's level for each minute, "
    "and optionally participants.csv.",
    public_data="fitabase_2016",
    clinic_gives="Imported minutes that have steps and the device's level.",
    activation_changes="Levels are worked out again for devices that give none.",
    place=1,
)
