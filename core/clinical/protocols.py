"""How each of the physiotherapist's tests is done and timed, and what forbids it.

The words are our own. The methods are the CDC's STEADI tests, the SPPB, the Southampton grip
protocol and the American Thoracic Society's six-minute walk.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from core.clinical.demands import Demand
from core.clinical.fields import UNABLE_AT_ZERO
from core.clinical.mobility import STANCE_SECONDS
from core.clinical.screening import Decision, Screening


class Timing(Enum):
    NONE = auto()
    STOPWATCH = auto()  # the time is the result
    COUNTDOWN = auto()  # the result is counted while it runs


@dataclass(frozen=True)
class Protocol:
    title: str
    fields: tuple[str, ...]  # the first is the result
    steps: tuple[str, ...]
    demands: frozenset[Demand]
    timing: Timing = Timing.NONE
    seconds: float | None = None  # when the clock stops by itself
    fastest_counts: bool = False

    def is_possible(self, seconds: float) -> bool:
        """Returns whether anyone could do the test in this time, unlike a false start."""
        return seconds >= UNABLE_AT_ZERO.get(self.fields[0], 0)

    def timed_result(self, tries: Sequence[float]) -> float:
        """Returns the time that counts among possible ones: the latest, or the fastest."""
        return min(tries) if self.fastest_counts else tries[-1]


_STANDING = frozenset({Demand.STANDING, Demand.WEIGHT_BEARING})
_WALKING = _STANDING | {Demand.WALKING}
_RISING = _STANDING | {Demand.CHAIR_RISE, Demand.LEG_LOADING, Demand.DEEP_HIP_FLEXION}
_CHAIR = "Use a 43 cm chair without arms, against a wall. Their arms are crossed on the chest."


def _stance(title: str, field: str, feet: str) -> Protocol:
    steps = (
        f"{feet} Their eyes are open, and they use no aid.",
        "Help them into place and stay beside them. Start the clock as they let go.",
        "Stop if a foot moves or they reach for support. The clock stops itself at 10 seconds.",
        "Try the next stance only if this one was held for 10 seconds.",
    )
    return Protocol(title, (field,), steps, _STANDING, Timing.STOPWATCH, STANCE_SECONDS)


# The pressure comes first, since its result can forbid the rest.
PROTOCOLS = (
    Protocol(
        "Lying and standing pressure",
        (
            *("lying_systolic", "lying_diastolic", "standing_systolic", "standing_diastolic"),
            "standing_symptoms",
        ),
        (
            "Measure the pressure after they have lain down for 5 minutes.",
            "Help them to stand, and start the clock. Record the lowest reading within 3 minutes.",
            "Sit them down if they feel faint.",
        ),
        _STANDING | {Demand.LYING},
        Timing.COUNTDOWN,
        180,
    ),
    _stance("Feet together", "feet_together_s", "They stand with their feet side by side."),
    _stance("Semi-tandem", "semi_tandem_s", "One instep touches the other foot's big toe."),
    _stance("Tandem", "tandem_s", "One foot is straight in front of the other, heel to toe."),
    _stance("One leg", "one_leg_s", "They stand on one leg."),
    Protocol(
        "Four-metre walk",
        ("walk_4m_s",),
        (
            "Mark 4 metres of clear floor. They may use their usual aid.",
            "Ask them to walk past the far mark at their usual pace, and walk beside them.",
            "Time them from the first step until a foot crosses the mark.",
            "Do it twice. The faster walk counts.",
        ),
        _WALKING,
        Timing.STOPWATCH,
        fastest_counts=True,
    ),
    Protocol(
        "Five chair rises",
        ("five_rises_s",),
        (
            _CHAIR,
            "Ask them to stand up fully five times, as fast as they safely can.",
            "Time them from “Go” until they are upright for the fifth time.",
            "If they need their arms, record Unable.",
        ),
        _RISING,
        Timing.STOPWATCH,
    ),
    Protocol(
        "Timed Up and Go",
        ("up_and_go_s",),
        (
            "They sit back in an armchair, with their usual shoes and aid. Mark a line at 3 m.",
            "On “Go” they stand, walk to the line at their usual pace, turn, come back and sit.",
            "Time them from “Go” until they are seated. Stay beside them.",
        ),
        _WALKING | {Demand.CHAIR_RISE},
        Timing.STOPWATCH,
    ),
    Protocol(
        "30-second chair stand",
        ("chair_stands",),
        (
            _CHAIR,
            "On “Go” they stand up fully and sit again, as often as they can in 30 seconds.",
            "Count the full stands, and a last one if it is more than halfway up.",
            "If they need their arms, stop and record Unable, which scores 0.",
        ),
        _RISING,
        Timing.COUNTDOWN,
        30,
    ),
    Protocol(
        "Grip",
        ("grip_kg",),
        (
            "They sit with the forearm on the chair's arm, and the thumb up.",
            "Ask them to squeeze the dynamometer as hard as they can.",
            "Take three tries with each hand, in turn. Record the best of the six.",
        ),
        frozenset({Demand.ARM_LOADING}),
    ),
    Protocol(
        "Six-minute walk",
        ("walk_6min_m",),
        (
            "Use a flat, measured corridor, and keep the same course and aid each time.",
            "Ask them to walk as far as they can in six minutes. They may slow down or rest, "
            "and the clock runs on.",
            "Stop for chest pain, severe breathlessness, dizziness, staggering or pallor.",
        ),
        _WALKING | {Demand.AEROBIC},
        Timing.COUNTDOWN,
        360,
    ),
)


def reasons_not_to_test(protocol: Protocol, screening: Screening) -> list[str]:
    """Returns what in the screening speaks against doing this test today."""
    stopped = screening.decision is Decision.HOLD or (
        screening.decision is Decision.CLEARANCE_NEEDED and not screening.interim
    )
    found = [f"{screening.decision.label}. {screening.reasons[0].text}"] if stopped else []
    return found + [
        f"A precaution rules out {min(barred).label}. {each.for_clinician}"
        for each in screening.precautions
        if (barred := each.rules_out & protocol.demands) and not each.from_a_test
    ]


def needs_guarding(protocol: Protocol, screening: Screening) -> bool:
    """Returns whether a result of Unable suggests that the patient may not manage this test."""
    return any(e.from_a_test and e.rules_out & protocol.demands for e in screening.precautions)
