"""What screening says of answers that are dated in the future."""

from collections.abc import Iterator

from core.clinical import sources
from core.clinical.chart import Chart
from core.clinical.fields import FIELDS
from core.clinical.sources import Reason
from core.clinical.worse import FINDING_LISTS
from core.spelling import long_date


def reasons(chart: Chart) -> Iterator[Reason]:
    """Yields one that names the dates and the findings, if there are such answers."""
    if not chart.future:
        return
    days = " and ".join(map(long_date, sorted({each.measured_on for each in chart.future})[:3]))
    findings = [
        f"{FIELDS[each.field].label.lower()}: {FIELDS[each.field].describe(new)}"
        for each in chart.future
        if each.field in FINDING_LISTS
        and isinstance(each.answer, frozenset)
        and (new := each.answer - chart.items(each.field))
    ]
    found = f" They add {'; '.join(dict.fromkeys(findings))}." if findings else ""
    yield Reason(
        f"Some answers are dated in the future, on {days}.{found} Check this computer's clock. "
        "If it is right now, correct the date of those answers.",
        sources.CONVENTION,
    )


def symptoms(chart: Chart) -> frozenset[str]:
    lists = (each.answer for each in chart.future if each.field == "symptoms")
    return frozenset[str]().union(*(each for each in lists if isinstance(each, frozenset)))
