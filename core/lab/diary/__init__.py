"""Trains the diary model."""

from core.lab.kinds import ModelKind

KIND = ModelKind(
    __name__,
    title="Diary text",
    folder_holds="The public data, or your own tables of entries with text and label columns.",
    clinic_gives="Diary entries whose activity someone confirmed or corrected.",
    activation_changes="New entries are read with it. Confirmed entries keep their activity.",
    place=5,
)
