"""Writes the four networks and their scaling as one file."""

from core.lab.saving import arrays_to_bytes
from core.models.energy.model import FILE, Networks


def to_files(networks: Networks) -> dict[str, bytes]:
    """Returns the model's one file, by name."""
    arrays = {f"scaling.{key}": value for key, value in vars(networks.scaling).items()}
    for name, network in networks.by_name.items():
        arrays |= {f"{name}.{key}": value.numpy() for key, value in network.state_dict().items()}
    return {FILE: arrays_to_bytes(arrays)}
