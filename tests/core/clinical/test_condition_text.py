"""The catalogue of conditions, and reading it from what people write."""

import re
from collections import defaultdict
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.clinical.condition_search import nearest_conditions, search_conditions
from core.clinical.condition_terms import TermKind, name_words, phrases, terms
from core.clinical.condition_text import (
    Doubt,
    condition_key,
    read_condition,
)
from core.clinical.conditions import FOLDER, conditions, with_implied
from core.clinical.problem_list import split_conditions

NAMES = [(key, name) for key, each in conditions().items() for name in (key, each.name, *each.also)]
CODES = [(key, code) for key, each in conditions().items() for code in each.icd10 if code != "C"]


def meant(entry):
    return {each for key in read_condition(entry).keys for each in with_implied(key)}


def rules(entry):
    return [rule for key in meant(entry) for rule in conditions()[key].rules]


def test_the_catalogue_is_large():
    assert sum(not each.catch_all for each in conditions().values()) >= 200


def test_no_name_or_code_is_in_two_records():
    owners = defaultdict(set)
    for key, name in NAMES:
        owners[name_words(name)].add(key)
    for key, code in CODES:
        owners[code].add(key)
    assert {name: keys for name, keys in owners.items() if len(keys) > 1} == {}


def test_every_name_and_code_reads_as_its_own_record_and_is_never_split():
    for key, text in NAMES + CODES + [(key, code.replace(".", "")) for key, code in CODES]:
        reading = read_condition(text)
        assert (reading.keys, reading.unrecognised, reading.doubt) == ({key}, False, None), text
        assert split_conditions(text) == [text]


def test_no_reordered_name_hides_another_record():
    for name, term in phrases().items():
        if term.kind is TermKind.NAME and len(name) == 2 and name[::-1] in phrases():
            assert phrases()[name[::-1]].value == term.value, name


def test_only_records_filed_as_harmless_are_silent():
    harmless = re.findall(r"^\[(\w+)\]", (FOLDER / "no_limits.toml").read_text("utf-8"), re.M)
    silent = {
        key
        for key, each in conditions().items()
        if not (each.rules or each.implies or each.known_disease)
    }
    assert silent - set(harmless) <= {
        *("anxiety", "dyslipidaemia", "prediabetes", "frailty", "repeated_falls")
    }


def test_no_record_implies_a_catch_all():
    implied = {key for each in conditions().values() for key in each.implies}
    assert not any(conditions()[key].catch_all for key in implied)


def test_patients_never_read_the_word_risk():
    for each in conditions().values():
        for advice in (rule.precaution for rule in each.rules):
            assert "risk" not in f"{advice.for_patient} {advice.on_foot} {advice.warning}".lower()


