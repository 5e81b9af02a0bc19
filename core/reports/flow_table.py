"""Puts who was excluded from a study into words and figures."""

import re

from core.cohort.flow import Flow
from core.result_table import ResultTable

ANALYSED, NO_BASELINE = "Analysed for wearable outcomes", "Not valid at baseline"


def lack_words(step: str) -> str:
    """Returns a step of inclusion that someone failed as the reason for excluding them."""
    words = re.sub(r"^(a |1 or more )", "", step)
    return f"Fewer than {words.replace(' or more', '')}" if words[0].isdigit() else f"No {words}"


def flow_table(flow: Flow) -> ResultTable:
    """Returns the flow diagram's counts, with a column for each arm."""
    rows = []
    for at, (window, tallies) in enumerate(flow.windows.items()):
        steps = dict.fromkeys(step for each in tallies for step in each.lacking)
        counts = {lack_words(step): [t.lacking.get(step, 0) for t in tallies] for step in steps}
        if at:
            counts[NO_BASELINE] = [each.no_baseline for each in tallies]
        counts[ANALYSED if at else "Valid"] = [each.kept for each in tallies]
        rows += [[str(window) or "All days", k, *map("{:,}".format, n)] for k, n in counts.items()]
    arms = [f"{arm or 'Everyone'} (n = {people:,})" for arm, people in flow.arms.items()]
    unplaced = f", besides {flow.without_arm:,} with no arm" if flow.without_arm else ""
    return ResultTable(
        f"Who was excluded in each window{unplaced}", ["Window", "People", *arms], rows
    )
