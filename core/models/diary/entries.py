"""Defines a diary entry as the model sees it."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True)
class DiaryInput:
    text: str
    when: datetime | None = None  # on the writer's clock; None without a time of day
    place: str = ""
    tags: tuple[str, ...] = ()  # an image model's words for a photo or video
    label: str = ""
    writer: int | None = None  # a serial number, never a patient's ID
