"""The paper is run on the same wearers as the level model."""

from core.lab.activity.data import read_clinic, read_folder

__all__ = ["read_clinic", "read_folder"]
