"""What the conditions outside the two references must do. These are working conventions."""

import pytest

from core.clinical.conditions import conditions
from core.clinical.demands import Demand
from core.clinical.intensity import Intensity
from core.clinical.limits import Limits
from core.clinical.precaution import Need
from core.clinical.screening import screen
from tests.helpers import ago, chart

ACTIVE = {"regular_exerciser": True, "exercise_days": 4, "exercise_minutes": 45}
ABLE = dict.fromkeys(("can_stand", "can_walk", "can_use_bike", "can_use_pool"), True)
CLEARED = {"clearance_date": ago(0), "clearance_intensity": "vigorous"}

RULE_OUT = {
    Demand.IMPACT: "no_impact osteoporotic_fracture pagets_disease_of_bone joint_replacement "
    "spondylolisthesis myelopathy amputation metastatic_cancer bleeding_disorder charcot_foot "
    "pelvic_organ_prolapse retinal_detachment ataxia atypical_parkinsonism foot_drop "
    "ankylosing_spondylitis knee_pain hip_pain foot_pain",
    Demand.OVERHEAD: "shoulder_replacement frozen_shoulder rotator_cuff_disease",
    Demand.STRAINING: "hernia pelvic_organ_prolapse stoma brain_aneurysm pulmonary_hypertension "
    "glaucoma retinal_detachment intracranial_hypertension cardiomyopathy cirrhosis",
    Demand.HEAD_DOWN: "glaucoma ocular_hypertension hiatus_hernia",
    Demand.NECK_MOVEMENT: "neck_pain myelopathy vertigo",
    Demand.SPINAL_EXTENSION: "spondylolisthesis",
    Demand.WATER: "epilepsy leg_ulcer pressure_ulcer urinary_catheter",
    Demand.WEIGHT_BEARING: "charcot_foot",
}
CALL_FOR_BALANCE = "affects_balance unsteady_gait ataxia multiple_sclerosis vertigo past_fall"
NO_VIGOROUS = "moderate_only light_only cardiomyopathy pulmonary_hypertension pulmonary_fibrosis "
NO_VIGOROUS += "motor_neurone_disease muscle_disease chronic_fatigue_syndrome brain_aneurysm"
NOT_UNTIL_SEEN = "needs_clearance chest_pain ventricular_arrhythmia ruptured_aneurysm "
NOT_UNTIL_SEEN += "obstructed_hernia myxoedema_coma severe_anaemia heart_aneurysm brain_aneurysm"
ADVISE = """arthritis inflammatory_arthritis gout polymyalgia_rheumatica giant_cell_arteritis
    connective_tissue_disease osteopenia bursitis tendinopathy carpal_tunnel_syndrome spinal_surgery
    spinal_curvature chronic_pain aphasia cognitive_impairment spinal_cord_injury cerebral_palsy
    hydrocephalus dizziness essential_tremor brain_injury serious_mental_illness learning_disability
    alcohol_dependence lung_cancer leukaemia brain_tumour androgen_deprivation lymphoedema anaemia
    macular_degeneration overactive_bladder inflammatory_bowel_disease diverticulitis heat_stroke
    deconditioning bowel_surgery mastectomy prostatectomy nephrectomy heart_disease arrhythmia
    supraventricular_tachycardia heart_block bradycardia carotid_disease low_blood_pressure
    breathlessness palpitations heart_murmur ankle_swelling venous_insufficiency raynauds
    bronchiectasis severe_asthma chronic_respiratory_failure lung_resection sarcoidosis sleep_apnoea
    dialysis insulin_treated_diabetes diabetic_complications diabetes_glucose_swings kidney_failure
    hyperthyroidism adrenal_insufficiency diabetes_insipidus hyperparathyroidism malnutrition
    hernia_repair"""


def screened(key, **answers):
    return screen(chart(conditions={key}, **ACTIVE | ABLE | answers), Limits())


@pytest.mark.parametrize(
    ("key", "demand"), [(key, demand) for demand, keys in RULE_OUT.items() for key in keys.split()]
)
def test_rules_out(key, demand):
    assert demand in screened(key, **CLEARED).ruled_out


@pytest.mark.parametrize("key", CALL_FOR_BALANCE.split())
def test_calls_for_balance_work(key):
    assert Need.BALANCE in screened(key).needs


@pytest.mark.parametrize("key", NO_VIGOROUS.split())
def test_stays_below_vigorous_even_when_cleared(key):
    assert screened(key, **CLEARED).ceiling < Intensity.VIGOROUS


@pytest.mark.parametrize("key", NOT_UNTIL_SEEN.split())
def test_even_an_exerciser_sees_a_doctor_first(key):
    assert screened(key).decision in ("clearance_needed", "hold")


@pytest.mark.parametrize("key", ADVISE.split())
def test_has_a_caution_of_its_own(key):
    own = [rule.precaution for rule in conditions()[key].rules]
    assert any(each.for_clinician for each in own)
    if not all(rule.within_days for rule in conditions()[key].rules):
        screening = screened(key)
        shown = [each.for_clinician for each in screening.precautions]
        shown += [each.text for each in screening.reasons]
        assert any(each.for_clinician[:20] in text for each in own for text in shown)
