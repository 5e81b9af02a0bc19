"""Knows what the headings of a patient table mean, and in which unit."""

from dataclasses import replace

from core.clinical.fields import FIELDS, SEXES, AnswerKind, Field, Unit
from core.readers.layout import ID_HEADINGS, first_of
from core.readers.loose_columns import (
    LOOSE_CHOICES,
    LOOSE_HEADINGS,
)
from core.readers.options import heading_key

COLUMNS = FIELDS | {
    each.name: each
    for each in (
        Field("patient_id", "Patient ID", AnswerKind.TEXT),
        Field("name", "Name", AnswerKind.TEXT),
        Field("first_name", "First name", AnswerKind.TEXT),
        Field("last_name", "Last name", AnswerKind.TEXT),
        Field("timezone", "Time zone", AnswerKind.TEXT),
        Field("birth_date", "Date of birth", AnswerKind.DATE),
        Field("measured_on", "Measured on", AnswerKind.DATE),
        Field("answer_dates", "Answer dates", AnswerKind.TEXT),
        Field("clearance_lapsed", "Clearance lapsed", AnswerKind.YES_NO),
        replace(FIELDS["symptoms"], name="uncleared_symptoms", label="Uncleared symptoms"),
        Field("archived", "Archived", AnswerKind.YES_NO),
        Field("study", "Study", AnswerKind.TEXT),
        Field("sex", "Sex", AnswerKind.CHOICE, options=SEXES),
    )
}
_VISITS = (
    *("visit", "assessment", "measurement", "appointment", "exam", "examination", "encounter"),
    *("consultation", "clinic", "screening", "test", "reading", "observation", "session"),
)
_RECORDED = ("measured", "assessed", "seen", "recorded", "examined", "tested", "taken")
# The first of these that a table has is the date of its answers.
_VISIT_DATES = (
    *(form.format(word) for word in _RECORDED for form in ("{}on", "date{}", "{}date", "{}at")),
    *(form.format(word) for word in _VISITS for form in ("{}date", "dateof{}", "{}datetime")),
    *("lastvisit", "lastvisitdate", "dateoflastvisit", "lastseen", "datelastseen", "asof"),
    *("date", "datetime", "timestamp", "recorded", "measured", "datum", "fecha"),
)
_OTHER_HEADINGS = {
    "measured_on": _VISIT_DATES,
    "patient_id": ID_HEADINGS,
    "name": ("fullname", "patientname"),
    "first_name": ("forename", "givenname"),
    "last_name": ("surname", "familyname"),
    "birth_date": ("dob", "birthday", "born"),
    "sex": ("gender",),
    "resting_hr": ("pulse", "restingheartrate", "restingpulse"),
    "systolic": ("sbp", "systolicbp"),
    "diastolic": ("dbp", "diastolicbp"),
    "falls_last_year": ("falls",),
    "medications": ("medication", "meds", "drugs", "currentmedication", "currentmedications"),
    "conditions": ("condition", "diagnoses", "diagnosis", "problems", "problemlist", "pmh"),
}
# What practice systems call a column. An export often has two of a kind, such as the NHS number and
# its own, so the first of these counts only where the table has no other heading for the column.
_PRACTICE_HEADINGS = {
    "patient_id": (
        *("emisnumber", "emisno", "emisid", "nhsno", "chinumber", "chino", "hcnumber"),
        *("medicalrecordnumber", "medicalrecordno", "hospitalnumber", "hospitalno"),
        *("patientno", "patientidentifier", "chartnumber", "chartno"),
    ),
    "measured_on": (
        *("lastreview", "lastreviewdate", "dateoflastreview", "lastreviewed"),
        *("lastconsultation", "lastconsultationdate"),
    ),
    "first_name": ("forenames", "firstnames", "givennames"),
    "sex": ("sexatbirth", "birthsex"),
    "conditions": (
        *("activeproblems", "activeproblem", "activeproblemlist", "currentproblems"),
        *("activeconditions", "activediagnoses", "medicalconditions", "longtermconditions"),
        *("medicalhistory", "pastmedicalhistory"),
    ),
    "medications": (
        *("currentmedicines", "currentmeds", "activemedication", "activemedications"),
        *("medicationlist", "repeatmedication", "repeatmedications", "repeatmedicines"),
    ),
    "resting_hr": ("pulserate", "pulseratebpm"),
    "egfr": ("egfrmlmin173m2", "egfrmlmin173", "egfrmlmin", "estimatedgfr"),
    "platelets": ("platelets109l", "plateletsx109l", "plateletcount109l", "plateletcountx109l"),
}
# Other names of results. They count only with a unit, since laboratories use either.
_RESULT_NAMES = {
    "haemoglobin_g_dl": ("hb", "hgb", "hemoglobin"),
    "urine_acr_mg_g": ("acr", "uacr", "albumincreatinineratio", "urinealbumincreatinineratio"),
    "albumin_g_dl": ("serumalbumin",),
}
# Without its unit, a number under one of these headings could be metric or US.
NEEDS_UNIT = ("height", "weight", "glucose", "sixminutewalk", "grip")


