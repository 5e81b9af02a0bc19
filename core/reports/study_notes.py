"""Words what an import did with a study's own variables, its arms and its windows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import combinations

from core.cohort.arms import CONTROL, reference_first, same_arm
from core.cohort.variables import ARM, MOST_LEVELS, SITE, Entry, Variable, name_for
from core.cohort.windows import Schedule, Window, start_of
from core.formatting import counted
from core.ids import id_key

MOST_NAMED = 10
SHORTEST_SLIP = 4  # letters. Shorter names are codes, such as AB and AC


def variable_note(variables: Mapping[str, Variable]) -> str:
    """Returns a sentence that names the variables that an import keeps, or nothing."""
    parts = []
    for name, each in variables.items():
        renamed = f", as {name}" if name != name_for(each.label) else ""
        kind = ", ".join(each.levels[:MOST_LEVELS]) if name == ARM else each.kind
        parts.append(f"{each.label} ({kind}{renamed})")
    return f"Kept as the participants' own variables: {'; '.join(parts)}." if parts else ""


def likely_slips(variables: Mapping[str, Variable]) -> list[str]:
    """Returns a sentence for each two arms, or sites, whose names are one letter apart."""
    return [
        f"“{one}” and “{other}” are one letter apart, and count as two {name}s. If that is a slip, "
        "correct the participant table."
        for name in (ARM, SITE)
        if name in variables
        for one, other in combinations(sorted(variables[name].levels), 2)
        if _one_letter_apart(one, other)
    ]


def _one_letter_apart(*names: str) -> bool:
    """Numbers and lone letters are passed over, since they tell Dose 1 or Group A from the next."""
    words = {"".join(re.findall(r"[^\W\d]{2,}", each.casefold())) for each in names}
    near = [{each[:at] + each[at + 1 :] for at in range(len(each) + 1)} for each in words]
    return len(near) > 1 and max(map(len, words)) >= SHORTEST_SLIP and bool(near[0] & near[1])


def reference_notes(arms: Sequence[str], chosen: str, listed: Sequence[str] = ()) -> list[str]:
    """Returns sentences on which arm is the reference, and why. `listed` has the arms of a table
    that was just imported into a study, which may have had others first."""
    if len(arms) < 2:
        return []
    reference = reference_first(arms, chosen)[0]
    said = f"The reference arm, with which the others are compared, is {reference}"
    if same_arm(reference, chosen):
        return [f"{said}, as chosen."]
    notes = [f"No one is now in {chosen}, which was chosen as the reference arm."] if chosen else []
    if same_arm(reference, CONTROL):
        return [*notes, f"{said}, because of its name."]
    if listed and not same_arm(listed[0], reference):
        why = (
            f"it came first when the study's participants were first imported. This table lists "
            f"{listed[0]} first, but a new order does not change a stored study's reference"
        )
    else:
        why = "it comes first and no arm is called control"
    remedy = "To use another, change the study's reference arm."
    return [*notes, f"{said}, because {why}. {remedy}"]


def stray_note(visits: int) -> str:
    """Returns a sentence on the visits that belong to no window."""
    if not visits:
        return "No visit was left out."
    return f"{counted(visits, 'visit')} fell outside every window, and gave no outcome."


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
