"""A small table of text, as a card, a report or a screen shows it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class ResultTable:
    title: str
    columns: list[str]
    rows: list[list[str]]
