"""The activity paper trains on the same wearers as the level model."""

from core.models.activity_paper.training import train
from core.workflows.lab.activity import read_clinic, read_folder

__all__ = ["read_clinic", "read_folder", "train"]
