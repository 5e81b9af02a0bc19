"""Kinds of aerobic exercise, and which a patient may do."""

from dataclasses import dataclass

from core.clinical.chart import Chart
from core.clinical.demands import Demand
from core.clinical.intensity import Intensity
from core.clinical.precaution import Need
from core.clinical.screening import Screening

MOST_OFFERED = 3


@dataclass(frozen=True)
class Mode:
    words: str  # for the patient
    demands: frozenset[Demand]
    from_intensity: Intensity = Intensity.LIGHT
    counts_steps: bool = False


_AEROBIC = frozenset({Demand.AEROBIC})
_ON_FOOT = _AEROBIC | {Demand.WEIGHT_BEARING, Demand.STANDING, Demand.WALKING}
_QUICK = _ON_FOOT | {Demand.UNSUPPORTED, Demand.BRISK_WALKING}

# By the keys of vocabulary.MODES.
MODES = {
    "walking": Mode("walk", _ON_FOOT, counts_steps=True),
    # Pedals press on the sole, so an ulcer rules them out too.
    "stationary_cycling": Mode(
        "ride an exercise bike", _AEROBIC | {Demand.BIKE, Demand.WEIGHT_BEARING}
    ),
    "water_exercise": Mode("move in a pool", _AEROBIC | {Demand.WATER}),
    "brisk_walking": Mode("walk briskly", _QUICK, Intensity.MODERATE, True),
    "dancing": Mode("dance", _QUICK | {Demand.TWISTING}),
    "jogging": Mode("jog", _QUICK | {Demand.IMPACT}, Intensity.VIGOROUS, True),
    "seated_exercise": Mode("sit and pump your arms", _AEROBIC | {Demand.ARM_LOADING}),
}
_PLAINEST: tuple[str, ...] = ("walking", "seated_exercise")
_CALLED_FOR = {
    Need.SEATED_AEROBIC: "seated_exercise",
    Need.WALKING: "walking",
    Need.BIKE: "stationary_cycling",
}


def safe_modes(screening: Screening) -> list[str]:
    """Returns the kinds of aerobic exercise that the screening allows."""
    return [
        name
        for name, mode in MODES.items()
        if not mode.demands & screening.ruled_out and mode.from_intensity <= screening.ceiling
    ]


def suggested_modes(chart: Chart, screening: Screening, first: Intensity) -> tuple[str, ...]:
    """Returns what the conditions call for and the patient likes, if it is safe, or else the
    plainest safe choice. It is empty if nothing is safe."""
    safe = safe_modes(screening)
    called_for = [name for need, name in _CALLED_FOR.items() if need in screening.needs]
    liked = [name for name in MODES if name in chart.items("likes")]
    chosen = [name for name in (*called_for, *liked) if name in safe]
    # A bike that a condition calls for may not be at hand.
    at_hand = [name for name in chosen if name in liked or name != "stationary_cycling"]
    if not any(MODES[name].from_intensity <= first for name in at_hand):
        plainest = [name for name in _PLAINEST if name in safe][:1]
        own_bike = chart.says("can_use_bike") and "stationary_cycling" in safe
        if own_bike:
            plainest.insert(0 if Need.BIKE in screening.needs else 1, "stationary_cycling")
        chosen = [*plainest, *chosen]
    return tuple(dict.fromkeys(chosen))[:MOST_OFFERED]


def has_walking(modes: tuple[str, ...]) -> bool:
    """Returns whether any of these kinds is done on foot."""
    return any(Demand.WALKING in MODES[name].demands for name in modes)
