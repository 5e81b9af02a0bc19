"""One rule that applies to a patient: what it limits, what it calls for, and what to say."""

import re
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

from core.clinical.demands import Demand
from core.clinical.intensity import Intensity
from core.clinical.sources import Reason
from core.clinical.totals import Totals
from core.formatting import long_date


class Need(StrEnum):
    """What a plan should include, as far as its limits allow."""

    BALANCE = "balance"  # a second balance exercise
    FALLS_PROGRAMME = "falls_programme"  # strength and balance on three days
    MORE_STRENGTH = "more_strength"  # strength on three days
    STRENGTH_FIRST = "strength_first"  # walking waits while strength and balance build
    BACK_STRENGTH = "back_strength"
    PELVIC_FLOOR = "pelvic_floor"
    BIG_STEPS = "big_steps"
    HIP_REHABILITATION = "hip_rehabilitation"
    KNEE_REHABILITATION = "knee_rehabilitation"
    JOINT_STRENGTH = "joint_strength"
    SHOULDER_MOVEMENT = "shoulder_movement"
    BREATHING = "breathing"
    CHEST_CLEARING = "chest_clearing"
    ANKLE_PUMPS = "ankle_pumps"
    FEW_EXERCISES = "few_exercises"
    FEW_REPETITIONS = "few_repetitions"
    WALKING = "walking"  # as the first kind of aerobic exercise
    BIKE = "bike"
    SEATED_AEROBIC = "seated_aerobic"
    GENTLE_START = "gentle_start"  # the earlier habit is no guide to the first week
    SHORT_START = "short_start"  # 30 minutes at most at first, and three days if inactive
    THREE_DAYS = "three_days"  # the aim is three aerobic days, not five
    LONG_WARM_UP = "long_warm_up"
    SUPERVISION = "supervision"
    CARER = "carer"  # never alone
    CLASS_ONLY = "class_only"  # not at home
    CHECK_ABILITIES = "check_abilities"  # ask whether the patient can stand and walk
    AFTER_A_FALL = "after_a_fall"  # print what to do after a fall
    HELP_TO_GET_UP = "help_to_get_up"  # after a fall, wait for help
    LARGE_PRINT = "large_print"


class Advice(str):
    """Words for the patient, in English. They keep their template and its values, so that a sheet
    can print them in another language. `{emergency}` is filled in only then."""

    template: str
    values: dict[str, object]

    def __new__(cls, template: str = "", /, **values: object) -> "Advice":
        words = {name: long_date(v) if isinstance(v, date) else v for name, v in values.items()}
        english = template.format(**words, emergency="{emergency}") if values else template
        advice = super().__new__(cls, english)
        advice.template, advice.values = template, values
        return advice

    def __getnewargs_ex__(self) -> tuple[tuple[str], dict[str, object]]:
        return (self.template,), self.values

    def sentences(self) -> list["Advice"]:
        """Returns each sentence alone, which is how advice is translated and repeats are found."""
        found = re.split(r"(?<=\.) ", self.template)
        return [Advice(each, **self.values) for each in found if each]


NO_ADVICE, NO_TOTALS = Advice(), Totals()


@dataclass(frozen=True)
class Precaution:
    name: str  # kept in signed plans
    for_clinician: str
    source: str
    for_patient: Advice = NO_ADVICE
    on_foot: Advice = NO_ADVICE  # for a plan that has walking
    warning: Advice = NO_ADVICE  # when to get help
    ceiling: Intensity = Intensity.VIGOROUS
    rules_out: frozenset[Demand] = frozenset()
    calls_for: frozenset[Need] = frozenset()
    longest_session: int | None = None  # minutes
    totals: Totals = NO_TOTALS
    until: date | None = None
    grave: bool = False  # printed first, since long advice runs on to page 2
    for_doctor: str = ""  # what a letter asks of the doctor
    page_one: Advice = NO_ADVICE  # what must be on the same page as the week's timetable
    in_note: str = ""  # a shorter form, for the visit note
    prompt: str = ""  # for whoever uses the program, so it is in no note or letter
    quiet: bool = False  # it is explained only if the prescriber tries what it rules out
    advisory: bool = False  # finding it later does not suspend a signed plan
    from_a_test: bool = False  # it rests only on a result of Unable, so it forbids no other test

    @property
    def reason(self) -> Reason:
        return Reason(f"{self.for_clinician} {self.prompt}".strip(), self.source)
