"""Describes the demo's exercise class: its programme, and who came."""

from datetime import date, timedelta

from core.demo.people import Person

CLASS_NAME, TUESDAY, WEEKS_HELD = "Tuesday strength class", 1, 6
PROGRAMME = (
    "standing_march",
    "sit_to_stand",
    "heel_raise",
    "side_leg_lift",
    "band_row",
    "wall_push_up",
    "heel_toe_stand",
    "calf_stretch",
)


def register(person: Person, place: int, today: date) -> list[tuple[date, bool]]:
    """Returns each past class, and whether the member came. `place` varies their absences."""
    if person.has_draft:  # they have only just joined
        return []
    last = today - timedelta((today.weekday() - TUESDAY) % 7 or 7)
    return [(last - timedelta(weeks=ago), (place + ago) % 7 != 5) for ago in range(WEEKS_HELD)]
