"""Reads the same wearers as the activity model does."""

from core.lab.activity.data import read_clinic, read_folder

__all__ = ["read_clinic", "read_folder"]
