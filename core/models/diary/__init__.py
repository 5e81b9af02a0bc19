"""What a diary entry says that its writer did, and for how long."""

from core.models.kind import Kind

KIND = Kind(
    __name__,
    title="Diary text",
    folder_holds="The public data, or your own tables of entries with text and label columns.",
    source="diary",
    clinic_gives="Diary entries whose activity someone confirmed or corrected.",
    activation_changes="New entries are read with it. Confirmed entries keep their activity.",
    place=5,
)
