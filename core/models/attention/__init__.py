"""The risk paper's attention network, on the paper's own task."""

from core.models.kind import Kind

KIND = Kind(
    __name__,
    title="Risk paper",
    folder_holds="The public data, laid out as the manual describes.",
    place=7,
)
