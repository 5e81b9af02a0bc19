"""A fictitious class of twelve, with the conditions that a real one has."""

from datetime import timedelta

from core.clinical.patient import Patient
from core.prescription.class_programme import starting_exercises
from core.prescription.programmes import programmes
from core.workflows import classes
from core.workflows.cohort.groups import add_to_group
from core.workflows.patients import add_patient
from tests import people
from tests.helpers import answers
from tests.plans import days_ago, sign, tell

NAME = "Tuesday balance"
CLEARED = {"clearance_date": days_ago(40), "clearance_intensity": "moderate"}
TWELVE = {
    "Agnes Whitfield": people.FRAIL_FALLER
    | {"conditions": {"osteoporosis", "hypertension"}, "medications": {"Amlodipine", "Zopiclone"}},
    "Bernard Okafor": people.CHAIR_BOUND | {"conditions": {"osteoarthritis"}},
    "Carmen Delgado": people.NEW_HIP | {"hip_replacement_date": days_ago(0) - timedelta(weeks=8)},
    "Derek Lindqvist": people.PARKINSONS | {"medications": {"Co-careldopa"}},
    "Edith Marsh": people.COPD | {"medications": {"Salbutamol", "Prednisolone"}},
    "Farouk Haddad": CLEARED
    | {"conditions": {"angina", "atrial_fibrillation"}, "angina_hr": 125}
    | {"medications": {"Bisoprolol 5 mg", "Apixaban", "GTN spray"}, "up_and_go_s": 11.2},
    "Grace Nakamura": CLEARED
    | {"conditions": {"diabetes", "neuropathy"}, "medications": {"Insulin", "Ramipril"}}
    | {"clearance_limits": "No lifting over 5 kg", "falls_last_year": 1, "chair_stands": 10},
    "Harold Finch": {"conditions": {"vertebral_fracture", "low_vision"}, "age": 83},
    "Irene Costa": people.RUNNER,
    "Joan Pereira": {"conditions": {"diabetes"}, "medications": {"Gliclazide"}},  # interim
    "Kenneth Boyle": {"symptoms": {"chest_discomfort"}},
    "Lucy Tran": {"systolic": 196},
}


def class_of_twelve(clinic):
    """They are C1 to C12. C10 has an interim plan, and the last two must not exercise."""
    ids = [f"C{number}" for number in range(1, 13)]
    for patient_id, (name, given) in zip(ids, TWELVE.items(), strict=True):
        add_patient(clinic, Patient(patient_id, "UTC", name, sex="female"))
        if patient_id == "C10":
            sign(clinic, 20, patient=patient_id, **given)
        else:
            tell(clinic, 20, patient_id, **answers(**given))
    add_to_group(clinic, NAME, ids)
    classes.save_programme(clinic, NAME, starting_exercises(programmes()["falls"]), [])
    return ids