@pytest.mark.parametrize(
    ("codes", "keys"),
    [
        ("G20", "parkinsons"),
        ("Z96.6", "joint_replacement"),
        ("Z96.641", "hip_replacement"),
        ("S72 S72.001A", "hip_fracture"),
        ("M54.5", "back_pain"),
        ("M48.0", "spinal_stenosis"),
        ("M05 M06", "rheumatoid_arthritis"),
        ("J45", "asthma"),
        ("J44 j449", "copd"),
        ("I34 I35", "valve_disease"),
        ("I35.0", "aortic_stenosis"),
        ("I71.2", "thoracic_aneurysm aortic_aneurysm"),
        ("I71.4", "aortic_aneurysm"),
        ("I71.0", "aortic_dissection"),
        ("I95.1", "orthostatic_hypotension"),
        ("H54", "low_vision"),
        ("N39.3 N39.4 R32", "incontinence"),
        ("F32 F33", "depression"),
        ("F06.7 G31.84", "mild_cognitive_impairment"),
        ("F00 F01 F02 F03 G30", "dementia"),
        ("E66", "obesity"),
        ("Z51.1", "cancer_treatment"),
        ("C79.5 C90.0", "bone_metastases cancer"),
        ("C61 C49.9", "cancer"),
        ("G81", "hemiparesis"),
        ("I60 I61 I62 I63 I64 I69", "stroke"),
        ("I69.354", "stroke hemiparesis"),
        ("Z99.3", "wheelchair"),
        ("Z95.1", "bypass_graft coronary_disease"),
        ("R29.6", "repeated_falls"),
        ("I10 I11 I12 I13 I15", "hypertension"),
        ("I13 I13.0", "hypertension kidney_disease heart_failure"),
        ("E10 E11 E13 E14 E11.9", "diabetes"),
        ("E11.3 E10.319", "diabetes retinopathy"),
        ("E11.4 E1142", "diabetes neuropathy"),
        ("I20", "angina"),
        ("I21 I25.2", "heart_attack"),
        ("I25", "coronary_disease"),
        ("I50 I11.0", "heart_failure"),
        ("I48", "atrial_fibrillation"),
        ("M80 M81", "osteoporosis"),
        ("M15 M16 M17 M19", "osteoarthritis"),
        ("I70.2 I73.9", "peripheral_artery_disease"),
        ("Z99.81", "home_oxygen"),
        ("M62.84", "sarcopenia"),
    ],
)
def test_codes(codes, keys):
    for code in codes.split():
        assert meant(code) >= set(keys.split())
        assert not read_condition(code).unrecognised


@pytest.mark.parametrize(
    ("entry", "keys"),
    [
        ("Chronic stable ANGINA", "angina"),
        ("CKD stage 3b", "kidney_disease"),
        ("CKD stage 5", "kidney_failure"),
        ("Heart failure (NYHA II)", "heart_failure"),
        ("Diabetes mellitus, type 2, well controlled", "diabetes"),
        ("h/o C.O.P.D.", "copd"),
        ("s/p CABG x3", "bypass_graft"),
        ("Parkinson’s", "parkinsons"),
        ("Menieres disease", "menieres_disease"),
        ("Osteoarthritis of both knees", "osteoarthritis"),
        ("AAA 4.2 cm", "aortic_aneurysm"),
        ("#NOF", "hip_fracture"),
        ("fracture of the left wrist", "wrist_fracture"),
        ("Ca prostate with bone mets", "prostate_cancer bone_metastases"),
        ("iron deficiency anemia", "anaemia"),
        ("I10 Essential (primary) hypertension", "hypertension"),
        ("E11.4 diabetes", "diabetic_neuropathy diabetes"),
        ("hypertension pulmonary embolism", "hypertension venous_thromboembolism"),
        ("B12 deficiency", "vitamin_b12_deficiency"),
        ("non-Hodgkin lymphoma", "lymphoma"),
        ("NSTEMI", "heart_attack"),
        ("non-insulin dependent diabetes", "diabetes"),
        ("familial hypercholesterolaemia", "dyslipidaemia"),
        ("diabetes without complications", "diabetes"),
    ],
)
def test_plain_diagnoses(entry, keys):
    reading = read_condition(entry)
    assert (reading.keys, reading.unrecognised, reading.doubt) == (set(keys.split()), False, None)


@pytest.mark.parametrize(
    ("entry", "namesake"),
    [
        ("pulmonary hypertension", "hypertension"),
        ("Hypertension, pulmonary", "hypertension"),
        ("ocular hypertension", "hypertension"),
        ("portal hypertension", "hypertension"),
        ("diabetes insipidus", "diabetes"),
        ("pre-diabetes", "diabetes"),
        ("heat stroke", "stroke"),
        ("mitral stenosis", "aortic_stenosis"),
        ("spinal stenosis", "aortic_stenosis"),
        ("neurogenic claudication", "peripheral_artery_disease"),
        ("basal cell carcinoma", "cancer"),
        ("ICD-10 I10", "defibrillator"),
    ],
)
def test_namesakes(entry, namesake):
    assert not read_condition(entry).unrecognised
    assert namesake not in meant(entry)


