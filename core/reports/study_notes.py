"""Words what an import did with a study's own variables and its windows."""

from collections import Counter
from collections.abc import Mapping, Sequence

from core.cohort.variables import ARM, MOST_LEVELS, Entry, Variable, name_for
from core.cohort.windows import Schedule, Window, start_of
from core.formatting import counted
from core.ids import id_key

MOST_NAMED = 10


def variable_note(variables: Mapping[str, Variable]) -> str:
    """Returns a sentence that names the variables that an import keeps, or nothing."""
    parts = []
    for name, each in variables.items():
        renamed = f", as {name}" if name != name_for(each.label) else ""
        kind = ", ".join(each.levels[:MOST_LEVELS]) if name == ARM else each.kind
        parts.append(f"{each.label} ({kind}{renamed})")
    return f"Kept as the participants' own variables: {'; '.join(parts)}." if parts else ""


def window_notes(windows: Sequence[Window], people: Mapping[str, Sequence[Entry]]) -> list[str]:
    """Returns sentences on the windows: their order, each person's day 1, and unknown IDs.
    `people` has every participant's entries, by `id_key`."""
    if not windows:
        return []
    schedule = Schedule(windows)
    first, *later = schedule.names
    notes = [f"Windows: {', '.join([f'{first} (the baseline)', *later])}."]
    starts = Counter(
        start_of(entries, None)[1].removeprefix("own_")
        for person, entries in people.items()
        if any(each and isinstance(each.start, int) for each in schedule.of(person))
    )
    if starts:
        each = (f"their {name} for {counted(n, 'participant')}" for name, n in starts.items())
        notes.append(f"Day 1 is {', and '.join(each)}.")
    named = dict.fromkeys(each.patient_id for each in windows if each.patient_id)
    if unknown := [person for person in named if id_key(person) not in people]:
        more = f" and {len(unknown) - MOST_NAMED:,} more" if len(unknown) > MOST_NAMED else ""
        listed = ", ".join(unknown[:MOST_NAMED])
        notes.append(f"Not in the study, so their own windows are not used: {listed}{more}.")
    return notes
