"""The four-stage balance test, whose stances are one ladder and not four separate tests."""

from collections.abc import Iterator, Mapping
from datetime import date
from itertools import combinations

from core.clinical.fields import Answer

ORDER = ("feet_together_s", "semi_tandem_s", "tandem_s", "one_leg_s")  # easiest first
SECONDS = 10


def outdated(answers: Mapping[str, Answer], dates: Mapping[str, date]) -> Iterator[str]:
    """Yields the stances whose latest result a later day's test has overtaken.

    The test stops at the first stance that is not held, so the harder ones keep their old results.
    Failing a stance outdates those, and holding one outdates an earlier failure at an easier one.
    """
    held = {
        name: seconds >= SECONDS
        for name in ORDER
        if isinstance(seconds := answers.get(name), int | float)
    }
    for easier, harder in combinations(held, 2):
        if not held[easier] and dates[easier] > dates[harder]:
            yield harder
        elif not held[easier] and held[harder] and dates[easier] < dates[harder]:
            yield easier
