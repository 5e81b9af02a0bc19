"""Where each rule comes from. resources/rules gives the addresses."""

from dataclasses import dataclass
from enum import StrEnum

ACSM_SCREENING = "ACSM 2015 pre-participation screening"
ACSM_DOSE = "ACSM guidance for older adults"
CONTRAINDICATIONS = "Published absolute contraindications"
RESISTANCE_STATEMENT = "Resting blood pressure limits, PMC10959113"
CARDIAC_GUIDANCE = "Exercise in cardiac disease, PMC6908414"
HEART_FAILURE = "Exercise in heart failure, PMC10847087"
ADA = "ADA 2016 position on physical activity"
BLUNTED_HEART_RATE = "Effort where heart rate is blunted, PMC7069691"
FALLS = "World Falls Guidelines 2022"
FALLS_MEDICINES = "STOPPFall"
ACUTE_SYMPTOMS = "NICE CG95, and working convention"
HEAD_INJURY = "NICE NG232"
ANGINA_ATTACK = "NHS advice on an angina attack"
HOME_PRESSURE = "NICE guidance on home blood pressure"
FRAILTY = "Vivifrail and frailty guidance"
SARCOPENIA = "EWGSOP2"
BLOOD_COUNTS = "Exercise with low blood counts"
RECORDED_LIMIT = "The recorded limits"
FOLLOW_UP = "Follow-up"
CLINIC_SETTING = "Clinic setting"
CONVENTION = "Working convention"


class Confirmed(StrEnum):
    """How far a rule was checked against its source. The value is what resource files write."""

    SEEN = "seen"
    SECOND_HAND = "second-hand"
    NOT = "not confirmed"


@dataclass(frozen=True)
class Reason:
    text: str
    source: str

    def __str__(self) -> str:
        return f"{self.text} [{self.source}]"