@pytest.mark.parametrize(
    "entry",
    [
        *("MS", "AS", "PD", "CP", "CA", "FH", "diabetis", "hypertention", "G20..", "I14", "糖尿病"),
        *("diabetes with zorblax", "heart failure NYHA IV", "heart failure NYHA III-IV"),
        *("uncontrolled hypertension", "unstable AF", "acute DVT", "awaiting hysterectomy"),
        *("metastatic prostate cancer", "stage 4 lung cancer", "recent stroke", "knee cancer"),
        *("stroke 3 weeks ago", "stroke 31/31/2024", "no weight bearing", "pneumonia", "severe"),
    ],
)
def test_what_is_not_understood_is_unrecognised(entry):
    assert read_condition(entry).unrecognised


def test_an_unrecognised_entry_keeps_what_was_found():
    assert read_condition("diabetes with zorblax").keys == {"diabetes"}
    assert meant("metastatic prostate cancer") >= {"prostate_cancer", "metastatic_cancer"}


@pytest.mark.parametrize(
    "entry",
    [
        *("acute myocarditis", "endocarditis", "pericarditis", "decompensated heart failure"),
        *("Heart failure, decompensated", "decompensated CCF", "I50.23", "Angina, unstable"),
        *("severe pulmonary hypertension", "Pulmonary hypertension, severe", "J96.0", "E11.1"),
        *("respiratory failure", "uncontrolled diabetes", "ruptured AAA", "I71.3", "Marfan's"),
        *("aortic dissection", "complete heart block", "severe chronic respiratory failure"),
    ],
)
def test_contraindications_hold(entry):
    assert split_conditions(entry) == [entry]
    assert any(rule.hold and not rule.when for rule in rules(entry))


@pytest.mark.parametrize(
    ("doubt", "entries"),
    [
        (Doubt.NEGATED, "no angina|denies chest pain|AF ruled out|non-diabetic|AF, resolved"),
        (Doubt.NEGATED, "no history of stroke|no angina, stroke or diabetes|Diabetes: no"),
        (Doubt.QUERY, "?AF|AF?|possible TIA|suspected DVT|probable dementia|r/o angina"),
        (Doubt.QUERY, "anaemia under investigation|AF not ruled out|no change in angina"),
        (Doubt.QUERY, "hypertension no angina|COPD but no heart failure|no angina, hypertension"),
        (Doubt.QUERY, "AF not investigated|non-diabetic neuropathy|non-healing foot ulcer"),
        (Doubt.QUERY, "COPD exacerbation resolved|TIA resolved|hypertension AF ruled out"),
        (Doubt.QUERY, "dementia, lives with daughter|Z82.3 hypertension|FH of stroke, asthma"),
        (Doubt.FAMILY, "FH of diabetes|mother had a stroke|Z82.3|Z80.0|diabetes (father)"),
        (Doubt.FAMILY, "father died of MI aged 60|Z83.3 Family history of diabetes mellitus"),
    ],
)
def test_doubts(doubt, entries):
    for entry in entries.split("|"):
        assert read_condition(entry).doubt is doubt, entry
        assert read_condition(entry).keys, entry


@pytest.mark.parametrize(
    ("entry", "grade"),
    [
        ("mild aortic stenosis", "mild"),
        ("I35.0 aortic stenosis (moderate)", "moderate"),
        ("mild-moderate aortic stenosis", "moderate"),
        ("moderate to severe aortic stenosis", "severe"),
        ("critical aortic stenosis", "severe"),
        ("mild aortic stenosis and moderate mitral stenosis", "moderate"),
        ("aortic stenosis and severe COPD", "severe"),
        ("aortic stenosis and mild COPD", None),
        ("mild to moderate COPD and aortic stenosis", None),
        ("mild mitral regurgitation and aortic regurgitation", None),
        ("aortic stenosis with mild zorblax", None),
        ("aortic stenosis, previously mild", None),
        ("aortic stenosis with mild cognitive impairment", None),
    ],
)
def test_grades(entry, grade):
    assert read_condition(entry).grade == grade


