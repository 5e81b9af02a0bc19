"""Each fitness test beside its norm, its error, and the change since the last one."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from core.clinical import mobility, norms
from core.clinical.chart import Chart
from core.clinical.fields import FIELDS
from core.clinical.vo2max import vo2max
from core.spelling import long_date

# The smallest meaningful change, and a substantial one, in older adults (Perera 2006).
WALK_CHANGE, GAIT_CHANGE, SPPB_CHANGE = (20, 50), (0.05, 0.10), (0.5, 1)
OLDER_ADULT = 60


@dataclass(frozen=True)
class Finding:
    test: str
    result: str
    meaning: str
    on: date
    concern: bool = False
    change: str = ""


def findings(chart: Chart, us_units: bool = False) -> list[Finding]:
    tests = (_vo2max, _chair_stands, _up_and_go, _gait, _balance, _sppb)
    return [*_walk(chart, us_units), *(found for test in tests for found in test(chart))]


def _older(chart: Chart) -> bool:
    return (chart.age or 0) >= OLDER_ADULT


def _series(chart: Chart, field: str) -> dict[date, float]:
    return {day: v for day, v in chart.history.get(field, {}).items() if isinstance(v, int | float)}


def _change(
    chart: Chart,
    values: dict[date, float],
    unit: str,
    sizes: tuple[float, float] | None = None,
    scale: float = 1,
) -> str:
    if len(values) < 2:
        return ""
    (then, old), (_, new) = list(values.items())[-2:]
    difference = round(new - old, 2)
    text = (
        f"{round(difference / scale, 2 if abs(difference) < 1 else 1):+g} {unit} since "
        f"{long_date(then)}"
    )
    if sizes is None or not _older(chart):
        return f"{text}; no threshold for meaningful change applies."
    if abs(difference) < sizes[0]:
        return f"{text}: too small to be meaningful."
    size = "substantial" if abs(difference) >= sizes[1] else "small"
    return f"{text}: a {size} {'gain' if difference > 0 else 'decline'}."


def _walk(chart: Chart, us_units: bool) -> Iterator[Finding]:
    metres, spec = chart.number("walk_6min_m"), FIELDS["walk_6min_m"]
    if metres is None:
        return
    sex, age = chart.patient.sex, chart.age
    cm, kg = chart.number("height_cm"), chart.number("weight_kg")
    norm = norms.predicted_walk(sex, age, cm, kg) if sex and age and cm and kg else None
    unit = spec.shown_in(us_units)
    meaning = "No norm: Enright's needs sex, height, weight and an age of 40 to 80."
    if norm:
        predicted, lowest = (f"{each / unit.in_metric:.0f} {unit.name}" for each in norm)
        meaning = (
            f"{metres / norm[0]:.0%} of the predicted {predicted}; normal starts at {lowest} "
            "(Enright 1998)."
        )
    change = _change(chart, _series(chart, spec.name), unit.name, WALK_CHANGE, unit.in_metric)
    low = norm is not None and metres < norm[1]
    yield Finding(
        spec.label, spec.describe(metres, us_units), meaning, chart.dates[spec.name], low, change
    )


def _vo2max(chart: Chart) -> Iterator[Finding]:
    found = vo2max(chart)
    if found is None:
        if "walk_6min_m" in chart.answers:
            why = (
                "No equation for the walk was derived in people like this patient. Follow the "
                "distance."
            )
            yield Finding("VO2max", "Not estimated", why, chart.dates["walk_6min_m"])
        return
    sex, age = chart.patient.sex, chart.age
    rank = norms.vo2max_percentile(sex, age, found.value) if sex and age else None
    place = "No norm: FRIEND covers ages 50 to 89."
    if rank is not None:
        words = "5 or below" if rank <= 5 else "95 or above" if rank >= 95 else f"{rank:.0f}"
        place = f"Percentile {words} for age and sex (FRIEND 2022)."
    error = f" ± {found.error:.1f}" if found.error else ""
    method = f"Estimate ± standard error, by {found.method}." if found.error else "Measured."
    yield Finding("VO2max", f"{found.value:.1f}{error} mL/kg/min", f"{method} {place}", found.on)


def _chair_stands(chart: Chart) -> Iterator[Finding]:
    if (count := chart.number("chair_stands")) is None:
        return
    norm = chair_stand_norm(chart)
    low = count < (norm or 1)
    meaning = "No norm: the CDC's cover ages 60 to 94."
    if norm:
        meaning = f"{'Below' if low else 'Meets'} the {norm} expected for age and sex (CDC)."
    change = _change(chart, _series(chart, "chair_stands"), "stands")
    yield Finding(
        "Chair stand", f"{count:g} in 30 s", meaning, chart.dates["chair_stands"], low, change
    )


def chair_stand_norm(chart: Chart) -> int | None:
    sex, age = chart.patient.sex, chart.age
    return norms.chair_stand_norm(sex, age) if sex and age else None


def weak_legs(chart: Chart) -> bool:
    count = chart.number("chair_stands")
    return mobility.cannot_rise(chart) or (
        count is not None and count < (chair_stand_norm(chart) or 0)
    )


def _cut_off(chart: Chart, crossed: bool, meaning: str) -> tuple[str, bool]:
    return (
        (meaning, crossed)
        if _older(chart)
        else ("No norm: the cut-off is for older adults.", False)
    )


def _up_and_go(chart: Chart) -> Iterator[Finding]:
    if seconds := chart.number("up_and_go_s"):
        slow = seconds >= mobility.FALL_RISK_UP_AND_GO
        meaning, slow = _cut_off(chart, slow, "12 s or more marks a risk of falls (CDC).")
        change = _change(chart, _series(chart, "up_and_go_s"), "s")
        yield Finding(
            "Timed Up and Go", f"{seconds:g} s", meaning, chart.dates["up_and_go_s"], slow, change
        )


def _gait(chart: Chart) -> Iterator[Finding]:
    if (speed := mobility.gait_speed(chart)) is not None:
        meaning, slow = _cut_off(
            chart, speed <= mobility.SLOW_GAIT, "0.8 m/s or less marks impaired mobility."
        )
        speeds = {day: s and 4 / s for day, s in _series(chart, "walk_4m_s").items()}
        result = f"{speed:.2f} m/s" if speed else "Unable"
        yield Finding(
            "Gait speed",
            result,
            meaning,
            chart.dates["walk_4m_s"],
            slow,
            _change(chart, speeds, "m/s", GAIT_CHANGE),
        )


def _balance(chart: Chart) -> Iterator[Finding]:
    if stances := [field for field in (*mobility.STANCES, "one_leg_s") if field in chart.answers]:
        on = max(chart.dates[field] for field in stances)
        held = [
            f"{FIELDS[f].label.lower()} {chart.number(f):g} s"
            for f in stances
            if chart.dates[f] == on
        ]
        meaning, poor = _cut_off(
            chart, mobility.poor_balance(chart), "Tandem held under 10 s marks a risk of falls."
        )
        change = _change(chart, _series(chart, "tandem_s"), "s in tandem")
        yield Finding("Balance", ", ".join(held).capitalize(), meaning, on, poor, change)


def _sppb(chart: Chart) -> Iterator[Finding]:
    scores = {day: s for day in _series(chart, "walk_4m_s") if (s := mobility.sppb_on(chart, day))}
    if not scores:
        return
    score = scores[on := max(scores)]
    meaning = (
        f"Balance {score.balance}, walk {score.walk}, chair {score.chair}. 6 or less is treated "
        "as frail."
    )
    if programme := mobility.vivifrail(chart):
        meaning += f" Vivifrail programme {programme}."
    totals: dict[date, float] = {day: each.total for day, each in scores.items()}
    frail = score.total <= mobility.FRAIL_SPPB
    yield Finding(
        "SPPB",
        f"{score.total} of 12",
        meaning,
        on,
        frail,
        _change(chart, totals, "points", SPPB_CHANGE),
    )
