"""The five activity levels, with the one colour scale that every chart and PDF uses."""

from enum import IntEnum


class Level(IntEnum):
    NOT_WORN = 0
    SEDENTARY = 1
    LIGHTLY_ACTIVE = 2
    FAIRLY_ACTIVE = 3
    VERY_ACTIVE = 4

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()


LEVEL_LABELS = [level.label for level in Level]
# Darker is more active, so the order survives colour blindness and a black-and-white printer.
LEVEL_COLOURS = ("#F1F2F4", "#F6E3A1", "#6CC3B0", "#2479B5", "#14215E")
SLEEP_COLOUR = "#C9BFE3"
LEVELS_AND_SLEEP = (*zip(LEVEL_LABELS, LEVEL_COLOURS, strict=True), ("Sleep", SLEEP_COLOUR))
DIARY_COLOUR = "#D9822B"
WORKOUT_COLOUR = "#8E3B86"
RAISES, LOWERS = "#C4501B", "#2479B5"  # the bars of a waterfall