@pytest.mark.parametrize(
    ("entry", "side"),
    [
        ("L THR", "left"),
        ("Hip replacement, right, 2019", "right"),
        ("bilateral knee replacements", "both"),
        ("left and right hip replacement", "both"),
        ("left-sided hemiparesis", "left"),
        ("left MCA stroke with right hemiparesis", "right"),
        ("left stroke with right hemiparesis", "right"),
        ("left stroke with hemiparesis", None),
        ("left hip replacement and right knee replacement", None),
        ("left ventricular failure", None),
    ],
)
def test_sides(entry, side):
    assert read_condition(entry).side == side


@pytest.mark.parametrize(
    ("entry", "day"),
    [
        ("stroke 2015", date(2015, 12, 31)),
        ("stroke Mar 2024", date(2024, 3, 31)),
        ("stroke 02/2024", date(2024, 2, 29)),
        ("stroke 03/04/2024", date(2024, 4, 3)),
        ("stroke 04/03/24", date(2024, 4, 3)),
        ("stroke 25.03.2024", date(2024, 3, 25)),
        ("2024-03-04 I63.9 stroke", date(2024, 3, 4)),
        ("stroke (March 3rd, 2024)", date(2024, 3, 3)),
        ("stroke 12-Mar-24", date(2024, 3, 12)),
        ("stroke 2015 and 2021", date(2021, 12, 31)),
        ("DVT in the 1990s", date(1999, 12, 31)),
        ("new stroke 2026-05-01", date(2026, 5, 1)),
        ("DVT and stroke 2015", None),
        ("blackouts since 2015", None),
    ],
)
def test_dates(entry, day):
    first = next(term.value for term in terms(entry) if term.kind is TermKind.NAME)
    written = read_condition(entry).dates.get(first)
    assert (written and written.latest) == day


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("", ""),
        ("PMH: HTN, T2DM,  zorblax. OA knees.", "HTN;T2DM;zorblax;OA knees"),
        ("Active problems\n1. Asthma\n2) #NOF\n • Gout | - AF", "Asthma;#NOF;Gout;AF"),
        ("1. Diabetes type 2. 2. Gout 3. Asthma", "Diabetes type 2;Gout;Asthma"),
        ("Aortic stenosis, severe, gout", "Aortic stenosis, severe;gout"),
        ("Hip replacement, left, 2019, AF", "Hip replacement, left, 2019;AF"),
        ("Diabetes mellitus, type 2", "Diabetes mellitus, type 2"),
        ("Essential hypertension, unspecified", "Essential hypertension, unspecified"),
        ("Diabetes, poorly controlled, gout", "Diabetes, poorly controlled;gout"),
        ("OA (hips, knees), I50.9,E11.9", "OA (hips, knees);I50.9;E11.9"),
        ("01/02/2020\tI10\tHypertension", "01/02/2020 I10 Hypertension"),
        ("2015, MI, 2026, stroke, 2012, DVT", "2015, MI;2026, stroke;2012, DVT"),
        ("hypertension no angina", "hypertension;no angina"),
        ("COPD but no heart failure", "COPD;but no heart failure"),
        ("?AF, non-diabetic, asthma", "?AF;non-diabetic;asthma"),
        ("gout, no angina, stroke or diabetes, AF", "gout;no angina, stroke or diabetes;AF"),
        ("CKD3, Prev. MI 2009", "CKD3;Prev. MI 2009"),
        ("PMH: 1. Gout 2. Asthma", "Gout;Asthma"),
        ("No angina. Asthma", "No angina;Asthma"),
        ("FH: diabetes, stroke; asthma", "FH: diabetes;?FH: stroke;asthma"),
        ("Denies:\n- angina\n- falls\n\ngout", "Denies: angina;Denies: falls;gout"),
        (
            "Family history:\nstroke\nMother: gout\nPast medical history\nasthma",
            "Family history: stroke;Family history: Mother: gout;asthma",
        ),
    ],
)
def test_splitting(text, entries):
    assert ";".join(split_conditions(text)) == entries


