"""Shows the week's goal and total, the points, and why a week earned none."""

from collections.abc import Callable

from core.formatting import counted, long_date
from core.prescription.achievements import Achievements, diary_minutes_this_week
from core.prescription.snapshot import PatientSnapshot
from gui.widgets.controls import button, label
from gui.widgets.layouts import Part, Stretched, card, column, row

MOST_EXPLAINED = 2  # weeks


def progress_cards(
    snapshot: PatientSnapshot,
    found: Achievements,
    print_sheet: Callable[[], object],
    count_all: Callable[[], object] | None,
) -> Part:
    """Returns the row of cards, and under it the latest weeks that earned no points.

    `count_all` is given if `found` leaves out earlier weeks. Its button replaces the score.
    """
    goal = card(label("This week's goal", "muted"), label(found.goal or found.paused), margin=8)
    figures = _weekly_total(snapshot, found)
    if found.weeks and not count_all:
        figures |= {"Kept in a row": f"{found.streak} wk", "Points": f"{found.points:,}"}
        figures |= {"Milestone": found.milestones[-1]} if found.milestones else {}
    cards = (
        card(label(name, "muted"), label(value, "heading", wrap=False), margin=8)
        for name, value in figures.items()
    )
    lines = [
        f"The week from {long_date(week.starts)} earned no points: {week.why_no_points}."
        for week in found.weeks_to_explain[-MOST_EXPLAINED:]
    ]
    if earlier := found.weeks_to_explain[:-MOST_EXPLAINED]:
        lines[-1] += f" Follow-up shows {counted(len(earlier), 'earlier week')} with none."
    buttons = [button("Show streak and points", count_all)] if count_all else []
    buttons.append(button("Progress sheet…", print_sheet))
    return column(
        row(Stretched(goal), *cards, *buttons, spacing=10),
        *([label("\n".join(lines), "banner", tone="caution")] if lines else []),
    )


def _weekly_total(snapshot: PatientSnapshot, found: Achievements) -> dict[str, str]:
    """Gives the goal's own week where it has one in minutes, and else the calendar week."""
    week = found.week_on(snapshot.as_of)
    if week and not week.in_days:
        done = "Not recorded" if week.done is None else f"{week.done} of {week.goal} min"
        return {f"Done since {long_date(week.starts)}": done}
    return {"Diary since Monday": f"{diary_minutes_this_week(snapshot)} active min"}
