"""Trains the risk paper's attention network, on the paper's own task."""

from core.lab.kinds import ModelKind

KIND = ModelKind(
    __name__,
    title="Risk paper",
    folder_holds="The public data, laid out as the manual describes.",
    place=7,
)