@pytest.mark.parametrize("heading", ["FH:", "FHx:", "Family history:", "Mother:", "Excluded:"])
def test_a_heading_in_a_list_hides_none_of_the_patients_own(heading):
    first, *rest = map(read_condition, split_conditions(f"{heading} stroke, angina, heart failure"))
    assert first.doubt in (Doubt.FAMILY, Doubt.NEGATED)
    assert [(each.keys, each.doubt) for each in rest] == [
        ({"angina"}, Doubt.QUERY),
        ({"heart_failure"}, Doubt.QUERY),
    ]


def test_an_unknown_title_cannot_hide_diagnoses_under_family_history():
    entries = split_conditions("Family history:\nstroke\nONGOING ISSUES\nangina")
    assert read_condition(entries[0]).doubt is Doubt.FAMILY
    assert read_condition(entries[-1]).doubt is Doubt.QUERY


FRAGMENTS = [
    *("angina", "stroke", "hip replacement", "I10", "zorblax", "pulmonary", "hypertension", "left"),
    *("severe", "2019", "type 2", "no", "or", "and", "but", "mother", "FH", "Family history"),
    *("PMH", "denies", "1.", "2.", "3)", "#1", "#", "-", "•", "?", ":", ",", ",", ".", ";", "|"),
    *("(", ")", "\n", "\t", "awaiting", "declined", "for", "TAVI", "AS", "on", "warfarin", "not"),
    *("collapse", "4.8cm", "AAA", "EF 35%", "2L", "O2", "in cast"),
]
LISTS = st.lists(
    st.tuples(st.sampled_from(FRAGMENTS), st.sampled_from(["", " ", " "])).map("".join), max_size=20
).map("".join)


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(st.one_of(LISTS, st.text(max_size=40)), st.randoms(use_true_random=False))
def test_stored_entries_split_back_into_themselves(text, random):
    entries = split_conditions(text)
    random.shuffle(entries)
    assert split_conditions(";".join(entries)) == entries
    for entry in entries:
        assert ";" not in entry
        assert entry.splitlines() == [entry]
        read_condition(entry)


def test_only_a_bare_name_is_stored_as_its_key():
    for key, each in conditions().items():
        assert condition_key(key) == condition_key(each.name.upper()) == key
    assert condition_key("high blood pressure") == "hypertension"
    assert condition_key("type 1 diabetes") is condition_key("Type 2 diabetes") is None
    assert condition_key("myocardial infarction") == "heart_attack"
    assert condition_key("dyslipidemia") == "dyslipidaemia"
    assert condition_key("Implanted defibrillator") == "defibrillator"
    for entry in (
        "mitral stenosis",
        "I10",
        "?angina",
        "severe asthma 2020",
        "left hemiparesis",
        "",
    ):
        assert condition_key(entry) is None


def test_search():
    assert search_conditions("heart f")[0] == ("heart_failure", "Heart failure")
    assert search_conditions("mitral sten")[0] == ("valve_disease", "mitral stenosis")
    assert search_conditions("i35.0")[0] == ("aortic_stenosis", "I35.0 Aortic stenosis")
    assert search_conditions("I50.9")[0][0] == "heart_failure"
    assert search_conditions("anae")[0][0] == search_conditions("anem")[0][0] == "anaemia"
    assert len(search_conditions("a", most=3)) == 3
    assert search_conditions(" ") == search_conditions("zorblax") == []


@pytest.mark.slow
def test_whatever_search_offers_reads_as_its_key():
    for typed in {text[:2].lower() for _, text in NAMES + CODES}:
        for key, text in search_conditions(typed, most=99):
            assert not conditions()[key].catch_all
            assert read_condition(text).keys == {key}, text


def test_nearest():
    assert nearest_conditions("diabtes")[0] == "diabetes"
    assert nearest_conditions("zzzz") == []
