"""Whether two people's data is the same data, or agrees only by chance."""

import math
from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

# People's daily steps spread over about this many, so two agree exactly about once in as many days.
STEP_SPREAD = 5000
LEAST_STEPS, LEAST_DAYS, UNLIKELY = 100, 2, 1e-4
LEAST_SAMPLES, LEAST_LEVELS = 30, 5


def is_copy(matched: Collection[int], days: int, people: int) -> bool:
    """Returns whether two people's daily steps agree on most of the `days` that both have, and
    beyond what chance would give among so many `people`. A round figure is weak evidence, and one
    figure repeated is no more than it is once."""
    if 2 * len(matched) < days:
        return False
    distinct = set(matched)
    ways = math.log(people) + math.log(math.comb(days, len(distinct)))
    chance = sum(math.log(_rounded_to(steps) / STEP_SPREAD) for steps in distinct)
    return len(distinct) >= LEAST_DAYS and ways + chance < math.log(UNLIKELY)


def is_distinctive(values: NDArray[np.floating]) -> bool:
    """Returns whether no one else could have had exactly these minutes."""
    active = values[values > 0]
    return len(active) >= LEAST_SAMPLES and len(np.unique(active)) >= LEAST_LEVELS


def _rounded_to(steps: int) -> int:
    return next(unit for unit in (1000, 500, 100, 50, 10, 1) if steps % unit == 0)
