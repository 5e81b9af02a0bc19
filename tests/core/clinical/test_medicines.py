"""Medicines by name: the catalogue, the splitting of lists and the reading of entries."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import resources
from core.clinical.medicine_text import (
    medicine_key,
    nearest_medicines,
    read_medicine,
    split_medicines,
)
from core.clinical.medicines import Effect, classes, medicine_names, parse_catalogue

LETTERS = dict(zip(Effect, "RGBFO", strict=True))

# R rate-limiting, G low glucose, B bleeding, F falls, O standing pressure.
EXPECTED = {
    "R": """atenolol, bisoprolol, carvedilol, labetalol, metoprolol, nadolol, nebivolol,
        propranolol, sotalol, diltiazem, verapamil, digoxin, ivabradine, amiodarone, dronedarone,
        timolol, donepezil, rivastigmine, galantamine""",
    "G": """human insulin, insulin human, aspart, lispro, glulisine, glargine, detemir, degludec,
        glibenclamide, gliclazide, glimepiride, glipizide, tolbutamide, repaglinide, nateglinide,
        glyburide""",
    "B": """warfarin, acenocoumarol, phenprocoumon, apixaban, edoxaban, rivaroxaban, dabigatran,
        dalteparin, enoxaparin, clopidogrel, prasugrel, ticagrelor""",
    "FO": """bendroflumethiazide, hydrochlorothiazide, chlortalidone, indapamide, metolazone,
        bumetanide, furosemide, torasemide, amiloride, eplerenone, spironolactone, doxazosin,
        prazosin, alfuzosin, silodosin, tamsulosin, terazosin, clonidine, methyldopa, moxonidine,
        glyceryl trinitrate, isosorbide mononitrate, isosorbide dinitrate, nicorandil,
        amitriptyline, nortriptyline, citalopram, escitalopram, fluoxetine, paroxetine, sertraline,
        duloxetine, mirtazapine, trazodone, venlafaxine, aripiprazole, haloperidol, olanzapine,
        prochlorperazine, quetiapine, risperidone, nitroglycerin, torsemide, chlorthalidone""",
    "F": """alprazolam, diazepam, lorazepam, oxazepam, nitrazepam, temazepam, clonazepam,
        eszopiclone, zaleplon, zolpidem, zopiclone, buprenorphine, fentanyl, morphine, oxycodone,
        tapentadol, tramadol, codeine, hydrocodone, carbamazepine, lamotrigine, levetiracetam,
        phenytoin, valproic acid, gabapentin, pregabalin, fesoterodine, oxybutynin, solifenacin,
        tolterodine, trospium, mirabegron, procyclidine, trihexyphenidyl, chlorphenamine,
        diphenhydramine, promethazine, hydroxyzine""",
    "O": """canagliflozin, dapagliflozin, empagliflozin, ertugliflozin, levodopa, pramipexole,
        ropinirole, amlodipine, felodipine, nifedipine, ramipril, lisinopril, losartan,
        candesartan""",
    "": "metformin, aspirin, atorvastatin, omeprazole, salbutamol, levothyroxine, semaglutide",
}


def flags(entry):
    effects = {effect for key in read_medicine(entry).classes for effect in classes()[key].effects}
    return "".join(letter for effect, letter in LETTERS.items() if effect in effects)


@pytest.mark.parametrize("expected", EXPECTED)
def test_each_name_has_exactly_its_effects(expected):
    for name in map(str.strip, EXPECTED[expected].split(",")):
        for entry in (name, f"{name.upper()}2.5MG OD", f"{name.title()} 10 mg tablets, at night"):
            assert flags(entry) == expected, entry
            assert not read_medicine(entry).unclassified, entry


def test_every_listed_name_is_understood_and_survives_splitting():
    assert sum(len(group.generics) for group in classes().values()) >= 400
    for name in medicine_names():
        reading = read_medicine(name)
        assert (reading.unclassified, reading.doubtful) == (False, False), name
        assert split_medicines(f"senna, {name}") == ["senna", name]


def test_every_class_is_read_from_its_key_and_name():
    for key, group in classes().items():
        assert group.source
        assert read_medicine(key).classes == read_medicine(group.name).classes == {key}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("beta blockers", "R"),
        ("β-blocker", "R"),
        ("sulphonylurea", "G"),
        ("water tablets", "FO"),
        ("blood thinner", "B"),
        ("statin", ""),
        ("Metoprolol succinate ER 25 mg PO daily", "R"),
        ("Warfarin sodium 3mg as per yellow book", "B"),
        ("Biso\u00adprolol\u00a05mg b.d.", "R"),
        ("Humulin M3 KwikPen 100units/ml 18 units mane", "G"),
        ("Latanoprost 50micrograms/ml eye drops", ""),
        ("Adcal-D3 chewable tablets", ""),
        ("Fostair 100/6 inhaler two puffs twice a day", ""),
        ("Furosemide 40mg for ankles", "FO"),
        ("Furosemide (for puffy feet) 40 mg every other day", "FO"),
        ("Pregabalin 75mg for trigeminal neuralgia", "F"),
        ("Paracetamol 1g for pain and fever, no more than 8 a day", ""),
        ("Cetirizine for allergies", ""),
        ("Metformin for insulin resistance", ""),
        ("Apixaban 5mg bd - do not stop", "B"),
        ("Co-codamol 30/500", "F"),
        ("cocodamol", "F"),
        ("co-tenidone", "RFO"),
        ("Janumet XR", ""),
        ("Glucovance", "G"),
        ("Entresto 49/51", "O"),
        ("losartan/HCTZ", "FO"),
        ("Diovan HCT", "FO"),
        ("Coversyl Plus", "FO"),
        ("Tylenol PM", "F"),
        ("Tylenol #3", "F"),
        ("aspirin + clopidogrel", "B"),
        ("Cosopt eye drops", "R"),
        ("Timolol 0.25% eye drops", "R"),
        ("Timolol gel", "R"),
        ("Rivastigmine patch", "R"),
        ("Oxybutynin gel", "F"),
        ("GTN 0.4% ointment", "FO"),
        ("Diltiazem hydrochloride 2% cream", ""),
        ("topical minoxidil", ""),
        ("Ketotifen eye drops", ""),
        ("Benadryl cream", ""),
        ("Benadryl gel caps", "F"),
        ("Diltiazem 120mg ibuprofen gel", "R"),
        ("Diltiazem 120mg daily cream for legs", "R"),
        ("Miconazole nitrate cream", ""),
        ("None", ""),
    ],
)
def test_understood_entries(entry, expected):
    reading = read_medicine(entry)
    assert (flags(entry), reading.unclassified, reading.doubtful) == (expected, False, False)


def test_generics_are_named_once_and_a_salt_is_not_a_supplement():
    assert read_medicine("Lipitor (atorvastatin calcium)").generics == ("atorvastatin",)
    assert read_medicine("losartan potassium/HCTZ").generics == ("losartan", "hydrochlorothiazide")
    assert read_medicine("senna and calcium").classes == {"laxative", "supplement"}


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ("bisoprolo", ""),
        ("10 mg daily", ""),
        ("unknown", ""),
        ("n/a", ""),
        ("美托洛尔", ""),
        ("eye drops", ""),
        ("painkillers", ""),
        ("blood pressure tablets", "O"),
        ("calcium channel blocker", "O"),
        ("amlodipine/zorblatol", "O"),
        ("ramipril 5mg zorblatol 10mg", "O"),
        ("ramipril and zorblatol", "O"),
        ("ramipril for BP zorblatol", "O"),
        ("ramipril for BP Zorbex 10mg", "O"),
        ("ramipril for BP and Zorbex", "O"),
        ("ramipril (for BP) Zorbex", "O"),
        ("Amias Plus 16mg", "O"),
        ("aspirin and heart tablets", ""),
        ("aspirin / eye drops", ""),
        ("aspirin and others", ""),
        ("aspirin and something for sugar", ""),
    ],
)
def test_unknown_parts_are_reported_and_known_parts_kept(entry, expected):
    assert read_medicine(entry).unclassified
    assert flags(entry) == expected


@pytest.mark.parametrize(
    "entry",
    [
        "stopped bisoprolol",
        "Bisoprolol (on hold)",
        "allergic to atenolol",
        "not taking bisoprolol",
        "doesn’t take bisoprolol",
        "?bisoprolol",
        "beta blocker?",
        "no beta blocker",
    ],
)
def test_doubtful_entries_keep_their_class(entry):
    reading = read_medicine(entry)
    assert reading.doubtful
    assert reading.classes == {"beta_blocker"}
    assert medicine_key(entry) is None


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" \n;|, ", []),
        ("beta_blocker;other | Other medicine", ["beta_blocker", "other", "Other medicine"]),
        ("aspirin,ramipril,  zorblatol", ["aspirin", "ramipril", "zorblatol"]),
        ("Bisoprolol 2,5 mg, Fultium 1,000 units", ["Bisoprolol 2,5 mg", "Fultium 1,000 units"]),
        ("Seretide (purple, large), senna", ["Seretide (purple, large)", "senna"]),
        ("Seretide (purple, warfarin", ["Seretide (purple", "warfarin"]),
        ("1. Aspirin 75mg 2. Ramipril 2·5 mg", ["Aspirin 75mg", "Ramipril 2·5 mg"]),
        ("• aspirin • senna\n2.5 mg bisoprolol", ["aspirin", "senna", "2.5 mg bisoprolol"]),
        ("Bisoprolol; once daily", ["Bisoprolol", "once daily"]),
        ("Bisoprolol, stopped in May", ["Bisoprolol, stopped in May"]),
        ("Latanoprost, two drops at night", ["Latanoprost, two drops at night"]),
        ("aspirin, eye drops 2 times a day", ["aspirin", "eye drops 2 times a day"]),
        ("aspirin, 2 heart tablets daily", ["aspirin", "2 heart tablets daily"]),
        ("aspirin, weekly injection for sugar", ["aspirin", "weekly injection for sugar"]),
        (
            "Allopurinol; Allergy: penicillin, atenolol",
            ["Allopurinol", "Allergy: penicillin, atenolol"],
        ),
        ("aspirin, allergic to codeine, warfarin", ["aspirin", "allergic to codeine, warfarin"]),
        ("Stopped: aspirin, warfarin\nramipril", ["Stopped: aspirin, warfarin", "ramipril"]),
        (
            "Allergies: none, Current medication: aspirin, warfarin",
            ["Allergies: none", "Current medication: aspirin", "warfarin"],
        ),
        ("Warfarin: stopped, atenolol", ["Warfarin: stopped", "atenolol"]),
        ("aspirin\nStopped:\nwarfarin", ["aspirin", "Stopped:", "warfarin"]),
        (
            "Current medication:\r\n1) Bisoprolol 2.5 mg, once daily\r\n\r\n"
            "2) Furosemide 40mg, take one in the morning\r\n"
            " - Apixaban\t5mg tablets\r\n     Take ONE tablet twice a day\r\n     56 tablets\r\n",
            [
                "Bisoprolol 2.5 mg, once daily",
                "Furosemide 40mg, take one in the morning",
                "Apixaban 5mg tablets Take ONE tablet twice a day 56 tablets",
            ],
        ),
    ],
)
def test_splitting(text, expected):
    assert split_medicines(text) == expected


PIECES = [
    *",,;|\n\n  ()[]-•·:?/.125",
    *("1. ", " 2. ", "mg", "once daily", "for ", "and ", "heart ", "tablets", "eye drops"),
    *("Current medication", "other", "none", "stopped ", " warfarin ", " zorblatol "),
]


@pytest.mark.slow
@settings(derandomize=True, deadline=None, database=None, max_examples=1000)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=25), st.data())
def test_entries_survive_being_stored_in_any_order(pieces, data):
    text = "".join(pieces)
    entries = data.draw(st.permutations(split_medicines(text)))
    stored = ";".join(entries)
    assert split_medicines(stored) == entries
    assert all(entry and not re.search("[;\r\n]", entry) for entry in entries)
    for name in ("warfarin", "zorblatol"):
        assert stored.count(name) == text.count(name)


@pytest.mark.parametrize(
    ("entry", "key"),
    [
        ("beta_blocker", "beta_blocker"),
        ("Betablocker", "beta_blocker"),
        (" beta blockers ", "beta_blocker"),
        ("Other rate-limiting drug", "other_rate_limiting"),
        ("Insulin", "insulin"),
        ("sulphonylurea", "sulfonylurea"),
        ("Anticoagulants", "anticoagulant"),
        ("Other medicine", "other"),
        ("bisoprolol", None),
        ("insulin 10 units", None),
        ("statin", None),
        ("", None),
    ],
)
def test_released_keys(entry, key):
    assert medicine_key(entry) == key


def test_a_misspelling_gets_a_hint():
    assert nearest_medicines("Bisoprolo 2.5mg od")[0] == "bisoprolol"
    assert nearest_medicines("aspirin and warfrin")[0] == "warfarin"
    assert nearest_medicines("qqqq") == []


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('effects = ["bleeding"]', 'effects = ["bleding"]', "unknown effect 'bleding'"),
        ('effects = ["bleeding"]', 'effect = ["bleeding"]', "missing or unknown"),
        ('"Lipitor"', '"Warfarin"', "two meanings"),
        ('"Lipitor"', '"Zocor"', "two meanings"),
        ('["dorzolamide", "timolol"]', '["dorzolamide", "timolo"]', "'timolo' is in no class"),
    ],
)
def test_a_faulty_catalogue_is_refused(old, new, message):
    text = (resources.FOLDER / "medicines.toml").read_text(encoding="utf-8")
    with pytest.raises(ValueError, match=message):
        parse_catalogue(text.replace(old, new))