def _headings() -> dict[str, tuple[str, Unit]]:
    known = {}
    for name, each in COLUMNS.items():
        metric = Unit(each.unit)
        for heading in (name, each.label, *_OTHER_HEADINGS.get(name, ())):
            known[heading_key(heading)] = known[heading_key(heading + each.unit)] = (name, metric)
        if other := each.other_unit:
            for stem in (each.label, name.removesuffix(f"_{each.unit}")):
                for plural in ("", "s"):
                    known[heading_key(stem + other.name + plural)] = (name, other)
    # Laboratories give this in either unit, and the two ranges overlap, so the heading must say.
    del known[heading_key(FIELDS["urine_acr_mg_g"].label)]
    return known


def _practice_headings() -> dict[str, tuple[str, Unit]]:
    known = {
        key: (name, Unit(COLUMNS[name].unit))
        for name, keys in _PRACTICE_HEADINGS.items()
        for key in keys
    }
    for name, stems in _RESULT_NAMES.items():
        for unit in map(FIELDS[name].shown_in, (False, True)):
            known |= {heading_key(stem + unit.name): (name, unit) for stem in stems}
    return known


_OWN_HEADINGS, _OF_PRACTICES = _headings(), _practice_headings()
HEADINGS = _OF_PRACTICES | _OWN_HEADINGS
# What a user may say a column means: a heading that is understood, and words for it.
COLUMN_CHOICES = {
    heading: heading
    for each in COLUMNS.values()
    for unit in ((each.unit, each.other_unit.name) if each.other_unit else (each.unit,))
    for heading in [f"{each.label} ({unit})" if unit else each.label]
} | LOOSE_CHOICES
COLUMN_CHOICES = dict(sorted(COLUMN_CHOICES.items(), key=lambda choice: choice[1]))


def known_columns(keys: list[str]) -> dict[int, str]:
    """Returns the name of each column that is understood, by its place in the header."""
    found = {at: _OWN_HEADINGS[key][0] for at, key in enumerate(keys) if key in _OWN_HEADINGS}
    for at, key in enumerate(keys):
        if key in LOOSE_HEADINGS and LOOSE_HEADINGS[key] not in found.values():
            found[at] = LOOSE_HEADINGS[key]
    if "patientid" in keys:  # then a column called "id" is something else
        found = {at: name for at, name in found.items() if name != "patient_id"}
        found[keys.index("patientid")] = "patient_id"
    if "nhsnumber" in keys:  # a practice's own number gives way, as `_PRACTICE_HEADINGS` do
        found = {at: name for at, name in found.items() if keys[at] not in ("mrn", "patientnumber")}
    dated = first_of(_VISIT_DATES, keys)
    found = {at: name for at, name in found.items() if name != "measured_on" or keys[at] == dated}
    for key, (name, _) in _OF_PRACTICES.items():
        if key in keys and name not in found.values():
            found[keys.index(key)] = name
    return found
